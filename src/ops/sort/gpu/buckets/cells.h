/* From a key to its bucket. A window of numbers is divided into equal *cells*, and a table says
 * where each starts among the buckets, in fixed point. Within a cell, the map is a straight line:
 *
 *     numbers   |    |    |    |    |    |      cells
 *     buckets   |   |   | | | | | | |   |       as many in a cell as it has keys for */
#pragma once

#include "ops/sort/gpu/buckets/arguments.h"
#include "ops/sort/gpu/radix/keys.h"

/* A *position* has a bucket's number in its top bits. A cell is one word: its first position, whose
 * low bits are also its width, as seven bits to be shifted right by the last five. */
enum { WIDTH_BITS = 12, SHIFT_BITS = 5 };

LF_DEVICE uint32_t width_of(uint32_t cell) { return cell << (32 - WIDTH_BITS) >> cell % 32; }

/* The low bits of a cell of at least that width, which is from 1 to 2^31. */
LF_DEVICE uint32_t width_code(uint32_t width) {
    enum { KEPT = WIDTH_BITS - SHIFT_BITS };
    uint32_t shift = (uint32_t)__builtin_clz(width + (width >> (KEPT - 1)) + 1);
    return (((width << shift) >> (32 - KEPT)) + 1) << SHIFT_BITS | shift;
}

LF_DEVICE uint32_t fraction_bits(const lf_bucket_arguments *job) {
    return 32 - job->high_bits - job->low_bits;
}

/* `floating` is a constant. */
LF_DEVICE uint32_t number_of(const lf_bucket_arguments *job, uint32_t key, bool floating) {
    return rising(&job->order, key, floating) ^ (uint32_t)job->order.flip;
}

/* The number's cell, above its place within it. */
LF_DEVICE uint32_t in_window(lf_cell_window window, uint32_t number) {
    return LF_MINIMUM(LF_MAXIMUM(number, window.low), window.high) * window.scale + window.offset;
}

LF_DEVICE uint32_t cell_of(uint32_t windowed) { return windowed >> (32 - LF_CELL_BITS); }

LF_DEVICE uint32_t position_of(const uint32_t *cells, lf_cell_window window, uint32_t number) {
    uint32_t windowed = in_window(window, number), cell = cells[cell_of(windowed)];
    return cell + (uint32_t)((uint64_t)(windowed << LF_CELL_BITS) * width_of(cell) >> 32);
}

/* For few keys (see few.h), the cells are a hash table of these. */
typedef struct entry {
    alignas(8) uint32_t number;
    uint32_t digit;
} entry;

LF_DEVICE uint32_t hash_of(uint32_t number, uint32_t scale) { return cell_of(number * scale) / 2; }

/* Only starts the copies. */
LF_DEVICE void load_cells(const lf_bucket_arguments *job, uint32_t *cells, uint32_t threads) {
    LF_ROLLED
    for (uint32_t at = lf_thread_index(); at < LF_CELLS / 4; at += threads)
        lf_copy_async(cells + 4 * at, job->control->cells + 4 * at);
}

/* From the number of a piece to that of its digit's next. */
LF_DEVICE uint32_t piece_step(const lf_bucket_control *control) {
    return control->few ? 1 : control->digits;
}

LF_DEVICE void give_up(const lf_bucket_arguments *job) {
    lf_device_or(&job->control->failures, 1U << job->step);
}

/* Only earlier steps count, so all threads agree. */
LF_DEVICE bool was_given_up(const lf_bucket_arguments *job) {
    return lf_warp_any(lf_device_load32(&job->control->failures) & ((1U << job->step) - 1),
                       LF_WAVE_SIZE);
}
