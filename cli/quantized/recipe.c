#include "quantized/recipe.h"

#include "base/fail.h"
#include "base/item.h"

const char *const PART_NAMES[PARTS] = {"values", "scales", "tensor_scale"};

bool is_wide_float(lf_type type) { return type && is_float(type) && !is_storage_format(type); }

int recipe_part_count(const recipe *self) { return self->has_tensor_scale ? PARTS : TENSOR_SCALE; }

static lf_quantize_options make_options(const recipe *self, const lf_tensor *tensor_scale) {
    return (lf_quantize_options){.size = sizeof(lf_quantize_options),
                                 .axis = &self->axis,
                                 .block = self->block,
                                 .layout = self->layout,
                                 .tensor_scale = self->has_tensor_scale ? tensor_scale : nullptr,
                                 .scale_rule = self->scale_rule,
                                 .rounding = self->rounding.rounding,
                                 .seed = self->rounding.seed,
                                 .first_index = self->rounding.first_index};
}

const char *recipe_parts(const recipe *self, const array *wide, array parts[PARTS]) {
    parts[VALUES] = array_like(wide, self->values);
    parts[SCALES] = (array){self->scheme->scales};
    parts[TENSOR_SCALE] = (array){self->has_tensor_scale ? LF_F32 : LF_TYPE_DEFAULT};
    lf_tensor values = array_view(&parts[VALUES], HOST);
    lf_quantize_options options = make_options(self, nullptr);
    if (lf_scales_shape(&values, self->scheme->scales, &options, &parts[SCALES].rank,
                        parts[SCALES].shape) != LF_OK)
        return lf_last_error();
    return array_shape_is_valid(&parts[SCALES]) ? nullptr : "the size of its scales overflows 2^56";
}

array recipe_plain_scales(const recipe *self, const array *wide) {
    recipe plain = *self;
    plain.layout = LF_ROW_MAJOR;
    array parts[PARTS];
    recipe_parts(&plain, wide, parts);
    return parts[SCALES];
}

static const char *describe_quantized(const operation *base, operands *arrays) {
    return recipe_parts(&((const quantization *)base)->recipe, &arrays->input, arrays->results);
}

static lf_status quantize(const operation *base, const processor *on, const operands *arrays) {
    lf_tensor input = array_view(&arrays->input, on->device), parts[PARTS];
    for (int i = 0; i < PARTS; i++)
        parts[i] = array_view(i == VALUES || i < base->result_count ? &arrays->results[i]
                                                                    : &arrays->others[i - 1],
                              on->device);
    lf_quantize_options options =
        make_options(&((const quantization *)base)->recipe, &parts[TENSOR_SCALE]);
    options.given_scales = base->result_count <= SCALES;
    options.given_tensor_scale = options.tensor_scale && base->result_count <= TENSOR_SCALE;
    return lf_quantize(on->context, &input, &parts[VALUES], &parts[SCALES], &options);
}

quantization quantizing(const recipe *how, int count) {
    return (quantization){
        {describe_quantized, quantize, count, {PART_NAMES[0], PART_NAMES[1], PART_NAMES[2]}}, *how};
}

static const char *describe_dequantized(const operation *base, operands *arrays) {
    const quantization *self = (const quantization *)base;
    array parts[PARTS];
    const char *problem = recipe_parts(&self->recipe, &arrays->input, parts);
    arrays->others[0] = parts[SCALES];
    arrays->others[1] = parts[TENSOR_SCALE];
    arrays->results[0] = array_like(&arrays->input, self->wide_type);
    return problem;
}

static lf_status dequantize(const operation *base, const processor *on, const operands *arrays) {
    lf_tensor values = array_view(&arrays->input, on->device);
    lf_tensor scales = array_view(&arrays->others[0], on->device);
    lf_tensor tensor_scale = array_view(&arrays->others[1], on->device);
    lf_tensor output = array_view(arrays->results, on->device);
    lf_quantize_options options =
        make_options(&((const quantization *)base)->recipe, &tensor_scale);
    return lf_dequantize(on->context, &values, &scales, &output, &options);
}

quantization dequantizing(const recipe *how, lf_type wide_type) {
    return (quantization){{describe_dequantized, dequantize, 1, {"dequantized"}}, *how, wide_type};
}
