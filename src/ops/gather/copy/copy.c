/* The entry point of the batched copy: check, plan, and hand the plan to a back end. */
#include <lanefold/gather.h>

#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "core/type.h"
#include "ops/common/operands.h"
#include "ops/gather/copy/plan.h"

#include <inttypes.h>

lf_status lf_copy_explain(const lf_copy_plan *plan) {
    int64_t number = 0;
    while (number < plan->ranges - 1 && lf_copy_range_is_good(plan, lf_copy_range_at(plan, number)))
        number++;
    lf_copy_range range = lf_copy_range_at(plan, number);
    return LF_FAIL(LF_ERROR_ARGUMENT,
                   "range %" PRId64 " has length %" PRId64 ", and starts at %" PRId64
                   " in an input of length %" PRId64 " and at %" PRId64
                   " in an output of length %" PRId64,
                   number, range.length, range.from, plan->input.rows, range.to, plan->output.rows);
}

static lf_status read_side(const lf_view *view, int64_t *row_bytes, lf_copy_side *side) {
    if (lf_is_packed(view->type))
        return LF_FAIL(LF_ERROR_TYPE, "%s of %s is packed, and cannot be copied by ranges",
                       view->name, lf_type_name(view->type));
    if (view->rank == 0)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has rank 0, but ranges lie along axis 0", view->name);
    *row_bytes = lf_stored_bits(view->type) / 8;
    for (int32_t axis = view->rank - 1; axis > 0; axis--) {
        if (view->items > 0 && view->shape[axis] > 1 && view->strides[axis] != *row_bytes)
            return LF_FAIL(LF_ERROR_ARGUMENT,
                           "%s has stride %" PRId64 " on axis %d, but the axes that follow the "
                           "first must be dense and row-major",
                           view->name, lf_view_step(view, axis), axis);
        *row_bytes *= view->shape[axis];
    }
    *side = (lf_copy_side){view->data, view->shape[0],
                           view->shape[0] > 1 ? view->strides[0] : *row_bytes};
    return LF_OK;
}

static lf_status read_sides(const lf_view *input, const lf_view *output, lf_copy_plan *plan) {
    if (output->type != input->type)
        return LF_FAIL(LF_ERROR_TYPE, "output has type %s, but input has type %s",
                       lf_type_name(output->type), lf_type_name(input->type));
    LF_TRY(read_side(input, &plan->row_bytes, &plan->input));
    LF_TRY(read_side(output, &plan->row_bytes, &plan->output));
    bool alike = input->rank == output->rank;
    for (int32_t axis = 1; axis < input->rank && alike; axis++)
        alike = input->shape[axis] == output->shape[axis];
    if (!alike)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "output has shape %s and input %s, but only axis 0 may differ",
                       lf_shape_to_text(output->rank, output->shape).text,
                       lf_shape_to_text(input->rank, input->shape).text);
    plan->low = input->low;
    plan->high = input->high;
    LF_TRY(lf_view_check_distinct(output));
    return lf_view_check_apart(output, input);
}

static lf_status read_column(const lf_view *view, const lf_view *lengths, const lf_view *output,
                             lf_copy_column *column) {
    LF_TRY(lf_check_index_type(view, 0));
    if (view->rank != 1)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, but must have rank 1", view->name,
                       lf_shape_to_text(view->rank, view->shape).text);
    *column = (lf_copy_column){view->data, view->strides[0], view->type == LF_I64};
    LF_TRY(lf_view_check_shape(view, lengths));
    return lf_view_check_apart(output, view);
}

lf_status lf_copy_ranges(lf_context *context, const lf_tensor *input, const lf_tensor *input_starts,
                         const lf_tensor *lengths, const lf_tensor *output_starts,
                         const lf_tensor *output, const lf_copy_options *given) {
    lf_copy_options options;
    lf_copy_plan plan;
    lf_view source, target, from, to, sizes, count;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(given, &options, sizeof options));
    LF_TRY(lf_context_view(context, input, "input", &source));
    LF_TRY(lf_context_view(context, input_starts, "input_starts", &from));
    LF_TRY(lf_context_view(context, lengths, "lengths", &sizes));
    LF_TRY(lf_context_view(context, output_starts, "output_starts", &to));
    LF_TRY(lf_context_view(context, output, "output", &target));
    LF_TRY(read_sides(&source, &target, &plan));
    LF_TRY(read_column(&sizes, &sizes, &target, &plan.lengths));
    LF_TRY(read_column(&from, &sizes, &target, &plan.from));
    LF_TRY(read_column(&to, &sizes, &target, &plan.to));
    LF_TRY(lf_segments_from(context, &sizes, nullptr, options.count, false, &plan.count, &count));
    LF_TRY(lf_view_check_apart(&target, &count));
    plan.ranges = sizes.items;
    if (plan.ranges > 0 && lf_context_is_cpu(context) && !context->dry_run) {
        LF_TRY(lf_segments_check(&plan.count, 0, plan.count.count));
        plan.ranges = lf_count_in_use(&plan.count, plan.ranges);
    }
    if (plan.ranges == 0)
        return LF_OK;
    if (!lf_context_is_cpu(context))
        return lf_copy_gpu(context, &plan);
    return context->reference ? lf_copy_reference(context, &plan) : lf_copy_cpu(context, &plan);
}
