/* How the blocks of a run-length decode divide the work.
 *
 * Each tile of runs costs a fixed amount and then 1 for each item that it writes. Laid end to end,
 * those costs are cut into equal shares, so a block may have many tiles of empty runs, or a part of
 * one long run:
 *
 *     tiles    [##....][##][##][##..........................][##..]
 *     shares   |  block 0  |  block 1  |  block 2  |  block 3  |  4
 *
 * A block finds its first tile by scanning the sums of the chunks, and then those of one chunk's
 * tiles. An earlier launch has made both, unless the runs are few. */
#pragma once

#include "ops/sequence/gpu/item.h"

#include <lanefold/kernel/load.h>
#include <lanefold/kernel/runs.h>

#define LF_COMBINE lf_add_tallies
#define LF_ITEM lf_run_tally
#define LF_COMMUTATIVE
#include <lanefold/kernel/combine.h>

enum { MEASURED_BYTES = 64 }; /* that a lane loads at once */

typedef struct share_storage {
    LF_STORAGE(LF_SCAN_BYTES(LF_SLICED(BLOCK), lf_run_tally)) scan;
    LF_STORAGE(LF_REDUCE_BYTES(BLOCK, uint32_t)) reduce;
    lf_run_tally sums[LF_UNMEASURED_TILES];
    int64_t tile, before;
} share_storage;

/* A block's costs, and its next tile. */
typedef struct share {
    int64_t first, end;
    int64_t tile, before;       /* the items that come before the tile */
    int64_t runs, tiles, items; /* of the call; the items are those that are written */
} share;

/* A lane's part of the plain sum of some lengths, and of their `or`. `size` is a constant. */
LF_DEVICE uint64_t add_plainly(lf_line lengths, uint32_t count, uint32_t size, uint64_t *bits) {
    uint32_t depth = MEASURED_BYTES / size;
    uint64_t sum = 0;
    LF_ROLLED
    for (uint32_t first = lf_thread_index() % WARP; first < count; first += depth * WARP) {
        const char *next = lengths.data + first * lengths.stride;
        LF_UNROLL
        for (uint32_t i = 0; i < depth; i++) {
            uint64_t length =
                first + i * WARP < count ? lf_load_bits(next + i * WARP * lengths.stride, size) : 0;
            sum += length;
            *bits |= length;
        }
    }
    return sum;
}

/* A warp sums a tile. Only a lane that has a negative or huge length takes care over its sum. */
LF_DEVICE lf_run_tally measure_tile(const lf_decode_plan *plan, int64_t tile, int64_t runs) {
    int64_t first = tile * LF_TILE_RUNS;
    if (first >= runs)
        return 0;
    uint32_t count = (uint32_t)LF_MINIMUM(runs - first, LF_TILE_RUNS);
    lf_line lengths = {plan->lengths.data + first * plan->lengths.stride, plan->lengths.stride};
    uint64_t bits = 0, sum = plan->wide ? add_plainly(lengths, count, 8, &bits)
                                        : add_plainly(lengths, count, 4, &bits);
    if (bits > INT32_MAX) {
        sum = 0;
        LF_ROLLED
        for (int64_t run = first + lf_thread_index() % WARP; run < first + count; run += WARP)
            sum = lf_add_tallies(sum, lf_tally_of(lf_run_length(plan, run), run));
    }
    return lf_group_all_reduce(LF_WARP_OF(WARP), lf_add_tallies, sum, LF_WHOLE, LF_NO_STORAGE);
}

LF_DEVICE lf_run_tally sum_of_tile(const lf_decode_job *job, const share_storage *shared,
                                   int64_t tile) {
    return job->tile_sums ? job->tile_sums[tile] : shared->sums[tile];
}

/* The thread's part of an exclusive scan of up to LF_MOST_CHUNKS sums, from `*running` on. */
LF_DEVICE void scan_sums(const lf_run_tally *sums, int64_t count, lf_run_tally *running,
                         lf_run_tally before[LF_SUMS_EACH], share_storage *shared) {
    LF_UNROLL
    for (uint32_t i = 0; i < LF_SUMS_EACH; i++) {
        uint32_t at = lf_thread_index() * LF_SUMS_EACH + i;
        before[i] = at < count ? sums[at] : 0;
    }
    lf_add_tallies_scan_tile(LF_SLICED(BLOCK), before, LF_SUMS_EACH, LF_WHOLE, &shared->scan,
                             LF_OPTIONS(lf_add_tallies, .exclusive = true, .prefix = running));
}

/* Moves on to the last of `count` tiles, `step` apart, that starts within the costs before the
 * share. `before` is the thread's part of their scan. */
LF_DEVICE void seek(const lf_decode_job *job, share *self, int64_t first, int64_t step,
                    int64_t count, const lf_run_tally before[LF_SUMS_EACH], share_storage *shared) {
    uint32_t best = 0;
    int64_t best_before = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_SUMS_EACH; i++) {
        uint32_t at = lf_thread_index() * LF_SUMS_EACH + i;
        if (at < count && (int64_t)before[i] + (first + at * step) * job->tile_cost <= self->first)
            best = at + 1, best_before = (int64_t)before[i];
    }
    uint32_t last = lf_group_all_reduce(BLOCK, lf_max_u32, best, LF_WHOLE, &shared->reduce);
    if (last > 0 && best == last)
        shared->tile = first + (last - 1) * step, shared->before = best_before;
    lf_block_barrier();
    self->tile = shared->tile;
    self->before = shared->before;
}

/* Reports the total, or what is wrong. Returns whether anything is to be written. */
LF_DEVICE bool settle_total(const lf_decode_job *job, lf_run_tally tally) {
    int64_t total = (int64_t)tally;
    if (lf_block_index() == 0 && lf_thread_index() == 0) {
        if (lf_tally_is_bad(tally))
            lf_host_store(job->fault, lf_fault_word(LF_FAULT_LENGTH, ~total));
        else
            lf_write_total(&job->plan, total);
        if (total > job->plan.total.capacity)
            lf_host_store(job->fault, lf_fault_word(LF_FAULT_CAPACITY, total));
    }
    return total > 0 && job->plan.values[LF_DECODED].data;
}

/* Returns whether the block has any work. */
LF_DEVICE bool find_share(const lf_decode_job *job, share *self, share_storage *shared) {
    lf_run_tally total = 0, before[LF_SUMS_EACH];
    if (!lf_count_get(&job->plan.count, job->fault, &self->runs))
        return false;
    self->tiles = lf_divide_up(self->runs, LF_TILE_RUNS);
    if (!job->tile_sums) {
        static_assert(LF_UNMEASURED_TILES == BLOCK / WARP);
        uint32_t tile = lf_thread_index() / WARP;
        shared->sums[tile] = measure_tile(&job->plan, tile, self->runs);
        lf_block_barrier();
        for (tile = 0; tile < LF_UNMEASURED_TILES; tile++)
            total = lf_add_tallies(total, shared->sums[tile]);
    } else {
        scan_sums(job->chunk_sums, job->chunks, &total, before, shared);
    }
    if (!settle_total(job, total))
        return false;
    self->items = LF_MINIMUM((int64_t)total, job->plan.total.capacity);
    int64_t costs = self->items + self->tiles * job->tile_cost;
    int64_t each = LF_MAXIMUM(lf_divide_up(costs, lf_block_count(0)), job->least_share);
    self->first = lf_block_index() * each;
    self->end = self->first + each;
    self->tile = self->before = 0;
    if (self->first >= costs || !job->tile_sums)
        return self->first < costs;
    seek(job, self, 0, job->chunk_tiles, job->chunks, before, shared);
    int64_t first = self->tile, end = LF_MINIMUM(first + job->chunk_tiles, self->tiles);
    LF_ROLLED
    for (total = (lf_run_tally)self->before; first < end; first += LF_MOST_CHUNKS) {
        scan_sums(job->tile_sums + first, end - first, &total, before, shared);
        seek(job, self, first, 1, end - first, before, shared);
    }
    return true;
}
