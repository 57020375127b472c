/* What a sort means, as literal values. */
#include "support/fixture.h"

#include <string.h>

static dimensions shape_of(const lf_tensor *tensor) {
    dimensions shape = {tensor->rank};
    memcpy(shape.lengths, tensor->shape, (size_t)tensor->rank * sizeof(int64_t));
    return shape;
}

static lf_tensor *sorted(const lf_tensor *keys, const lf_sort_options *options) {
    lf_tensor *output = blank(keys->type, shape_of(keys));
    succeed(lf_sort(context, keys, output, options));
    return output;
}

static lf_tensor *argsorted(const lf_tensor *keys, const lf_sort_options *options) {
    lf_tensor *indices = blank(LF_I64, shape_of(keys));
    succeed(lf_argsort(context, keys, nullptr, indices, options));
    return indices;
}

#define DOWN SORT_OPTIONS(.descending = true)

static void every_type_is_stable_in_both_directions(void **) {
    for (int i = 0; i < TYPE_COUNT; i++) {
        if (all_types[i] == LF_BOOL || is_packed(all_types[i]))
            continue;
        lf_tensor *keys = vector_of(all_types[i], NUMBERS(2, 4, 1, 2, 4, 1));
        expect(sorted(keys, nullptr), 1, 1, 2, 2, 4, 4);
        expect(sorted(keys, DOWN), 4, 4, 2, 2, 1, 1);
        expect(argsorted(keys, nullptr), 2, 5, 0, 3, 1, 4);
        expect(argsorted(keys, DOWN), 1, 4, 0, 3, 2, 5);
    }
}

static void integers_reach_their_limits(void **) {
    for (int i = FLOAT_TYPE_COUNT; i < ORDINARY_TYPE_COUNT; i++) {
        lf_type type = all_types[i];
        uint64_t top = 1ULL << (width_of(type) - 1), bits[] = {~0ULL, top, 0, top - 1}, items[4];
        for (int place = 0; place < 4; place++)
            set_item(type, items, place, bits[place]);
        lf_tensor *indices = argsorted(tensor_of(type, SHAPE(4), items), nullptr);
        if (kind_of(type) == KIND_SIGNED)
            expect(indices, 1, 0, 2, 3);
        else if (kind_of(type) == KIND_UNSIGNED)
            expect(indices, 2, 3, 1, 0);
        else /* all true bytes are equal */
            expect(indices, 2, 0, 1, 3);
    }
}

/* Keys of equal rank tie. The list is repeated, since long lines take other paths. */
static void expect_repeated(lf_type type, const uint64_t *bits, const int *ranks, int count,
                            int repeats, bool descending) {
    int64_t length = (int64_t)count * repeats, *indices = host_memory(8 * (size_t)length), used = 0;
    void *items = host_memory(8 * (size_t)length), *expected = host_memory(8 * (size_t)length);
    for (int64_t i = 0; i < length; i++)
        set_item(type, items, i, bits[i % count]);
    for (int step = 0; step < count; step++)
        for (int64_t i = 0; i < length; i++)
            if (ranks[i % count] == (descending ? count - 1 - step : step)) {
                set_item(type, expected, used, bits[i % count]);
                indices[used++] = i;
            }
    lf_tensor *keys = tensor_of(type, SHAPE(length), items);
    expect_items(sorted(keys, descending ? DOWN : nullptr), expected);
    expect_items(argsorted(keys, descending ? DOWN : nullptr), indices);
}

static void nans_come_last_and_zeros_tie_with_their_bits_kept(void **) {
    static const lf_type types[] = {LF_F32, LF_F64, LF_F16, LF_BF16, LF_E5M2};
    for (size_t i = 0; i < LF_LENGTH(types); i++) {
        uint64_t sign = 1ULL << (width_of(types[i]) - 1), inf = item_from(types[i], INFINITY);
        const uint64_t bits[] = {~0ULL,      0,   inf + 1, sign, sign | 1,
                                 sign | inf, inf, 1,       0,    sign | (inf + 1)};
        static const int ranks[] = {5, 2, 5, 2, 1, 0, 4, 3, 2, 5};
        for (int repeats = 1; repeats <= 2500; repeats *= 50)
            for (int descending = 0; descending < 2; descending++)
                expect_repeated(types[i], bits, ranks, LF_LENGTH(bits), repeats, descending);
    }
}

static void storage_formats_have_nans_of_their_own(void **) {
    lf_tensor *codes = vector_of(LF_U8, NUMBERS(0xFF, 0x80, 0x7F, 0x00, 0xFE, 0x7E));
    expect(argsorted(retyped(codes, LF_E4M3FN), nullptr), 4, 1, 3, 5, 0, 2);
    expect(argsorted(retyped(codes, LF_E4M3FNUZ), nullptr), 0, 4, 3, 5, 2, 1);
    expect(argsorted(retyped(codes, LF_E5M2FNUZ), DOWN), 1, 2, 5, 3, 4, 0);
    expect(argsorted(retyped(codes, LF_E8M0), nullptr), 3, 5, 2, 1, 4, 0);
    /* These are -6, 0, -6, 0, -4 and -4, with padding that does not count. */
    expect(argsorted(retyped(codes, LF_E2M1_PADDED), nullptr), 0, 2, 4, 5, 1, 3);
}

static void a_bit_range_hides_the_other_bits(void **) {
    lf_tensor *keys = vector_of(LF_I16, NUMBERS(0x123, -1, 0x320, 0x211, -0x8000));
    expect(sorted(keys, SORT_OPTIONS(.begin_bit = 4, .end_bit = 8)), -0x8000, 0x211, 0x123, 0x320,
           -1);
    expect(argsorted(keys, SORT_OPTIONS(.end_bit = 1, .descending = true)), 0, 1, 3, 2, 4);
    expect(argsorted(keys, SORT_OPTIONS(.begin_bit = 15)), 1, 4, 0, 2, 3);
    expect(argsorted(retyped(keys, LF_U16), SORT_OPTIONS(.begin_bit = 15)), 0, 2, 3, 1, 4);
}

static void along_either_axis_and_in_place(void **) {
    lf_tensor *line = vector_of(LF_F32, NUMBERS(5, 1, 3, 4, 6, 2));
    lf_tensor *table = view_of(line, 0, SHAPE(2, 3), nullptr),
              *indices = blank(LF_I32, SHAPE(2, 3));
    expect(sorted(table, nullptr), 4, 1, 2, 5, 6, 3);
    expect(argsorted(view_of(line, 5, SHAPE(3), (int64_t[]){-2}), nullptr), 2, 0, 1);
    expect(argsorted(view_of(line, 0, SHAPE(3), (int64_t[]){0}), DOWN), 0, 1, 2);
    expect(argsorted(view_of(line, 0, SCALAR, nullptr), nullptr), 0);
    succeed(lf_sort(context, view_of(line, 0, SHAPE(0, 3), nullptr),
                    view_of(line, 0, SHAPE(0, 3), nullptr), nullptr));
    succeed(lf_argsort(context, table, table, indices, SORT_OPTIONS(.axis = -1)));
    expect(table, 1, 3, 5, 2, 4, 6);
    expect(indices, 1, 2, 0, 2, 0, 1);
}

static void values_of_any_width_follow_their_keys(void **) {
    lf_tensor *keys = vector_of(LF_F64, NUMBERS(7, -1, 7, 0));
    lf_tensor *values = tensor_of(LF_U8, SHAPE(4, 3), "onetwosixten");
    lf_tensor *moved = blank(LF_U8, SHAPE(4, 3));
    succeed(lf_sort_pairs(context, keys, values, nullptr, moved, DOWN));
    expect_items(moved, "onesixtentwo");
    succeed(lf_sort_pairs(context, keys, keys, nullptr, moved = blank(LF_F64, SHAPE(4)), nullptr));
    expect(moved, -1, 0, 7, 7);
    succeed(lf_sort_pairs(context, keys, values, keys, values, nullptr));
    expect(keys, -1, 0, 7, 7);
    expect_items(values, "twotenonesix");
    lf_tensor *nothing = view_of(values, 0, SHAPE(4, 0), nullptr);
    succeed(lf_sort_pairs(context, keys, nothing, keys, nothing, DOWN));
    expect(keys, 7, 7, 0, -1);
}

static void segments_and_a_count(void **) {
    lf_tensor *keys = vector_of(LF_I32, NUMBERS(9, 8, 3, 1, 2));
    lf_tensor *offsets = vector_of(LF_I64, NUMBERS(0, 0, 2, 2, 5, 5));
    expect(sorted(keys, SORT_OPTIONS(.offsets = offsets)), 8, 9, 1, 2, 3);
    expect(argsorted(keys, SORT_OPTIONS(.offsets = offsets)), 1, 0, 3, 4, 2);
    lf_tensor *indices = filled(LF_I32, SHAPE(5), -1);
    succeed(lf_sort(context, keys, keys, SORT_OPTIONS(.count = filled(LF_I64, SHAPE(1), 0))));
    succeed(
        lf_argsort(context, keys, keys, indices, SORT_OPTIONS(.count = filled(LF_I32, SCALAR, 3))));
    expect(keys, 3, 8, 9, 1, 2);
    expect(indices, 2, 1, 0, -1, -1);
}

static void later_columns_part_ties(void **) {
    const lf_tensor columns[] = {*vector_of(LF_I8, NUMBERS(1, -1, 1, 1, -1, 1)),
                                 *vector_of(LF_F64, NUMBERS(0, NAN, -0.0, -2, 5, 0)),
                                 *vector_of(LF_BOOL, NUMBERS(1, 0, 1, 1, 0, 0)),
                                 *vector_of(LF_U16, NUMBERS(9, 0, 8, 0, 0, 10))};
    lf_tensor *indices = blank(LF_I32, SHAPE(6));
    succeed(lf_argsort_columns(context, columns, 4, nullptr, indices, nullptr));
    expect(indices, 4, 1, 3, 5, 2, 0);
    succeed(lf_argsort_columns(context, columns, 2, nullptr, indices, DOWN));
    expect(indices, 0, 2, 5, 3, 1, 4);
    succeed(
        lf_argsort_columns(context, columns, 3, (bool[]){false, true, false}, indices, nullptr));
    expect(indices, 1, 4, 5, 0, 2, 3);
    indices = filled(LF_I64, SHAPE(6), -0x1p40);
    succeed(lf_argsort_columns(context, columns, 4, nullptr, indices,
                               SORT_OPTIONS(.count = filled(LF_I32, SCALAR, 4))));
    expect(indices, 1, 3, 2, 0, -0x1p40, -0x1p40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_is_stable_in_both_directions),
        cmocka_unit_test(integers_reach_their_limits),
        cmocka_unit_test(nans_come_last_and_zeros_tie_with_their_bits_kept),
        cmocka_unit_test(storage_formats_have_nans_of_their_own),
        cmocka_unit_test(a_bit_range_hides_the_other_bits),
        cmocka_unit_test(along_either_axis_and_in_place),
        cmocka_unit_test(values_of_any_width_follow_their_keys),
        cmocka_unit_test(segments_and_a_count),
        cmocka_unit_test(later_columns_part_ties),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
