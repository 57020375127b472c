/* A user's selection on the CPU, a tile at a time. */
#ifndef LANEFOLD_KERNEL_CUSTOM_SELECT_CPU_H
#define LANEFOLD_KERNEL_CUSTOM_SELECT_CPU_H

#include "board_cpu.h"

static void lf_select_tile(const lf_custom_job *job, uint32_t tile) {
    lf_element kept[LF_TILE_ELEMENTS];
    uint32_t total = 0, count = lf_part_items(job->count, tile, LF_TILE_ELEMENTS);
    for (uint32_t i = 0; i < count; i++) {
        lf_element item = ((const lf_element *)job->input)[(int64_t)tile * LF_TILE_ELEMENTS + i];
        kept[total] = item;
        total += lf_is_kept(item, ((const lf_call *)job)->context);
    }
    /* In place, later tiles write where this one has read. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
    int64_t before = lf_trade_totals(job, tile, total, (lf_prefix){}).item;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (total > 0)
        LF_COPY_BYTES((lf_element *)job->output + before, kept, total * sizeof *kept);
    if (tile == job->tiles - 1)
        *job->selected = before + total;
}

const lf_custom_code LF_CUSTOM_CODE = {LF_FUNCTION_CODE,
                                       .steps = {[LF_CUSTOM_SELECT] = lf_select_tile}};

#endif
