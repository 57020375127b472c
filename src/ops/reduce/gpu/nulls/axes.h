/* Reduces any axes of any layout, with nulls. Each team has a tile. Where a tile runs along memory,
 * its team is wide; where neighbouring outputs do, teams are narrow and lie side by side. */
#pragma once

#include "ops/reduce/gpu/nulls/merge.h"

LF_DEVICE void locate_job(const lf_nulls_axes_arguments *arguments, uint64_t job, int64_t *at) {
    LF_ROLLED
    for (int32_t i = 0; i < arguments->axis_count; i++) {
        const lf_job_axis *axis = &arguments->axes[i];
        uint64_t rest = i + 1 < arguments->axis_count ? job / (uint64_t)axis->length : 0;
        LF_UNROLL
        for (int operand = 0; operand < LF_JOB_OPERANDS; operand++)
            at[operand] += (int64_t)(job - rest * (uint64_t)axis->length) * axis->strides[operand];
        job = rest;
    }
}

/* Slots past the tile's end are listed too, and never read from. */
LF_DEVICE const lf_distance *list_items(const lf_nulls_axes_arguments *arguments) {
    lf_distance *table = (lf_distance *)shared_at(0);
    LF_ROLLED
    for (int32_t i = (int32_t)lf_thread_index();
         i < LF_STEP_SLOTS << (arguments->lane_levels + arguments->step_levels); i += LF_BLOCK) {
        lf_offsets at = lf_axes_locate(&arguments->reduced, i);
        table[i] = (lf_distance){at.of[LF_INPUT], at.of[LF_FLAGS]};
    }
    lf_block_barrier();
    return table;
}

/* Teams past the end repeat the last job, since shuffles need every lane. */
LF_KERNEL(nulls_axes, LF_BLOCK, lf_nulls_axes_arguments) {
    const lf_masked_ends *masked = &arguments.masked;
    uint32_t lanes = 1U << arguments.lane_levels, rank = warp_lane() % lanes;
    int64_t job =
        ((int64_t)lf_block_index() * LF_BLOCK + lf_thread_index()) >> arguments.lane_levels;
    int64_t at[LF_JOB_OPERANDS] = {[LF_FLAGS] = masked->first_bit};
    locate_job(&arguments, (uint64_t)LF_MINIMUM(job, arguments.jobs - 1), at);
    int32_t length =
        at[LF_CUT_STEPS] == arguments.last_step ? arguments.last_length : arguments.length;
    source from = {masked,
                   {at[LF_INPUT], at[LF_FLAGS]},
                   arguments.reduced.count > 1 ? list_items(&arguments) : nullptr,
                   (uint32_t)length,
                   arguments.lane_levels,
                   arguments.step_levels};
    lf_await_earlier_kernels();
    prefetch_values(masked, at[LF_INPUT], length, rank, lanes);
    counted found = fold_tile(&from);
    if (rank != 0 || job >= arguments.jobs)
        return;
    if (masked->ends.states)
        ((record *)masked->ends.states)[at[LF_OUTPUT]] =
            (record){{state_at(at[LF_SECOND_OUTPUT], 1, found.total), found.items}};
    else
        finish(&masked->ends, found.total, found.items, at[LF_OUTPUT], at[LF_SECOND_OUTPUT]);
}
