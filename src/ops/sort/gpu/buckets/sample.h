/* The first two kernels, which read samples of the keys and move nothing.
 *
 * The first counts keys by cell, and its last block shares out the buckets. The second counts other
 * keys by bucket. So most lines that would overfill a bucket are given up before they cost a pass.
 */
#pragma once

#include "ops/sort/gpu/buckets/few.h"

enum { CELLS_EACH = LF_CELLS / LF_SAMPLE_THREADS };

typedef struct sample_state {
    alignas(16) uint32_t cells[LF_CELLS + 4];
    LF_STORAGE(LF_SCAN_BYTES(LF_SLICED(LF_SAMPLE_THREADS), uint64_t)) storage[3];
    few_state few;
    bool last;
} sample_state;

LF_DEVICE uint32_t scattered(uint32_t seed, uint32_t range) {
    uint32_t bits = seed * 0x9E3779B1;
    return (uint32_t)((uint64_t)((bits ^ bits >> 15) * 0x85EBCA6B) * range >> 32);
}

LF_DEVICE uint32_t key_at(const lf_bucket_arguments *job, uint32_t index) {
    return ((const uint32_t *)lf_global(job->keys.input))[index];
}

/* This thread's next keys of a sample of `size`, which has a run from each period of the line. */
LF_DEVICE void load_sample(const lf_bucket_arguments *job, uint32_t first, uint32_t size,
                           uint32_t sparsity, uint32_t *numbers) {
    LF_UNROLL
    for (uint32_t i = 0; i < LF_SAMPLE_EACH; i++) {
        uint32_t at = lf_smaller(first + i * lf_block_count(0) * LF_SAMPLE_THREADS, size - 1);
        uint32_t period = at / LF_SAMPLE_RUN;
        uint32_t run = period * sparsity + scattered(2 * period + job->step, sparsity);
        numbers[i] = key_at(job, run * LF_SAMPLE_RUN + at % LF_SAMPLE_RUN);
    }
    LF_UNROLL
    for (uint32_t i = 0; i < LF_SAMPLE_EACH; i++)
        numbers[i] = number_of(job, numbers[i], job->order.floating);
}

LF_DEVICE uint32_t sample_size(uint32_t count, uint32_t sparsity) {
    return count / (sparsity * LF_SAMPLE_RUN) * LF_SAMPLE_RUN;
}

/* Cells are aligned to their width, as a float's binades are. */
LF_DEVICE lf_cell_window window_around(uint32_t low, uint32_t high) {
    int32_t spare = LF_MAXIMUM(__builtin_clz((high - low) | 1) - LF_WINDOW_BITS, 0);
    spare = LF_MINIMUM(spare, 32 - LF_CELL_BITS);
    uint32_t span = ~0U >> spare, middle = low + (high - low) / 2;
    uint32_t start = LF_MINIMUM(middle - LF_MINIMUM(middle, span / 2), ~span);
    start &= ~(span >> LF_CELL_BITS);
    return (lf_cell_window){start, start + span, 1U << spare, -(start << spare)};
}

/* The count of a cell's neighbour, had it the same width. A float's doubles with each binade. */
LF_DEVICE float neighbour_of(const lf_bucket_arguments *job, const uint32_t *counts,
                             lf_cell_window window, uint32_t cell, bool right) {
    uint32_t border =
        window.low + (cell + right) * (((window.high - window.low) >> LF_CELL_BITS) + 1);
    float count = (float)(right ? counts[cell + 1] : cell > 0 ? counts[cell - 1] : 0);
    if (!job->order.floating || border % (1U << (__FLT_MANT_DIG__ - 1)))
        return count;
    return (border > SIGN) == right ? count / 2 : count * 2;
}

/* The count that a cell would have at its densest, with room for chance. */
LF_DEVICE float weight_of(float left, float count, float right) {
    float more = LF_MAXIMUM(left, right);
    float slope = LF_STEEP * LF_MINIMUM(left, right) < more ? 1 : LF_CELL_SLOPE;
    float peak = count + slope * LF_MAXIMUM(more - count, 0);
    return peak + LF_CELL_DEVIATIONS * __builtin_sqrtf(peak + 1);
}

LF_DEVICE void share_out_buckets(const lf_bucket_arguments *job, sample_state *own,
                                 lf_cell_window window, uint32_t count) {
    uint32_t first = lf_thread_index() * CELLS_EACH, codes[CELLS_EACH];
    uint32_t heaviest = sample_size(count, job->sparsity) / LF_HEAVIEST_CELL;
    float scale = (float)job->sparsity * (float)(1U << fraction_bits(job)) *
                  (1 / LF_BUCKET_FILL / (float)LF_PIECE);
    uint64_t starts[CELLS_EACH], end;
    LF_UNROLL
    for (uint32_t i = 0; i < CELLS_EACH; i++) {
        float weight = weight_of(neighbour_of(job, own->cells, window, first + i, false),
                                 (float)own->cells[first + i],
                                 neighbour_of(job, own->cells, window, first + i, true));
        codes[i] = width_code((uint32_t)LF_MINIMUM(weight * scale, 0x1p31F));
        starts[i] = own->cells[first + i] >= heaviest
                        ? 1ULL << 32
                        : (((codes[i] + width_of(codes[i])) >> WIDTH_BITS) + 1) << WIDTH_BITS;
    }
    lf_group_scan_items(LF_SLICED(LF_SAMPLE_THREADS), lf_sum_u64, starts, LF_WHOLE,
                        &own->storage[2], .exclusive = true, .total = &end);
    LF_UNROLL
    for (uint32_t i = 0; i < CELLS_EACH; i++)
        job->control->cells[first + i] = (uint32_t)starts[i] | codes[i];
    if (first > 0)
        return;
    job->control->digits = ((uint32_t)end >> (32 - job->high_bits)) + 1;
    if (end >> 32)
        give_up(job);
}

/* The radix sort reports a count that is wrong. */
LF_DEVICE uint32_t count_of_keys(const lf_segments *segments) {
    int64_t count =
        segments->offsets ? lf_segments_read(segments->offsets, segments->wide) : segments->items;
    return count >= 0 && count <= segments->items ? (uint32_t)count : 0;
}

LF_KERNEL(bucket_sample, LF_SAMPLE_THREADS, lf_bucket_arguments) {
    const lf_bucket_arguments *job = &arguments;
    LF_SHARED(sample_state, own);
    uint32_t thread = lf_thread_index(), threads = lf_block_count(0) * LF_SAMPLE_THREADS;
    uint32_t rank = lf_block_index() * LF_SAMPLE_THREADS + thread;
    clear_chunks(own->cells, sizeof own->cells, thread, LF_SAMPLE_THREADS);
    lf_await_earlier_kernels();
    clear_chunks(job->totals, job->count_bytes, rank, threads);
    uint32_t count = count_of_keys(&job->segments), size = sample_size(count, job->sparsity);
    uint32_t key = count ? key_at(job, scattered(thread, count)) : 0;
    uint32_t number = number_of(job, key, job->order.floating);
    uint32_t low = lf_group_all_reduce(LF_SLICED(LF_SAMPLE_THREADS), lf_min_u32, number, LF_WHOLE,
                                       &own->storage[0]);
    uint32_t high = lf_group_all_reduce(LF_SLICED(LF_SAMPLE_THREADS), lf_max_u32, number, LF_WHOLE,
                                        &own->storage[1]);
    lf_cell_window window = window_around(low, high);
    LF_ROLLED
    for (uint32_t first = rank; first < size; first += LF_SAMPLE_EACH * threads) {
        uint32_t numbers[LF_SAMPLE_EACH];
        load_sample(job, first, size, job->sparsity, numbers);
        LF_UNROLL
        for (uint32_t i = 0; i < LF_SAMPLE_EACH; i++)
            if (first + i * threads < size)
                lf_shared_add(own->cells + cell_of(in_window(window, numbers[i])), 1);
    }
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t cell = thread; cell < LF_CELLS; cell += LF_SAMPLE_THREADS)
        if (own->cells[cell])
            lf_device_add32(job->header->counts + cell, own->cells[cell]);
    lf_block_barrier();
    if (thread == 0)
        own->last = lf_device_arrive(&job->header->arrivals) == lf_block_count(0) - 1;
    lf_block_barrier();
    if (!own->last)
        return;
    static_assert(CELLS_EACH == 4);
    ((chunk *)own->cells)[thread] = ((chunk *)job->header->counts)[thread];
    ((chunk *)job->header->counts)[thread] = (chunk){};
    if (thread == 0) {
        job->header->arrivals = job->control->failures = 0;
        job->control->count = count;
        job->control->window = window;
        job->control->few = false;
    }
    lf_block_barrier();
    /* The radix sort needs one pass at most for keys that differ in their lowest digit alone. */
    if ((low ^ high) < LF_RADIX || !list_few(job, &own->few, number))
        share_out_buckets(job, own, window, count);
}

/* Returns the keys that the number's bucket has had, or too many for a stranger among few. */
LF_DEVICE uint32_t probe(const lf_bucket_arguments *job, const sample_state *own,
                         lf_cell_window window, bool few, uint32_t number) {
    if (few)
        return ((const entry *)own->cells)[hash_of(number, window.scale)].number == number ? 0
                                                                                           : ~0U;
    return lf_device_add(
        job->probed + (position_of(own->cells, window, number) >> fraction_bits(job)), 1);
}

LF_KERNEL(bucket_probe, LF_SAMPLE_THREADS, lf_bucket_arguments) {
    const lf_bucket_arguments *job = &arguments;
    LF_SHARED(sample_state, own);
    lf_await_earlier_kernels();
    if (was_given_up(job))
        return;
    lf_cell_window window = job->control->window;
    bool few = job->control->few;
    uint32_t size = sample_size(job->control->count, LF_SPARSEST_SAMPLE), most = 0;
    uint32_t threads = lf_block_count(0) * LF_SAMPLE_THREADS;
    load_cells(job, own->cells, LF_SAMPLE_THREADS);
    lf_copy_wait();
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t first = lf_block_index() * LF_SAMPLE_THREADS + lf_thread_index();
         first < size && most <= LF_PROBE_LIMIT; first += LF_SAMPLE_EACH * threads) {
        uint32_t numbers[LF_SAMPLE_EACH];
        load_sample(job, first, size, LF_SPARSEST_SAMPLE, numbers);
        LF_UNROLL
        for (uint32_t i = 0; i < LF_SAMPLE_EACH; i++) {
            numbers[i] = first + i * threads < size ? probe(job, own, window, few, numbers[i]) : 0;
        }
        LF_UNROLL
        for (uint32_t i = 0; i < LF_SAMPLE_EACH; i++)
            most = LF_MAXIMUM(most, numbers[i]);
    }
    if (most > LF_PROBE_LIMIT)
        give_up(job);
}
