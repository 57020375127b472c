/* What nulls mean in a reduction, as literal values, and the errors of their mask. */
#include "support/fixture.h"

static lf_mask bytes(number_list flags) { return (lf_mask){vector_of(LF_U8, flags)}; }

static void a_null_takes_no_part(void **) {
    lf_tensor *input = vector_of(LF_F32, NUMBERS(NAN, 3, -INFINITY, -4, 100, 4));
    lf_mask masks[] = {bytes(NUMBERS(0, 1, 0, 128, 0, 2)),
                       {vector_of(LF_U8, NUMBERS(0xFF, 0b10111111, 0b11111010)), true, 14}};
    for (size_t i = 0; i < LF_LENGTH(masks); i++) {
        const lf_reduce_options *options = REDUCE_OPTIONS(.valid = masks[i]);
        expect(reduced(LF_SUM, input, options), 3);
        expect(reduced(LF_PROD, input, options), -48);
        expect(reduced(LF_MIN, input, options), -4);
        expect(reduced(LF_MEAN, input, options), 1);
        expect(reduced(LF_VAR, input, REDUCE_OPTIONS(.ddof = 1, .valid = masks[i])), 19);
        expect(reduced(LF_ARGMAX, input, options), 5);
        expect(reduced(LF_ARGABSMAX, input, options), 3);
    }
}

static void the_identity_is_not_taken_for_a_null(void **) {
    const lf_reduce_options *options = REDUCE_OPTIONS(.valid = bytes(NUMBERS(0, 0, 1)));
    expect(reduced(LF_ARGMAX, filled(LF_F32, SHAPE(3), -INFINITY), options), 2);
    expect(reduced(LF_ARGMIN, filled(LF_U32, SHAPE(3), UINT32_MAX), options), 2);
}

static void only_nulls_are_an_empty_segment(void **) {
    lf_tensor *floats = filled(LF_F32, SHAPE(3000), -1), *integers = filled(LF_I8, SHAPE(3000), 5);
    lf_tensor *nothing = vector_of(LF_I32, NUMBERS(0, 0));
    lf_mask none = {filled(LF_BOOL, SHAPE(3000), 0)};
    for (lf_operator op = LF_SUM; op <= LF_XOR; op++)
        for (lf_nan_policy nan = LF_NAN_PROPAGATE; nan <= LF_NAN_IGNORE; nan++) {
            lf_tensor *input =
                op >= LF_AND || (nan == LF_NAN_PROPAGATE && op % 2) ? integers : floats;
            expect_items(reduced(op, input, REDUCE_OPTIONS(.nan = nan, .valid = none)),
                         fetch(reduced(op, input, REDUCE_OPTIONS(.offsets = nothing))));
        }
}

static void a_real_nan_follows_its_policy(void **) {
    lf_tensor *input = vector_of(LF_F64, NUMBERS(NAN, 1, NAN, 3));
    lf_mask valid = bytes(NUMBERS(0, 1, 1, 1)), nan_alone = bytes(NUMBERS(0, 0, 1, 0));
    expect(reduced(LF_MEAN, input, REDUCE_OPTIONS(.valid = valid)), NAN);
    expect(reduced(LF_ARGMAX, input, REDUCE_OPTIONS(.valid = valid)), 2);
    expect(reduced(LF_MEAN, input, REDUCE_OPTIONS(.nan = LF_NAN_IGNORE, .valid = valid)), 2);
    expect(reduced(LF_MAX, input, REDUCE_OPTIONS(.nan = LF_NAN_IGNORE, .valid = nan_alone)), NAN);
}

static void a_bitmap_counts_in_row_major_order(void **) {
    lf_tensor *numbers = vector_of(LF_I32, NUMBERS(1, 2, 4, 8, 16, 32));
    lf_tensor *turned = view_of(numbers, 4, SHAPE(2, 3), (int64_t[]){1, -2});
    lf_mask valid = {filled(LF_U8, SHAPE(1), 0b110011), true}; /* 16 4 . / . 8 2 */
    expect(reduced(LF_SUM, turned, REDUCE_OPTIONS(AXES(0), .valid = valid)), 16, 12, 2);
    expect(reduced(LF_SUM, turned, REDUCE_OPTIONS(AXES(1), .valid = valid)), 20, 10);
    expect(reduced(LF_ARGMIN, turned, REDUCE_OPTIONS(.valid = valid)), 5);
    lf_tensor *offsets = vector_of(LF_I64, NUMBERS(1, 2, 4, 4, 6));
    expect(reduced(LF_SUM, numbers, REDUCE_OPTIONS(.offsets = offsets, .valid = valid)), 2, 0, 0,
           48);
}

/* Over 32 tiles, which a GPU merges in two levels. */
static void a_null_keeps_its_place_as_an_ignored_nan_does(void **) {
    enum { ITEMS = 34 * 1024 + 7 };
    lf_tensor *input = fractions(LF_F32, SHAPE(ITEMS), 1);
    float *holes = fetch(input);
    uint8_t *flags = host_memory(ITEMS);
    generator random = {2};
    for (int i = 0; i < ITEMS; i++) {
        flags[i] = i / 1024 != 3 && !one_in(&random, 3);
        holes[i] = flags[i] ? holes[i] : NAN;
    }
    lf_tensor *with_nans = tensor_of(LF_F32, SHAPE(ITEMS), holes);
    lf_mask valid = {tensor_of(LF_BOOL, SHAPE(ITEMS), flags)};
    static const lf_operator ops[] = {LF_SUM, LF_MEAN, LF_STD, LF_NORM2, LF_ARGMIN};
    for (size_t i = 0; i < LF_LENGTH(ops); i++)
        expect_items(reduced(ops[i], input, REDUCE_OPTIONS(.valid = valid)),
                     fetch(reduced(ops[i], with_nans, REDUCE_OPTIONS(.nan = LF_NAN_IGNORE))));
}

static void a_wrong_mask_is_named(void **) {
    lf_tensor *input = filled(LF_U8, SHAPE(9), 1), *output = blank(LF_U8, SHAPE(2));
    lf_tensor *first = view_of(output, 0, SCALAR, nullptr);
    expect_error(
        lf_reduce(context, LF_SUM, input, first, REDUCE_OPTIONS(.valid = bytes(NUMBERS(1)))),
        LF_ERROR_ARGUMENT, "valid has shape (1");
    expect_error(lf_reduce(context, LF_SUM, input, first,
                           REDUCE_OPTIONS(.valid = {filled(LF_U8, SHAPE(2), 1), true, 8})),
                 LF_ERROR_ARGUMENT, "valid has 16 bits");
    expect_error(lf_reduce(context, LF_SUM, input, first, REDUCE_OPTIONS(.valid = {output, true})),
                 LF_ERROR_ARGUMENT, "overlaps valid");
    assert_true(is_blank(output));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_null_takes_no_part),
        cmocka_unit_test(the_identity_is_not_taken_for_a_null),
        cmocka_unit_test(only_nulls_are_an_empty_segment),
        cmocka_unit_test(a_real_nan_follows_its_policy),
        cmocka_unit_test(a_bitmap_counts_in_row_major_order),
        cmocka_unit_test(a_null_keeps_its_place_as_an_ignored_nan_does),
        cmocka_unit_test(a_wrong_mask_is_named),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
