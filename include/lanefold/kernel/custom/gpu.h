/* The kernels of a user's operator. A block has a tile, a warp a team of 32 runs, and a thread one
 * run of neighbouring items, which it folds from left to right:
 *
 *     item      0..35  36..71  ...   1152..  ...        for items of 4 bytes
 *     thread      0       1            32
 *     warp        0       0             1
 *
 * cpu.h combines the same items in the same order. */
#ifndef LANEFOLD_KERNEL_CUSTOM_GPU_H
#define LANEFOLD_KERNEL_CUSTOM_GPU_H

#include "../deadline.h"
#include "board.h"
#include "stage.h"

#undef LF_COMBINE
#undef LF_COMMUTATIVE
#define LF_COMBINE lf_item_combine
#include "../combine.h"

#define LF_TEAM LF_WARP_OF(LF_TEAM_RUNS)

/* A whole, aligned tile goes straight to registers. */
LF_DEVICE lf_item lf_fold_stripe(lf_staged_tile *stage, const lf_item *tile, uint32_t count) {
    uint32_t run = lf_thread_index();
    if (count < LF_TILE_ITEMS || !lf_is_vector_aligned(tile)) {
        lf_load_runs(stage, tile, count);
        lf_block_barrier();
        return lf_stripe_total(lf_staged_run(stage, 0), count, run);
    }
    lf_item items[LF_RUN_ITEMS];
    LF_UNROLL
    for (uint32_t i = 0; i < LF_RUN_ITEMS; i += LF_RUN_STEP)
        lf_access(false, (char *)&tile[lf_stripe_place(run, i)], (char *)&items[i],
                  LF_VECTOR_BYTES);
    lf_prefix total = {};
    LF_UNROLL
    for (uint32_t i = 0; i < LF_RUN_ITEMS; i++)
        total = lf_prefix_then(total, items[i]);
    return total.item;
}

LF_DEVICE lf_item lf_fold_run(const lf_item *run, uint32_t count) {
    return lf_walk_own_run((lf_prefix){}, run, count, false, NULL, false);
}

LF_KERNEL(lf_reduce_tiles, LF_CUSTOM_RUNS, lf_custom_arguments) {
    LF_SHARED(lf_staged_tile, stage);
    LF_SHARED_STORAGE(storage, LF_REDUCE_BYTES(LF_CUSTOM_RUNS, lf_item));
    uint32_t tile = lf_block_index(),
             count = lf_part_items(arguments.job.count, tile, LF_TILE_ITEMS);
    lf_item total = {};
    lf_await_earlier_kernels();
    if (count > 0) {
        const lf_item *input = (const lf_item *)arguments.job.input + (int64_t)tile * LF_TILE_ITEMS;
        total = LF_REDUCES_STRIPES ? lf_fold_stripe(stage, input, count)
                                   : lf_fold_run(lf_load_runs(stage, input, count), count);
        total = lf_group_reduce(LF_CUSTOM_RUNS, lf_item_combine, total,
                                lf_count_runs(count, LF_REDUCES_STRIPES), storage);
    }
    if (lf_thread_index() == 0)
        lf_finish_tile(&arguments, tile, count, total);
}

typedef struct lf_scan_totals {
    lf_item teams[LF_TILE_TEAMS];    /* their totals, and then the inclusive scan of those */
    lf_item levels[LF_BOARD_LEVELS]; /* the tree of the entries before the tile */
    uint32_t ticket;
} lf_scan_totals;

/* Blocks need not start in order, so they take their tiles from a counter. */
LF_DEVICE uint32_t lf_take_tile(const lf_custom_job *job, lf_scan_totals *totals) {
    if (!job->board)
        return 0;
    if (lf_thread_index() == 0)
        totals->ticket = lf_device_add((uint32_t *)job->board, 1);
    lf_block_barrier();
    return totals->ticket;
}

/* Starts a later tile on its way to the cache, since blocks that wait load nothing. */
LF_DEVICE void lf_prefetch_tile(const lf_custom_job *job, uint32_t tile) {
    enum { TILE_BYTES = LF_TILE_ITEMS * LF_ITEM_BYTES };
    int64_t first = (int64_t)tile * TILE_BYTES + job->ahead;
    uint32_t bytes = lf_part_items(job->count * LF_ITEM_BYTES - first, 0, TILE_BYTES);
    LF_ROLLED
    for (uint32_t at = lf_thread_index() * LF_LINE_BYTES; at < bytes;
         at += LF_CUSTOM_RUNS * LF_LINE_BYTES)
        lf_prefetch((const char *)job->input + first + at);
}

/* Each lane below the tile's digit gets its entry. Past the deadline it reports a fault. */
LF_DEVICE lf_item lf_await_entry(const lf_custom_job *job, uint32_t tile, uint32_t level) {
    const uint64_t *entry = lf_entry_at(job, tile, level, lf_custom_lane());
    bool waits = lf_custom_lane() < lf_tile_digit(tile, level);
    lf_item item = {};
    uint64_t deadline = 0;
    LF_ROLLED
    for (uint32_t tries = 1; waits && !lf_entry_read(entry, &item); tries++) {
        lf_pause();
        if (tries % LF_TRIES_BETWEEN_CLOCKS == 0 && lf_is_past(&deadline, job->seconds)) {
            lf_host_store(job->fault, job->timeout + lf_block_index());
            break;
        }
    }
    return item;
}

/* The first warp scans the teams' totals, and publishes the tile's and the trees that end with it.
 */
LF_DEVICE void lf_publish_tile(const lf_custom_job *job, uint32_t tile, uint32_t teams,
                               lf_scan_totals *totals) {
    uint32_t lane = lf_custom_lane();
    lf_item total = lane < teams ? totals->teams[lane] : (lf_item){};
    total = lf_group_scan(LF_WARP_OF(LF_TILE_TEAMS), lf_item_combine, total,
                          lane < LF_TILE_TEAMS ? teams : 0, LF_NO_STORAGE);
    if (lane < teams)
        totals->teams[lane] = total;
    lf_warp_shuffle(&total, sizeof total, LF_TILE_TEAMS - 1, LF_TEAM_RUNS);
    LF_ROLLED
    for (uint32_t level = 0; tile < job->tiles - 1; level++) {
        if (lane == 0)
            lf_entry_write(lf_entry_at(job, tile, level, lf_tile_digit(tile, level)), total);
        if (!lf_tile_closes(tile, level))
            break;
        lf_item entry = lf_await_entry(job, tile, level);
        total = lf_group_all_reduce(LF_TEAM, lf_item_combine,
                                    lane == LF_BOARD_RADIX - 1 ? total : entry, LF_WHOLE,
                                    LF_NO_STORAGE);
    }
}

/* Meanwhile each other warp looks back along one level. */
LF_DEVICE void lf_look_back(const lf_custom_job *job, uint32_t tile, lf_scan_totals *totals) {
    LF_ASSERT(LF_BOARD_LEVELS == LF_TILE_TEAMS - 1, "each level needs a warp");
    uint32_t level = lf_custom_warp() - 1, digit = lf_tile_digit(tile, level);
    if (digit == 0)
        return;
    lf_item tree = lf_group_reduce(LF_TEAM, lf_item_combine, lf_await_entry(job, tile, level),
                                   digit, LF_NO_STORAGE);
    if (lf_custom_lane() == 0)
        totals->levels[level] = tree;
}

LF_KERNEL(lf_scan_tiles, LF_CUSTOM_RUNS, lf_custom_arguments) {
    LF_SHARED(lf_staged_tile, stage);
    LF_SHARED(lf_scan_totals, totals);
    const lf_custom_job *job = &arguments.job;
    lf_await_earlier_kernels();
    uint32_t tile = lf_take_tile(job, totals), lane = lf_custom_lane(), team = lf_custom_warp();
    uint32_t count = lf_part_items(job->count, tile, LF_TILE_ITEMS);
    uint32_t runs = lf_count_runs(count, false), own_runs = lf_part_items(runs, team, LF_TEAM_RUNS);
    lf_item *output = (lf_item *)job->output + (int64_t)tile * LF_TILE_ITEMS;

    /* Fold each run, and scan each team's runs. */
    if (LF_ITEM_IS_SMALL)
        lf_prefetch_tile(job, tile);
    const lf_item *run =
        lf_load_runs(stage, (const lf_item *)job->input + (int64_t)tile * LF_TILE_ITEMS, count);
    lf_item earlier =
        lf_group_scan(LF_TEAM, lf_item_combine, lf_fold_run(run, count), own_runs, LF_NO_STORAGE);
    if (lane + 1 == own_runs)
        totals->teams[team] = earlier;
    lf_warp_shuffle_up(&earlier, sizeof earlier, 1, LF_TEAM_RUNS);
    lf_block_barrier();

    /* Trade totals with the other tiles. */
    if (team == 0)
        lf_publish_tile(job, tile, lf_count_teams(runs), totals);
    else
        lf_look_back(job, tile, totals);
    lf_block_barrier();

    /* Scan each run from what comes before it. */
    if (lane < own_runs) {
        lf_prefix prefix = lf_prefix_before(&arguments, tile, totals->levels);
        if (team > 0)
            prefix = lf_prefix_then(prefix, totals->teams[team - 1]);
        if (lane > 0)
            prefix = lf_prefix_then(prefix, earlier);
        lf_walk_own_run(prefix, run, count, true, lf_output_run(stage, output), job->exclusive);
    }
    lf_store_runs(stage, output, count);
}

#endif
