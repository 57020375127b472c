/* What quantisation means, as literal values, and what it refuses. */
#include "support/fixture.h"

#include <float.h>
#include <lanefold/formats.h>

#define OPTIONS(...) (&(lf_quantize_options){sizeof(lf_quantize_options), __VA_ARGS__})
#define BYTES(...) ((uint8_t[]){__VA_ARGS__})

typedef struct quantized {
    lf_tensor *values, *scales;
    const lf_quantize_options *options;
} quantized;

static lf_tensor *typed(lf_tensor *tensor, lf_type type) {
    tensor->type = type;
    return tensor;
}

static dimensions shape_of(const lf_tensor *tensor) {
    dimensions shape = {tensor->rank};
    for (int32_t axis = 0; axis < tensor->rank; axis++)
        shape.lengths[axis] = tensor->shape[axis];
    return shape;
}

static lf_tensor *floats(dimensions shape, number_list numbers) {
    return view_of(vector_of(LF_F32, numbers), 0, shape, nullptr);
}

/* Has a byte for each item, even if they are packed. */
static lf_tensor *blank_codes(lf_type type, dimensions shape) {
    return typed(blank(type == LF_F32 ? LF_F32 : LF_U8, shape), type);
}

static lf_tensor *bytes_in(const lf_tensor *tensor, int64_t count) {
    return typed(view_of(tensor, 0, SHAPE(count), nullptr), LF_U8);
}

#define expect_bytes(tensor, ...)                                                                  \
    expect_items(bytes_in(tensor, sizeof BYTES(__VA_ARGS__)), BYTES(__VA_ARGS__))

static quantized quantize(const lf_tensor *input, lf_type values, lf_type scales,
                          const lf_quantize_options *options) {
    dimensions shape;
    succeed(lf_scales_shape(input, scales, options, &shape.rank, shape.lengths));
    quantized result = {blank_codes(values, shape_of(input)), blank_codes(scales, shape), options};
    succeed(lf_quantize(context, input, result.values, result.scales, options));
    return result;
}

static lf_tensor *dequantize(quantized from, lf_type type) {
    lf_tensor *output = blank(type, shape_of(from.values));
    succeed(lf_dequantize(context, from.values, from.scales, output, from.options));
    return output;
}

static void mx_rules_and_a_short_last_block(void **) {
    const lf_type types[] = {LF_F32, LF_F16, LF_BF16, LF_F64};
    for (size_t i = 0; i < LF_LENGTH(types); i++) {
        lf_tensor *input = vector_of(types[i], NUMBERS(0.25, 1.25, -2.5, 7, 0, -0.0, 0, 0, 48));
        quantized floor = quantize(input, LF_E2M1, LF_E8M0, OPTIONS(.block = 4));
        expect_bytes(floor.scales, 127, 0, 130);
        expect_bytes(floor.values, 0x20, 0x7C, 0x80, 0x00, 0xA7, 0xA5); /* blanks are A5 */
        expect(dequantize(floor, types[i]), 0, 1, -2, 6, 0, -0.0, 0, 0, 48);
        quantized up = quantize(input, LF_E2M1_PADDED, LF_E8M0,
                                OPTIONS(.block = 4, .scale_rule = LF_SCALE_UP));
        expect_bytes(up.scales, 128, 0, 130);
        expect_bytes(up.values, 0, 1, 0xA, 6, 0, 8, 0, 0, 7);
        expect(dequantize(up, types[i]), 0, 1, -2, 8, 0, -0.0, 0, 0, 48);
    }
}

static void each_mx_format_has_its_exponent(void **) {
    lf_tensor *input = vector_of(LF_F32, NUMBERS(1, -1.9375, 0.5, 0));
    quantized e4m3 = quantize(input, LF_E4M3FN, LF_E8M0, nullptr);
    expect_bytes(e4m3.scales, 127 - 8);
    expect_bytes(e4m3.values, 0x78, 0xFE, 0x70, 0);
    expect_bytes(quantize(input, LF_E5M2, LF_E8M0, nullptr).scales, 127 - 15);
    expect_bytes(quantize(input, LF_E3M2, LF_E8M0, nullptr).scales, 127 - 4);
    quantized e2m3 = quantize(input, LF_E2M3, LF_E8M0, nullptr);
    expect_bytes(e2m3.scales, 127 - 2);
    expect_bytes(e2m3.values, 0xD8, 0x0F, 0x01); /* 18, 3F, 10 and 00, from the lowest bit */
    expect(dequantize(e2m3, LF_F32), 1, -1.875, 0.5, 0);
    quantized tiny = quantize(vector_of(LF_F32, NUMBERS(0x1p-130)), LF_E4M3FN, LF_E8M0, nullptr);
    expect_bytes(tiny.scales, 0);
    expect(dequantize(tiny, LF_F32), 0x1p-130);
}

static void f32_scales_per_tensor_row_and_column(void **) {
    lf_tensor *table = floats(SHAPE(2, 3), NUMBERS(14, -3, 0, -28, 6, 0));
    quantized whole = quantize(table, LF_I4_PADDED, LF_F32, nullptr);
    expect(whole.scales, 4);
    expect(dequantize(whole, LF_F32), 16, -4, 0, -28, 8, 0);
    quantized rows = quantize(table, LF_I4, LF_F32, OPTIONS(.block = LF_PER_ROW));
    expect(rows.scales, 2, 4);
    expect_bytes(rows.values, 0xE7, 0x90, 0x02);
    quantized columns =
        quantize(table, LF_E4M3FN, LF_F32, OPTIONS(.axis = &(int32_t){0}, .block = LF_PER_ROW));
    expect(columns.scales, 0.0625, 6.0F / 448, 1);
    expect_bytes(columns.values, 0x76, 0xF6, 0, 0xFE, 0x7E, 0);
    expect(quantize(filled(LF_F32, SCALAR, 254), LF_I8, LF_F32, OPTIONS(.block = 8)).scales, 2);
    expect(quantize(filled(LF_F32, SHAPE(2), 0x1p-140), LF_I8, LF_F32, nullptr).scales, FLT_MIN);
}

static void nvfp4_has_two_scales(void **) {
    lf_tensor *input = vector_of(LF_F32, NUMBERS(5376, -896, 12, 3, 0, 0, NAN, 1));
    lf_tensor *second = blank(LF_F32, SCALAR);
    quantized both =
        quantize(input, LF_E2M1, LF_E4M3FN, OPTIONS(.block = 2, .tensor_scale = second));
    expect(second, 2);
    expect_bytes(both.scales, 0x7E, 0x38, 0x01, 0x7F);
    expect(dequantize(both, LF_F32), 5376, -896, 12, 3, 0, 0, NAN, NAN);
    expect_bytes(quantize(input, LF_E2M1, LF_E4M3FN, OPTIONS(.block = 2)).scales, 0x7E, 0x40, 1);
    second = filled(LF_F32, SHAPE(1), 4);
    both = quantize(input, LF_E2M1, LF_E4M3FN,
                    OPTIONS(.block = 2, .tensor_scale = second, .given_tensor_scale = true));
    expect(second, 4);
    expect_bytes(both.scales, 0x76, 0x30, 0x01, 0x7F);
}

static void infinity_saturates_and_nan_is_kept(void **) {
    lf_tensor *input = vector_of(LF_F32, NUMBERS(-INFINITY, 127, NAN, 1, INFINITY, 0));
    quantized integers = quantize(input, LF_I8, LF_F32, OPTIONS(.block = 2));
    expect(integers.scales, 1, NAN, 1);
    expect(integers.values, -127, 127, 0, 0, 127, 0);
    expect(dequantize(integers, LF_BF16), -127, 127, NAN, NAN, 127, 0);
    quantized mx = quantize(input, LF_E5M2, LF_E8M0, OPTIONS(.block = 2));
    expect_bytes(mx.scales, 118, 0xFF, 0);
    expect_bytes(mx.values, 0xFB, 0x7B, 0x7F, 0x7F, 0x7B, 0);
    expect(quantize(input, LF_E4M3FN, LF_F32, nullptr).scales, NAN);
}

static void finite_input_comes_back_finite(void **) {
    const char *names[] = {"mxfp8", "mxfp8_e5m2", "mxfp6",        "mxfp6_e3m2",   "mxfp4", "nvfp4",
                           "fp8",   "fp8_e5m2",   "fp8_e4m3fnuz", "fp8_e5m2fnuz", "int8",  "int4"};
    const lf_tensor *inputs[] = {
        filled(LF_F32, SHAPE(1), FLT_MAX), filled(LF_F32, SHAPE(1), 0x1.FFFFFCp127),
        filled(LF_F16, SHAPE(1), 65504), filled(LF_BF16, SHAPE(1), 0x1.FEp127),
        filled(LF_F64, SHAPE(1), 1e300)};
    for (size_t i = 0; i < LF_LENGTH(names) * LF_LENGTH(inputs); i++) {
        const lf_tensor *input = inputs[i / LF_LENGTH(names)];
        const lf_scheme *scheme;
        succeed(lf_scheme_parse(names[i % LF_LENGTH(names)], &scheme));
        lf_tensor *second = scheme->has_tensor_scale ? blank(LF_F32, SCALAR) : nullptr;
        lf_tensor *back = dequantize(
            quantize(input, scheme->values, scheme->scales, OPTIONS(.tensor_scale = second)),
            input->type);
        uint64_t bits = item_at(back->type, fetch(back), 0);
        double value = lf_f64_from_bits(lf_convert(LF_F64, back->type, bits, (lf_rule){}));
        assert_true(isfinite(value) && value >= 49152);
    }
}

static void given_scales_are_used_as_they_are(void **) {
    lf_tensor *input = floats(SHAPE(4, 2), NUMBERS(3, 1000, 3, 1000, -3, 0, 3, 0));
    lf_tensor *scales = floats(SHAPE(4, 1), NUMBERS(2, -2, 0, NAN));
    lf_tensor *values = blank(LF_I8, SHAPE(4, 2));
    const lf_quantize_options *options = OPTIONS(.block = LF_PER_ROW, .given_scales = true);
    succeed(lf_quantize(context, input, values, scales, options));
    expect(values, 2, 127, -2, -127, -127, 0, 0, 0);
    expect(scales, 2, -2, 0, NAN);
    succeed(lf_quantize(context, input, values, view_of(scales, 0, SHAPE(4, 1), (int64_t[]){0, 0}),
                        options));
    expect(values, 2, 127, 2, 127, -2, 0, 2, 0);
}

static void items_take_any_rounding(void **) {
    lf_tensor *input = vector_of(LF_F32, NUMBERS(127, 1.5, -1.5, 2.5));
    expect(quantize(input, LF_I8, LF_F32, nullptr).values, 127, 2, -2, 2);
    expect(quantize(input, LF_I8, LF_F32, OPTIONS(.rounding = LF_TOWARD_ZERO)).values, 127, 1, -1,
           2);
    expect(quantize(input, LF_I8, LF_F32, OPTIONS(.rounding = LF_UP)).values, 127, 2, -1, 3);
    expect(quantize(input, LF_I8, LF_F32, OPTIONS(.rounding = LF_DOWN)).values, 127, 1, -2, 2);

    enum { ROWS = 5, COLUMNS = 24, SEED = 7 };
    const uint64_t first = 0xFFFFFFF3;
    int8_t wanted[ROWS * COLUMNS];
    for (uint64_t i = 0; i < LF_LENGTH(wanted); i++)
        wanted[i] = (int8_t)(2 + (lf_random(SEED, first + i) >> 31));
    lf_tensor *transposed = view_of(filled(LF_F32, SHAPE(ROWS * COLUMNS), 2.5), 0,
                                    SHAPE(ROWS, COLUMNS), (int64_t[]){1, ROWS});
    lf_tensor *values = blank(LF_I8, SHAPE(ROWS, COLUMNS));
    succeed(lf_quantize(context, transposed, values, filled(LF_F32, SCALAR, 1),
                        OPTIONS(.given_scales = true, .rounding = LF_STOCHASTIC, .seed = SEED,
                                .first_index = first)));
    expect_items(values, wanted);
}

static void tiled_scales_are_padded_with_zeros(void **) {
    enum { ROWS = 130, COLUMNS = 5 };
    float items[ROWS][COLUMNS];
    uint8_t wanted[2][2][32][4][4] = {};
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) {
            int code = 10 + row + 20 * column;
            items[row][column] = lf_f32_from_bits((uint32_t)(code + 2) << 23);
            wanted[row / 128][column / 4][row % 32][row % 128 / 32][column % 4] = (uint8_t)code;
        }
    quantized tiled = quantize(tensor_of(LF_F32, SHAPE(2, ROWS / 2, COLUMNS), items), LF_E2M1,
                               LF_E8M0, OPTIONS(.block = 1, .layout = LF_TILED));
    assert_memory_equal(tiled.scales->shape, ((int64_t[]){256, 8}), 2 * sizeof(int64_t));
    expect_items(bytes_in(tiled.scales, sizeof wanted), wanted);
    expect_items(dequantize(tiled, LF_F32), items);
}

static void nothing_has_the_scale_of_zeros(void **) {
    lf_tensor *input = blank(LF_F32, SHAPE(2, 0)), *second = blank(LF_F32, SCALAR);
    expect(quantize(input, LF_I8, LF_F32, nullptr).scales, 1);
    expect(quantize(input, LF_I8, LF_F32, OPTIONS(.block = LF_PER_ROW)).scales, 1, 1);
    quantized none = quantize(input, LF_E2M1, LF_E4M3FN, OPTIONS(.tensor_scale = second));
    assert_int_equal(items_of(none.scales), 0);
    expect(second, 1);
    dequantize(none, LF_F16);
}

static void bad_arguments_touch_nothing(void **) {
    lf_tensor *input = filled(LF_F32, SHAPE(2, 40), 1), *single = blank(LF_F32, SCALAR);
    lf_tensor *values = blank_codes(LF_E2M1, SHAPE(2, 40));
    lf_tensor *scales = blank_codes(LF_E8M0, SHAPE(2, 2));
    const struct {
        const lf_tensor *input, *values, *scales;
        const lf_quantize_options *options;
        lf_status status;
        const char *words;
    } calls[] = {
        {input, values, nullptr, nullptr, LF_ERROR_ARGUMENT, "scales is null"},
        {values, values, scales, nullptr, LF_ERROR_TYPE, "input must be f32"},
        {input, input, scales, nullptr, LF_ERROR_TYPE, "values must be e4m3fn"},
        {input, values, values, nullptr, LF_ERROR_TYPE, "scales must be e8m0"},
        {input, blank(LF_I8, SHAPE(2, 40)), blank_codes(LF_E4M3FN, SHAPE(2, 3)), nullptr,
         LF_ERROR_TYPE, "whose values are e2m1, not i8"},
        {single, values, scales, nullptr, LF_ERROR_ARGUMENT, "values has shape (2, 40)"},
        {input, values, scales, OPTIONS(.block = 8), LF_ERROR_ARGUMENT, "need shape (2, 5)"},
        {input, values, scales, OPTIONS(.block = -3), LF_ERROR_ARGUMENT, "block is -3"},
        {input, values, scales, OPTIONS(.block = LF_PER_TENSOR), LF_ERROR_ARGUMENT, "one scale"},
        {input, values, scales, OPTIONS(.axis = &(int32_t){2}), LF_ERROR_ARGUMENT, "axis 2"},
        {input, values, scales, OPTIONS(.layout = LF_TILED), LF_ERROR_ARGUMENT, "(128, 4)"},
        {input, values, single, OPTIONS(.layout = LF_TILED), LF_ERROR_TYPE, "tiled layout"},
        {input, values, scales, OPTIONS(.rounding = 5), LF_ERROR_ARGUMENT, "rounding 5"},
        {input, values, single, OPTIONS(.scale_rule = LF_SCALE_UP), LF_ERROR_ARGUMENT, "rule up"},
        {input, values, scales, OPTIONS(.tensor_scale = single), LF_ERROR_TYPE, "tensor_scale"},
        {input, values, scales, OPTIONS(.given_tensor_scale = 1), LF_ERROR_ARGUMENT, "is null"},
        {input, values, view_of(input, 3, SCALAR, nullptr), nullptr, LF_ERROR_ARGUMENT, "overlaps"},
        {input, values, view_of(scales, 0, SHAPE(2, 2), (int64_t[]){1, 0}), nullptr,
         LF_ERROR_ARGUMENT, "scales overlaps itself"},
    };
    for (size_t i = 0; i < LF_LENGTH(calls); i++)
        expect_error(lf_quantize(context, calls[i].input, calls[i].values, calls[i].scales,
                                 calls[i].options),
                     calls[i].status, calls[i].words);
    expect_error(lf_dequantize(context, values, scales, blank(LF_I8, SHAPE(2, 40)), nullptr),
                 LF_ERROR_TYPE, "output must be f32");
    assert_true(is_blank(bytes_in(values, 80)) && is_blank(scales) && is_blank(single));
}

static void names_are_read_as_people_type_them(void **) {
    const lf_scheme *scheme;
    lf_scale_rule rule;
    lf_scale_layout layout;
    succeed(lf_scheme_parse(" MXFP6-E2M3 ", &scheme));
    assert_string_equal(scheme->name, "mxfp6");
    succeed(lf_scale_rule_parse("Ceil", &rule));
    assert_string_equal(lf_scale_rule_name(rule), "up");
    succeed(lf_scale_layout_parse("row-major", &layout));
    assert_string_equal(lf_scale_layout_name(layout), "row_major");
    expect_error(lf_scheme_parse("mxfp5", &scheme), LF_ERROR_ARGUMENT, "\"mxfp5\" is not");
    expect_error(lf_scale_rule_parse("even", &rule), LF_ERROR_ARGUMENT, "floor and up");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mx_rules_and_a_short_last_block),
        cmocka_unit_test(each_mx_format_has_its_exponent),
        cmocka_unit_test(f32_scales_per_tensor_row_and_column),
        cmocka_unit_test(nvfp4_has_two_scales),
        cmocka_unit_test(infinity_saturates_and_nan_is_kept),
        cmocka_unit_test(finite_input_comes_back_finite),
        cmocka_unit_test(given_scales_are_used_as_they_are),
        cmocka_unit_test(items_take_any_rounding),
        cmocka_unit_test(tiled_scales_are_padded_with_zeros),
        cmocka_unit_test(nothing_has_the_scale_of_zeros),
        cmocka_unit_test(bad_arguments_touch_nothing),
        cmocka_unit_test(names_are_read_as_people_type_them),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
