/* What the operations by key mean, as literal values, and their errors. */
#include "support/fixture.h"

#define REDUCING(...) (&(lf_reduce_by_key_options){sizeof(lf_reduce_by_key_options), __VA_ARGS__})
#define SCANNING(...) (&(lf_scan_by_key_options){sizeof(lf_scan_by_key_options), __VA_ARGS__})

static lf_tensor *six_keys(lf_type type) { return vector_of(type, NUMBERS(4, 4, 2, 4, 4, 4)); }
static lf_tensor *six_values(lf_type type) { return vector_of(type, NUMBERS(1, 2, 3, 6, 5, 4)); }

static lf_tensor *by_key(lf_operator op, const lf_tensor *keys, const lf_tensor *values,
                         int64_t runs, const lf_reduce_by_key_options *options) {
    lf_type type;
    succeed(lf_result_type(op, values->type, &type));
    lf_tensor *output = blank(type, SHAPE(runs)), *count = blank(LF_I32, SCALAR);
    succeed(lf_reduce_by_key(context, op, keys, values, nullptr, output, count, options));
    expect(count, (double)runs);
    return output;
}

static lf_tensor *running(lf_operator op, const lf_tensor *keys, const lf_tensor *values,
                          const lf_scan_by_key_options *options) {
    lf_tensor *output = blank(values->type, SHAPE(items_of(values)));
    succeed(lf_scan_by_key(context, op, keys, values, output, options));
    return output;
}

static void runs_are_the_segments(void **) {
    lf_tensor *keys = six_keys(LF_I16), *values = six_values(LF_F32);
    lf_tensor *unique = filled(LF_I16, SHAPE(4), 9), *sums = filled(LF_F32, SHAPE(4), 9);
    lf_tensor *count = blank(LF_I64, SHAPE(1));
    succeed(lf_reduce_by_key(context, LF_SUM, keys, values, unique, sums, count, nullptr));
    expect(unique, 4, 2, 4, 9);
    expect(sums, 3, 3, 15, 9);
    expect(count, 3);
    expect(by_key(LF_MEAN, keys, values, 3, nullptr), 1.5, 3, 5);
    expect(by_key(LF_ARGMIN, keys, values, 3, nullptr), 0, 0, 2);
    expect(by_key(LF_VAR, keys, values, 3, REDUCING(.ddof = 1)), 0.5, NAN, 1);
    expect(by_key(LF_XOR, keys, six_values(LF_U8), 3, nullptr), 3, 3, 7);
    expect(running(LF_SUM, keys, values, nullptr), 1, 3, 3, 6, 11, 15);
    expect(running(LF_MIN, keys, values, SCANNING(.reverse = true)), 1, 2, 3, 4, 4, 4);
    succeed(lf_scan_by_key(context, LF_SUM, keys, values, values,
                           SCANNING(.exclusive = true, .initial = &(float){10})));
    expect(values, 10, 11, 10, 10, 16, 21);
}

static void keys_are_equal_as_in_a_sort(void **) {
    lf_tensor *keys = tensor_of(LF_F32, SHAPE(6),
                                (uint32_t[]){0x80000000, 0, 0xFFC00001, 0x7F800001, 0x7F800000, 1});
    lf_tensor *unique = blank(LF_F32, SHAPE(4)), *sums = blank(LF_I32, SHAPE(4));
    succeed(lf_reduce_by_key(context, LF_SUM, keys, six_values(LF_I32), unique, sums, nullptr,
                             nullptr));
    expect(sums, 3, 9, 5, 4);
    expect_items(unique, ((uint32_t[]){0x80000000, 0xFFC00001, 0x7F800000, 1}));
    lf_tensor *bytes = vector_of(LF_U8, NUMBERS(0, 0x80, 0x80, 1, 0x81, 0));
    lf_tensor *values = six_values(LF_I32);
    expect(by_key(LF_SUM, retyped(bytes, LF_BOOL), values, 3, nullptr), 1, 16, 4);
    expect(by_key(LF_SUM, retyped(bytes, LF_E4M3FN), values, 4, nullptr), 6, 6, 5, 4);
    expect(by_key(LF_SUM, retyped(bytes, LF_E4M3FNUZ), values, 5, nullptr), 1, 5, 6, 5, 4);
}

static void a_count_cuts_the_input(void **) {
    lf_tensor *keys = six_keys(LF_I64), *values = six_values(LF_F64);
    lf_tensor *five = filled(LF_I32, SCALAR, 5), *none = filled(LF_I64, SCALAR, 0);
    expect(by_key(LF_SUM, keys, values, 3, REDUCING(.count = five)), 3, 3, 11);
    by_key(LF_MAX, keys, values, 0, REDUCING(.count = none));
    by_key(LF_MAX, blank(LF_I8, SHAPE(0)), blank(LF_F32, SHAPE(0)), 0, nullptr);
    succeed(lf_scan_by_key(context, LF_SUM, keys, values, values, SCANNING(.count = none)));
    succeed(lf_scan_by_key(context, LF_SUM, keys, values, values,
                           SCANNING(.count = five, .reverse = true)));
    expect(values, 3, 2, 3, 11, 5, 4);
}

static void a_null_has_a_key_and_no_value(void **) {
    lf_tensor *keys = six_keys(LF_I32);
    lf_tensor *values = vector_of(LF_F32, NUMBERS(NAN, 2, NAN, 6, INFINITY, 4));
    lf_mask valid = {filled(LF_U8, SHAPE(1), 0b1010100), true, 1};
    expect(by_key(LF_MEAN, keys, values, 3, REDUCING(.valid = valid)), 2, NAN, 5);
    expect(by_key(LF_ARGMIN, keys, values, 3, REDUCING(.valid = valid)), 1, -1, 2);
    expect(running(LF_SUM, keys, values, SCANNING(.valid = valid)), 0, 2, 0, 6, 6, 10);
    expect(running(LF_MIN, keys, values, SCANNING(.valid = valid)), INFINITY, 2, INFINITY, 6, 6, 4);
}

static void a_short_output_is_filled_as_far_as_it_goes(void **) {
    for (int64_t room = 0; room < 3; room++) {
        lf_tensor *unique = filled(LF_I32, SHAPE(3), 9), *sums = filled(LF_F32, SHAPE(3), 9);
        lf_tensor *count = blank(LF_I32, SCALAR);
        expect_bad_data(lf_reduce_by_key(context, LF_SUM, six_keys(LF_I32), six_values(LF_F32),
                                         view_of(unique, 0, SHAPE(room), nullptr),
                                         view_of(sums, 0, SHAPE(room), nullptr), count, nullptr),
                        "the keys make 3 runs", "it needed 3 items");
        expect(unique, room > 0 ? 4 : 9, room > 1 ? 2 : 9, 9);
        expect(sums, room > 0 ? 3 : 9, room > 1 ? 3 : 9, 9);
        expect(count, 3);
    }
}

static void a_wrong_count_writes_nothing(void **) {
    lf_tensor *keys = six_keys(LF_I32), *values = six_values(LF_F32);
    lf_tensor *output = blank(LF_F32, SHAPE(6)), *runs = blank(LF_I32, SCALAR);
    expect_bad_data(lf_reduce_by_key(context, LF_SUM, keys, values, nullptr, output, runs,
                                     REDUCING(.count = filled(LF_I32, SCALAR, 7))),
                    "count is 7", "the count was negative or past the input");
    expect_bad_data(lf_scan_by_key(context, LF_SUM, keys, values, output,
                                   SCANNING(.count = filled(LF_I64, SCALAR, -1),
                                            .valid = {filled(LF_BOOL, SHAPE(6), 1)})),
                    "count is -1", "the count was negative or past the input");
    assert_true(is_blank(output) && is_blank(runs));
}

static void wrong_arguments_are_named(void **) {
    lf_tensor *keys = six_keys(LF_I32), *values = six_values(LF_F32);
    lf_tensor *output = blank(LF_F32, SHAPE(6)), *unique = blank(LF_I32, SHAPE(6));
    const struct {
        lf_operator op;
        const lf_tensor *keys, *values, *unique, *output, *count;
        lf_status status;
        const char *words;
    } calls[] = {
        {LF_SUM, nullptr, values, unique, output, nullptr, LF_ERROR_ARGUMENT, "keys is null"},
        {LF_SUM, blank(LF_I32, SHAPE(2, 3)), values, unique, output, nullptr, LF_ERROR_ARGUMENT,
         "keys must have rank 1, but its shape is (2, 3)"},
        {LF_SUM, retyped(keys, LF_I4), values, nullptr, output, nullptr, LF_ERROR_TYPE, "packed"},
        {LF_SUM, keys, blank(LF_F32, SHAPE(5)), unique, output, nullptr, LF_ERROR_ARGUMENT,
         "values has shape (5"},
        {LF_SUM, keys, values, retyped(unique, LF_U32), output, nullptr, LF_ERROR_TYPE,
         "unique is u32, but the keys are i32"},
        {LF_SUM, keys, values, blank(LF_I32, SHAPE(5)), output, nullptr, LF_ERROR_ARGUMENT,
         "unique has shape (5"},
        {LF_SUM, keys, values, keys, output, nullptr, LF_ERROR_ARGUMENT, "overlaps keys"},
        {LF_SUM, keys, values, unique, values, nullptr, LF_ERROR_ARGUMENT, "overlaps values"},
        {LF_SUM, keys, values, unique, output, blank(LF_U32, SCALAR), LF_ERROR_TYPE, "run_count"},
        {LF_SUM, keys, values, unique, output, blank(LF_I32, SHAPE(2)), LF_ERROR_ARGUMENT,
         "run_count has shape (2"},
        {LF_XOR, keys, values, unique, output, nullptr, LF_ERROR_TYPE, "takes integers or bool"},
    };
    for (size_t i = 0; i < LF_LENGTH(calls); i++)
        expect_error(lf_reduce_by_key(context, calls[i].op, calls[i].keys, calls[i].values,
                                      calls[i].unique, calls[i].output, calls[i].count, nullptr),
                     calls[i].status, calls[i].words);
    expect_error(lf_scan_by_key(context, LF_MEAN, keys, values, output, nullptr), LF_ERROR_ARGUMENT,
                 "but not mean");
    expect_error(lf_scan_by_key(context, LF_SUM, keys, values, retyped(keys, LF_F32), nullptr),
                 LF_ERROR_ARGUMENT, "overlaps keys");
    assert_true(is_blank(output) && is_blank(unique));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_are_the_segments),
        cmocka_unit_test(keys_are_equal_as_in_a_sort),
        cmocka_unit_test(a_count_cuts_the_input),
        cmocka_unit_test(a_null_has_a_key_and_no_value),
        cmocka_unit_test(a_short_output_is_filled_as_far_as_it_goes),
        cmocka_unit_test(a_wrong_count_writes_nothing),
        cmocka_unit_test(wrong_arguments_are_named),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
