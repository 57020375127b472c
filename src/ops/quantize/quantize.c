/* The entry points: check, normalise the shape, and hand the plan to a back end. */
#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/quantize/blocking.h"
#include "ops/quantize/plan.h"

enum { TENSOR_SCALE = LF_SCALES + 1, VIEWS };

typedef struct call {
    lf_quantize_options options;
    lf_view views[VIEWS]; /* the tensor scale's has no items if there is none */
    bool written[VIEWS];
    lf_blocking blocking;
} call;

static lf_status check_types(const call *self) {
    const lf_view *wide = &self->views[LF_WIDE];
    lf_type values = self->views[LF_VALUES].type, scales = self->views[LF_SCALES].type;
    if (!lf_is_float(wide->type))
        return LF_FAIL(LF_ERROR_TYPE, "%s must be f32, f16, bf16 or f64, not %s", wide->name,
                       lf_type_name(wide->type));
    bool narrow_float = lf_type_is_float(values) && lf_code_bits(values) <= 8 && values != LF_E8M0;
    if (!narrow_float && values != LF_I8 && lf_unpadded(values) != LF_I4)
        return LF_FAIL(LF_ERROR_TYPE,
                       "values must be e4m3fn, e5m2, e4m3fnuz, e5m2fnuz, e2m3, e3m2, e2m1, i8 or "
                       "i4, not %s",
                       lf_type_name(values));
    if (scales == LF_E4M3FN && lf_unpadded(values) != LF_E2M1)
        return LF_FAIL(LF_ERROR_TYPE, "e4m3fn scales are NVFP4's, whose values are e2m1, not %s",
                       lf_type_name(values));
    if (self->options.tensor_scale && scales != LF_E4M3FN)
        return LF_FAIL(LF_ERROR_TYPE, "tensor_scale goes with e4m3fn scales, not with %s ones",
                       lf_type_name(scales));
    return LF_OK;
}

static lf_status check_rules(const lf_quantize_options *options, lf_type scales) {
    if (!lf_rounding_name(options->rounding))
        return LF_FAIL(LF_ERROR_ARGUMENT, "rounding %d is not a rounding", options->rounding);
    if (!lf_scale_rule_name(options->scale_rule))
        return LF_FAIL(LF_ERROR_ARGUMENT, "scale_rule %d is not a scale rule", options->scale_rule);
    if (options->scale_rule != LF_SCALE_FLOOR && scales != LF_E8M0)
        return LF_FAIL(LF_ERROR_ARGUMENT, "the scale rule up is for e8m0 scales, not for %s ones",
                       lf_type_name(scales));
    if (options->given_tensor_scale && !options->tensor_scale)
        return LF_FAIL(LF_ERROR_ARGUMENT, "given_tensor_scale is set, but tensor_scale is null");
    return LF_OK;
}

static lf_status check_single(const lf_view *view) {
    if (view->items == 1)
        return LF_OK;
    return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, but the whole tensor has one scale",
                   view->name, lf_shape_to_text(view->rank, view->shape).text);
}

static lf_status check_scales(const call *self) {
    const lf_view *scales = &self->views[LF_SCALES], *second = &self->views[TENSOR_SCALE];
    const lf_blocking *blocking = &self->blocking;
    if (self->options.tensor_scale) {
        if (second->type != LF_F32)
            return LF_FAIL(LF_ERROR_TYPE, "tensor_scale must be f32, not %s",
                           lf_type_name(second->type));
        LF_TRY(check_single(second));
    }
    if (blocking->per_tensor)
        return check_single(scales);
    if (!lf_shapes_equal(scales, blocking->rank, blocking->shape))
        return LF_FAIL(LF_ERROR_ARGUMENT, "scales has shape %s, but the blocks need shape %s",
                       lf_shape_to_text(scales->rank, scales->shape).text,
                       lf_shape_to_text(blocking->rank, blocking->shape).text);
    if (blocking->tiled && scales->items > 0 &&
        (scales->strides[1] != 1 || scales->strides[0] != scales->shape[1]))
        return LF_FAIL(LF_ERROR_ARGUMENT, "scales has strides %s, but tiled scales must be dense",
                       lf_shape_to_text(2, scales->strides).text);
    return LF_OK;
}

static lf_status check_outputs(const call *self) {
    for (int output = 0; output < VIEWS; output++) {
        if (!self->written[output])
            continue;
        LF_TRY(lf_view_check_distinct(&self->views[output]));
        for (int other = 0; other < VIEWS; other++)
            if (other != output)
                LF_TRY(lf_view_check_apart(&self->views[output], &self->views[other]));
    }
    return LF_OK;
}

static void normalise(const call *self, bool indexed, lf_quantize_plan *plan) {
    const lf_blocking *blocking = &self->blocking;
    const lf_view *wide = &self->views[LF_WIDE];
    lf_axis *rows_end = plan->rows.axes + LF_MAX_RANK;
    int64_t index = indexed;
    plan->along = (lf_axis){.length = 1};
    plan->row_count = 1;
    for (int32_t axis = wide->rank - 1; axis >= 0; axis--) {
        lf_axis entry = {wide->shape[axis], {[LF_INDEX] = index}};
        entry.strides[LF_WIDE] = lf_view_step(wide, axis);
        entry.strides[LF_VALUES] = lf_view_step(&self->views[LF_VALUES], axis);
        if (!blocking->per_tensor)
            entry.strides[LF_SCALES] =
                blocking->tiled ? plan->row_count : lf_view_step(&self->views[LF_SCALES], axis);
        bool along = axis == blocking->axis && !blocking->per_tensor;
        *(along ? &plan->along : --rows_end) = entry;
        plan->row_count *= along ? 1 : entry.length;
        index *= entry.length;
    }
    while (rows_end < plan->rows.axes + LF_MAX_RANK)
        plan->rows.axes[plan->rows.count++] = *rows_end++;
    lf_axes_normalise(&plan->rows);
    plan->block = blocking->block;
    plan->blocks = blocking->blocks;
    if (blocking->per_tensor)
        lf_plan_per_tensor(plan, wide->items);
}

static lf_status run(lf_context *context, const call *self) {
    const lf_quantize_options *options = &self->options;
    const lf_view *views = self->views;
    bool dequantizes = self->written[LF_WIDE];
    lf_quantize_plan plan = {
        .wide = views[LF_WIDE].data,
        .wide_low = views[LF_WIDE].low,
        .wide_high = views[LF_WIDE].high,
        .values = views[LF_VALUES].data,
        .scales = views[LF_SCALES].data,
        .tensor_scale = (float *)views[TENSOR_SCALE].data,
        .wide_type = views[LF_WIDE].type,
        .value_type = views[LF_VALUES].type,
        .scaling = lf_make_scaling(views[LF_VALUES].type, views[LF_SCALES].type,
                                   options->scale_rule == LF_SCALE_UP),
        .rounding = dequantizes ? LF_NEAREST_EVEN : options->rounding,
        .key = lf_random_key(options->seed),
        .first_index = options->first_index,
        .padded_columns = self->blocking.tiled ? self->blocking.shape[1] : 0,
        .dequantizes = dequantizes,
        .finds_scales = self->written[LF_SCALES] && views[LF_SCALES].items > 0,
        .finds_tensor_scale = self->written[TENSOR_SCALE],
    };
    if (views[LF_WIDE].items == 0 && !plan.finds_scales && !plan.finds_tensor_scale)
        return LF_OK;
    normalise(self, plan.rounding == LF_STOCHASTIC, &plan);
    if (!lf_context_is_cpu(context))
        return lf_quantize_gpu(context, &plan);
    return context->reference ? lf_quantize_reference(context, &plan)
                              : lf_quantize_cpu(context, &plan);
}

static lf_status convert(lf_context *context, bool dequantizes, const lf_tensor *wide,
                         const lf_tensor *values, const lf_tensor *scales,
                         const lf_quantize_options *given) {
    call self = {};
    const lf_quantize_options *options = &self.options;
    lf_view *views = self.views;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(given, &self.options, sizeof self.options));
    LF_TRY(lf_context_view(context, wide, dequantizes ? "output" : "input", &views[LF_WIDE]));
    LF_TRY(lf_context_view(context, values, "values", &views[LF_VALUES]));
    LF_TRY(lf_context_view(context, scales, "scales", &views[LF_SCALES]));
    if (options->tensor_scale)
        LF_TRY(
            lf_context_view(context, options->tensor_scale, "tensor_scale", &views[TENSOR_SCALE]));
    LF_TRY(check_types(&self));
    LF_TRY(lf_view_check_shape(&views[LF_VALUES], &views[LF_WIDE]));
    LF_TRY(lf_blocking_for(wide->rank, wide->shape, scales->type, options, &self.blocking));
    LF_TRY(check_scales(&self));
    self.written[LF_WIDE] = dequantizes;
    if (!dequantizes) {
        LF_TRY(check_rules(options, scales->type));
        self.written[LF_VALUES] = true;
        self.written[LF_SCALES] = !options->given_scales;
        self.written[TENSOR_SCALE] = options->tensor_scale && !options->given_tensor_scale;
    }
    LF_TRY(check_outputs(&self));
    return run(context, &self);
}

lf_status lf_quantize(lf_context *context, const lf_tensor *input, const lf_tensor *values,
                      const lf_tensor *scales, const lf_quantize_options *options) {
    return convert(context, false, input, values, scales, options);
}

lf_status lf_dequantize(lf_context *context, const lf_tensor *values, const lf_tensor *scales,
                        const lf_tensor *output, const lf_quantize_options *options) {
    return convert(context, true, output, values, scales, options);
}
