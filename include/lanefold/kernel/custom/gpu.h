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

#include "stage.h"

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
        lf_prefetch_tile(job, tile, LF_TILE_ITEMS, LF_ITEM_BYTES);
    const lf_item *run =
        lf_load_runs(stage, (const lf_item *)job->input + (int64_t)tile * LF_TILE_ITEMS, count);
    lf_item earlier =
        lf_group_scan(LF_TEAM, lf_item_combine, lf_fold_run(run, count), own_runs, LF_NO_STORAGE);
    if (lane + 1 == own_runs)
        totals->teams[team] = earlier;
    lf_warp_shuffle_up(&earlier, sizeof earlier, 1, LF_TEAM_RUNS);

    lf_trade_totals(job, tile, lf_count_teams(runs), totals);

    /* Scan each run from what comes before it. */
    if (lane < own_runs) {
        lf_prefix prefix = lf_prefix_before(lf_prefix_of(&arguments), tile, totals->levels);
        if (team > 0)
            prefix = lf_prefix_then(prefix, totals->teams[team - 1]);
        if (lane > 0)
            prefix = lf_prefix_then(prefix, earlier);
        lf_walk_own_run(prefix, run, count, true, lf_output_run(stage, output), job->exclusive);
    }
    lf_store_runs(stage, output, count);
}

#endif
