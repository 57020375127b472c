/* Plans and queues a scatter by tallies: see tally.h. */
#include "backend/launch.h"
#include "core/error.h"
#include "ops/gather/gpu/fold/arguments.h"
#include "ops/gather/gpu/paths.h"

/* The lines of a sheet: enough to keep a warp's lanes busy, and its accesses in whole sectors. */
static int64_t choose_width(const lf_processor *processor, const lf_index_plan *plan,
                            const lf_gpu_sheets *sheets, int64_t most_slots) {
    int64_t lines = plan->line_count * plan->slice_items;
    int64_t width = LF_MINIMUM(LF_TALLY_SLOTS / plan->length,
                               lines / lf_busy_blocks(processor) / LF_TALLY_WARPS);
    width = LF_MINIMUM(width, lf_divide_up(2 * LF_TALLY_SLOTS, plan->along.length));
    if (!sheets->list.along_inner || !sheets->table.along_inner) {
        width = LF_MAXIMUM(width, plan->length <= LF_TALLY_SHORT_LINE
                                      ? LF_WARP
                                      : LF_SECTOR_BYTES / plan->item_size);
        width = lf_power_within(LF_MINIMUM(width, most_slots / plan->length));
    }
    return LF_MINIMUM(LF_MAXIMUM(LF_MINIMUM(width, most_slots / plan->length), 1),
                      sheets->across.length);
}

lf_status lf_gpu_tally(lf_context *context, const lf_index_plan *plan, bool *taken) {
    const lf_processor *processor = context->processor;
    int64_t steps = plan->along.length, lane_size = LF_MAXIMUM(plan->item_size, 4);
    int64_t most_slots = (4 << LF_TALLY_SLOT_BITS) / lane_size;
    if (plan->length == 0 || plan->length > most_slots || steps > LF_FOLD_TERMS * LF_FOLD_TERMS ||
        plan->length > LF_TALLY_PER_INDEX * steps + LF_WARP)
        return LF_OK;
    lf_tally_arguments job = {.rule = lf_index_rule_of(plan)};
    lf_gpu_sheets_orient(plan, &job.sheets);
    if (LF_MAXIMUM(steps, plan->length) <= LF_TALLY_SHORT_LINE &&
        job.sheets.across.length >= LF_WARP)
        job.sheets.list.along_inner = false;
    int64_t width = choose_width(processor, plan, &job.sheets, most_slots);
    int64_t count = lf_gpu_sheets_cut(plan, steps, width, &job.sheets);
    int64_t slots = width * plan->length, pool = 1 + width * (steps / LF_FOLD_TERMS);
    int64_t bytes = lf_round_up((2 * slots + pool) * lane_size, 16);
    int64_t resident = processor->shared_bytes / (LF_TALLY_WARPS * bytes) * LF_TALLY_WARPS;
    if (count == 0 || resident == 0)
        return LF_OK;
    int64_t waves = lf_divide_up(count, processor->info.units * LF_MINIMUM(resident, LF_WARP));
    if (waves * (width * steps + LF_TALLY_START_STEPS) * LF_TALLY_STEP_TIME >
        LF_SORT_START_TIME + count * width * steps * LF_SORT_STEP_TIME)
        return LF_OK;
    *taken = true;
    job.apart = !job.sheets.list.along_inner && width >= LF_WARP;
    job.sheet_count = (uint32_t)count;
    job.slots = (uint32_t)slots;
    job.warp_bytes = (uint32_t)bytes;
    LF_TRY(lf_index_source_from(context, plan, &job.source));
    lf_grid grid = {lf_divide_up(count, LF_TALLY_WARPS), LF_TALLY_WARPS * LF_WARP,
                    (int32_t)(LF_TALLY_WARPS * bytes)};
    return lf_launch(context, lf_fold_module(job.rule.type), LF_FOLD_TALLY, grid, &job, sizeof job);
}
