/* Shares out the finding of long blocks' scales. See peaks.h. */
#include "core/error.h"
#include "ops/common/gpu/header.h"
#include "ops/quantize/gpu/job.h"
#include "ops/quantize/tuning.h"

enum { PART_ALIGNMENT = 64 }; /* items */

static uint32_t power_above(int64_t value, int64_t most) {
    return 1U << lf_log2_up(LF_MINIMUM(value, most));
}

/* Cuts blocks into up to `parts`, as long as each gives a team enough to do. */
static int64_t part_items(const lf_quantize_job *job, int64_t parts) {
    int64_t least = (int64_t)(LF_BLOCK / job->teams) * LF_PEAK_THREAD_ITEMS;
    return lf_round_up(LF_MAXIMUM(lf_divide_up(job->plan.block, parts), least), PART_ALIGNMENT);
}

lf_status lf_quantize_find(lf_context *context, const lf_quantize_plan *plan, lf_peak_use use) {
    lf_peaks_arguments arguments = {.use = use};
    lf_quantize_job *job = &arguments.job;
    int64_t busy = (int64_t)context->processor->info.units * LF_PEAK_BLOCKS_PER_UNIT, shares = 1;
    busy = LF_MINIMUM(busy, LF_HEADER_COUNTERS);
    if (use == LF_BLOCK_SCALES) {
        lf_quantize_job_start(plan, job);
        arguments.across = !lf_runs_along_memory(plan);
        job->teams = arguments.across ? power_above(job->sheet.length, LF_PEAK_COLUMNS) : 1;
        shares = lf_divide_up(job->total, job->teams);
        job->unit_items = part_items(job, LF_MAXIMUM(busy / shares, 1));
        arguments.sharers = (uint32_t)lf_divide_up(plan->block, job->unit_items);
    } else {
        lf_quantize_plan whole = lf_whole_input(plan);
        lf_quantize_job_start(&whole, job);
        job->teams =
            LF_BLOCK / power_above(lf_divide_up(whole.block, LF_PEAK_THREAD_ITEMS), LF_BLOCK);
        int64_t items = part_items(job, LF_MAXIMUM(busy * job->teams / whole.row_count, 1));
        lf_quantize_job_cut(job, 1, lf_divide_up(whole.block, items), items);
        arguments.sharers = (uint32_t)LF_MINIMUM(lf_divide_up(job->total, job->teams), busy);
    }
    int64_t blocks = shares * arguments.sharers;
    if (arguments.sharers > 1) {
        lf_scratch scratch;
        LF_TRY(
            lf_scratch_get(context, (size_t)busy * LF_PEAK_COLUMNS * sizeof(uint32_t), &scratch));
        arguments.arrivals = ((lf_scratch_header *)scratch.header)->arrivals;
        arguments.peaks = scratch.body;
    }
    return lf_quantize_launch(context, LF_QUANTIZE_PEAKS, blocks, 0, &arguments, sizeof arguments);
}
