/* A user's sort on the CPU, a tile at a time, in the passes of sort_gpu.h. */
#ifndef LANEFOLD_KERNEL_CUSTOM_SORT_CPU_H
#define LANEFOLD_KERNEL_CUSTOM_SORT_CPU_H

#include "merge_path.h"

/* No branch depends on a comparison. */
static void lf_merge_into(lf_element *output, lf_merge_tile tile, lf_call_context context) {
    const lf_element *left_end = tile.left + tile.lefts;
    const lf_element *right_end = tile.right + (tile.count - tile.lefts);
    while (tile.left < left_end && tile.right < right_end) {
        bool takes_right = lf_precedes(*tile.right, *tile.left, context);
        *output++ = *(__builtin_unpredictable(takes_right) ? tile.right : tile.left);
        tile.right += takes_right;
        tile.left += !takes_right;
    }
    while (tile.left < left_end)
        *output++ = *tile.left++;
    while (tile.right < right_end)
        *output++ = *tile.right++;
}

static void lf_sort_tile(const lf_custom_job *job, uint32_t tile) {
    int64_t first = (int64_t)tile * LF_TILE_ELEMENTS;
    uint32_t count = lf_part_items(job->count, tile, LF_TILE_ELEMENTS);
    lf_element spare[LF_TILE_ELEMENTS], *output = (lf_element *)job->output + first, *to = spare;
    const lf_element *from = (const lf_element *)job->input + first;
    for (uint32_t run = 1; run < count; run *= 2, from = to, to = to == spare ? output : spare)
        for (uint32_t start = 0; start < count; start += 2 * run) {
            uint32_t lefts = lf_part_items(count - start, 0, run);
            lf_merge_into(to + start,
                          (lf_merge_tile){from + start, from + start + lefts, lefts,
                                          lf_part_items(count - start, 0, 2 * run)},
                          ((const lf_call *)job)->context);
        }
    __builtin_memmove(output, from, count * sizeof *output);
}

static void lf_merge_one_tile(const lf_custom_job *job, uint32_t tile) {
    const lf_call *call = (const lf_call *)job;
    lf_run_pair pair = lf_pair_around(job, tile);
    lf_merge_into((lf_element *)job->output + (int64_t)tile * LF_TILE_ELEMENTS,
                  lf_tile_between(job, pair, tile, lf_find_split(call, pair, tile),
                                  lf_find_split(call, pair, tile + 1)),
                  call->context);
}

const lf_custom_code LF_CUSTOM_CODE = {
    LF_FUNCTION_CODE,
    .steps = {[LF_CUSTOM_SORT] = lf_sort_tile, [LF_CUSTOM_MERGE] = lf_merge_one_tile}};

#endif
