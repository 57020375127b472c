/* The kernel of a user's selection, in one pass. Each warp packs what it keeps into its own part of
 * shared memory, and copies that out once the counts before it are known:
 *
 *     input     [ a . b . . c . . ][ . d . . e f . g ]
 *     shared    [ a b c           ][ d e f g         ]
 *     warp               0                  1
 */
#ifndef LANEFOLD_KERNEL_CUSTOM_SELECT_GPU_H
#define LANEFOLD_KERNEL_CUSTOM_SELECT_GPU_H

#include "board_gpu.h"

enum { LF_TEAM_ELEMENTS = LF_TEAM_RUNS * LF_ROW_ITEMS };

typedef struct lf_kept_tile {
    lf_element teams[LF_TILE_TEAMS][LF_TEAM_ELEMENTS];
} lf_kept_tile;

/* Returns how many of a warp's `count` items, from `first` on, it keeps. */
LF_DEVICE uint32_t lf_pack_team(const lf_call *call, int64_t first, uint32_t count,
                                lf_element *kept) {
    lf_element items[LF_ROW_ITEMS] = {};
    uint32_t lane = lf_custom_lane(), total = 0;
    lf_group_load(LF_TEAM, LF_STRIPED, items, (const lf_element *)call->job.input + first, count);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_ROW_ITEMS; i++) {
        bool keeps = i * LF_TEAM_RUNS + lane < count && lf_is_kept(items[i], call->context);
        uint32_t votes = (uint32_t)lf_warp_ballot(keeps, LF_TEAM_RUNS);
        if (keeps)
            kept[total + LF_COUNT_ONES(votes & ((1U << lane) - 1))] = items[i];
        total += LF_COUNT_ONES(votes);
    }
    return total;
}

LF_KERNEL(lf_select_tiles, LF_CUSTOM_RUNS, lf_call) {
    LF_SHARED(lf_kept_tile, stage);
    LF_SHARED(lf_scan_totals, totals);
    const lf_custom_job *job = &arguments.job;
    lf_await_earlier_kernels();
    uint32_t tile = lf_take_tile(job, totals), lane = lf_custom_lane(), team = lf_custom_warp();
    int64_t first = (int64_t)tile * LF_TILE_ELEMENTS + team * LF_TEAM_ELEMENTS;
    uint32_t count = lf_part_items(job->count - first, 0, LF_TEAM_ELEMENTS), kept = 0;

    /* Pack each warp's items. */
    lf_prefetch_tile(job, tile, LF_TILE_ELEMENTS, sizeof(lf_element));
    if (count > 0)
        kept = lf_pack_team(&arguments, first, count, stage->teams[team]);
    if (lane == 0)
        totals->teams[team] = kept;

    lf_trade_totals(job, tile, LF_TILE_TEAMS, totals);

    /* Copy them out. */
    int64_t before =
        lf_prefix_before((lf_prefix){}, tile, totals->levels).item + totals->teams[team] - kept;
    for (uint32_t i = lane; i < kept; i += LF_TEAM_RUNS)
        ((lf_element *)job->output)[before + i] = stage->teams[team][i];
    if (tile == job->tiles - 1 && lf_thread_index() == LF_CUSTOM_RUNS - 1)
        *job->selected = before + kept;
}

#endif
