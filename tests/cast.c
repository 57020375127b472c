/* What a cast means, as literal values. `lanefold check formats` tries every input. */
#include "support/fixture.h"

#include <lanefold/formats.h>

#define BYTES(...) ((uint8_t[]){__VA_ARGS__})
#define HALVES(...) ((uint16_t[]){__VA_ARGS__})

static lf_tensor *cast(const lf_tensor *input, lf_type type, const lf_cast_options *options) {
    lf_tensor *output = blank(type, SHAPE(input->shape[0]));
    succeed(lf_cast(context, input, output, options));
    return output;
}

/* The values that `numbers` become, by way of an f64 and by way of an f32. */
#define expect_rounded(type, options, numbers, ...)                                                \
    for (int way = 0; way < 2; way++)                                                              \
    expect(cast(cast(vector_of(way ? LF_F32 : LF_F64, numbers), type, options), LF_F64, nullptr),  \
           __VA_ARGS__)

static void ties_go_to_even(void **) {
    expect_rounded(LF_E5M2, nullptr, NUMBERS(9, 11, -9), 8, 12, -8);
    expect_rounded(LF_E2M1_PADDED, nullptr, NUMBERS(0.25, 1.25, 2.5, 5, 0.75), 0, 1, 2, 4, 1);
    expect_rounded(LF_I8, nullptr, NUMBERS(0.5, 1.5, 2.5, -2.5), 0, 2, 2, -2);
    expect_rounded(LF_E8M0, nullptr, NUMBERS(1.5, 3, 1.49), 2, 4, 1);
}

static void rounds_once(void **) {
    expect_items(cast(vector_of(LF_F64, NUMBERS(1 + 0x1p-11 + 0x1p-40)), LF_F16, nullptr),
                 HALVES(0x3C01));
    lf_tensor *integer = tensor_of(LF_I64, SHAPE(1), &(int64_t){(1LL << 60) + (1LL << 52) + 1});
    expect(cast(integer, LF_BF16, nullptr), 0x1p60 + 0x1p53);
    lf_tensor *odd = tensor_of(LF_U64, SHAPE(1), &(uint64_t){UINT64_MAX});
    expect(cast(odd, LF_F64, CAST_OPTIONS(.rounding = LF_DOWN)), 0x1p64 - 0x1p11);
    expect(cast(odd, LF_F32, nullptr), 0x1p64);
}

static void range_is_judged_after_rounding(void **) {
    number_list large = NUMBERS(450, 464, 465, -1e9, INFINITY);
    expect_rounded(LF_E4M3FN, nullptr, large, 448, 448, NAN, NAN, NAN);
    expect_rounded(LF_E4M3FN, CAST_OPTIONS(.saturate = true), large, 448, 448, 448, -448, 448);
    expect_rounded(LF_E4M3FN, CAST_OPTIONS(.rounding = LF_UP), large, NAN, NAN, NAN, -448, NAN);
    expect_rounded(LF_E5M2, nullptr, NUMBERS(61439, 61440, -61440), 57344, INFINITY, -INFINITY);
    expect_rounded(LF_F16, CAST_OPTIONS(.rounding = LF_TOWARD_ZERO), NUMBERS(1e9, INFINITY), 65504,
                   INFINITY);
    expect_rounded(LF_F16, CAST_OPTIONS(.saturate = true), NUMBERS(-INFINITY), -65504);
    expect_rounded(LF_E3M2_PADDED, nullptr, large, 28, 28, 28, -28, 28);
}

static void nan_is_kept_where_it_can_be(void **) {
    lf_tensor *nans = tensor_of(LF_F32, SHAPE(2), (uint32_t[]){0x7F800001, 0xFFFFFFFF});
    expect_items(cast(nans, LF_BF16, nullptr), HALVES(0x7FC0, 0x7FC0));
    expect_items(cast(nans, LF_F16, CAST_OPTIONS(.saturate = true)), HALVES(0x7E00, 0x7E00));
    expect_items(cast(nans, LF_E4M3FN, nullptr), BYTES(0x7F, 0x7F));
    expect_items(cast(nans, LF_E5M2, nullptr), BYTES(0x7F, 0x7F));
    expect_items(cast(nans, LF_E4M3FNUZ, nullptr), BYTES(0x80, 0x80));
    expect_items(cast(nans, LF_E8M0, nullptr), BYTES(0xFF, 0xFF));
    expect_items(cast(nans, LF_E2M1_PADDED, nullptr), BYTES(7, 7));
    expect(cast(nans, LF_F32, nullptr), NAN, NAN);
    expect(cast(nans, LF_I32, nullptr), 0, 0);
    expect(cast(nans, LF_BOOL, nullptr), 1, 1);
}

static void subnormals_and_signed_zero(void **) {
    lf_tensor *small = vector_of(LF_F32, NUMBERS(0x1p-127, -0.0, -0x1p-149));
    expect_items(cast(small, LF_BF16, nullptr), HALVES(0x0040, 0x8000, 0x8000));
    expect_items(cast(small, LF_F16, CAST_OPTIONS(.rounding = LF_DOWN)), HALVES(0, 0x8000, 0x8001));
    expect_items(cast(small, LF_E4M3FN, CAST_OPTIONS(.rounding = LF_UP)), BYTES(1, 0x80, 0x80));
    expect_items(cast(small, LF_E5M2FNUZ, nullptr), BYTES(0, 0, 0));
    expect_items(cast(small, LF_E8M0, nullptr), BYTES(0, 0, 0xFF));
}

static void integers_follow_the_rounding(void **) {
    lf_tensor *halves = vector_of(LF_F16, NUMBERS(1.5, -1.5));
    for (int i = 0; i < 3; i++) {
        lf_type type = (lf_type[]){LF_I8, LF_I32, LF_I64}[i];
        expect(cast(halves, type, nullptr), 2, -2);
        expect(cast(halves, type, CAST_OPTIONS(.rounding = LF_DOWN)), 1, -2);
        expect(cast(halves, type, CAST_OPTIONS(.rounding = LF_UP)), 2, -1);
        expect(cast(halves, type, CAST_OPTIONS(.rounding = LF_TOWARD_ZERO)), 1, -1);
    }
}

static void floats_clamp_and_integers_wrap(void **) {
    lf_tensor *far = vector_of(LF_F32, NUMBERS(1e30, -1e30, -1));
    expect(cast(far, LF_I32, nullptr), INT32_MAX, INT32_MIN, -1);
    expect(cast(far, LF_U32, nullptr), UINT32_MAX, 0, 0);
    expect_items(cast(far, LF_I64, nullptr), ((int64_t[]){INT64_MAX, INT64_MIN, -1}));
    lf_tensor *integers = vector_of(LF_I32, NUMBERS(300, -1, 7));
    expect(cast(integers, LF_U8, nullptr), 44, 255, 7);
    expect(cast(integers, LF_U8, CAST_OPTIONS(.saturate = true)), 255, 0, 7);
    expect_items(cast(integers, LF_I4_PADDED, CAST_OPTIONS(.saturate = true)), BYTES(7, 15, 7));
}

static void packs_from_the_lowest_bit(void **) {
    lf_tensor *numbers = vector_of(LF_F32, NUMBERS(0.5, 6, -1, 2, 3));
    lf_tensor *bytes = filled(LF_U8, SHAPE(5), 0xFF);
    succeed(
        lf_cast(context, numbers, retyped(view_of(bytes, 0, SHAPE(5), nullptr), LF_E2M1), nullptr));
    expect(bytes, 0x71, 0x4A, 0xF5, 0xFF,
           0xFF); /* the last byte's other half is not the output's */
    expect(cast(retyped(view_of(bytes, 0, SHAPE(3), (int64_t[]){2}), LF_E2M1), LF_F32, nullptr),
           0.5, -1, 3);
    /* The codes are 04, 1C, 28, 10 and 14. */
    succeed(
        lf_cast(context, numbers, retyped(view_of(bytes, 0, SHAPE(5), nullptr), LF_E2M3), nullptr));
    expect(bytes, 0x04, 0x87, 0x42, 0xD4, 0xFF);
    expect(cast(retyped(view_of(bytes, 0, SHAPE(5), nullptr), LF_E2M3), LF_F32, nullptr), 0.5, 6,
           -1, 2, 3);
}

static void turns_and_works_in_place(void **) {
    lf_tensor *items = vector_of(LF_I32, NUMBERS(1, 2, 3, 4, 5, 6));
    lf_tensor *bytes = filled(LF_U8, SHAPE(3), 0);
    succeed(lf_cast(context, view_of(items, 0, SHAPE(2, 3), (int64_t[]){1, 2}),
                    retyped(view_of(bytes, 0, SHAPE(2, 3), nullptr), LF_U4), nullptr));
    expect(bytes, 0x31, 0x25, 0x64);
    lf_tensor *floats = retyped(view_of(items, 0, SHAPE(6), nullptr), LF_F32);
    succeed(lf_cast(context, items, floats, nullptr));
    expect(floats, 1, 2, 3, 4, 5, 6);
}

static void turns_rows_of_every_width(void **) {
    enum { ROWS = 64, WIDEST = 270 };
    int32_t *items = host_memory(sizeof(int32_t[ROWS][WIDEST]));
    float *turned = host_memory(sizeof(float[ROWS][WIDEST]));
    for (int32_t i = 0; i < ROWS * WIDEST; i++)
        items[i] = i;
    lf_tensor *input = tensor_of(LF_I32, SHAPE(WIDEST, ROWS), items);
    for (int32_t width = 1; width <= WIDEST; width++) {
        for (int32_t row = 0; row < ROWS; row++)
            for (int32_t column = 0; column < width; column++)
                turned[row * width + column] = (float)(column * ROWS + row);
        lf_tensor *output = blank(LF_F32, SHAPE(ROWS, width));
        succeed(lf_cast(context, view_of(input, 0, SHAPE(ROWS, width), (int64_t[]){1, ROWS}),
                        output, nullptr));
        expect_items(output, turned);
    }
}

static void stochastic_rounding_is_the_documented_one(void **) {
    enum { COUNT = 20000 };
    const uint64_t seed = 7, first = (1ULL << 32) - 5000;
    uint8_t *codes = host_memory(COUNT);
    int ups = 0;
    for (int i = 0; i < COUNT; i++) { /* 1.125 is a quarter of the way from code 2 to code 3 */
        codes[i] = 2 + (lf_random(seed, first + (uint64_t)i) >= 0xC0000000U);
        ups += codes[i] - 2;
    }
    assert_in_range(ups, 4750, 5250);
    lf_tensor *input = filled(LF_F32, SHAPE(COUNT), 1.125);
    lf_cast_options *options = CAST_OPTIONS(LF_STOCHASTIC, .seed = seed, .first_index = first);
    expect_items(cast(input, LF_E2M1_PADDED, options), codes);
    options->first_index += 6000;
    expect_items(cast(view_of(input, 0, SHAPE(9000), nullptr), LF_E2M1_PADDED, options),
                 codes + 6000);
}

/* Stored results depend on these. */
static void the_generator_keeps_its_words(void **) {
    assert_int_equal(lf_random_key(0), 0xE220A8397B1DCDAFULL);
    assert_int_equal(lf_random(0, 0), 0x4BD9EF67);
    assert_int_equal(lf_random(7, 1ULL << 40 | 9), 0xD4BBA4DB);
}

static void refuses_and_leaves_the_output(void **) {
    lf_tensor *input = filled(LF_F32, SHAPE(2, 3), 1), *output = blank(LF_U8, SHAPE(2, 3));
    expect_error(lf_cast(context, input, output, CAST_OPTIONS(.rounding = (lf_rounding)5)),
                 LF_ERROR_ARGUMENT, "rounding is 5");
    expect_error(lf_cast(context, input, view_of(output, 0, SHAPE(3, 2), nullptr), nullptr),
                 LF_ERROR_ARGUMENT, "output has shape (3, 2)");
    expect_error(
        lf_cast(context, input, view_of(output, 0, SHAPE(2, 3), (int64_t[]){0, 1}), nullptr),
        LF_ERROR_ARGUMENT, "overlaps itself");
    expect_error(lf_cast(context, input,
                         retyped(view_of(output, 0, SHAPE(2, 3), (int64_t[]){5, 1}), LF_E2M1),
                         nullptr),
                 LF_ERROR_ARGUMENT, "whole bytes");
    expect_error(
        lf_cast(context, input, retyped(view_of(input, 0, SHAPE(2, 3), nullptr), LF_F16), nullptr),
        LF_ERROR_ARGUMENT, "overlaps input");
    assert_true(is_blank(output));

    lf_rounding rounding;
    succeed(lf_rounding_parse(" Toward-Zero", &rounding));
    assert_int_equal(rounding, LF_TOWARD_ZERO);
    expect_error(lf_rounding_parse("nearest_away", &rounding), LF_ERROR_ARGUMENT,
                 "\"nearest_away\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_go_to_even),
        cmocka_unit_test(rounds_once),
        cmocka_unit_test(range_is_judged_after_rounding),
        cmocka_unit_test(nan_is_kept_where_it_can_be),
        cmocka_unit_test(subnormals_and_signed_zero),
        cmocka_unit_test(integers_follow_the_rounding),
        cmocka_unit_test(floats_clamp_and_integers_wrap),
        cmocka_unit_test(packs_from_the_lowest_bit),
        cmocka_unit_test(turns_and_works_in_place),
        cmocka_unit_test(turns_rows_of_every_width),
        cmocka_unit_test(stochastic_rounding_is_the_documented_one),
        cmocka_unit_test(the_generator_keeps_its_words),
        cmocka_unit_test(refuses_and_leaves_the_output),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
