/* What the two kernels share. A block stages the values of its sheets, and of one before them,
 * while it finds their runs as ../runs.h does. Each warp then takes the tiles that end in its
 * sheet, by itself. Only the sheet's first run can have other tiles, or two here:
 *
 *     keys         a a a a a a a a a a a a b b c d d d d d d d d d
 *     tiles       [   a0  ][   a1  ][ a2 ][ b][c][   d0  ][   d1
 *     sheet                          |==============|
 *
 * Items are numbered in 32 bits, and are lanes already. */
#pragma once

#include "ops/keyed/gpu/sums/arguments.h"

#include "ops/keyed/gpu/sheets.h"
#include "ops/scan/gpu/look_back.h"

static constexpr lf_type STAGED_TYPE = LANE_IS_FLOAT ? LF_F32 : LF_U32;

enum {
    LANE_BYTES = sizeof(lane),
    SLOTS = LF_SEGMENT_SLOTS, /* these serve where all of a warp's runs are so short */
    BRIEF_SLOTS = 2,
};

/* Places count from the sheet's first item, and may be negative. */
typedef struct sheet {
    const lf_sums_arguments *arguments;
    lf_board board; /* of tiles */
    lane *values;
    const uint16_t *ends; /* from ends[1] on */
    uint8_t *picks;
    int32_t first, items;
    int32_t runs, earlier_runs;
    int32_t begin; /* of the first run */
} sheet;

/* Starts to copy the block's values, and those of a later block to the cache. */
LF_DEVICE void stage_values(const lf_runs_arguments *arguments, int32_t first, int32_t items,
                            lane *stage) {
    enum { EACH = LF_CHUNK / LANE_BYTES, STAGED = (LF_WARPS + 1) * LF_SHEET };
    const lane *values = (const lane *)arguments->input.values.data;
    int32_t own = (int32_t)lf_thread_index() * EACH, whole = items & -EACH;
    LF_UNROLL
    for (int32_t at = 0; at < STAGED; at += LF_BLOCK * EACH)
        if ((uint32_t)(first - LF_SHEET + at + own) < (uint32_t)whole)
            lf_copy_async(stage + own + at, values + (first - LF_SHEET + own) + at);
    int32_t rest = whole + (int32_t)lf_thread_index();
    if (rest < items && (uint32_t)(rest - first) < LF_WARPS * LF_SHEET)
        stage[rest - first + LF_SHEET] = values[rest];
    uint32_t ahead =
        (uint32_t)first + arguments->turns.ahead + lf_thread_index() * (LF_CACHE_LINE / LANE_BYTES);
    if (ahead >= (uint32_t)items)
        return;
    const char *key = arguments->input.keys.data + ahead * arguments->input.keys.stride;
    lf_prefetch(values + ahead);
    lf_prefetch(key);
    if (arguments->input.key_size == 8 && ahead + LF_CACHE_LINE / 8 < (uint32_t)items)
        lf_prefetch(key + LF_CACHE_LINE);
}

LF_DEVICE void find_sheet_tails(const lf_keyed_input *input, int32_t first, int32_t items,
                                uint32_t *words) {
    static constexpr lf_sort_order INTEGERS = {};
    if (first >= items)
        words[sheet_lane()] = 0;
    else if (input->key_size == 4)
        find_tails(&INTEGERS, 4, &(line){input->keys.data, 4, items}, first, (uint8_t *)words);
    else
        find_tails(&INTEGERS, 8, &(line){input->keys.data, 8, items}, first, (uint8_t *)words);
}

/* The whole block calls this. Returns whether the warp has a sheet with items. */
LF_DEVICE bool open_sheet(const lf_sums_arguments *arguments, sheet *self) {
    const lf_runs_arguments *runs = &arguments->runs;
    lf_sums_shared *shared = lf_shared_memory();
    ticket mine = take_ticket(&runs->turns);
    start_block(&runs->turns, &mine);
    int64_t counted = lf_counted_items(&runs->input);
    uint32_t warp = warp_number();
    int32_t items = (int32_t)LF_MAXIMUM(counted, 0),
            start = (int32_t)mine.block * LF_WARPS * LF_SHEET;
    int32_t first = start + (int32_t)warp * LF_SHEET;
    stage_values(runs, start, items, (lane *)shared->stage);
    uint16_t *ends = shared->ends[warp];
    find_sheet_tails(&runs->input, first, items, (uint32_t *)ends);
    uint32_t word = tally_sheet(&shared->tallies, warp, (uint32_t *)ends);
    lf_board board = await_stage_and_board(&runs->turns, mine);
    census all = take_census(&shared->tallies, board, mine.block, LF_WARPS, start);
    if (mine.block == runs->turns.blocks - 1 && lf_thread_index() == 0)
        report_runs(runs, counted, all.earlier.runs + all.own.runs);
    if (first >= items)
        return false;
    lf_tally before = runs_before(&all, warp);
    board.words = board.words ? board.words + arguments->tiles_on_board : nullptr;
    board.slots = runs->input.items / LF_SHEET;
    *self = (sheet){arguments,
                    board,
                    (lane *)shared->stage + (warp + 1) * LF_SHEET,
                    ends,
                    shared->picks[warp],
                    first,
                    LF_MINIMUM(items - first, LF_SHEET),
                    runs_of_sheet(&shared->tallies, warp),
                    (int32_t)before.runs,
                    (int32_t)before.end - first};
    if (self->runs > 0)
        list_ends(word, ends);
    lf_warp_barrier(LF_WARP);
    return true;
}
