/* The entry point of adjacent difference: check, normalise, and hand the plan to a back end. */
#include <lanefold/sequence.h>

#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/sequence/plan.h"

enum { INPUT, COUNT, OUTPUT, OPERANDS };

static lf_status check_output(const lf_view *input, const lf_view *output, int32_t along,
                              bool *trimmed) {
    if (lf_is_storage(input->type))
        return LF_FAIL(LF_ERROR_TYPE, "input has type %s, which has no arithmetic; cast it",
                       lf_type_name(input->type));
    LF_TRY(lf_check_same_type(output, input));
    bool fits = output->rank == input->rank;
    *trimmed = fits && output->shape[along] == input->shape[along] - 1;
    for (int32_t axis = 0; fits && axis < input->rank; axis++)
        fits = output->shape[axis] == input->shape[axis] - (axis == along && *trimmed);
    if (fits)
        return LF_OK;
    return LF_FAIL(
        LF_ERROR_ARGUMENT,
        "output has shape %s, but must have the input's %s, or be one shorter on axis %d",
        lf_shape_to_text(output->rank, output->shape).text,
        lf_shape_to_text(input->rank, input->shape).text, along);
}

static void normalise(const lf_view *input, const lf_view *output, int32_t along,
                      lf_difference_plan *plan) {
    plan->lines.count = 0;
    for (int32_t axis = 0; axis < input->rank; axis++) {
        lf_axis entry = {output->shape[axis], {input->strides[axis], output->strides[axis]}};
        *(axis == along ? &plan->along : &plan->lines.axes[plan->lines.count++]) = entry;
    }
    plan->line_count = output->items / plan->along.length;
    plan->along.length = plan->count.capacity - plan->trimmed;
    lf_offsets start = lf_axes_make_forward(&plan->lines);
    lf_axes_normalise(&plan->lines);
    plan->type = input->type;
    plan->input = input->data + start.of[LF_INPUT];
    plan->output = output->data + start.of[LF_OUTPUT];
    plan->low = input->low;
    plan->high = input->high;
}

lf_status lf_adjacent_difference(lf_context *context, const lf_tensor *input,
                                 const lf_tensor *output, const lf_difference_options *wanted) {
    lf_difference_options options;
    lf_difference_plan plan;
    lf_view views[OPERANDS];
    int32_t axis;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    LF_TRY(lf_context_view(context, input, "input", &views[INPUT]));
    LF_TRY(lf_context_view(context, output, "output", &views[OUTPUT]));
    LF_TRY(lf_axis_index(options.axis, input->rank, &axis));
    LF_TRY(check_output(&views[INPUT], &views[OUTPUT], axis, &plan.trimmed));
    LF_TRY(lf_count_from(context, options.count, "count", &views[INPUT], input->shape[axis],
                         &plan.count, &views[COUNT]));
    int skipped = !plan.trimmed && lf_views_coincide(&views[INPUT], &views[OUTPUT]);
    LF_TRY(lf_check_outputs(views + skipped, OPERANDS - skipped, 1));
    LF_TRY(lf_count_settle(context, "count", &plan.count));
    if (views[OUTPUT].items == 0 || plan.count.capacity <= plan.trimmed)
        return LF_OK;
    plan.right = options.right;
    normalise(&views[INPUT], &views[OUTPUT], axis, &plan);
    if (!lf_context_is_cpu(context))
        return lf_difference_gpu(context, &plan);
    return (context->reference ? lf_difference_reference : lf_difference_cpu)(context, &plan);
}
