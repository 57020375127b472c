/* The entry points of sort: check, normalise the shape, and hand the plan to a back end. */
#include <lanefold/sort.h>

#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "core/type.h"
#include "ops/common/operands.h"
#include "ops/sort/entry.h"

#include <inttypes.h>

/* A call's operands, numbered as in the plan. An absent one has no items. */
typedef struct operands {
    lf_view of[LF_MOST_OPERANDS];
    lf_view offsets;
} operands;

static lf_status check_like(const lf_view *output, const lf_view *input) {
    if (output->type != input->type)
        return LF_FAIL(LF_ERROR_TYPE, "%s has type %s, but %s has type %s", output->name,
                       lf_type_name(output->type), input->name, lf_type_name(input->type));
    return lf_view_check_shape(output, input);
}

static lf_status check_indices(const lf_view *indices, const lf_view *keys, int32_t axis) {
    LF_TRY(lf_check_index_type(indices, 0));
    if (indices->type == LF_I32 && keys->rank > 0 && keys->shape[axis] - 1 > INT32_MAX)
        return LF_FAIL(LF_ERROR_TYPE, "i32 indices cannot count the %" PRId64 " keys along axis %d",
                       keys->shape[axis], axis);
    return lf_view_check_shape(indices, keys);
}

/* Gives the bytes of one value: all that follows the keys' axes. */
static lf_status measure_value(const lf_view *values, const lf_view *keys, int64_t *size) {
    if (lf_is_packed(values->type))
        return LF_FAIL(LF_ERROR_TYPE, "values of %s are packed, which a sort does not take",
                       lf_type_name(values->type));
    if (values->rank < keys->rank || !lf_shapes_equal(keys, keys->rank, values->shape))
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, which must start with the keys' %s",
                       values->name, lf_shape_to_text(values->rank, values->shape).text,
                       lf_shape_to_text(keys->rank, keys->shape).text);
    *size = lf_stored_bits(values->type) / 8;
    for (int32_t axis = values->rank - 1; axis >= keys->rank; axis--) {
        if (values->items > 0 && values->shape[axis] > 1 && values->strides[axis] != *size)
            return LF_FAIL(LF_ERROR_ARGUMENT,
                           "%s has stride %" PRId64 " on axis %d, but the axes that follow the "
                           "keys' must be dense and row-major",
                           values->name, lf_view_step(values, axis), axis);
        *size *= values->shape[axis];
    }
    return LF_OK;
}

static lf_status check_payload(const operands *given, int32_t axis, lf_sort_plan *plan) {
    const lf_view *keys = &given->of[LF_KEYS], *output = &given->of[LF_SORTED_VALUES];
    plan->value_size = 0;
    if (plan->payload == LF_PAYLOAD_INDICES) {
        plan->value_size = lf_item_size(output->type);
        return check_indices(output, keys, axis);
    }
    if (plan->payload == LF_PAYLOAD_VALUES) {
        LF_TRY(measure_value(&given->of[LF_VALUES], keys, &plan->value_size));
        LF_TRY(check_like(output, &given->of[LF_VALUES]));
        return measure_value(output, keys, &plan->value_size);
    }
    return LF_OK;
}

/* An output may meet no operand but its own input, and that one only item for item. */
static lf_status check_overlap(const operands *given, int output, int input) {
    const lf_view *view = &given->of[output];
    if (view->items == 0)
        return LF_OK;
    LF_TRY(lf_view_check_distinct(view));
    for (int other = 0; other < LF_MOST_OPERANDS; other++)
        if (other != output && given->of[other].items > 0 &&
            !(other == input && lf_views_coincide(view, &given->of[input])))
            LF_TRY(lf_view_check_apart(view, &given->of[other]));
    return lf_view_check_apart(view, &given->offsets);
}

static void normalise(const operands *given, int32_t sorted_axis, lf_sort_plan *plan) {
    const lf_view *views = given->of, *keys = &views[LF_KEYS];
    plan->lines.count = 0;
    plan->line_count = 1;
    plan->along = (lf_axis){.length = 1};
    uint64_t steps = (uint64_t)plan->value_size | 16;
    for (int32_t axis = 0; axis < keys->rank; axis++) {
        lf_axis entry = {.length = keys->shape[axis]};
        for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
            entry.strides[operand] = views[operand].items ? views[operand].strides[axis] : 0;
        *(axis == sorted_axis ? &plan->along : &plan->lines.axes[plan->lines.count++]) = entry;
        plan->line_count *= axis == sorted_axis ? 1 : entry.length;
        steps |= (uint64_t)(entry.strides[LF_VALUES] | entry.strides[LF_SORTED_VALUES]);
    }
    lf_offsets start = lf_axes_make_forward(&plan->lines);
    lf_axes_normalise(&plan->lines);
    char *first[LF_MOST_OPERANDS];
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        first[operand] = views[operand].items ? views[operand].data + start.of[operand] : nullptr;
    plan->keys = first[LF_KEYS];
    plan->keys_low = keys->low;
    plan->keys_high = keys->high;
    plan->sorted_keys = first[LF_SORTED_KEYS];
    plan->values = first[LF_VALUES];
    plan->sorted_values = first[LF_SORTED_VALUES];
    steps |= (uintptr_t)plan->values | (uintptr_t)plan->sorted_values;
    plan->value_alignment = (uint32_t)(steps & -steps);
}

lf_status lf_sort_operands(lf_context *context, lf_payload payload,
                           const lf_tensor *const tensors[LF_MOST_OPERANDS],
                           const char *const names[LF_MOST_OPERANDS],
                           const lf_sort_options *wanted) {
    lf_sort_options options;
    lf_sort_plan plan;
    operands given;
    const lf_view *keys = &given.of[LF_KEYS];
    int32_t axis;
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++) {
        given.of[operand].items = 0;
        if (names[operand])
            LF_TRY(lf_context_view(context, tensors[operand], names[operand], &given.of[operand]));
    }
    LF_TRY(lf_sort_order_from(keys->type, options.descending, options.begin_bit, options.end_bit,
                              &plan.order));
    LF_TRY(lf_segments_from(context, keys, options.offsets, options.count, true, &plan.segments,
                            &given.offsets));
    /* A single number sorts as a line of one key. */
    LF_TRY(lf_axis_index(options.axis, LF_MAXIMUM(keys->rank, 1), &axis));
    if (names[LF_SORTED_KEYS])
        LF_TRY(check_like(&given.of[LF_SORTED_KEYS], keys));
    plan.payload = payload;
    LF_TRY(check_payload(&given, axis, &plan));
    LF_TRY(check_overlap(&given, LF_SORTED_KEYS, LF_KEYS));
    LF_TRY(check_overlap(&given, LF_SORTED_VALUES, LF_VALUES));
    if (plan.value_size == 0)
        plan.payload = LF_PAYLOAD_NONE;
    bool no_output = plan.payload == LF_PAYLOAD_NONE && !names[LF_SORTED_KEYS];
    if (no_output || (keys->items == 0 && plan.segments.count == 0))
        return LF_OK;
    plan.type = keys->type;
    plan.key_size = lf_stored_bits(keys->type) / 8;
    normalise(&given, axis, &plan);
    if (!lf_context_is_cpu(context))
        return lf_sort_gpu(context, &plan);
    return context->reference ? lf_sort_reference(context, &plan) : lf_sort_cpu(context, &plan);
}

lf_status lf_sort(lf_context *context, const lf_tensor *keys, const lf_tensor *sorted,
                  const lf_sort_options *options) {
    const lf_tensor *tensors[LF_MOST_OPERANDS] = {keys, sorted};
    const char *names[LF_MOST_OPERANDS] = {"keys", "sorted"};
    LF_TRY(lf_context_begin(context));
    return lf_sort_operands(context, LF_PAYLOAD_NONE, tensors, names, options);
}

lf_status lf_sort_pairs(lf_context *context, const lf_tensor *keys, const lf_tensor *values,
                        const lf_tensor *sorted_keys, const lf_tensor *sorted_values,
                        const lf_sort_options *options) {
    const lf_tensor *tensors[] = {keys, sorted_keys, values, sorted_values};
    const char *names[] = {"keys", sorted_keys ? "sorted_keys" : nullptr, "values",
                           "sorted_values"};
    LF_TRY(lf_context_begin(context));
    return lf_sort_operands(context, LF_PAYLOAD_VALUES, tensors, names, options);
}

lf_status lf_argsort(lf_context *context, const lf_tensor *keys, const lf_tensor *sorted_keys,
                     const lf_tensor *indices, const lf_sort_options *options) {
    const lf_tensor *tensors[] = {keys, sorted_keys, nullptr, indices};
    const char *names[] = {"keys", sorted_keys ? "sorted_keys" : nullptr, nullptr, "indices"};
    LF_TRY(lf_context_begin(context));
    return lf_sort_operands(context, LF_PAYLOAD_INDICES, tensors, names, options);
}
