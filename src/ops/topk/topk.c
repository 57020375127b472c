/* The entry points of top-k: check, normalise the shape, and hand the plan to a back end. */
#include <lanefold/topk.h>

#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/common/operands.h"
#include "ops/sort/plan.h"
#include "ops/topk/plan.h"

#include <inttypes.h>

/* A call's operands, numbered as in the plan. An absent one has no items. */
typedef struct operands {
    lf_view of[LF_MOST_OPERANDS];
    lf_view offsets;
    /* The lines' shape, with 1 at the axis. With offsets it is (segments, 1). */
    int64_t shape[LF_MAX_RANK];
    int32_t rank, axis;
    bool by_offsets;
} operands;

static lf_status measure_lines(const lf_topk_options *options, const lf_segments *segments,
                               operands *given) {
    const lf_view *keys = &given->of[LF_TOPK_KEYS];
    /* A single number is a line of one key. */
    given->rank = LF_MAXIMUM(keys->rank, 1);
    LF_TRY(lf_axis_index(options->axis, given->rank, &given->axis));
    for (int32_t axis = 0; axis < keys->rank; axis++)
        given->shape[axis] = keys->shape[axis];
    given->by_offsets = options->offsets != nullptr;
    if (given->by_offsets) {
        given->shape[0] = segments->count;
        given->rank = 2;
        given->axis = 1;
    }
    given->shape[given->axis] = 1;
    return LF_OK;
}

/* Checks that an operand has `places` for each line. If `single`, it may lack the axis, and is
 * then given it. */
static lf_status check_shape(const operands *given, lf_view *view, int64_t places, bool single) {
    int64_t with[LF_MAX_RANK], without[LF_MAX_RANK];
    for (int32_t axis = 0; axis < given->rank; axis++) {
        with[axis] = axis == given->axis ? places : given->shape[axis];
        without[axis - (axis > given->axis)] = given->shape[axis];
    }
    if (lf_shapes_equal(view, given->rank, with))
        return LF_OK;
    if (!single || !lf_shapes_equal(view, given->rank - 1, without))
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, but must have shape %s", view->name,
                       lf_shape_to_text(view->rank, view->shape).text,
                       lf_shape_to_text(given->rank - single, single ? without : with).text);
    for (int32_t axis = view->rank++; axis >= given->axis; axis--) {
        view->shape[axis] = with[axis];
        view->strides[axis] = axis > given->axis ? view->strides[axis - 1] : 0;
    }
    return LF_OK;
}

static lf_status check_type(const lf_view *view, int operand, const lf_topk_plan *plan) {
    if (operand == LF_TOPK_VALUES && view->type != plan->type)
        return LF_FAIL(LF_ERROR_TYPE, "values has type %s, but keys has type %s",
                       lf_type_name(view->type), lf_type_name(plan->type));
    if (operand != LF_TOPK_VALUES)
        LF_TRY(lf_check_index_type(view, 0));
    if (operand == LF_TOPK_INDICES && view->type == LF_I32 && plan->along.length - 1 > INT32_MAX)
        return LF_FAIL(LF_ERROR_TYPE, "i32 indices cannot count the %" PRId64 " keys of a line",
                       plan->along.length);
    return LF_OK;
}

static lf_status check_k(const operands *given, const lf_topk_plan *plan) {
    if (plan->k < plan->last_only)
        return LF_FAIL(LF_ERROR_ARGUMENT, "k is %" PRId64 ", but must be %d or more", plan->k,
                       plan->last_only);
    if (plan->k > plan->along.length && !given->by_offsets)
        return LF_FAIL(LF_ERROR_ARGUMENT, "k is %" PRId64 ", but axis %d has only %" PRId64 " keys",
                       plan->k, given->axis, plan->along.length);
    return LF_OK;
}

static lf_status check_operand(operands *given, int operand, const lf_topk_plan *plan) {
    lf_view *view = &given->of[operand];
    LF_TRY(check_type(view, operand, plan));
    if (operand == LF_TOPK_EACH_K)
        return check_shape(given, view, 1, true);
    LF_TRY(lf_view_check_distinct(view));
    LF_TRY(check_shape(given, view, lf_topk_places(plan), plan->last_only));
    for (int other = 0; other < LF_MOST_OPERANDS; other++)
        if (other != operand)
            LF_TRY(lf_view_check_apart(view, &given->of[other]));
    return lf_view_check_apart(view, &given->offsets);
}

static char *data_of(const lf_view *view) { return view->items ? view->data : nullptr; }

static void normalise(const operands *given, lf_topk_plan *plan) {
    const lf_view *views = given->of, *keys = &views[LF_TOPK_KEYS];
    plan->lines.count = given->rank;
    plan->line_count = 1;
    for (int32_t axis = 0; axis < given->rank; axis++) {
        lf_axis *entry = &plan->lines.axes[axis];
        *entry = (lf_axis){given->shape[axis]};
        for (int operand = LF_TOPK_VALUES; operand < LF_MOST_OPERANDS; operand++)
            entry->strides[operand] = views[operand].items ? views[operand].strides[axis] : 0;
        if (axis >= given->by_offsets && keys->rank > 0)
            entry->strides[LF_TOPK_KEYS] = keys->strides[axis - given->by_offsets];
        plan->line_count *= entry->length;
    }
    int64_t length = plan->along.length;
    plan->along = plan->lines.axes[given->axis];
    plan->along.length = length;
    lf_axes_normalise(&plan->lines);
    plan->keys = data_of(keys);
    plan->keys_low = keys->low;
    plan->keys_high = keys->high;
    plan->values = data_of(&views[LF_TOPK_VALUES]);
    plan->indices = data_of(&views[LF_TOPK_INDICES]);
    plan->each_k = data_of(&views[LF_TOPK_EACH_K]);
    plan->key_size = lf_stored_bits(keys->type) / 8;
    plan->index_size = plan->indices ? lf_item_size(views[LF_TOPK_INDICES].type) : 0;
    plan->wide_k = plan->each_k && views[LF_TOPK_EACH_K].type == LF_I64;
}

static lf_status take(lf_context *context, const lf_tensor *keys, int64_t k, bool last_only,
                      const lf_tensor *values, const lf_tensor *indices,
                      const lf_topk_options *wanted) {
    static const char *const names[] = {"keys", "values", "indices", "each_k"};
    lf_topk_options options;
    lf_topk_plan plan;
    operands given;
    const lf_view *key_view = &given.of[LF_TOPK_KEYS];
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    const lf_tensor *tensors[] = {keys, values, indices, options.each_k};
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++) {
        given.of[operand].items = 0;
        if (operand == LF_TOPK_KEYS || tensors[operand])
            LF_TRY(lf_context_view(context, tensors[operand], names[operand], &given.of[operand]));
    }
    LF_TRY(lf_sort_order_from(key_view->type, options.descending, 0, 0, &plan.order));
    LF_TRY(lf_segments_from(context, key_view, options.offsets, options.count, true, &plan.segments,
                            &given.offsets));
    LF_TRY(measure_lines(&options, &plan.segments, &given));
    plan.type = key_view->type;
    plan.k = k;
    plan.last_only = last_only;
    plan.along.length = key_view->rank ? key_view->shape[given.axis - given.by_offsets] : 1;
    LF_TRY(check_k(&given, &plan));
    for (int operand = LF_TOPK_VALUES; operand < LF_MOST_OPERANDS; operand++)
        if (tensors[operand])
            LF_TRY(check_operand(&given, operand, &plan));
    normalise(&given, &plan);
    if (!plan.values && !plan.indices)
        return LF_OK;
    if (!lf_context_is_cpu(context))
        return lf_topk_gpu(context, &plan);
    return context->reference ? lf_topk_reference(context, &plan) : lf_topk_cpu(context, &plan);
}

lf_status lf_topk(lf_context *context, const lf_tensor *keys, int64_t k, const lf_tensor *values,
                  const lf_tensor *indices, const lf_topk_options *options) {
    return take(context, keys, k, false, values, indices, options);
}

lf_status lf_kth(lf_context *context, const lf_tensor *keys, int64_t k, const lf_tensor *values,
                 const lf_tensor *indices, const lf_topk_options *options) {
    return take(context, keys, k, true, values, indices, options);
}
