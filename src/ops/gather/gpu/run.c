/* Chooses the GPU's way for a plan. */
#include "backend/launch.h"
#include "core/error.h"
#include "ops/gather/gpu/paths.h"
#include "ops/gather/gpu/tuning.h"

static void swap_sides(lf_axes *axes) {
    for (lf_axis *axis = axes->axes; axis < axes->axes + axes->count; axis++) {
        int64_t list = axis->strides[LF_LIST];
        axis->strides[LF_LIST] = axis->strides[LF_TABLE];
        axis->strides[LF_TABLE] = list;
    }
}

/* Gives a dense table of winners the order of the output. Returns its bytes. */
static int64_t lay_out_winners(const lf_index_plan *plan, lf_index_plan *contest) {
    int32_t count = plan->lines.count;
    for (int32_t i = -1; i < count; i++) {
        int64_t own = lf_magnitude(i < 0 ? plan->step : plan->lines.axes[i].strides[LF_TABLE]);
        int64_t stride = contest->item_size * (lf_magnitude(plan->step) < own ? plan->length : 1);
        for (int32_t other = 0; other < count; other++)
            if (lf_magnitude(plan->lines.axes[other].strides[LF_TABLE]) < own)
                stride *= plan->lines.axes[other].length;
        *(i < 0 ? &contest->step : &contest->lines.axes[i].strides[LF_TABLE]) = stride;
    }
    return plan->length * plan->line_count * contest->item_size;
}

/* Finds the last index that names each slice of the output, which then gathers its values. */
static lf_status scatter_by_winners(lf_context *context, const lf_index_plan *plan) {
    lf_index_plan contest = *plan, back = *plan;
    lf_scratch scratch;
    back.wide = plan->along.length > INT32_MAX;
    contest.type = back.wide ? LF_I64 : LF_I32;
    contest.item_size = back.wide ? 8 : 4;
    contest.slice = (lf_axes){1, {{1}}};
    contest.slice_items = 1;
    size_t bytes = (size_t)lf_round_up(lay_out_winners(plan, &contest), 16);
    LF_TRY(lf_scratch_get(context, bytes, &scratch));
    back.indices = contest.table = scratch.body;
    back.list = plan->table;
    back.table = plan->list;
    back.length = plan->along.length;
    back.step = plan->along.strides[LF_LIST];
    back.along = (lf_axis){plan->length, {[LF_LIST] = plan->step, [LF_INDICES] = contest.step}};
    back.count = (lf_segments){};
    back.lenient = true;
    swap_sides(&back.lines);
    swap_sides(&back.slice);
    contest.along.strides[LF_LIST] = 0;
    for (int32_t i = 0; i < plan->lines.count; i++) {
        back.lines.axes[i].strides[LF_INDICES] = contest.lines.axes[i].strides[LF_TABLE];
        contest.lines.axes[i].strides[LF_LIST] = 0;
    }
    LF_TRY(lf_gpu_find_winners(context, &contest));
    return lf_gpu_move(context, &back, true);
}

static lf_status scatter(lf_context *context, const lf_index_plan *plan) {
    bool taken = false;
    LF_TRY(lf_gpu_stage_winners(context, plan, &taken));
    if (taken)
        return LF_OK;
    bool dense = plan->length <= LF_WINNERS_PER_INDEX * plan->along.length ||
                 plan->line_count * plan->slice_items * plan->length <= LF_FEW_WINNERS;
    return plan->length > 0 && dense ? scatter_by_winners(context, plan)
                                     : lf_gpu_fold(context, plan);
}

static lf_status reduce(lf_context *context, const lf_index_plan *plan) {
    bool few = plan->line_count * plan->slice_items * plan->along.length <= LF_FEW_ATOMICS;
    bool by_items = few || lf_index_row_of(plan, 1).bytes < LF_ATOMIC_SLICE_BYTES, taken = false;
    if (by_items && lf_gpu_can_combine(plan))
        return lf_gpu_combine(context, plan);
    if (by_items)
        LF_TRY(lf_gpu_tally(context, plan, &taken));
    return taken ? LF_OK : lf_gpu_fold(context, plan);
}

lf_status lf_index_gpu(lf_context *context, const lf_index_plan *plan) {
    if (plan->kind == LF_GATHER)
        return lf_gpu_move(context, plan, false);
    return plan->kind == LF_SCATTER ? scatter(context, plan) : reduce(context, plan);
}
