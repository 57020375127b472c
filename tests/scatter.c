/* What a scatter means, as literal values and the documented order, and what it refuses. */
#include "support/indexing.h"

#define OPTIONS(...) (&(lf_scatter_options){sizeof(lf_scatter_options), __VA_ARGS__})

static lf_tensor *combined(lf_operator op, lf_type type, number_list own, const lf_tensor *indices,
                           number_list values, bool replace) {
    lf_tensor *output = vector_of(type, own);
    succeed(lf_scatter_reduce(context, op, vector_of(type, values), indices, output,
                              OPTIONS(.replace = replace)));
    return output;
}

static void the_last_duplicate_wins(void **) {
    lf_tensor *line = filled(LF_I16, SHAPE(4), 9), *grid = filled(LF_F64, SHAPE(2, 3), 9);
    succeed(lf_scatter(context, vector_of(LF_I16, NUMBERS(1, 2, 3, 4)), INDICES(2, 0, 2, 0), line,
                       nullptr));
    expect(line, 4, 9, 3, 9);
    succeed(lf_scatter(context, filled(LF_I16, SCALAR, 5), INDICES(3, 1), line, nullptr));
    expect(line, 4, 5, 3, 5);
    lf_tensor *values = MATRIX(LF_F64, 2, 2, 1, 2, 3, 4);
    succeed(lf_scatter(context, values, MATRIX(LF_I32, 2, 2, 1, 1, 2, 0), grid,
                       OPTIONS(.axis = 1, .along = true)));
    expect(grid, 9, 2, 9, 4, 9, 3);
    succeed(lf_scatter(context, values, INDICES(2, 2), grid, OPTIONS(.axis = -1)));
    expect(grid, 9, 2, 2, 4, 9, 4);
}

static void every_operator_with_and_without_the_own_item(void **) {
    const lf_tensor *at = INDICES(0, 2, 0);
    const number_list own = NUMBERS(7, 5, 1), values = NUMBERS(3, 4, 2);
    for (int i = 0; i < ORDINARY_TYPE_COUNT; i++) {
        lf_type type = all_types[i];
        if (type == LF_BOOL)
            continue;
        expect(combined(LF_SUM, type, own, at, values, false), 12, 5, 5);
        expect(combined(LF_SUM, type, own, at, values, true), 5, 5, 4);
        expect(combined(LF_PROD, type, own, at, values, false), 42, 5, 4);
        expect(combined(LF_MIN, type, own, at, values, false), 2, 5, 1);
        expect(combined(LF_MIN, type, own, at, values, true), 2, 5, 4);
        expect(combined(LF_MAX, type, own, at, values, true), 3, 5, 4);
        if (is_float(type)) {
            expect(combined(LF_MEAN, type, own, at, values, false), 4, 5, 2.5);
            expect(combined(LF_MEAN, type, own, at, values, true), 2.5, 5, 4);
        } else {
            expect(combined(LF_AND, type, own, at, values, true), 2, 5, 4);
            expect(combined(LF_OR, type, own, at, values, false), 7, 5, 5);
            expect(combined(LF_XOR, type, own, at, values, false), 6, 5, 5);
        }
    }
    expect(combined(LF_SUM, LF_BOOL, NUMBERS(0, 0, 1), at, NUMBERS(1, 0, 1), false), 1, 0, 1);
    expect(combined(LF_PROD, LF_BOOL, NUMBERS(1, 1, 1), at, NUMBERS(1, 0, 1), false), 1, 1, 0);
    expect(combined(LF_SUM, LF_I8, NUMBERS(100, 0, -128), at, NUMBERS(100, -1, 1), false), -55, 0,
           127);
    expect(combined(LF_MAX, LF_I32, NUMBERS(-9, 0, -1), at, NUMBERS(-3, 2, -4), false), -3, 0, 2);
}

static void nans_propagate_and_zeros_have_signs(void **) {
    const lf_tensor *at = INDICES(0, 1, 2, 3);
    const number_list own = NUMBERS(-NAN, 1, 0, -0.0), values = NUMBERS(1, -NAN, -0.0, 0);
    for (int i = 0; i < FLOAT_TYPE_COUNT; i++) {
        expect(combined(LF_MAX, all_types[i], own, at, values, false), NAN, NAN, 0, 0);
        expect(combined(LF_MIN, all_types[i], own, at, values, false), NAN, NAN, -0.0, -0.0);
        expect(combined(LF_SUM, all_types[i], own, at, values, true), 1, NAN, -0.0, 0);
        const number_list endless = NUMBERS(INFINITY, INFINITY, INFINITY, INFINITY);
        expect(combined(LF_MIN, all_types[i], own, at, endless, true), INFINITY, INFINITY, INFINITY,
               INFINITY);
    }
    /* 256 + 1 is no bf16. */
    expect(combined(LF_SUM, LF_BF16, NUMBERS(256), INDICES(0, 0), NUMBERS(1, 1), false), 258);
}

static float documented_sum(float *terms, int64_t count) {
    for (; count > 1; count = (count + 255) / 256)
        for (int64_t i = 0; i < count; i++)
            terms[i / 256] = i % 256 ? terms[i / 256] + terms[i] : terms[i];
    return terms[0];
}

/* Index 1 comes `count` times, after a few others. Each column gets the same values. */
static void expect_the_order(int64_t count, int64_t length, int64_t width) {
    enum { OTHERS = 5 };
    lf_tensor *line = fractions(LF_F32, SHAPE(OTHERS + count), (uint64_t)count);
    lf_tensor *indices = filled(LF_I32, SHAPE(OTHERS + count), 1);
    lf_tensor *output = filled(LF_F32, SHAPE(length, width), 3);
    store(view_of(indices, 0, SHAPE(OTHERS), nullptr), (int32_t[]){0, 2, 0, 0, 2});
    lf_tensor *values = view_of(line, 0, SHAPE(OTHERS + count, width), (int64_t[]){1, 0});
    succeed(lf_scatter_reduce(context, LF_SUM, values, indices, output, nullptr));
    float *terms = (float *)fetch(line) + OTHERS;
    terms[0] = 3 + terms[0];
    expect(view_of(output, 2 * width - 1, SCALAR, nullptr), documented_sum(terms, count));
}

static void float_sums_keep_the_documented_order(void **) {
    static const int64_t counts[] = {255, 256, 257, 512, 3000};
    for (size_t i = 0; i < LF_LENGTH(counts); i++) {
        expect_the_order(counts[i], 3, 1);
        expect_the_order(counts[i], 20000, 1);
        expect_the_order(counts[i], 15000, 9);
    }
    expect_the_order(256 * 256 + 300, 3, 1);
    if (on_emulator() || tested->options.reference)
        return;
    expect_the_order(256 * 256, 3, 1);
    expect_the_order(256 * 256 + 1, 300000, 9);
    lf_tensor *sum = filled(LF_F32, SHAPE(1), 0), *zeros = filled(LF_I32, SHAPE(20000000), 0);
    succeed(lf_scatter_reduce(context, LF_SUM, filled(LF_F32, SCALAR, 1), zeros, sum, nullptr));
    expect(sum, 2e7);
}

/* Each length and type takes another way on a GPU. */
static void a_bad_index_is_left_out(void **) {
    for (int i = 0; i < 8; i++) {
        lf_type type = i & 1 ? LF_F32 : LF_I32;
        int64_t length = i & 2 ? (i & 1 ? 600000 : 1000) : 3;
        lf_tensor *output = filled(type, SHAPE(length), 0),
                  *start = view_of(output, 0, SHAPE(3), nullptr);
        lf_tensor *values = vector_of(type, NUMBERS(1, 2, 4));
        lf_tensor *indices = INDICES(2, i & 1 ? -1 : (double)length, 0);
        expect_bad_data(i & 4
                            ? lf_scatter(context, values, indices, output, nullptr)
                            : lf_scatter_reduce(context, LF_SUM, values, indices, output, nullptr),
                        "item 1 of indices is", "item 1 of");
        expect(start, 4, 0, 1);
        succeed(lf_scatter_reduce(context, LF_SUM, values, indices, output, OPTIONS(.skip = true)));
        expect(start, 8, 0, 2);
        const lf_scatter_options *counted = OPTIONS(.count = INDICES(1));
        succeed(lf_scatter_reduce(context, LF_SUM, values, indices, output, counted));
        expect_bad_data(lf_scatter(context, values, indices, output, OPTIONS(.count = INDICES(-1))),
                        "count is -1", "count");
        expect(start, 8, 0, 3);
    }
}

/* These sums sort columns through a dense copy, which comes after the bad index has been seen. */
static void a_bad_index_stops_no_later_step(void **) {
    enum { ROWS = 2048, COLUMNS = 32, LENGTH_OF_AXIS = 20000 };
    int32_t *places = host_memory(sizeof(int32_t[ROWS][COLUMNS]));
    for (int32_t i = 0; i < ROWS * COLUMNS; i++)
        places[i] = i == 5 ? -1 : i / COLUMNS * 7;
    lf_tensor *output = filled(LF_F32, SHAPE(LENGTH_OF_AXIS, COLUMNS), 0);
    expect_bad_data(lf_scatter_reduce(context, LF_SUM, filled(LF_F32, SHAPE(ROWS, COLUMNS), 1),
                                      tensor_of(LF_I32, SHAPE(ROWS, COLUMNS), places), output,
                                      OPTIONS(.along = true)),
                    "item 5 of indices is", "item 5 of");
    expect(reduced(LF_SUM, output, nullptr), ROWS * COLUMNS - 1);
}

static void wrong_arguments_are_refused(void **) {
    lf_tensor *values = filled(LF_I32, SHAPE(2, 3), 1), *output = blank(LF_I32, SHAPE(4, 3));
    lf_tensor *indices = INDICES(0, 1), *grid = filled(LF_I32, SHAPE(2, 3), 0);
    refuse(lf_scatter(context, nullptr, indices, output, nullptr), "values is null");
    refuse(lf_scatter(context, values, grid, output, nullptr), "must have rank 0 or 1");
    refuse(lf_scatter(context, values, INDICES(0), output, nullptr), "values has shape (2, 3)");
    refuse(lf_scatter(context, values, grid, view_of(output, 0, SHAPE(4, 1), nullptr),
                      OPTIONS(.along = true)),
           "of output (4, 1)");
    refuse(lf_scatter(context, view_of(output, 0, SHAPE(2, 3), nullptr), indices, output, nullptr),
           "overlaps values");
    refuse(lf_scatter_reduce(context, LF_VAR, values, indices, output, nullptr), "op is var");
    refuse(lf_scatter_reduce(context, (lf_operator)99, values, indices, output, nullptr),
           "op is 99");
    refuse_type(lf_scatter_reduce(context, LF_MEAN, values, indices, output, nullptr),
                "a float type");
    refuse_type(lf_scatter_reduce(context, LF_XOR, retyped(values, LF_F32), indices,
                                  retyped(output, LF_F32), nullptr),
                "takes integers");
    refuse_type(lf_scatter_reduce(context, LF_SUM, retyped(values, LF_E5M2), indices,
                                  retyped(output, LF_E5M2), nullptr),
                "storage format");
    assert_true(is_blank(output));
}

static void both_sides_pass_32_bits(void **) {
    if (!is_gpu(tested))
        skip();
    lf_tensor *bytes = filled(LF_U8, SHAPE(PAST_32_BITS), 1);
    lf_tensor *last = view_of(bytes, PAST_32_BITS - 2, SHAPE(2), nullptr);
    lf_tensor *values = vector_of(LF_U8, NUMBERS(2, 3, 4)), *far = INDICES(0x1p32, 0, 0x1p32);
    succeed(lf_scatter(context, values, far, bytes, nullptr));
    succeed(lf_scatter_reduce(context, LF_SUM, values, far, bytes, nullptr));
    expect(last, 1, 10);
    expect(view_of(bytes, 0, SHAPE(2), nullptr), 6, 1);
    lf_tensor *indices = view_of(INDICES(1), 0, SHAPE(PAST_32_BITS), (int64_t[]){0});
    succeed(lf_scatter(context, bytes, indices, values, nullptr));
    expect(values, 2, 10, 4);
    lf_tensor *counts = INDICES(0, 0);
    succeed(
        lf_scatter_reduce(context, LF_SUM, filled(LF_I64, SCALAR, 1), indices, counts, nullptr));
    expect(counts, 0, 0x1p32 + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_duplicate_wins),
        cmocka_unit_test(every_operator_with_and_without_the_own_item),
        cmocka_unit_test(nans_propagate_and_zeros_have_signs),
        cmocka_unit_test(float_sums_keep_the_documented_order),
        cmocka_unit_test(a_bad_index_is_left_out),
        cmocka_unit_test(a_bad_index_stops_no_later_step),
        cmocka_unit_test(wrong_arguments_are_refused),
        cmocka_unit_test(both_sides_pass_32_bits),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
