/* Top-k and the k-th value against literal values, and their refusals. */
#include "support/fixture.h"

#define OPTIONS(...) (&(lf_topk_options){sizeof(lf_topk_options), __VA_ARGS__})
#define refuse(call, words) expect_error(call, LF_ERROR_ARGUMENT, words)
#define refuse_type(call, words) expect_error(call, LF_ERROR_TYPE, words)

static lf_tensor *keys, *values, *indices;

static void make_outputs(dimensions shape) {
    values = blank(keys->type, shape);
    indices = blank(LF_I64, shape);
}

static lf_status first(int64_t k, const lf_topk_options *options) {
    return lf_topk(context, keys, k, values, indices, options);
}

static lf_status kth(int64_t k, const lf_topk_options *options) {
    return lf_kth(context, keys, k, values, indices, options);
}

static void the_documented_examples(void **) {
    static const lf_type types[] = {LF_F16, LF_BF16, LF_F32, LF_F64, LF_E5M2};
    for (size_t i = 0; i < LF_LENGTH(types); i++) {
        keys = vector_of(types[i], NUMBERS(2, NAN, 0, -1, -0.0, 2));
        make_outputs(SHAPE(3));
        succeed(first(3, nullptr));
        expect(values, -1, 0, -0.0);
        expect(indices, 3, 2, 4);
        succeed(first(3, OPTIONS(.descending = true)));
        expect(values, NAN, 2, 2);
        expect(indices, 1, 0, 5);
        make_outputs(SHAPE(2, 3));
        succeed(
            first(3, OPTIONS(.descending = true, .offsets = vector_of(LF_I32, NUMBERS(0, 4, 6)))));
        expect(values, NAN, 2, 0, 2, -0.0, 0);
        expect(indices, 1, 0, 2, 5, 4, -1);
        make_outputs(SCALAR);
        succeed(kth(3, nullptr));
        expect(values, -0.0);
        expect(indices, 4);
    }
}

static void nans_of_either_sign_are_the_largest_and_keep_their_bits(void **) {
    const uint32_t bits[] = {0xFFC00001, 0x7F800000, 0x7F800001, 0xFF800000, 0xFFFFFFFF};
    keys = tensor_of(LF_F32, SHAPE(5), bits);
    make_outputs(SHAPE(4));
    succeed(first(4, OPTIONS(.descending = true)));
    expect_items(values, ((uint32_t[]){0xFFC00001, 0x7F800001, 0xFFFFFFFF, 0x7F800000}));
    succeed(first(4, nullptr));
    expect(indices, 3, 1, 0, 2);
}

static void columns_and_single_outputs(void **) {
    keys = view_of(vector_of(LF_I8, NUMBERS(5, -128, 127, 7, -3, 7)), 0, SHAPE(3, 2), nullptr);
    values = blank(LF_I8, SHAPE(2, 2));
    indices = blank(LF_I32, SHAPE(2, 2));
    succeed(lf_topk(context, keys, 2, values, nullptr, OPTIONS(.descending = true)));
    succeed(lf_topk(context, keys, 2, nullptr, indices, OPTIONS(.descending = true)));
    expect(values, 127, 7, 5, 7);
    expect(indices, 1, 1, 0, 2);
    make_outputs(SHAPE(3, 1));
    succeed(kth(2, OPTIONS(.axis = -1)));
    expect(values, 5, 127, 7);
    make_outputs(SHAPE(0, 2));
    succeed(first(0, nullptr));
}

static void a_k_for_each_line_and_a_count(void **) {
    keys = vector_of(LF_U16, NUMBERS(9, 4, 6, 1, 8, 8, 3));
    lf_tensor *offsets = vector_of(LF_I64, NUMBERS(0, 3, 3, 7));
    lf_tensor *medians = vector_of(LF_I32, NUMBERS(2, 0, 2));
    make_outputs(SHAPE(3));
    succeed(kth(7, OPTIONS(.offsets = offsets, .each_k = medians)));
    expect(values, 6, 0, 3);
    expect(indices, 2, -1, 6);
    make_outputs(SHAPE(3, 3));
    succeed(first(3, OPTIONS(.offsets = offsets, .each_k = medians)));
    expect(indices, 1, 2, -1, -1, -1, -1, 3, 6, -1);
    make_outputs(SHAPE(3));
    succeed(first(3, OPTIONS(.count = filled(LF_I32, SCALAR, 2))));
    expect(values, 4, 9, 0);
    expect(indices, 1, 0, -1);
}

static void wrong_arguments_write_nothing(void **) {
    keys = fractions(LF_I32, SHAPE(2, 6), 1);
    make_outputs(SHAPE(2, 3));
    const lf_topk_options *rows = OPTIONS(.axis = 1);
    refuse(lf_topk(context, nullptr, 3, values, indices, rows), "keys is null");
    refuse(first(-1, rows), "k is -1");
    refuse(kth(0, rows), "k is 0, but must be 1 or more");
    refuse(first(7, rows), "k is 7, but axis 1 has only 6 keys");
    refuse(first(3, OPTIONS(.axis = 2)), "axis 2");
    refuse(first(2, rows), "values has shape (2, 3), but must have shape (2, 2)");
    refuse(kth(3, rows), "must have shape (2)");
    refuse(first(3, OPTIONS(.axis = 1, .each_k = keys)), "each_k has shape (2, 6)");
    refuse(first(3, OPTIONS(.offsets = keys)), "must have rank 1");
    refuse(lf_topk(context, keys, 3, view_of(keys, 6, SHAPE(2, 3), nullptr), indices, rows),
           "overlaps keys");
    refuse(lf_topk(context, keys, 3, values, values, rows), "overlaps indices");
    refuse(lf_topk(context, keys, 3, view_of(values, 0, SHAPE(2, 3), (int64_t[]){0, 1}), nullptr,
                   rows),
           "overlaps itself");
    refuse_type(lf_topk(context, keys, 3, indices, nullptr, rows), "values has type i64");
    refuse_type(lf_topk(context, keys, 3, values, retyped(indices, LF_U64), rows), "not u64");
    refuse_type(lf_topk(context, retyped(keys, LF_I4), 3, nullptr, indices, rows), "packed");
    refuse_type(first(3, OPTIONS(.axis = 1, .each_k = filled(LF_F32, SHAPE(2), 1))), "not f32");
    lf_tensor *too_many = view_of(keys, 0, SHAPE((1LL << 31) + 1), (int64_t[]){0});
    refuse_type(lf_topk(context, too_many, 3, nullptr, values, nullptr), "2147483649 keys");
    assert_true(is_blank(values) && is_blank(indices));
}

/* The CPU sees bad data at once. A device tells the next call, and that call alone. */
static void expect_bad_line(int64_t k, const lf_topk_options *options, const char *words) {
    expect_bad_data(first(k, options), words);
    assert_true(!on_cpu() || (is_blank(values) && is_blank(indices)));
}

/* For a lane, a warp, a block, several blocks and the sort. */
static void bad_data_is_reported(void **) {
    static const int64_t sizes[][2] = {{6, 3}, {200, 3}, {3000, 3}, {140000, 3}, {9000, 8000}};
    for (size_t i = 0; i < LF_LENGTH(sizes); i++) {
        int64_t k = sizes[i][1];
        double length = (double)sizes[i][0];
        keys = fractions(LF_I32, SHAPE(sizes[i][0]), 1);
        make_outputs(SHAPE(k));
        expect_bad_line(k, OPTIONS(.count = filled(LF_I64, SCALAR, length + 1)), "count");
        expect_bad_line(k, OPTIONS(.each_k = filled(LF_I32, SCALAR, -1)), "k ");
        expect_bad_line(k, OPTIONS(.each_k = filled(LF_I64, SCALAR, (double)k + 1)), "k ");
        make_outputs(SHAPE(3, k));
        expect_bad_line(k, OPTIONS(.offsets = vector_of(LF_I32, NUMBERS(0, length, 0, length))),
                        "offsets[");
        expect_bad_line(k, OPTIONS(.offsets = vector_of(LF_I64, NUMBERS(0, 1, 2, 0x1p40))),
                        "offsets[");
    }
}

static void plant(int64_t index, uint8_t key) {
    store(view_of(keys, index, SCALAR, nullptr), &key);
}

static void past_32_bits(void **) {
    if (!is_gpu(tested))
        skip();
    const int64_t length = (1LL << 32) + 100;
    keys = filled(LF_U8, SHAPE(length), 7);
    plant(length - 1, 9);
    plant(1LL << 31, 8);
    plant((1LL << 32) + 1, 8);
    make_outputs(SHAPE(5));
    succeed(first(5, OPTIONS(.descending = true)));
    expect(values, 9, 8, 8, 7, 7);
    expect(indices, 0x1p32 + 99, 0x1p31, 0x1p32 + 1, 0, 1);
    make_outputs(SCALAR);
    succeed(kth((1LL << 32) + 50, nullptr));
    expect(indices, 0x1p32 + 51);
    make_outputs(SHAPE(2, 2));
    succeed(first(2, OPTIONS(.descending = true,
                             .offsets = vector_of(LF_I64, NUMBERS(0, 0x1p32 + 90, 0x1p32 + 100)))));
    expect(indices, 0x1p31, 0x1p32 + 1, 0x1p32 + 99, 0x1p32 + 90);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_documented_examples),
        cmocka_unit_test(nans_of_either_sign_are_the_largest_and_keep_their_bits),
        cmocka_unit_test(columns_and_single_outputs),
        cmocka_unit_test(a_k_for_each_line_and_a_count),
        cmocka_unit_test(wrong_arguments_write_nothing),
        cmocka_unit_test(bad_data_is_reported),
        cmocka_unit_test(past_32_bits),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
