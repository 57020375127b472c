/* Plans and queues a gather. */
#include "backend/launch.h"
#include "core/error.h"
#include "ops/gather/gpu/move/arguments.h"
#include "ops/gather/gpu/paths.h"

lf_module lf_move_module = {"gather_move_u32",
                            (const char *const[]){"gather_1", "gather_2", "gather_4", "gather_8",
                                                  "gather_16", "gather_ragged", "gather_staged",
                                                  "scatter_staged"}};

/* Where a table's items are each read more than once, or share sectors with those of other lines,
 * blocks finish a strip that fits the cache before they start on the next. */
static void wish_for_strips(const lf_index_plan *plan, int64_t unit, lf_sweep_wish *wish) {
    int64_t across = plan->line_count * plan->slice_items * unit;
    bool shares_sectors = false;
    for (int32_t i = 0; i < plan->lines.count; i++)
        shares_sectors |= lf_spacing(plan->lines.axes[i].strides[LF_TABLE]) < LF_SECTOR_BYTES;
    if (plan->length <= LF_STRIP_BYTES / across ||
        plan->along.length < (shares_sectors ? plan->length / 4 : 2 * plan->length))
        return;
    int64_t least = shares_sectors ? LF_SECTOR_BYTES : LF_LEAST_STRIP_WIDTH;
    int64_t width = LF_STRIP_BYTES / plan->length;
    if (width < least)
        return;
    wish->most_width = (uint32_t)LF_MINIMUM(lf_power_within(width) / unit, LF_BLOCK);
    wish->along_first = true;
}

lf_status lf_gpu_move(lf_context *context, const lf_index_plan *given, bool winners) {
    lf_index_plan plan = *given;
    lf_index_row row = lf_index_row_of(&plan, LF_WORD_BYTES);
    bool ragged = row.unit < LF_PLAIN_UNIT && row.bytes >= LF_RAGGED_UNITS * row.unit;
    uint32_t unit = ragged ? LF_WORD_BYTES : row.unit;
    if (ragged)
        lf_index_cut_row(&plan, lf_divide_up(row.bytes + LF_WORD_BYTES - row.unit, unit), unit);
    else if (unit > plan.item_size)
        lf_index_cut_row(&plan, row.bytes / unit, unit);
    bool taken = false;
    if (unit < LF_WORD_BYTES)
        LF_TRY(lf_gpu_stage_table(context, &plan, unit, winners, &taken));
    if (taken)
        return LF_OK;
    lf_move_arguments job = {.low = plan.low,
                             .high = plan.high,
                             .fill = plan.fill,
                             .row_bytes = row.bytes,
                             .winners = winners};
    lf_sweep_wish wish = {unit == LF_WORD_BYTES && !ragged ? LF_MOVE_WIDE_STEPS : LF_MOVE_STEPS,
                          ragged};
    wish_for_strips(&plan, unit, &wish);
    LF_TRY(lf_index_source_from(context, &plan, &job.source));
    lf_grid grid = {lf_sweep_plan(context->processor, &plan, wish, &job.sweep), LF_BLOCK};
    return lf_launch(context, &lf_move_module, ragged ? LF_MOVE_RAGGED : lf_log2_up(unit), grid,
                     &job, sizeof job);
}
