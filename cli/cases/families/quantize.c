/* The cases of lf_quantize and lf_dequantize. An operation is a scheme, and a case's type is that
 * of the floats. Scales always count as outputs, which shows that given ones are left alone. */
#include "base/fail.h"
#include "cases/draw.h"

#include <inttypes.h>

static constexpr operand SCALES = SECOND_OUTPUT, TENSOR_SCALE = THIRD_OUTPUT;

typedef struct quantization {
    lf_quantize_options options;
    int32_t axis; /* which the options may point to */
    lf_type values, scales;
    bool has_tensor_scale;
} quantization;

/* The scheme's types, or others that the calls take. */
static void draw_types(generator *random, const test_case *self, quantization *call) {
    const lf_scheme *scheme;
    check(lf_scheme_parse(self->name.family->operations[self->operation], &scheme));
    call->values = !self->basic && one_in(random, 5) ? padded(scheme->values) : scheme->values;
    call->scales = scheme->scales;
    if (!self->basic && call->scales != LF_E4M3FN && one_in(random, 5))
        call->scales = call->scales == LF_F32 ? LF_E8M0 : LF_F32;
    call->has_tensor_scale = scheme->has_tensor_scale && (self->basic || !one_in(random, 4));
}

static int64_t draw_block(generator *random, const test_case *self, lf_type scales) {
    static const int64_t blocks[] = {LF_PER_ROW, LF_PER_ROW, LF_PER_TENSOR, 16, 32, 64, 128, 128};
    if (self->basic)
        return self->basic->choice;
    if (self->name.size == HUGE_SIZE || one_in(random, scales == LF_F32 ? 6 : 2))
        return 0;
    return one_in(random, 3) ? random_magnitude(random, 1 << 14) : PICK(random, blocks);
}

/* The axis and the block. Half of the rows are cut to whole blocks, as a model's are. */
static void draw_blocks(generator *random, test_case *self, quantization *call) {
    layout *input = &self->layouts[INPUT];
    int32_t rank = MAX(input->rank, 1);
    call->options.block = draw_block(random, self, call->scales);
    if (self->basic || one_in(random, 2))
        call->options.axis = &call->axis;
    call->axis = self->basic          ? self->basic->axis
                 : call->options.axis ? (int32_t)random_between(random, -rank, rank - 1)
                                      : -1;
    int64_t *length = &input->shape[(call->axis + rank) % rank];
    int64_t unit = call->options.block > 0 ? call->options.block : 32;
    if (!self->basic && *length > unit && one_in(random, 2))
        *length -= *length % unit;
}

static void shape_scales(test_case *self, const quantization *call) {
    layout *input = &self->layouts[INPUT], *scales = &self->layouts[SCALES];
    lf_tensor values = {.rank = input->rank, .shape = input->shape};
    scales->type = call->scales;
    check(lf_scales_shape(&values, call->scales, &call->options, &scales->rank, scales->shape));
}

static void draw_scale_shapes(generator *random, test_case *self, quantization *call) {
    enum { MOST_PADDING = 1 << 20 };
    layout *scales = &self->layouts[SCALES];
    bool tiles = call->scales != LF_F32 && call->options.block != LF_PER_TENSOR;
    call->options.layout = tiles && one_in(random, 3) ? LF_TILED : LF_ROW_MAJOR;
    shape_scales(self, call);
    if (item_count(scales) > item_count(&self->layouts[INPUT]) + MOST_PADDING) {
        call->options.layout = LF_ROW_MAJOR;
        shape_scales(self, call);
    }
    if (call->has_tensor_scale)
        self->layouts[TENSOR_SCALE] = (layout){LF_F32, one_in(random, 2), {1}};
}

/* Given scales are mostly ordinary, but may be zero, subnormal, huge, infinite or NaN. */
static void draw_scales(generator *random, neatness neat, bool given, test_case *self,
                        operand which) {
    static const data_style styles[] = {DATA_ORDINARY, DATA_ORDINARY, DATA_SPECIAL, DATA_EDGES,
                                        DATA_ANY_BITS};
    const quantization *call = self->options;
    layout *tensor = &self->layouts[which];
    if (!tensor->type)
        return;
    bool dense = call->options.layout == LF_TILED && neat != ALIGNED;
    draw_strides(random, !given, dense ? DENSE : neat, tensor);
    fill_operand(random, given ? PICK(random, styles) : DATA_ANY_BITS, 4, self, which);
}

static void draw_common(generator *random, test_case *self, quantization *call) {
    call->options.size = sizeof call->options;
    self->names[SCALES] = "scales";
    self->names[TENSOR_SCALE] = "tensor_scale";
    draw_types(random, self, call);
    draw_input(random, -1, self);
    draw_blocks(random, self, call);
    draw_scale_shapes(random, self, call);
}

static void draw_quantize(generator *random, test_case *self) {
    quantization *call = self->options;
    lf_quantize_options *options = &call->options;
    draw_common(random, self, call);
    self->names[OUTPUT] = "values";
    shape_like_input(self, OUTPUT, call->values);
    self->layouts[OUTPUT].unrestricted = one_in(random, 2);
    options->scale_rule =
        call->scales == LF_E8M0 && one_in(random, 2) ? LF_SCALE_UP : LF_SCALE_FLOOR;
    options->given_scales = one_in(random, 5);
    options->given_tensor_scale = call->has_tensor_scale && one_in(random, 3);
    if (one_in(random, 2))
        draw_rounding(random, &options->rounding, &options->seed, &options->first_index);
    neatness neat = draw_neatness(random, self);
    draw_scales(random, neat, options->given_scales, self, SCALES);
    draw_scales(random, neat, options->given_tensor_scale, self, TENSOR_SCALE);
    data_style telling = one_in(random, 2) ? DATA_ORDINARY : DATA_EDGES;
    draw_contents(random, (contents_wanted){telling, neat}, self);
    if (self->style == DATA_ORDINARY && one_in(random, 2))
        plant_peak(random, self);
}

static void draw_dequantize(generator *random, test_case *self) {
    quantization *call = self->options;
    draw_common(random, self, call);
    self->names[INPUT] = "values";
    shape_like_input(self, OUTPUT, self->type);
    self->layouts[INPUT].type = call->values;
    neatness neat = draw_neatness(random, self);
    draw_scales(random, neat, true, self, SCALES);
    draw_scales(random, neat, true, self, TENSOR_SCALE);
    draw_contents(random, (contents_wanted){DATA_ANY_BITS, neat}, self);
}

static void print_blocks(const test_case *self, FILE *line) {
    const quantization *call = self->options;
    int64_t block = call->options.block;
    if (call->options.axis)
        fprintf(line, " axis=%d", call->axis);
    if (block > 0)
        fprintf(line, " block=%" PRId64, block);
    if (block < 0)
        fputs(block == LF_PER_ROW ? " block=row" : " block=tensor", line);
    fputs(call->options.layout == LF_TILED ? " tiled" : "", line);
}

static void print_rules(const test_case *self, FILE *line) {
    const lf_quantize_options *options = &((const quantization *)self->options)->options;
    print_blocks(self, line);
    fputs(options->scale_rule == LF_SCALE_UP ? " scale_rule=up" : "", line);
    fputs(options->given_scales ? " given_scales" : "", line);
    fputs(options->given_tensor_scale ? " given_tensor_scale" : "", line);
    print_rounding(line, options->rounding, options->seed, options->first_index);
}

static lf_quantize_options options_of(const test_case *self, const lf_tensor *tensors) {
    const quantization *call = self->options;
    lf_quantize_options options = call->options;
    options.tensor_scale = call->has_tensor_scale ? &tensors[TENSOR_SCALE] : nullptr;
    return options;
}

static lf_status quantize(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    lf_quantize_options options = options_of(self, tensors);
    return lf_quantize(context, &tensors[INPUT], &tensors[OUTPUT], &tensors[SCALES], &options);
}

static lf_status dequantize(const test_case *self, lf_context *context, const lf_tensor *tensors) {
    lf_quantize_options options = options_of(self, tensors);
    return lf_dequantize(context, &tensors[INPUT], &tensors[SCALES], &tensors[OUTPUT], &options);
}

/* A shape's choice is the block. */
#define SCHEMES_AND_SHAPES                                                                         \
    .operations =                                                                                  \
        {"nvfp4",      "mxfp8",    "fp8",          "mxfp4",        "mxfp8_e5m2", "mxfp6",          \
         "mxfp6_e3m2", "fp8_e5m2", "fp8_e4m3fnuz", "fp8_e5m2fnuz", "int8",       "int4"},          \
    .types = all_types, .type_count = FLOAT_TYPE_COUNT, .option_bytes = sizeof(quantization),      \
    .shapes = {{{40, 256}, 1, .neatness = ALIGNED}, {{130, 37}, 1},                                \
               {{70, 64}, 0, .neatness = ALIGNED},  {{9, 1024}, 1, LF_PER_ROW, ALIGNED},           \
               {{20, 256}, 1, 128, ALIGNED},        {{50, 90}, 0, LF_PER_ROW},                     \
               {{20011}, 0, LF_PER_TENSOR},         {{35, 251}, 0}}

const family quantize_cases = {"quantize",
                               SCHEMES_AND_SHAPES,
                               .share = 8,
                               .draw = draw_quantize,
                               .print_options = print_rules,
                               .call = quantize};

const family dequantize_cases = {"dequantize",
                                 SCHEMES_AND_SHAPES,
                                 .share = 4,
                                 .draw = draw_dequantize,
                                 .print_options = print_blocks,
                                 .call = dequantize};
