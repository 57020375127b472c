/* What select, partition and nonzero mean, as literal values. */
#include "support/compaction.h"

static lf_tensor *kept, *indices, *count;

static void select_by(const lf_tensor *items, const lf_condition *condition,
                      const lf_select_options *options) {
    kept = blank(items->type, SHAPE(items_of(items)));
    indices = blank(LF_I32, SHAPE(items_of(items)));
    count = blank(LF_I64, SCALAR);
    succeed(lf_select(context, items, condition, kept, indices, count, options));
}

static void every_type_by_a_mask_and_each_comparison(void **) {
    for (int i = 0; i < TYPE_COUNT; i++) {
        lf_type type = all_types[i];
        if (type == LF_BOOL || is_packed(type))
            continue;
        lf_tensor *items = vector_of(type, NUMBERS(2, 4, 1, 2));
        select_by(items, MASK(0, 1, 1, 0), nullptr);
        expect_only(kept, 4, 1);
        expect(count, 2);
        const number_list passing[] = {NUMBERS(2),       NUMBERS(0, 2, 3), NUMBERS(1),
                                       NUMBERS(0, 1, 3), NUMBERS(0, 3),    NUMBERS(1, 2)};
        uint64_t two = item_from(type, 2);
        for (lf_comparison how = LF_LESS; how <= LF_NOT_EQUAL; how++) {
            number_list places = passing[how - LF_LESS];
            select_by(items, &(lf_condition){.comparison = how, .value = &two}, nullptr);
            expect(count, (double)places.count);
            expect_at(view_of(indices, 0, SHAPE(places.count), nullptr), places, __FILE__,
                      __LINE__);
        }
    }
}

static void nans_pass_only_inequality_and_zeros_are_equal(void **) {
    lf_tensor *items =
        vector_of(LF_F32, NUMBERS(NAN, -0.0, 0, -INFINITY, INFINITY, -NAN, 0x1p-149));
    select_by(items, &WHERE(LF_EQUAL, float, 0), nullptr);
    expect_only(kept, -0.0, 0);
    select_by(items, &WHERE(LF_GREATER, float, -0.0F), nullptr);
    expect_only(indices, 4, 6);
    select_by(items, &WHERE(LF_LESS_EQUAL, float, INFINITY), nullptr);
    expect_only(indices, 1, 2, 3, 4, 6);
    select_by(items, &WHERE(LF_NOT_EQUAL, float, 0), nullptr);
    expect_only(indices, 0, 3, 4, 5, 6);
    select_by(items, &WHERE(LF_NOT_EQUAL, float, NAN), nullptr);
    expect(count, 7);
    select_by(items, &WHERE(LF_GREATER_EQUAL, float, NAN), nullptr);
    expect(count, 0);
    assert_true(is_blank(kept));
}

/* The decoded values come from a cast. */
static void every_code_of_a_byte_compares_by_value(void **) {
    static const uint8_t bounds[] = {0x00, 0x01, 0x08, 0x20, 0x7F, 0x80, 0x81, 0xFE, 0xFF};
    uint8_t codes[256];
    for (int i = 0; i < 256; i++)
        codes[i] = (uint8_t)i;
    lf_tensor *floats = blank(LF_F64, SHAPE(256)), *counts = blank(LF_I32, SHAPE(3));
    for (int i = 0; i < TYPE_COUNT; i++) {
        if (lf_type_size(all_types[i]) != 1)
            continue;
        lf_tensor *items = tensor_of(all_types[i], SHAPE(256), codes);
        succeed(lf_cast(context, items, floats, nullptr));
        const double *values = fetch(floats);
        for (const uint8_t *bound = bounds; bound < bounds + sizeof bounds; bound++) {
            double below = 0, same = 0;
            for (int code = 0; code < 256; code++) {
                below += values[code] < values[*bound];
                same += values[code] == values[*bound];
            }
            lf_condition tests[] = {{.comparison = LF_LESS, .value = bound},
                                    {.comparison = LF_EQUAL, .value = bound}};
            succeed(lf_partition(context, items, tests, 2, PARTS(nullptr, nullptr, nullptr), counts,
                                 nullptr));
            expect(counts, below, same, 256 - below - same);
        }
    }
}

static void bitmaps_nulls_and_a_count(void **) {
    lf_tensor *items = vector_of(LF_I16, NUMBERS(10, 11, 12, 13, 14, 15));
    lf_mask bits = {vector_of(LF_U8, NUMBERS(0xFF, 0x5F, 0xF6)), true, 13}; /* 0 1 0 0 1 1 */
    select_by(items, &(lf_condition){bits}, nullptr);
    expect_only(kept, 11, 14, 15);
    select_by(items, &WHERE(LF_NOT_EQUAL, int16_t, 14), SELECT_OPTIONS(.valid = bits));
    expect_only(kept, 11, 15);
    lf_mask bytes = {vector_of(LF_I8, NUMBERS(1, -128, 1, 1, 0, 2))};
    select_by(items, &(lf_condition){bits}, SELECT_OPTIONS(.valid = bytes));
    expect_only(indices, 1, 5);
    select_by(items, &(lf_condition){bits}, SELECT_OPTIONS(.count = filled(LF_I32, SCALAR, 5)));
    expect_only(kept, 11, 14);
    select_by(items, &(lf_condition){bits}, SELECT_OPTIONS(.count = filled(LF_I64, SCALAR, 0)));
    expect(count, 0);
    select_by(view_of(items, 0, SHAPE(0), nullptr), &WHERE(LF_LESS, int16_t, 99), nullptr);
    expect(count, 0);
}

static void rows_by_another_column_and_any_layout(void **) {
    lf_tensor *numbers = vector_of(LF_U8, NUMBERS(1, 2, 3, 4, 5, 6, 7, 8, 9));
    lf_tensor *rows = view_of(numbers, 0, SHAPE(3, 3), nullptr), *two = blank(LF_U8, SHAPE(2, 3));
    lf_tensor *turned = view_of(numbers, 0, SHAPE(3, 3), (int64_t[]){1, 3});
    lf_select_options *by = SELECT_OPTIONS(.compared = vector_of(LF_F64, NUMBERS(5.5, 5, 9)));
    succeed(lf_select(context, rows, &WHERE(LF_GREATER, double, 5), two, nullptr, nullptr, by));
    expect(two, 1, 2, 3, 7, 8, 9);
    succeed(lf_select(context, turned, MASK(0, 1, 1), two, nullptr, nullptr, nullptr));
    expect(two, 2, 5, 8, 3, 6, 9);
    lf_condition bits = {{vector_of(LF_U8, NUMBERS(3)), true}};
    succeed(lf_select(context, rows, &bits, two, nullptr, nullptr, nullptr));
    expect(two, 1, 2, 3, 4, 5, 6);
    select_by(turned, &WHERE(LF_GREATER, uint8_t, 5), nullptr);
    expect_only(kept, 7, 8, 6, 9);
    expect_only(indices, 2, 5, 7, 8);
}

static void parts_keep_their_order_apart_or_together(void **) {
    lf_tensor *items = vector_of(LF_I32, NUMBERS(7, 1, 9, 4, 2, 8)), *all = blank(LF_I32, SHAPE(6));
    lf_tensor *a = blank(LF_I32, SHAPE(3)), *b = blank(LF_I32, SHAPE(3)),
              *c = blank(LF_I32, SHAPE(3));
    lf_tensor *counts = blank(LF_I64, SHAPE(3)), *pair = view_of(counts, 0, SHAPE(2), nullptr);
    lf_condition tests[] = {WHERE(LF_LESS, int32_t, 3), WHERE(LF_LESS, int32_t, 8)};
    succeed(lf_partition(context, items, tests, 2, PARTS(a, b, c), counts, nullptr));
    expect_only(a, 1, 2);
    expect_only(b, 7, 4);
    expect_only(c, 9, 8);
    expect(counts, 2, 2, 2);
    succeed(lf_partition(context, items, tests, 2, PARTS(all, all, all), nullptr, nullptr));
    expect(all, 1, 2, 7, 4, 9, 8);
    succeed(lf_partition(context, items, &tests[1], 1, PARTS(all, all), pair, nullptr));
    expect(all, 7, 1, 4, 2, 9, 8);
    expect(pair, 4, 2);
    lf_select_options *nulls = SELECT_OPTIONS(.valid = MASK(1, 0, 1, 1, 1, 1)->mask);
    succeed(lf_partition(context, items, &tests[1], 1, PARTS(nullptr, b), pair, nulls));
    expect(b, 1, 9, 8);
    expect(pair, 3, 3);
}

static void nonzeros_flat_and_as_coordinates(void **) {
    lf_tensor *line = vector_of(LF_F16, NUMBERS(0, NAN, -0.0, 0, 0x1p-24, -3));
    lf_tensor *table = view_of(line, 0, SHAPE(2, 1, 3), nullptr), *found = blank(LF_I64, SHAPE(9));
    count = blank(LF_I32, SCALAR);
    succeed(lf_nonzero(context, table, found, count, nullptr));
    expect_only(found, 1, 4, 5);
    expect(count, 3);
    succeed(lf_nonzero(context, table, view_of(found, 0, SHAPE(3, 3), nullptr), nullptr, nullptr));
    expect(found, 0, 0, 1, 1, 0, 1, 1, 0, 2);
    lf_tensor *by_axes = view_of(found, 0, SHAPE(3, 3), (int64_t[]){1, 3});
    succeed(lf_nonzero(context, table, by_axes, nullptr, nullptr));
    expect(found, 0, 1, 1, 0, 0, 0, 1, 1, 2);
    succeed(lf_nonzero(context, filled(LF_BOOL, SCALAR, 1), blank(LF_I64, SHAPE(1, 0)), count,
                       nullptr));
    expect(count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_by_a_mask_and_each_comparison),
        cmocka_unit_test(nans_pass_only_inequality_and_zeros_are_equal),
        cmocka_unit_test(every_code_of_a_byte_compares_by_value),
        cmocka_unit_test(bitmaps_nulls_and_a_count),
        cmocka_unit_test(rows_by_another_column_and_any_layout),
        cmocka_unit_test(parts_keep_their_order_apart_or_together),
        cmocka_unit_test(nonzeros_flat_and_as_coordinates),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
