/* Lower and upper bounds against literal values, long lines against their definition, and bad
 * input. */
#include "support/ordered.h"

#define OPTIONS(...) (&(lf_search_options){sizeof(lf_search_options), __VA_ARGS__})
#define refuse(call, words) expect_error(call, LF_ERROR_ARGUMENT, words)
#define refuse_type(call, words) expect_error(call, LF_ERROR_TYPE, words)

static lf_tensor *bounds(bool upper, const lf_tensor *sorted, const lf_tensor *queries,
                         const lf_search_options *options) {
    dimensions shape = {queries->rank};
    for (int32_t axis = 0; axis < queries->rank; axis++)
        shape.lengths[axis] = queries->shape[axis];
    lf_tensor *indices = filled(LF_I64, shape, -1);
    succeed((upper ? lf_upper_bound : lf_lower_bound)(context, sorted, queries, indices, options));
    return indices;
}

static void zeros_are_equal_and_so_are_nans(void **) {
    static const lf_type types[] = {LF_F16, LF_BF16, LF_F32, LF_F64};
    for (size_t i = 0; i < LF_LENGTH(types); i++) {
        lf_tensor *sorted =
            vector_of(types[i], NUMBERS(-INFINITY, 0, -0.0, 0, 3, INFINITY, NAN, NAN));
        lf_tensor *queries = vector_of(types[i], NUMBERS(-INFINITY, -0.0, 0, 2, INFINITY, NAN));
        size_t size = lf_type_size(types[i]);
        store(view_of(sorted, 6, SCALAR, nullptr),
              &(uint64_t){~0ULL >> (64 - 8 * size)}); /* -NaN */
        expect(bounds(false, sorted, queries, nullptr), 0, 1, 1, 4, 5, 6);
        expect(bounds(true, sorted, queries, nullptr), 1, 4, 4, 4, 6, 8);
        lf_tensor *falling = view_of(sorted, 7, SHAPE(8), (int64_t[]){-1});
        expect(bounds(false, falling, queries, OPTIONS(.descending = true)), 7, 4, 4, 4, 2, 0);
        expect(bounds(true, falling, queries, OPTIONS(.descending = true)), 8, 7, 7, 4, 3, 2);
    }
}

static void the_extreme_integers_have_both_bounds(void **) {
    const int64_t keys[] = {INT64_MIN, INT64_MIN, 0, INT64_MAX};
    lf_tensor *sorted = tensor_of(LF_I64, SHAPE(4), keys);
    expect(bounds(false, sorted, sorted, nullptr), 0, 0, 2, 3);
    expect(bounds(true, sorted, sorted, nullptr), 2, 2, 3, 4);
    expect(bounds(true, blank(LF_I64, SHAPE(0)), sorted, nullptr), 0, 0, 0, 0);
}

static void each_line_serves_its_own_queries(void **) {
    lf_tensor *keys = vector_of(LF_I32, NUMBERS(1, 3, 5, 2, 4, 6)),
              *asked = vector_of(LF_I32, NUMBERS(3, 6, 3, 6));
    lf_tensor *queries = view_of(asked, 0, SHAPE(2, 2), nullptr);
    expect(bounds(false, view_of(keys, 0, SHAPE(2, 3), nullptr), queries, OPTIONS(.axis = -1)), 1,
           3, 1, 2);
    expect(bounds(true, view_of(keys, 0, SHAPE(3, 2), (int64_t[]){1, 3}), queries, nullptr), 2, 3,
           2, 3);
    expect(bounds(true, view_of(keys, 0, SHAPE(3), nullptr), queries, nullptr), 2, 3, 2, 3);
}

static void counts_limit_the_keys_and_the_queries(void **) {
    lf_tensor *sorted = vector_of(LF_U8, NUMBERS(1, 5, 0)),
              *queries = vector_of(LF_U8, NUMBERS(9, 2, 7));
    expect(bounds(false, sorted, queries,
                  OPTIONS(.count = filled(LF_I32, SCALAR, 2),
                          .query_count = filled(LF_I64, SCALAR, 2))),
           2, 1, -1);
}

/* Key i is 3 * (i / 2). Queries are scattered, or rise or fall but for a few, which a GPU's block
 * does not see when it narrows its table. */
static void long_lines_in_any_order_of_queries(void **) {
    int64_t count = on_emulator() || on_cpu() ? 40000 : 3000000;
    int32_t *queries = host_memory((size_t)count * sizeof *queries);
    int64_t *expected = host_memory((size_t)count * sizeof *expected);
    generator random = {1};
    for (int64_t length = count / 2; length <= 8 * count; length *= 16) {
        int32_t *keys = host_memory((size_t)length * sizeof *keys);
        for (int64_t i = 0; i < length; i++)
            keys[i] = (int32_t)(3 * (i / 2));
        lf_tensor *sorted = tensor_of(LF_I32, SHAPE(length), keys);
        for (int order = 0; order < 3; order++) {
            for (int64_t i = 0; i < count; i++) {
                int64_t place = order == 0 || one_in(&random, 3000)
                                    ? random_between(&random, 0, count)
                                : order == 1 ? i
                                             : count - i;
                queries[i] = (int32_t)(place * length * 8 / 5 / count);
                expected[i] = LF_MINIMUM(lf_divide_up(queries[i], 3) * 2, length);
            }
            expect_items(bounds(false, sorted, tensor_of(LF_I32, SHAPE(count), queries), nullptr),
                         expected);
        }
    }
}

static void keys_out_of_order_give_indices_in_range(void **) {
    int64_t length = 30000, count = on_emulator() || on_cpu() ? 20000 : 1000000;
    lf_tensor *keys = fractions(LF_F32, SHAPE(length), 1),
              *queries = fractions(LF_F32, SHAPE(count), 2);
    for (int sorted = 0; sorted < 2; sorted++) {
        const int64_t *indices = fetch(bounds(sorted, keys, queries, nullptr));
        for (int64_t i = 0; i < count; i++)
            assert_true(indices[i] >= 0 && indices[i] <= length);
        sort_on_host(queries, nullptr, false);
    }
}

static void wrong_arguments(void **) {
    lf_tensor *line = filled(LF_I32, SHAPE(6), 1), *rows = view_of(line, 0, SHAPE(2, 3), nullptr);
    lf_tensor *indices = blank(LF_I32, SHAPE(6)), *count = filled(LF_I32, SCALAR, -1);
    lf_tensor *huge = view_of(line, 0, SHAPE(1LL << 31), (int64_t[]){0});
    refuse(lf_lower_bound(context, line, line, nullptr, nullptr), "indices is null");
    refuse(lf_lower_bound(context, line, line, indices, OPTIONS(.axis = 1)),
           "axis 1 is out of range");
    refuse(lf_lower_bound(context, rows, line, indices, nullptr), "may differ on axis 0 alone");
    refuse(lf_lower_bound(context, line, rows, indices, nullptr), "indices has shape (6)");
    refuse(lf_upper_bound(context, line, indices, indices, nullptr), "overlaps queries");
    refuse(lf_upper_bound(context, rows, rows, view_of(indices, 0, SHAPE(2, 3), nullptr),
                          OPTIONS(.count = count)),
           "with count, sorted must have rank 1");
    refuse_type(lf_lower_bound(context, line, retyped(line, LF_F32), indices, nullptr),
                "queries has type f32");
    refuse_type(lf_lower_bound(context, line, line, retyped(indices, LF_U32), nullptr),
                "must be i32 or i64, not u32");
    refuse_type(lf_lower_bound(context, huge, line, indices, nullptr), "cannot hold 2147483648");
    expect_bad_data(lf_lower_bound(context, line, line, indices, OPTIONS(.query_count = count)),
                    "query_count is -1", "count was negative or past");
    assert_true(is_blank(indices));
}

static void a_repeated_key_past_32_bits(void **) {
    lf_tensor *sorted =
        view_of(filled(LF_U8, SCALAR, 4), 0, SHAPE((1LL << 33) + 1), (int64_t[]){0});
    expect(bounds(true, sorted, vector_of(LF_U8, NUMBERS(3, 4, 5)), nullptr), 0, 0x1p33 + 1,
           0x1p33 + 1);
}

static void past_32_bits(void **) {
    skip_unless_on_a_card();
    int64_t length = (1LL << 32) + 5;
    lf_tensor *line = filled(LF_U8, SHAPE(length), 1), *indices = blank(LF_I32, SHAPE(length));
    store(view_of(line, length - 2, SHAPE(2), nullptr), (uint8_t[]){3, 5});
    lf_tensor *tail = view_of(line, length - 100000, SHAPE(100000), nullptr);
    expect(view_of(bounds(false, line, tail, nullptr), 99997, SHAPE(3), nullptr), 0, 0x1p32 + 3,
           0x1p32 + 4);
    succeed(lf_upper_bound(context, vector_of(LF_U8, NUMBERS(1, 2, 4)), line, indices, nullptr));
    expect(reduced(LF_SUM, indices, nullptr), 0x1p32 + 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zeros_are_equal_and_so_are_nans),
        cmocka_unit_test(the_extreme_integers_have_both_bounds),
        cmocka_unit_test(each_line_serves_its_own_queries),
        cmocka_unit_test(counts_limit_the_keys_and_the_queries),
        cmocka_unit_test(long_lines_in_any_order_of_queries),
        cmocka_unit_test(keys_out_of_order_give_indices_in_range),
        cmocka_unit_test(wrong_arguments),
        cmocka_unit_test(a_repeated_key_past_32_bits),
        cmocka_unit_test(past_32_bits),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
