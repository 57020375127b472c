/* A sort refuses bad input, names the cause, and leaves its outputs alone. */
#include "support/fixture.h"

#define refuse(call, words) expect_error(call, LF_ERROR_ARGUMENT, words)
#define refuse_type(call, words) expect_error(call, LF_ERROR_TYPE, words)

static lf_tensor *keys, *sorted, *values, *moved, *indices;

static void make_operands(int64_t length) {
    keys = fractions(LF_I32, SHAPE(length), 1);
    values = fractions(LF_I16, SHAPE(length, 2), 2);
    sorted = blank(LF_I32, SHAPE(length));
    moved = blank(LF_I16, SHAPE(length, 2));
    indices = blank(LF_I64, SHAPE(length));
}

static void expect_no_harm(void) {
    assert_true(is_blank(sorted) && is_blank(moved) && is_blank(indices));
    lf_tensor *line = vector_of(LF_F32, NUMBERS(2, 3, 1));
    succeed(lf_sort(context, line, line, nullptr));
    expect(line, 1, 2, 3);
}

static lf_status sort_with(const lf_sort_options *options) {
    return lf_sort(context, keys, sorted, options);
}

static lf_status move(const lf_tensor *from, const lf_tensor *to) {
    return lf_sort_pairs(context, keys, from, sorted, to, nullptr);
}

static void missing_operands_and_wrong_options(void **) {
    make_operands(6);
    refuse(lf_sort(nullptr, keys, sorted, nullptr), "context is null");
    refuse(lf_sort(context, nullptr, sorted, nullptr), "keys is null");
    refuse(lf_sort(context, keys, nullptr, nullptr), "sorted is null");
    refuse(move(nullptr, moved), "values is null");
    refuse(move(values, nullptr), "sorted_values is null");
    refuse(lf_argsort(context, keys, sorted, nullptr, nullptr), "indices is null");
    refuse(sort_with(&(lf_sort_options){}), "size is 0");
    refuse(sort_with(SORT_OPTIONS(.axis = 1)), "axis 1 is out of range");
    refuse(sort_with(SORT_OPTIONS(.begin_bit = -1)), "begin_bit is -1");
    refuse(sort_with(SORT_OPTIONS(.begin_bit = 32)), "begin_bit is 32");
    refuse(sort_with(SORT_OPTIONS(.begin_bit = 8, .end_bit = 8)), "end_bit is 8");
    refuse(sort_with(SORT_OPTIONS(.end_bit = 33)), "the 32 bits of i32");
    refuse(sort_with(SORT_OPTIONS(.offsets = keys, .count = keys)), "both set");
    refuse(lf_sort(context, values, moved, SORT_OPTIONS(.offsets = keys)), "must have rank 1");
    expect_no_harm();
}

static void wrong_types_and_shapes(void **) {
    make_operands(6);
    refuse_type(lf_sort(context, retyped(keys, LF_F32), retyped(sorted, LF_F32),
                        SORT_OPTIONS(.end_bit = 8)),
                "integer keys, not f32");
    refuse_type(lf_sort(context, retyped(keys, LF_I4), retyped(sorted, LF_I4), nullptr), "packed");
    refuse_type(move(retyped(values, LF_E2M1), retyped(moved, LF_E2M1)), "packed");
    refuse_type(lf_sort(context, keys, indices, nullptr), "sorted has type i64, but keys has");
    refuse_type(move(values, retyped(moved, LF_F16)), "sorted_values has type f16");
    refuse_type(lf_argsort(context, keys, sorted, retyped(indices, LF_U64), nullptr), "not u64");
    refuse(lf_sort(context, keys, view_of(sorted, 0, SHAPE(2, 3), nullptr), nullptr), "(2, 3)");
    refuse(lf_argsort(context, keys, sorted, view_of(indices, 0, SHAPE(5), nullptr), nullptr),
           "indices has shape (5)");
    refuse(move(view_of(values, 0, SHAPE(2, 6), nullptr), moved), "must start with the keys' (6)");
    refuse(move(view_of(values, 0, SCALAR, nullptr), moved), "must start with the keys' (6)");
    refuse(move(values, view_of(moved, 0, SHAPE(6), nullptr)), "sorted_values has shape (6)");
    const int64_t columns[] = {1, 6};
    refuse(move(view_of(values, 0, SHAPE(6, 2), columns), moved), "values has stride 6 on axis 1");
    refuse(move(values, view_of(moved, 0, SHAPE(6, 2), columns)), "dense and row-major");
    lf_tensor *too_many = view_of(keys, 0, SHAPE((1LL << 31) + 1), (int64_t[]){0});
    refuse_type(lf_argsort(context, too_many, nullptr, too_many, nullptr), "2147483649 keys");
    expect_no_harm();
}

static void overlapping_outputs(void **) {
    make_operands(6);
    lf_tensor *backward = view_of(keys, 5, SHAPE(6), (int64_t[]){-1});
    refuse(lf_sort(context, keys, backward, nullptr), "overlaps keys");
    refuse(lf_sort(context, keys, view_of(sorted, 0, SHAPE(6), (int64_t[]){0}), nullptr), "itself");
    refuse(lf_argsort(context, keys, nullptr, keys, nullptr), "overlaps keys");
    refuse(lf_argsort(context, keys, sorted, sorted, nullptr), "overlaps indices");
    refuse(lf_sort_pairs(context, keys, keys, keys, sorted, nullptr), "overlaps values");
    refuse(move(keys, keys), "overlaps keys");
    refuse(sort_with(SORT_OPTIONS(.offsets = sorted)), "overlaps offsets");
    expect_no_harm();
}

static lf_status sort_after(const lf_tensor *first, const lf_tensor *output,
                            const lf_sort_options *options) {
    return lf_argsort_columns(context, (lf_tensor[]){*first, *keys}, 2, nullptr, output, options);
}

static void wrong_columns(void **) {
    make_operands(6);
    refuse(lf_argsort_columns(context, nullptr, 1, nullptr, indices, nullptr), "columns is null");
    refuse(lf_argsort_columns(context, keys, 0, nullptr, indices, nullptr), "column_count is 0");
    refuse(sort_after(keys, nullptr, nullptr), "indices is null");
    refuse(sort_after(values, indices, nullptr), "columns[0] has shape (6, 2)");
    refuse(sort_after(indices, indices, nullptr), "overlaps columns[0]");
    refuse(sort_after(keys, indices, SORT_OPTIONS(.end_bit = 3)), "no bit range");
    refuse(sort_after(keys, indices, SORT_OPTIONS(.axis = -2)), "axis -2");
    refuse_type(sort_after(retyped(keys, LF_U4), indices, nullptr), "packed");
    refuse_type(sort_after(keys, retyped(indices, LF_F64), nullptr), "not f64");
    expect_no_harm();
}

static lf_status sort_somehow(int way, const lf_sort_options *options) {
    switch (way) {
    case 0: return sort_with(options);
    case 1: return lf_sort_pairs(context, keys, values, sorted, moved, options);
    case 2: return lf_argsort(context, keys, sorted, indices, options);
    default: return sort_after(filled(LF_F64, SHAPE(items_of(keys)), 1), indices, options);
    }
}

/* The CPU sees bad data at once. A device tells the next call, and that call alone. */
static void expect_nothing_sorted(const lf_sort_options *options, const char *words) {
    for (int way = 0; way < 4; way++)
        expect_bad_data(sort_somehow(way, options), words);
    expect_no_harm();
}

/* One flaw among many short segments, or among a few long ones. */
static void bad_offsets_write_nothing(void **) {
    enum { ITEMS = 35000 };
    make_operands(ITEMS);
    for (int64_t segments = 2; segments <= 5000; segments *= 2500) {
        const int64_t flaws[][2] = {{0, -1},
                                    {0, 1},
                                    {1, INT64_MIN},
                                    {segments / 2, INT64_MAX},
                                    {segments - 1, segments > 2 ? 3 : -3},
                                    {segments, ITEMS + 1},
                                    {segments, ITEMS - 1}};
        int64_t *offsets = host_memory((size_t)(segments + 1) * sizeof *offsets);
        for (size_t i = 0; i < LF_LENGTH(flaws); i++) {
            for (int64_t place = 0; place <= segments; place++)
                offsets[place] = place == flaws[i][0] ? flaws[i][1] : ITEMS / segments * place;
            lf_tensor *given = tensor_of(LF_I64, SHAPE(segments + 1), offsets);
            expect_nothing_sorted(SORT_OPTIONS(.offsets = given), "offsets[");
        }
    }
    make_operands(0);
    expect_nothing_sorted(SORT_OPTIONS(.offsets = vector_of(LF_I32, NUMBERS(0, 1))), "offsets[");
}

static void a_bad_count_writes_nothing(void **) {
    static const int64_t lengths[] = {0, 6, 35000};
    for (size_t i = 0; i < LF_LENGTH(lengths); i++) {
        make_operands(lengths[i]);
        expect_nothing_sorted(SORT_OPTIONS(.count = filled(LF_I32, SCALAR, -1)), "count");
        expect_nothing_sorted(SORT_OPTIONS(.count = filled(LF_I64, SCALAR, (double)lengths[i] + 1)),
                              "count");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_operands_and_wrong_options),
        cmocka_unit_test(wrong_types_and_shapes),
        cmocka_unit_test(overlapping_outputs),
        cmocka_unit_test(wrong_columns),
        cmocka_unit_test(bad_offsets_write_nothing),
        cmocka_unit_test(a_bad_count_writes_nothing),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
