/* A user's operator on the CPU, a tile at a time, in the order of gpu.h. LF_CUSTOM_CODE is the name
 * that the build gives to its table. */
#ifndef LANEFOLD_KERNEL_CUSTOM_CPU_H
#define LANEFOLD_KERNEL_CUSTOM_CPU_H

#include "board_cpu.h"

/* Hillis and Steele's inclusive scan, which is a warp's. */
static void lf_scan_by_doubling(lf_item *items, uint32_t count) {
    for (uint32_t step = 1; step < count; step *= 2)
        for (uint32_t i = count - 1; i >= step; i--)
            items[i] = lf_item_combine(items[i - step], items[i]);
}

/* Returns the number of runs. */
static uint32_t lf_fold_runs(const lf_item *tile, uint32_t count, bool striped, lf_item *totals) {
    uint32_t runs = lf_count_runs(count, striped);
    for (uint32_t run = 0; run < runs; run++)
        totals[run] =
            striped ? lf_stripe_total(tile, count, run)
                    : lf_walk_run((lf_prefix){}, &tile[run * LF_RUN_ITEMS],
                                  lf_part_items(count, run, LF_RUN_ITEMS), false, NULL, false);
    return runs;
}

static void lf_reduce_tile(const lf_custom_job *job, uint32_t tile) {
    uint32_t count = lf_part_items(job->count, tile, LF_TILE_ITEMS);
    lf_item totals[LF_CUSTOM_RUNS], total = {};
    if (count > 0) {
        const lf_item *input = (const lf_item *)job->input + (int64_t)tile * LF_TILE_ITEMS;
        total = lf_tree_of(totals, lf_fold_runs(input, count, LF_REDUCES_STRIPES, totals));
    }
    lf_finish_tile((const lf_custom_arguments *)job, tile, count, total);
}

static void lf_scan_tile(const lf_custom_job *job, uint32_t tile) {
    const lf_item *input = (const lf_item *)job->input + (int64_t)tile * LF_TILE_ITEMS;
    lf_item *output = (lf_item *)job->output + (int64_t)tile * LF_TILE_ITEMS;
    lf_item totals[LF_TILE_TEAMS][LF_TEAM_RUNS], team_totals[LF_TILE_TEAMS];
    uint32_t count = lf_part_items(job->count, tile, LF_TILE_ITEMS);
    uint32_t runs = lf_fold_runs(input, count, false, (lf_item *)totals);
    uint32_t teams = lf_count_teams(runs);
    for (uint32_t team = 0; team < teams; team++) {
        uint32_t own_runs = lf_part_items(runs, team, LF_TEAM_RUNS);
        lf_scan_by_doubling(totals[team], own_runs);
        team_totals[team] = totals[team][own_runs - 1];
    }
    lf_scan_by_doubling(team_totals, teams);
    lf_prefix before = lf_trade_totals(job, tile, team_totals[teams - 1],
                                       lf_prefix_of((const lf_custom_arguments *)job));
    for (uint32_t run = 0; run < runs; run++) {
        uint32_t team = run / LF_TEAM_RUNS, lane = run % LF_TEAM_RUNS;
        lf_prefix prefix = team > 0 ? lf_prefix_then(before, team_totals[team - 1]) : before;
        if (lane > 0)
            prefix = lf_prefix_then(prefix, totals[team][lane - 1]);
        lf_walk_run(prefix, &input[run * LF_RUN_ITEMS], lf_part_items(count, run, LF_RUN_ITEMS),
                    true, &output[run * LF_RUN_ITEMS], job->exclusive);
    }
}

#ifdef LF_IDENTITY
static void lf_write_identity(void *lf_bytes) {
    lf_item lf_identity = LF_IDENTITY;
    LF_COPY_BYTES(lf_bytes, &lf_identity, sizeof lf_identity);
}
#else
#define lf_write_identity NULL
#endif

const lf_custom_code LF_CUSTOM_CODE = {
    LF_ITEM_BYTES, alignof(lf_item), LF_TILE_ITEMS, .identity = lf_write_identity,
    .steps = {[LF_CUSTOM_REDUCE] = lf_reduce_tile, [LF_CUSTOM_SCAN] = lf_scan_tile}};

#endif
