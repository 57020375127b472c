/* Copies a piece to shared memory. Each thread describes one run, and then the threads take slots
 * in stripes, whatever the runs' lengths. A slot finds its run by counting bits:
 *
 *     slots    a a a a a a b b | b b b c c c c d |      rows of 32, here of 8
 *     first    a               | b               |
 *     heads    0 0 0 0 0 0 1 0 | 0 0 0 1 0 0 0 1 | */
#pragma once

#include "ops/sort/gpu/buckets/pieces/block.h"

typedef struct run {
    uint32_t begin, end;
} run;

/* The run in one of the piece's rows. */
LF_DEVICE run run_in(const lf_bucket_arguments *job, const piece *part, uint32_t row) {
    run found = {};
    if (row >= part->rows)
        return found;
    const uint16_t *end = (FINISHES ? job->piece_ends : job->tile_ends) + part->column +
                          ((part->first_row + row) << (FINISHES ? job->low_bits : job->high_bits));
    found.end = lf_device_load16(end); /* which, unlike a plain load, is not awaited here */
    if (part->column > 0)
        found.begin = lf_device_load16(end - 1);
    return found;
}

LF_DEVICE const uint32_t *words_at(const lf_bucket_arguments *job, const lf_bucket_buffers *from) {
    return (const uint32_t *)lf_global(source_of(job, from));
}

LF_DEVICE void copy_tile(uint32_t *to, const uint32_t *from, uint32_t count) {
    uint32_t whole = (uintptr_t)from % sizeof(chunk) ? 0 : count / 4 * 4;
    LF_ROLLED
    for (uint32_t at = 4 * this_thread(); at < whole; at += 4 * THREADS)
        lf_copy_async(to + at, from + at);
    LF_ROLLED
    for (uint32_t at = whole + this_thread(); at < count; at += THREADS)
        lf_copy_item_async(to + at, from + at, sizeof *to);
}

LF_DEVICE void make_indices(uint32_t first) {
    LF_ROLLED
    for (uint32_t at = this_thread(); at < LF_PIECE / 4; at += THREADS)
        ((chunk *)state()->values)[at] = (chunk){0, 1, 2, 3} + (first + 4 * at);
}

/* The run of that number has the slots from `begin` up to `end`. */
LF_DEVICE void mark_run(uint32_t number, uint32_t begin, uint32_t end) {
    row_runs *rows = state()->rows;
    if (begin % ROW)
        lf_shared_add(&rows[begin / ROW].heads, 1U << begin % ROW);
    LF_ROLLED
    for (uint32_t row = LF_DIVIDE_UP(begin, ROW); row * ROW < end; row++)
        rows[row].first = number;
}

LF_DEVICE void copy_runs(const lf_bucket_arguments *job, uint32_t filled, uint32_t count) {
    block_state *own = state();
    const uint32_t *keys = words_at(job, &job->keys);
    [[maybe_unused]] const uint32_t *values = words_at(job, &job->values);
    uint32_t so_far = ~(~1U << this_thread() % ROW);
    LF_ROLLED
    for (uint32_t first = this_thread(); first < count; first += BATCH * THREADS) {
        uint32_t sources[BATCH];
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++) {
            row_runs row = own->rows[first / ROW + i * (THREADS / ROW)];
            sources[i] =
                own->offsets[row.first + LF_COUNT_ONES(row.heads & so_far)] + first + i * THREADS;
        }
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++) {
            uint32_t slot = filled + first + i * THREADS;
            if (first + i * THREADS >= count)
                continue;
            lf_copy_item_async(own->keys + slot, keys + sources[i], sizeof *keys);
            if (TAGGED)
                lf_copy_item_async(own->values + slot, values + sources[i], sizeof *values);
        }
    }
}

/* One scan sums the runs' lengths, and counts those that have any. */
enum { RUNS_SHIFT = 23 };
static_assert(THREADS * LF_PIECE < 1 << RUNS_SHIFT && THREADS <= 1 << (32 - RUNS_SHIFT));

/* `mine` is this thread's run among the first. Only starts the copies. */
LF_DEVICE load gather_runs(const lf_bucket_arguments *job, const piece *part, run mine,
                           uint32_t skip) {
    block_state *own = state();
    uint32_t thread = this_thread(), passed = 0, filled = 0, target = part->target;
    LF_ROLLED
    for (uint32_t done = 0;; mine = run_in(job, part, done + thread)) {
        if (thread < LF_PIECE / ROW)
            own->rows[thread] = (row_runs){};
        uint32_t length = mine.end - mine.begin, warp = thread / 32;
        uint32_t onward = sum_from_lane(length | (uint32_t)(length > 0) << RUNS_SHIFT);
        uint32_t begins = FINISHES ? sum_of_warp(mine.begin) : 0;
        if (thread % 32 == 0) {
            own->lengths[warp] = onward;
            own->begins[warp] = begins;
        }
        lf_block_barrier();
        uint32_t before = sum_of_warps(own->lengths, warp + 1) - onward;
        uint32_t total = sum_of_warps(own->lengths, WARPS) % (1 << RUNS_SHIFT);
        uint32_t number = before >> RUNS_SHIFT;
        /* Slots count from the first that these runs fill. */
        int32_t origin = (int32_t)(passed - skip - filled);
        int32_t begin = origin + (int32_t)(before % (1 << RUNS_SHIFT));
        int32_t count = LF_MINIMUM(origin + (int32_t)total, (int32_t)(part->count - filled));
        int32_t end = LF_MINIMUM(begin + (int32_t)length, count);
        if (LF_MAXIMUM(begin, 0) < end) {
            own->offsets[number] =
                part->source + (done + thread) * part->stride + mine.begin - (uint32_t)begin;
            mark_run(number, (uint32_t)LF_MAXIMUM(begin, 0), (uint32_t)end);
        }
        passed += total;
        target += FINISHES ? sum_of_warps(own->begins, WARPS) : 0;
        lf_block_barrier();
        copy_runs(job, filled, (uint32_t)LF_MAXIMUM(count, 0));
        filled += (uint32_t)LF_MAXIMUM(count, 0);
        done += THREADS;
        if (filled == part->count || done >= part->rows)
            return (load){filled, target, part->row, FINISHES ? skip : 0,
                          FINISHES && passed > skip + filled};
        lf_block_barrier();
    }
}

LF_DEVICE load gather(const lf_bucket_arguments *job, const piece *part, run mine, uint32_t skip) {
    if (!takes_tiles(job))
        return gather_runs(job, part, mine, part->skip + skip);
    copy_tile(state()->keys, words_at(job, &job->keys) + part->source, part->count);
    if (TAGGED && job->values.input)
        copy_tile(state()->values, words_at(job, &job->values) + part->source, part->count);
    else if (TAGGED)
        make_indices(part->source);
    return (load){part->count, part->target, part->row};
}

/* Asks for this thread's run, or the start of a long one. */
LF_DEVICE void prefetch_run(const lf_bucket_arguments *job, const piece *part, run mine) {
    uint32_t begin = part->source + this_thread() * part->stride + mine.begin;
    uint32_t end = begin + lf_smaller(mine.end - mine.begin, LF_PREFETCHED_KEYS);
    LF_ROLLED
    for (; begin < end; begin = (begin | (LINE_ITEMS - 1)) + 1) {
        lf_prefetch(words_at(job, &job->keys) + begin);
        lf_prefetch(words_at(job, &job->values) + begin);
    }
}
