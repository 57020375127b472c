/* Chooses the GPU's way with a plan. Long lines that lie across memory would use a few bytes of
 * each sector, so they are first cast to a dense copy. A very large k takes a sort. */
#include "backend/held_scratch.h"
#include "core/error.h"
#include "ops/sort/plan.h"
#include "ops/topk/gpu/launch.h"
#include "ops/topk/gpu/tuning.h"

#include <lanefold/cast.h>

/* Whether the next line's key is nearer than the line's next. */
static bool lies_across(const lf_topk_plan *plan) {
    int64_t along = lf_magnitude(plan->along.strides[LF_TOPK_KEYS]);
    for (int32_t axis = 0; axis < plan->lines.count; axis++)
        if (lf_axis_spacing(&plan->lines.axes[axis]) < along)
            return true;
    return false;
}

/* Gives an operand the strides of dense lines, one after another. */
static void make_dense(lf_axes *lines, lf_axis *along, int operand, int64_t size) {
    int64_t stride = size * along->length;
    along->strides[operand] = size;
    for (int32_t axis = lines->count - 1; axis >= 0; axis--) {
        lines->axes[axis].strides[operand] = stride;
        stride *= lines->axes[axis].length;
    }
}

static lf_status search_copy(lf_context *context, const lf_topk_plan *plan, char *copy) {
    static const lf_type types[] = {LF_U8, LF_U16, LF_U32, LF_U64};
    int64_t shape[LF_MAX_RANK], strides[LF_MAX_RANK];
    int32_t rank = plan->lines.count + 1;
    for (int32_t axis = 0; axis < rank; axis++) {
        const lf_axis *each = axis < plan->lines.count ? &plan->lines.axes[axis] : &plan->along;
        shape[axis] = each->length;
        strides[axis] = each->strides[LF_TOPK_KEYS] / plan->key_size;
    }
    lf_tensor to = {copy, context->processor->device, rank, types[lf_log2_up(plan->key_size)],
                    shape};
    lf_tensor from = {(char *)plan->keys, to.device, rank, to.type, shape, strides};
    LF_TRY(lf_cast(context, &from, &to, nullptr));
    lf_topk_plan dense = *plan;
    dense.keys = dense.keys_low = copy;
    dense.keys_high = copy + plan->line_count * plan->along.length * plan->key_size;
    make_dense(&dense.lines, &dense.along, LF_TOPK_KEYS, plan->key_size);
    return lf_topk_search(context, &dense, false);
}

static lf_status sort_and_take(lf_context *context, const lf_topk_plan *plan, char *order) {
    lf_sort_plan sort = {plan->order,
                         plan->type,
                         plan->key_size,
                         LF_PAYLOAD_INDICES,
                         .value_size = sizeof(int64_t),
                         .value_alignment = sizeof(int64_t),
                         .keys = plan->keys,
                         .keys_low = plan->keys_low,
                         .keys_high = plan->keys_high,
                         .along = {plan->along.length, {plan->along.strides[LF_TOPK_KEYS]}},
                         .lines = {1, {{1}}},
                         .line_count = 1,
                         .segments = plan->segments};
    if (!plan->segments.offsets) {
        sort.lines.count = plan->lines.count;
        sort.line_count = plan->line_count;
        for (int32_t axis = 0; axis < plan->lines.count; axis++)
            sort.lines.axes[axis] = (lf_axis){plan->lines.axes[axis].length,
                                              {plan->lines.axes[axis].strides[LF_TOPK_KEYS]}};
    }
    make_dense(&sort.lines, &sort.along, LF_SORTED_VALUES, sizeof(int64_t));
    lf_offsets start = lf_axes_make_forward(&sort.lines);
    lf_axes_normalise(&sort.lines);
    sort.keys += start.of[LF_KEYS];
    sort.sorted_values = order + start.of[LF_SORTED_VALUES];
    LF_TRY(lf_sort_gpu(context, &sort));
    return lf_topk_take_sorted(context, plan, (const int64_t *)order);
}

lf_status lf_topk_gpu(lf_context *context, const lf_topk_plan *plan) {
    bool by_offsets = plan->segments.offsets && !plan->segments.counted, across = lies_across(plan);
    if (!by_offsets && lf_topk_suits_lanes(plan, across))
        return lf_topk_search(context, plan, true);
    int64_t items = plan->along.length * (by_offsets ? 1 : plan->line_count);
    bool sorts = lf_topk_suits_sort(context->processor, plan);
    if (!sorts && !(across && items >= LF_LEAST_TURNED_KEYS))
        return lf_topk_search(context, plan, false);
    lf_held_scratch held;
    LF_TRY(lf_scratch_hold(context, (size_t)items * (sorts ? sizeof(int64_t) : plan->key_size),
                           &held));
    lf_status status = (sorts ? sort_and_take : search_copy)(context, plan, held.memory);
    lf_scratch_let_go(context, &held);
    return status;
}
