/* Adjacent difference of dense rows, where a row takes in the axis along if that continues it. A
 * box is a part of one row, or some whole ones that follow each other. It is staged with its
 * neighbours: in one stretch if they are near, and else in a second.
 *
 *     stage     a b c d | e f g h              two rows of the input
 *     output    b-a c-b d-c | f-e g-f h-g      trimmed
 *
 * Threads then make aligned words of the output, of 4 bytes or one item.  */
#pragma once

#include "ops/sequence/gpu/boxes.h"
#include "ops/sequence/subtract.h"

#include <lanefold/formats/names.h>

#if LANE_WIDTH == 64
typedef uint64_t word;
#else
typedef uint32_t word;
#endif

enum : uint32_t { WORD_ITEMS = sizeof(word) / ITEM_SIZE };

/* Places count the box's items in the output. */
typedef struct row_box {
    item *output;
    uint32_t items;
    uint32_t own, beside;            /* the bytes of the stage for place 0, and for its neighbour */
    uint32_t first_lone, lone_items; /* the places in a row that have no neighbour */
} row_box;

/* Starts to copy bytes to the stage, from its byte `place` on, at their address's alignment. Leaves
 * out those that are outside the input. Returns where the first one lies. */
LF_DEVICE uint32_t stage_bytes(const lf_difference_job *job, uint32_t place, uintptr_t first,
                               uint32_t bytes) {
    char *stage = (char *)lf_shared_memory() + place;
    uint32_t skew = first % 16, end = skew + bytes;
    uintptr_t low = (uintptr_t)job->low, high = (uintptr_t)job->high, origin = first - skew;
    bool safe = origin >= low && origin + end + 15 < high;
    LF_ROLLED
    for (uint32_t at = lf_thread_index() * 16; at < end; at += BLOCK * 16) {
        if (safe || (origin + at >= low && origin + at + 16 <= high)) {
            lf_copy_async(stage + at, lf_global(origin + at));
            continue;
        }
        LF_UNROLL
        for (uint32_t i = 0; i < 16; i += ITEM_SIZE)
            if (origin + at + i - low < high - low)
                *(item *)(stage + at + i) = *(const item *)lf_global(origin + at + i);
    }
    return place + skew;
}

LF_DEVICE row_box stage_box(const lf_difference_job *job, const lf_offsets *at, int64_t row_items) {
    int64_t place = at->of[LF_PLACE_IN_ROW], along = at->of[LF_PLACE_ALONG];
    uint32_t width = (uint32_t)LF_MINIMUM(LF_MAXIMUM(row_items - place, 0), job->width);
    uint32_t rows = job->rows > 1 ? (uint32_t)LF_MINIMUM(job->row_count - along, job->rows) : 1;
    row_box box = {(item *)job->output + at->of[LF_OUTPUT], rows * width};
    int64_t first_lone = (job->neighbour > 0 ? row_items - job->lone_items : 0) - place;
    box.first_lone = (uint32_t)LF_MINIMUM(LF_MAXIMUM(first_lone, 0), width);
    box.lone_items =
        (uint32_t)LF_MINIMUM(LF_MAXIMUM(first_lone + job->lone_items, 0), width) - box.first_lone;
    if (along == job->lone_row)
        box.first_lone = 0, box.lone_items = width;
    uintptr_t first = (uintptr_t)job->input + (uintptr_t)(at->of[LF_INPUT] * ITEM_SIZE);
    uint32_t bytes = (box.items + (rows - 1) * job->gap) * ITEM_SIZE, reach = job->reach;
    uint32_t before = job->neighbour < 0 ? reach : 0;
    box.own = box.beside = stage_bytes(job, 0, first - before, bytes + reach) + before;
    if (reach > 0)
        box.beside += (uint32_t)job->neighbour;
    else if (box.lone_items < width)
        box.beside =
            stage_bytes(job, job->second_stretch, first + (uintptr_t)job->neighbour, bytes);
    return box;
}

LF_DEVICE item staged_item(uint32_t place) {
    return *(const item *)((char *)lf_shared_memory() + place);
}

LF_DEVICE word staged_word(uint32_t place) {
    if (WORD_ITEMS == 1)
        return staged_item(place);
    const uint32_t *words = (const uint32_t *)((char *)lf_shared_memory() + (place & ~3U));
    return __builtin_elementwise_fshr(words[1], words[0], 8 * place);
}

LF_DEVICE word subtract_words(lf_type type, word items, word neighbours) {
    word low = ~TOP_BITS;
    if (WORD_ITEMS == 1)
        return (word)lf_subtract(type, items, neighbours);
    if (type == LF_F16 || type == LF_BF16)
        return lf_pair_sub(type, (uint32_t)items, (uint32_t)neighbours);
    if (type == LF_BOOL)
        return (((items | ((items & low) + low)) ^ (neighbours | ((neighbours & low) + low))) &
                TOP_BITS) >>
               7;
    return subtract_each((uint32_t)items, (uint32_t)neighbours);
}

LF_DEVICE uint32_t row_of(const lf_difference_job *job, uint32_t place) {
    return (place + 1) * job->row_factor >> job->row_shift;
}

LF_DEVICE bool is_lone(const lf_difference_job *job, const row_box *box, uint32_t place) {
    return place - row_of(job, place) * job->width - box->first_lone < box->lone_items;
}

/* Gathers `count` items, a constant, from rows that have gaps between them. */
LF_DEVICE word subtract_across_gaps(lf_type type, const lf_difference_job *job, const row_box *box,
                                    uint32_t place, uint32_t count) {
    word items = 0, neighbours = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < count; i++) {
        uint32_t offset = (place + i + row_of(job, place + i) * job->gap) * ITEM_SIZE;
        items |= (word)staged_item(box->own + offset) << i * LANE_WIDTH;
        neighbours |= (word)staged_item(box->beside + offset) << i * LANE_WIDTH;
    }
    return subtract_words(type, items, neighbours);
}

/* For rows with no gaps, some of whose items may have no neighbour. */
LF_DEVICE word subtract_or_copy(lf_type type, const lf_difference_job *job, const row_box *box,
                                uint32_t place) {
    word items = staged_word(box->own + place * ITEM_SIZE), copied = 0;
    word results = subtract_words(type, items, staged_word(box->beside + place * ITEM_SIZE));
    LF_UNROLL
    for (uint32_t i = 0; i < WORD_ITEMS; i++)
        copied |= is_lone(job, box, place + i) ? (word)(item)-1 << i * LANE_WIDTH : 0;
    return (items & copied) | (results & ~copied);
}

/* Warps store whole cache lines. */
LF_DEVICE void write_box(lf_type type, const lf_difference_job *job, const row_box *box) {
    uint32_t skew = (uintptr_t)box->output % CACHE_LINE / ITEM_SIZE, step = BLOCK * WORD_ITEMS;
    uint32_t head = LF_MINIMUM(-skew % WORD_ITEMS, box->items);
    uint32_t end = box->items - (box->items - head) % WORD_ITEMS;
    uint32_t place = (lf_thread_index() * WORD_ITEMS - skew) % step;
    if (job->gap == 0 && box->lone_items == 0) {
        for (; place < end; place += step)
            *(word *)(box->output + place) =
                subtract_words(type, staged_word(box->own + place * ITEM_SIZE),
                               staged_word(box->beside + place * ITEM_SIZE));
    } else if (job->gap == 0) {
        LF_ROLLED
        for (; place < end; place += step)
            *(word *)(box->output + place) = subtract_or_copy(type, job, box, place);
    } else {
        LF_ROLLED
        for (; place < end; place += step)
            *(word *)(box->output + place) =
                subtract_across_gaps(type, job, box, place, WORD_ITEMS);
    }
    place = lf_thread_index() < head ? lf_thread_index() : lf_thread_index() - head + end;
    if (place < box->items && WORD_ITEMS > 1)
        box->output[place] = is_lone(job, box, place)
                                 ? staged_item(box->own + place * ITEM_SIZE)
                                 : (item)subtract_across_gaps(type, job, box, place, 1);
}

LF_KERNEL(difference_rows, BLOCK, lf_difference_job) {
    LF_SHARED(uint32_t, drawn);
    const lf_difference_job *job = &arguments;
    int64_t count;
    lf_await_earlier_kernels();
    if (!lf_count_get(&job->count, job->fault, &count))
        return;
    LF_ROLLED
    for (uint32_t turn = first_turn(job, drawn); turn < job->tiling.boxes;) {
        lf_offsets at = lf_tiling_get(&job->tiling, (lf_slots){}, box_of_turn(job, turn)).at;
        row_box box = stage_box(job, &at, job->row_items - (job->count.capacity - count));
        lf_copy_wait();
        lf_block_barrier();
        turn = pass_turn(job, turn, job->reach > 0 ? at.of[LF_PLACE_IN_ROW] : at.of[LF_PLACE_ALONG],
                         drawn);
        LF_FOR_SUBTRACTION(ITEM_SIZE, job->type, write_box, job, &box);
        if (turn < job->tiling.boxes)
            lf_block_barrier();
    }
}
