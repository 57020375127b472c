/* What a gather means, as literal values, and what it refuses. */
#include "support/indexing.h"

#include <stdio.h>

#define OPTIONS(...) (&(lf_gather_options){sizeof(lf_gather_options), __VA_ARGS__})

static lf_tensor *gathered(const lf_tensor *input, const lf_tensor *indices,
                           const lf_gather_options *options) {
    dimensions shape;
    succeed(lf_gather_shape(input, indices, options, &shape.rank, shape.lengths));
    lf_tensor *output = blank(input->type, shape);
    succeed(lf_gather(context, input, indices, output, options));
    return output;
}

static void every_type_takes_either_kind_of_index(void **) {
    for (int i = 0; i < TYPE_COUNT; i++) {
        if (all_types[i] == LF_BOOL || is_packed(all_types[i]))
            continue;
        lf_tensor *input = vector_of(all_types[i], NUMBERS(4, 2, 1));
        expect(gathered(input, vector_of(i % 2 ? LF_I32 : LF_I64, NUMBERS(2, 0, 0, 1)), nullptr), 1,
               4, 4, 2);
    }
}

static void indices_of_any_rank_replace_the_axis(void **) {
    lf_tensor *input = MATRIX(LF_F32, 2, 3, 1, 2, 3, 4, 5, 6);
    expect(gathered(input, INDICES(1, 1, 0), nullptr), 4, 5, 6, 4, 5, 6, 1, 2, 3);
    expect(gathered(input, INDICES(2, 0), OPTIONS(.axis = -1)), 3, 1, 6, 4);
    expect(gathered(input, filled(LF_I32, SCALAR, 1), OPTIONS(.axis = 1)), 2, 5);
    lf_tensor *cube = gathered(input, MATRIX(LF_I64, 2, 2, 2, 1, 0, 2), OPTIONS(.axis = 1));
    assert_int_equal(cube->rank, 3);
    expect(cube, 3, 2, 1, 3, 6, 5, 4, 6);
    lf_tensor *turned = view_of(input, 5, SHAPE(3, 2), (int64_t[]){-1, -3});
    expect(gathered(turned, INDICES(2, 0), nullptr), 4, 1, 6, 3);
}

static void lines_follow_an_argsort(void **) {
    lf_tensor *keys = MATRIX(LF_F32, 2, 3, 3, 1, 2, 5, 6, 4), *order = blank(LF_I32, SHAPE(2, 3));
    succeed(lf_argsort(context, keys, nullptr, order, SORT_OPTIONS(.axis = 1)));
    const lf_gather_options *along = OPTIONS(.axis = 1, .along = true);
    expect(gathered(keys, order, along), 1, 2, 3, 4, 5, 6);
    lf_tensor *points = vector_of(LF_U8, NUMBERS(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
    expect(gathered(view_of(points, 0, SHAPE(2, 3, 2), nullptr), order, along), 2, 3, 4, 5, 0, 1,
           10, 11, 6, 7, 8, 9);
    expect(gathered(view_of(keys, 0, SHAPE(1, 3), nullptr), order, along), 1, 2, 3, 2, 3, 1);
    expect(gathered(keys, MATRIX(LF_I64, 1, 3, 1, 0, 1), OPTIONS(.along = true)), 5, 1, 4);
}

static void a_bad_index_gives_the_fill_or_zeros_and_an_error(void **) {
    lf_tensor *input = vector_of(LF_I16, NUMBERS(7, 8, 9)), *output = blank(LF_I16, SHAPE(3));
    const lf_gather_options *filling = OPTIONS(.fill = &(int16_t){-5});
    expect(gathered(input, INDICES(-1, 2, 3, 0x1p32, -0x1p63), filling), -5, 9, -5, -5, -5);
    expect(gathered(view_of(input, 0, SHAPE(0), nullptr), INDICES(0), filling), -5);
    expect_bad_data(lf_gather(context, input, INDICES(1, -1, 0), output, nullptr),
                    "item 1 of indices is -1, out of range for an axis of length 3", "item 1 of");
    expect(output, 8, 0, 7);
    expect_bad_data(lf_gather(context, input, vector_of(LF_I32, NUMBERS(2, 2, 3)), output, nullptr),
                    "item 2 of indices is 3", "item 2 of");
    expect(output, 9, 9, 0);
}

/* Each shape takes another kernel of a GPU. */
static void a_bad_index_is_found_among_many(void **) {
    static const int64_t shapes[][3] = {{1, 5000, 1}, {1, 40, 101}, {1, 30, 64}, {128, 300, 1}};
    for (size_t i = 0; i < LF_LENGTH(shapes); i++) {
        const int64_t *shape = shapes[i], place = shape[0] * shape[1] - 7;
        lf_tensor *input = filled(LF_F16, SHAPE(shape[0], shape[1], shape[2]), 1);
        lf_tensor *output = blank(LF_F16, SHAPE(shape[0], shape[1], shape[2]));
        lf_tensor *indices = filled(LF_I64, SHAPE(shape[0], shape[1]), 3);
        store(view_of(indices, place, SCALAR, nullptr), &(int64_t){(1LL << 32) + 3});
        char words[32];
        snprintf(words, sizeof words, "item %d of", (int)place);
        expect_bad_data(
            lf_gather(context, input, indices, output, OPTIONS(.axis = 1, .along = true)), words,
            words);
        expect(view_of(output, place * shape[2] - 1, SHAPE(2), nullptr), 1, 0);
        expect(view_of(output, (place + 1) * shape[2] - 1, SHAPE(2), nullptr), 0, 1);
    }
}

static void a_count_leaves_the_rest_alone(void **) {
    lf_tensor *input = MATRIX(LF_I32, 2, 2, 1, 2, 3, 4), *output = filled(LF_I32, SHAPE(3, 2), 9);
    lf_tensor *indices = INDICES(1, 0, -1);
    expect_bad_data(lf_gather(context, input, indices, output, OPTIONS(.count = INDICES(4))),
                    "count is 4", "count");
    succeed(lf_gather(context, input, indices, output, OPTIONS(.count = INDICES(0))));
    expect(output, 9, 9, 9, 9, 9, 9);
    succeed(lf_gather(context, input, indices, output, OPTIONS(.count = INDICES(2))));
    expect(output, 3, 4, 1, 2, 9, 9);
}

static void wrong_arguments_are_refused(void **) {
    lf_tensor *input = filled(LF_I32, SHAPE(4, 3), 1), *output = blank(LF_I32, SHAPE(2, 3));
    lf_tensor *indices = INDICES(0, 1), *grid = filled(LF_I32, SHAPE(2, 2), 0);
    refuse(lf_gather(nullptr, input, indices, output, nullptr), "context is null");
    refuse(lf_gather(context, nullptr, indices, output, nullptr), "input is null");
    refuse(lf_gather(context, input, nullptr, output, nullptr), "indices is null");
    refuse(lf_gather(context, input, indices, nullptr, nullptr), "output is null");
    refuse(lf_gather(context, input, indices, output, &(lf_gather_options){}), "size is 0");
    refuse(lf_gather(context, input, indices, output, OPTIONS(.axis = 2)),
           "axis 2 is out of range");
    refuse(lf_gather(context, input, indices, output, OPTIONS(.axis = 1)), "call for (4, 2)");
    refuse(lf_gather(context, input, grid, output, OPTIONS(.along = true)),
           "do not go along axis 0");
    refuse(lf_gather(context, input, indices, output, OPTIONS(.axis = 1, .along = true)),
           "along axis 1");
    refuse(lf_gather(context, input, grid, output, OPTIONS(.count = INDICES(1))),
           "must have rank 1");
    refuse(lf_gather(context, input, indices, view_of(input, 6, SHAPE(2, 3), nullptr), nullptr),
           "overlaps input");
    refuse(lf_gather(context, input, view_of(output, 0, SHAPE(2), nullptr), output, nullptr),
           "overlaps indices");
    refuse(lf_gather(context, input, indices, view_of(output, 0, SHAPE(2, 3), (int64_t[]){0, 1}),
                     nullptr),
           "overlaps itself");
    lf_tensor *deep = view_of(indices, 0, SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1), nullptr);
    refuse(lf_gather(context, input, deep, output, nullptr), "rank 13");
    refuse_type(lf_gather(context, input, retyped(indices, LF_U64), output, nullptr), "not u64");
    refuse_type(lf_gather(context, input, indices, retyped(output, LF_F32), nullptr),
                "output has type f32");
    refuse_type(lf_gather(context, retyped(input, LF_I4), indices, retyped(output, LF_I4), nullptr),
                "packed");
    assert_true(is_blank(output));
}

static void both_sides_pass_32_bits(void **) {
    if (!is_gpu(tested))
        skip();
    lf_tensor *bytes = filled(LF_U8, SHAPE(PAST_32_BITS), 1);
    lf_tensor *last = view_of(bytes, PAST_32_BITS - 2, SHAPE(2), nullptr);
    store(last, (uint8_t[]){6, 7});
    expect(gathered(bytes, INDICES(0x1p32, 0, 0x1p32 - 1), nullptr), 7, 1, 6);
    lf_tensor *indices = view_of(INDICES(1), 0, SHAPE(PAST_32_BITS), (int64_t[]){0});
    succeed(lf_gather(context, vector_of(LF_U8, NUMBERS(5, 3)), indices, bytes, nullptr));
    expect(reduced(LF_SUM, bytes, nullptr), 3 * (0x1p32 + 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_takes_either_kind_of_index),
        cmocka_unit_test(indices_of_any_rank_replace_the_axis),
        cmocka_unit_test(lines_follow_an_argsort),
        cmocka_unit_test(a_bad_index_gives_the_fill_or_zeros_and_an_error),
        cmocka_unit_test(a_bad_index_is_found_among_many),
        cmocka_unit_test(a_count_leaves_the_rest_alone),
        cmocka_unit_test(wrong_arguments_are_refused),
        cmocka_unit_test(both_sides_pass_32_bits),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
