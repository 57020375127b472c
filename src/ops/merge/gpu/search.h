/* Lower and upper bounds. A block takes neighbouring boxes of queries, in one of three ways:
 *
 *     search_directly   where a line has few queries: each bisects it in global memory
 *     search_table      a short line is held whole in shared memory
 *     search_samples    samples of a longer one are, and leave the keys between two of them
 */
#pragma once

#include "ops/merge/gpu/table.h"

typedef enum search_way { DIRECTLY, BY_TABLE, BY_SAMPLES } search_way;

/* A thread's queries in one box. */
typedef struct queries {
    number targets[LF_SEARCH_EACH];
    int64_t answers[LF_SEARCH_EACH];
    uint32_t slots;
} queries;

LF_DEVICE void answer_directly(const lf_search_job *job, const table *line,
                               const int32_t (*offsets)[LF_MOST_OPERANDS], queries *own) {
    const char *starts[LF_SEARCH_EACH];
    uint32_t found[LF_SEARCH_EACH];
    LF_UNROLL
    for (uint32_t i = 0; i < LF_SEARCH_EACH; i++)
        starts[i] = lf_global(lf_slot_address((uintptr_t)line->keys.data,
                                              own->slots >> i & 1 ? offsets[i][LF_LINE_OF_KEYS] : 0,
                                              KEY_SIZE));
    bool near = line->length < INT32_MAX && lf_magnitude(job->keys.stride) <= INT32_MAX;
    bisect_all(job, LF_SEARCH_EACH, starts, own->targets, near ? (uint32_t)line->length + 1 : 1,
               found);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_SEARCH_EACH; i++)
        own->answers[i] = near ? found[i]
                               : bisect(job, (lf_line){(char *)starts[i], job->keys.stride},
                                        own->targets[i], 0, line->length);
}

/* Guesses pay where each probe is a scattered read: not where a warp's queries share their keys,
 * nor in long runs of equal keys. */
LF_DEVICE bool should_guess(const lf_search_job *job, uint32_t found) {
    uint32_t next = LF_MINIMUM(found + 1, (1U << job->levels) - 1), before = LF_MAXIMUM(found, 2);
    bool flat = *sample_at(job, next) == *sample_at(job, next + 1) ||
                *sample_at(job, before) == *sample_at(job, before - 1);
    bool apart = found - lf_shuffle_word(found, 0, WARP) + 1 > 2;
    return LF_COUNT_ONES((uint32_t)lf_warp_ballot(apart && !flat, WARP)) >= LF_LEAST_GUESSING_LANES;
}

/* `found` counts the samples under the target. */
LF_DEVICE int64_t answer_alone(const lf_search_job *job, const table *line, number target,
                               uint32_t found, bool guesses) {
    uint32_t samples = 1U << job->levels;
    int64_t low = found > 0 ? LF_MINIMUM(sample_end(line, found), line->length) : 0;
    int64_t high =
        found < samples ? LF_MINIMUM(sample_end(line, found + 1) - 1, line->length) : line->length;
    if (!guesses || found == 0 || found == samples || high + LF_SEARCH_WINDOW > line->length)
        return bisect(job, line->keys, target, low, high);
    interval around = {0, (int32_t)(high - low), *sample_at(job, found),
                       *sample_at(job, found + 1)};
    return low + guess(job, (const key *)line->keys.data + low, target, around);
}

LF_DEVICE void answer_by_samples(const lf_search_job *job, const table *line, queries *own) {
    enum { EACH = LF_SAMPLED_EACH };
    uint32_t found[EACH], samples = 1U << job->levels;
    descend(job, EACH, own->targets, found);
    bool guesses = line->gap >= line->least_guessed_gap && should_guess(job, found[0]);
    bool outside = line->length == 0;
    if (job->narrows) {
        uint32_t least = line->first > 0,
                 most = samples - (sample_end(line, samples) < line->length);
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            outside |= own->slots >> i & 1 && found[i] - least > most - least;
    }
    if (guesses || outside) {
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            if (own->slots >> i & 1)
                own->answers[i] = answer_alone(job, line, own->targets[i], found[i], guesses);
        return;
    }
    const char *starts[EACH];
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++) {
        own->answers[i] = LF_MINIMUM(sample_end(line, found[i]), line->length - (line->gap - 1));
        starts[i] = lf_global((uintptr_t)line->keys.data +
                              (uintptr_t)(own->answers[i] * (int32_t)job->keys.stride));
    }
    bisect_all(job, EACH, starts, own->targets, line->gap, found);
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        own->answers[i] += found[i];
}

/* Gives the box with that number, and starts to load its queries. */
LF_DEVICE lf_tiling_box open_box(const lf_search_job *job, uint32_t each, lf_slots slots,
                                 const int32_t (*offsets)[LF_MOST_OPERANDS], uint32_t index,
                                 int64_t wanted, key *bits) {
    lf_tiling_box box = lf_tiling_get(&job->tiling, slots, index);
    if (job->query_count.at)
        box.slots &= lf_slots_before(LF_MAXIMUM(wanted - (int64_t)index * job->box_items, 0),
                                     lf_thread_index(), LF_SEARCH_BLOCK, each);
    uintptr_t asked = (uintptr_t)((const key *)job->queries + box.at.of[LF_QUERIES]);
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++)
        bits[i] =
            box.slots >> i & 1
                ? *(const key *)lf_global(lf_slot_address(asked, offsets[i][LF_QUERIES], KEY_SIZE))
                : 0;
    return box;
}

/* Short lines are read nearly whole, so each of the box's queries prefetches a part of its own. */
LF_DEVICE void prefetch_lines(const lf_search_job *job, const lf_tiling_box *box,
                              const int32_t (*offsets)[LF_MOST_OPERANDS], uint32_t part) {
    uintptr_t first = (uintptr_t)((const key *)job->keys.data + box->at.of[LF_LINE_OF_KEYS] + part);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_SEARCH_EACH; i++)
        if (box->slots >> i & 1)
            lf_prefetch(lf_global(lf_slot_address(first, offsets[i][LF_LINE_OF_KEYS], KEY_SIZE)));
}

/* `size`, an index's, is a constant. */
LF_DEVICE void store_answers(const lf_search_job *job, uint32_t each, const queries *own,
                             const int32_t (*offsets)[LF_MOST_OPERANDS], int64_t first,
                             int32_t size) {
    uintptr_t indices = (uintptr_t)(job->indices + first * size);
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++)
        lf_store_if(own->slots & 1U << i,
                    lf_global(lf_slot_address(indices, offsets[i][LF_INDICES], size)), 0,
                    (uint64_t)own->answers[i], (uint32_t)size);
}

/* `way` is a constant. A box's queries are loaded while the one before is searched. */
LF_DEVICE void search_boxes(const lf_search_job *job, search_way way) {
    uint32_t each = way == BY_SAMPLES ? LF_SAMPLED_EACH : LF_SEARCH_EACH;
    int32_t offsets[LF_SEARCH_EACH][LF_MOST_OPERANDS];
    lf_slots slots = lf_tiling_slots(&job->tiling, lf_thread_index(), LF_SEARCH_BLOCK, each,
                                     (uint32_t[LF_SEARCH_EACH]){}, offsets);
    table line = {job->keys, .whole = way == BY_TABLE};
    line.least_guessed_gap = job->dense ? LF_LEAST_GUESSED_GAP : UINT32_MAX;
    int64_t wanted, tabled = INT64_MAX;
    lf_await_earlier_kernels();
    if (!lf_count_get(&job->count, job->fault, &line.length) ||
        !lf_count_get(&job->query_count, job->fault, &wanted))
        return;
    uint32_t index = lf_block_index() * job->boxes,
             end = LF_MINIMUM(index + job->boxes, job->tiling.boxes);
    int64_t first_query = (int64_t)index * job->box_items;
    if (job->query_count.at && first_query >= wanted)
        return;
    cover(job, 0, line.length, &line);
    if (way == BY_SAMPLES && job->narrows)
        narrow_table(job,
                     (lf_line){(char *)job->queries,
                               job->tiling.inner[0].strides[LF_QUERIES] * (int64_t)KEY_SIZE},
                     first_query, LF_MINIMUM((int64_t)end * job->box_items, wanted), &line);
    uint32_t part = lf_thread_index() * (LF_SECTOR_BYTES / KEY_SIZE);
    part -= lf_divide(part, &job->prefetched) * job->prefetched.value;
    key bits[LF_SEARCH_EACH];
    lf_tiling_box box = open_box(job, each, slots, offsets, index, wanted, bits);
    LF_ROLLED
    while (index++ < end) {
        line.keys.data = lf_global((uintptr_t)job->keys.data +
                                   (uintptr_t)(box.at.of[LF_LINE_OF_KEYS] * KEY_SIZE));
        if (way != DIRECTLY && tabled != box.at.of[LF_LINE_OF_KEYS])
            fill_table(job, &line);
        tabled = box.at.of[LF_LINE_OF_KEYS];
        queries own = {.slots = box.slots};
        int64_t first_index = box.at.of[LF_INDICES];
        LF_UNROLL
        for (uint32_t i = 0; i < each; i++)
            own.targets[i] = target_of(job, bits[i]);
        if (index < end)
            box = open_box(job, each, slots, offsets, index, wanted, bits);
        if (way == DIRECTLY) {
            if (job->prefetched.value > 1 && index < end)
                prefetch_lines(job, &box, offsets, part);
            answer_directly(job, &line, offsets, &own);
        } else if (way == BY_SAMPLES) {
            answer_by_samples(job, &line, &own);
        } else {
            uint32_t found[LF_SEARCH_EACH];
            descend(job, each, own.targets, found);
            LF_UNROLL
            for (uint32_t i = 0; i < each; i++)
                own.answers[i] = LF_MINIMUM(found[i], (uint32_t)line.length);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < each; i++)
            own.answers[i] = job->upper && own.targets[i] == 0 ? line.length : own.answers[i];
        if (job->wide)
            store_answers(job, each, &own, offsets, first_index, 8);
        else
            store_answers(job, each, &own, offsets, first_index, 4);
    }
}

LF_KERNEL(search_directly, LF_SEARCH_BLOCK, lf_search_job) { search_boxes(&arguments, DIRECTLY); }
LF_KERNEL(search_table, LF_SEARCH_BLOCK, lf_search_job) { search_boxes(&arguments, BY_TABLE); }
LF_KERNEL(search_samples, LF_SEARCH_BLOCK, lf_search_job) { search_boxes(&arguments, BY_SAMPLES); }
