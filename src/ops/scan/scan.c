/* The entry point of scan: check, normalise the shape, and hand the plan to a back end. */
#include <lanefold/scan.h>

#include "backend/context.h"
#include "core/arithmetic.h"
#include "core/error.h"
#include "core/options.h"
#include "core/type.h"
#include "ops/scan/entry.h"

#include <lanefold/formats/basic.h>

#include <string.h>

static uint64_t float_bits(lf_type type, double value) {
    switch (type) {
    case LF_F16: return lf_f64_to_f16(value);
    case LF_BF16: return lf_f64_to_bf16(value);
    case LF_F32: return lf_f32_bits((float)value);
    default: return lf_f64_bits(value);
    }
}

static uint64_t initial_bits(const lf_scan_options *options, lf_operator op, double empty,
                             lf_type input, lf_type output) {
    uint64_t bits = 0;
    if (options->initial)
        memcpy(&bits, options->initial, lf_item_size(output));
    else if (lf_is_float(output)) /* an exclusive sum shows +0; an inclusive one must keep -0 */
        bits = float_bits(output, op == LF_SUM && !options->exclusive ? -0.0 : empty);
    else
        bits = lf_operator_empty_integer(op, input) & ~0ULL >> (64 - 8 * lf_item_size(output));
    return bits;
}

lf_status lf_scan_rule_make(lf_operator op, lf_type input, lf_type output,
                            const lf_scan_options *options, lf_scan_rule *rule,
                            lf_variant *variant) {
    const lf_operator_traits *traits;
    LF_TRY(lf_operator_lookup(op, &traits));
    if (!traits->scans)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "a scan takes sum, prod, min, max, and, or and xor, but not %s",
                       traits->name);
    if (lf_is_storage(input))
        return LF_FAIL(LF_ERROR_TYPE, "%s is a storage format, which a scan does not take; cast it",
                       lf_type_name(input));
    LF_TRY(lf_operator_check_types(op, input, output));
    if (traits->accumulator == LF_CLASS_extrema && !lf_is_float(input) && input != output)
        return LF_FAIL(LF_ERROR_TYPE, "a %s scan of %s needs the same type for its output, not %s",
                       traits->name, lf_type_name(input), lf_type_name(output));
    op = lf_operator_into(op, output);
    LF_TRY(lf_operator_lookup(op, &traits));
    bool wide = lf_item_size(input) == 8 || lf_item_size(output) == 8;
    variant->accumulator = traits->accumulator;
    if (lf_is_float(output))
        variant->lane = wide || !lf_is_float(input) ? LF_LANE_f64 : LF_LANE_f32;
    else
        variant->lane = wide ? LF_LANE_u64 : LF_LANE_u32;
    *rule = (lf_scan_rule){
        .reading = lf_reading_for(op, input),
        .initial = initial_bits(options, op, traits->empty, input, output),
        .output = output,
        .exclusive = options->exclusive,
    };
    return LF_OK;
}

lf_status lf_scan_check_output(const lf_view *input, const lf_view *output) {
    LF_TRY(lf_view_check_shape(output, input));
    LF_TRY(lf_view_check_distinct(output));
    return lf_views_coincide(input, output) ? LF_OK : lf_view_check_apart(output, input);
}

static void normalise(const lf_view *input, const lf_view *output, int32_t scanned, bool reverse,
                      lf_scan_plan *plan) {
    plan->lines.count = 0;
    plan->line_count = 1;
    plan->along = (lf_axis){.length = 1};
    for (int32_t axis = 0; axis < input->rank; axis++) {
        lf_axis entry = {input->shape[axis], {input->strides[axis], output->strides[axis]}};
        *(axis == scanned ? &plan->along : &plan->lines.axes[plan->lines.count++]) = entry;
        plan->line_count *= axis == scanned ? 1 : entry.length;
    }
    lf_offsets start = lf_axes_make_forward(&plan->lines);
    lf_axes_normalise(&plan->lines);
    for (int operand = LF_INPUT; reverse && operand <= LF_OUTPUT; operand++) {
        start.of[operand] += (plan->along.length - 1) * plan->along.strides[operand];
        plan->along.strides[operand] = -plan->along.strides[operand];
    }
    plan->segments.mirrored = reverse;
    plan->input = input->items ? input->data + start.of[LF_INPUT] : input->data;
    plan->input_low = input->low;
    plan->input_high = input->high;
    plan->output = input->items ? output->data + start.of[LF_OUTPUT] : output->data;
}

lf_status lf_scan(lf_context *context, lf_operator op, const lf_tensor *input_tensor,
                  const lf_tensor *output_tensor, const lf_scan_options *given) {
    lf_scan_options options;
    lf_view input, output, offsets;
    lf_scan_plan plan;
    int32_t axis;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(given, &options, sizeof options));
    LF_TRY(lf_context_view(context, input_tensor, "input", &input));
    LF_TRY(lf_context_view(context, output_tensor, "output", &output));
    LF_TRY(lf_segments_from(context, &input, options.offsets, options.count, true, &plan.segments,
                            &offsets));
    /* A single number scans as a line of one item. */
    LF_TRY(lf_axis_index(options.axis, LF_MAXIMUM(input.rank, 1), &axis));
    LF_TRY(lf_scan_check_output(&input, &output));
    LF_TRY(lf_view_check_apart(&output, &offsets));
    LF_TRY(lf_scan_rule_make(op, input.type, output.type, &options, &plan.rule, &plan.variant));
    if (input.items == 0 && plan.segments.count == 0)
        return LF_OK;
    normalise(&input, &output, axis, options.reverse, &plan);
    if (!lf_context_is_cpu(context))
        return lf_scan_gpu(context, &plan);
    return context->reference ? lf_scan_reference(context, &plan) : lf_scan_cpu(context, &plan);
}
