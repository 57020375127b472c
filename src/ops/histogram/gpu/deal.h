/* The first of two kernels for more bins than shared memory holds. A *bucket* is as many
 * neighbouring bins as it does hold. A block sorts the bins of each turn's samples, a *tile*, by
 * their buckets, and writes their low 16 bits to scratch, with the end of each bucket:
 *
 *     bins      71 05 38 02 77 74          tile   5 2 | 8 | 1 7 4       in buckets of ten
 *
 * The order within a bucket does not matter, so shared atomics give the places. Tiles stay apart,
 * so no block waits for another. */
#pragma once

#include "ops/histogram/gpu/finder.h"
#include "ops/histogram/gpu/frame.h"

#include <lanefold/kernel/operators.h>

enum { TILE = THREADS * EACH };

/* A bucket has a counter for each of some columns of lanes. A sample that is left out goes to the
 * bucket after the last, whose counters may lie past those that are scanned. */
typedef struct dealing {
    alignas(vector) uint32_t counters[LF_DEALING_COUNTERS + LF_HISTOGRAM_COLUMNS];
    LF_STORAGE(LF_SCAN_SPARE_BYTES) scan;
    uint16_t tile[TILE + LF_VECTOR_SIZE / 2];
} dealing;

LF_DEVICE uint32_t *counter_of(const lf_dealt_tiles *dealt, dealing *shared, uint32_t bin) {
    uint32_t column = lf_thread_index() & ((1U << dealt->column_levels) - 1);
    return &shared->counters[column] + (bin >> dealt->bucket_levels << dealt->column_levels);
}

/* The barriers of a tile would leave memory idle, so the next turn of one long row is asked for
 * early. */
LF_DEVICE void prefetch_turn(const lf_sample_walk *walk, const task *work, int64_t turn) {
    int64_t offset = turn * walk->piece_bytes + lf_thread_index() * (int64_t)sizeof(word[EACH]);
    if (walk->vectors && walk->axes == 0 && offset < work->length * walk->size)
        lf_prefetch(walk->samples + offset);
}

/* Adds the ends of this thread's counters to `totals`. */
LF_DEVICE void deal_tile(const lf_dealt_tiles *dealt, int64_t tile, const uint32_t bins[EACH],
                         vector *totals) {
    dealing *shared = lf_shared_memory();
    uint32_t thread = lf_thread_index();
    vector *own = (vector *)shared->counters + thread;
    lf_block_barrier();
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        lf_shared_add(counter_of(dealt, shared, bins[i]), 1);
    lf_block_barrier();

    vector sizes = *own;
    uint32_t start =
        lf_group_scan(LF_SLICED(THREADS), lf_sum_u32, sizes[0] + sizes[1] + sizes[2] + sizes[3],
                      LF_WHOLE, &shared->scan, .exclusive = true);
    vector starts =
        start + (vector){0, sizes[0], sizes[0] + sizes[1], sizes[0] + sizes[1] + sizes[2]};
    *own = starts;
    if (thread < LF_HISTOGRAM_COLUMNS)
        shared->counters[LF_DEALING_COUNTERS + thread] = TILE;
    lf_block_barrier();
    uint32_t places[EACH];
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        places[i] = lf_shared_add(counter_of(dealt, shared, bins[i]), 1);
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        shared->tile[LF_MINIMUM(places[i], TILE)] = (uint16_t)bins[i];
    lf_block_barrier();

    vector ends = *own;
    *own = (vector){};
    *totals += ends;
    LF_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t next = 4 * thread + i + 1, bucket = (next >> dealt->column_levels) - 1;
        if (next % (1U << dealt->column_levels) == 0 && bucket < dealt->buckets)
            dealt->ends[tile * dealt->buckets + bucket] = (uint16_t)ends[i];
    }
    LF_UNROLL
    for (uint32_t i = 0; i < TILE * 2 / LF_VECTOR_SIZE; i += THREADS)
        ((vector *)(dealt->bins + tile * TILE))[i + thread] =
            ((const vector *)shared->tile)[i + thread];
}

LF_KERNEL(histogram_deal, THREADS, lf_histogram_arguments) {
    const lf_histogram_arguments *job = &arguments;
    const lf_dealt_tiles *dealt = &job->dealt;
    task work = task_of(job, begin(job));
    if (work.length < 0)
        return;
    finder found = build_finder(job, &work);
    lf_block_barrier();

    seat own = seat_of(job, &work);
    vector totals = {};
    LF_ROLLED
    for (uint32_t tile = work.share; tile < dealt->tiles; tile += job->shares) {
        word samples[EACH];
        int64_t turn = job->walk.first_piece + (int64_t)tile * job->walk.teams;
        uint32_t bins[EACH], count = load_samples(&job->walk, &work, &own, turn, samples);
        prefetch_turn(&job->walk, &work, next_turn(job, turn));
        find_bins(job, &work, &own, &found, true, count, samples, bins);
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            bins[i] = bins[i] < work.bins ? bins[i] : dealt->buckets << dealt->bucket_levels;
        deal_tile(dealt, tile, bins, &totals);
    }
    LF_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t next = 4 * lf_thread_index() + i + 1, bucket = (next >> dealt->column_levels) - 1;
        if (next % (1U << dealt->column_levels) == 0 && bucket < dealt->buckets)
            lf_device_add32(&dealt->totals[bucket], totals[i]);
    }
}
