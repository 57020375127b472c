/* What a scan means, as literal values. */
#include "support/fixture.h"

static void every_operator_on_every_number_type(void **) {
    for (int i = 0; i < ORDINARY_TYPE_COUNT; i++) {
        if (all_types[i] == LF_BOOL)
            continue;
        lf_tensor *input = vector_of(all_types[i], NUMBERS(3, 6, 2, 7));
        expect(scanned(LF_SUM, input, nullptr), 3, 9, 11, 18);
        expect(scanned(LF_PROD, input, nullptr), 3, 18, 36, 252);
        expect(scanned(LF_MIN, input, nullptr), 3, 3, 2, 2);
        expect(scanned(LF_MAX, input, nullptr), 3, 6, 6, 7);
        if (is_float(all_types[i]))
            continue;
        expect(scanned(LF_AND, input, nullptr), 3, 2, 2, 2);
        expect(scanned(LF_OR, input, nullptr), 3, 7, 7, 7);
        expect(scanned(LF_XOR, input, nullptr), 3, 5, 7, 0);
    }
}

static void exclusive_reverse_and_initial(void **) {
    lf_tensor *input = vector_of(LF_F32, NUMBERS(1, 2, 4));
    expect(scanned(LF_SUM, input, SCAN_OPTIONS(.exclusive = true)), 0, 1, 3);
    expect(scanned(LF_SUM, input, SCAN_OPTIONS(.reverse = true)), 7, 6, 4);
    expect(scanned(LF_SUM, input, SCAN_OPTIONS(.initial = &(float){10})), 11, 13, 17);
    expect(scanned(LF_SUM, input,
                   SCAN_OPTIONS(.exclusive = true, .reverse = true, .initial = &(float){10})),
           16, 14, 10);
    expect(scanned(LF_MIN, input, SCAN_OPTIONS(.exclusive = true)), INFINITY, 1, 1);
    expect(scanned(LF_MAX, filled(LF_I8, SHAPE(2), 5), SCAN_OPTIONS(.exclusive = true)), -128, 5);
    expect(scanned(LF_AND, filled(LF_U8, SHAPE(2), 5), SCAN_OPTIONS(.exclusive = true)), 255, 5);
}

static void along_either_axis_and_in_place(void **) {
    lf_tensor *table =
        view_of(vector_of(LF_I32, NUMBERS(1, 2, 3, 4, 5, 6)), 0, SHAPE(2, 3), nullptr);
    expect(scanned(LF_SUM, table, nullptr), 1, 2, 3, 5, 7, 9);
    succeed(lf_scan(context, LF_SUM, table, table, SCAN_OPTIONS(.axis = -1, .exclusive = true)));
    expect(table, 0, 1, 3, 0, 4, 9);
}

static void each_segment_starts_afresh(void **) {
    lf_tensor *input = vector_of(LF_F64, NUMBERS(1, 2, 4, 8, 16));
    lf_tensor *offsets = vector_of(LF_I64, NUMBERS(0, 0, 2, 2, 5, 5));
    expect(scanned(LF_SUM, input, SCAN_OPTIONS(.offsets = offsets)), 1, 3, 4, 12, 28);
    expect(scanned(LF_SUM, input, SCAN_OPTIONS(.offsets = offsets, .reverse = true)), 3, 2, 28, 24,
           16);
    expect(scanned(LF_SUM, input,
                   SCAN_OPTIONS(.offsets = offsets, .exclusive = true, .initial = &(double){100})),
           100, 101, 100, 104, 112);
    succeed(lf_scan(context, LF_SUM, input, input,
                    SCAN_OPTIONS(.count = filled(LF_I32, SCALAR, 3), .reverse = true)));
    expect(input, 7, 6, 4, 8, 16);
}

/* A zero of padding would turn -0 into +0, an infinite product into NaN, or win a maximum. */
static void padding_never_reaches_the_operator(void **) {
    static const int64_t lengths[] = {1, 31, 65, 1023, 8193};
    static const struct {
        lf_operator op;
        double item;
    } fixed_points[] = {{LF_SUM, -0.0}, {LF_PROD, INFINITY}, {LF_MAX, -INFINITY}, {LF_MIN, 2}};
    for (size_t i = 0; i < LF_LENGTH(lengths); i++)
        for (size_t j = 0; j < LF_LENGTH(fixed_points); j++) {
            lf_tensor *input = filled(LF_F32, SHAPE(lengths[i]), fixed_points[j].item);
            expect_items(scanned(fixed_points[j].op, input, nullptr), fetch(input));
            expect_items(scanned(fixed_points[j].op, input, SCAN_OPTIONS(.reverse = true)),
                         fetch(input));
        }
}

static void nan_spreads_only_forward(void **) {
    lf_tensor *input =
        tensor_of(LF_F32, SHAPE(3), (uint32_t[]){0x40000000, 0xFF800001, 0x3F800000});
    for (lf_operator op = LF_SUM; op <= LF_MAX; op++)
        expect(scanned(op, input, nullptr), 2, NAN, NAN);
    expect(scanned(LF_MAX, vector_of(LF_F16, NUMBERS(-0.0, 0.0, -0.0)), nullptr), -0.0, 0.0, 0.0);
}

static void narrow_floats_carry_f32(void **) {
    enum { ITEMS = 20000 };
    lf_tensor *ones = filled(LF_BF16, SHAPE(ITEMS), 1);
    static const lf_type types[] = {LF_BF16, LF_F32};
    for (size_t i = 0; i < LF_LENGTH(types); i++) {
        lf_tensor *output = blank(types[i], SHAPE(ITEMS));
        void *counts = host_memory(ITEMS * sizeof(float));
        for (int item = 0; item < ITEMS; item++)
            set_item(types[i], counts, item, item_from(types[i], item + 1));
        succeed(lf_scan(context, LF_SUM, ones, output, nullptr));
        expect_items(output, counts);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operator_on_every_number_type),
        cmocka_unit_test(exclusive_reverse_and_initial),
        cmocka_unit_test(along_either_axis_and_in_place),
        cmocka_unit_test(each_segment_starts_afresh),
        cmocka_unit_test(padding_never_reaches_the_operator),
        cmocka_unit_test(nan_spreads_only_forward),
        cmocka_unit_test(narrow_floats_carry_f32),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
