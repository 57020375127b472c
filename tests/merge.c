/* Merges against literal values, long ones against a sort, and bad input. */
#include "support/ordered.h"

#define OPTIONS(...) (&(lf_merge_options){sizeof(lf_merge_options), __VA_ARGS__})
#define refuse(call, words) expect_error(call, LF_ERROR_ARGUMENT, words)
#define refuse_type(call, words) expect_error(call, LF_ERROR_TYPE, words)

static void ties_take_the_first_run_and_keep_their_bits(void **) {
    const uint32_t minus_nan = 0xFFC00001, nan = 0x7FC00000, one = 0x3F800000, sign = 0x80000000;
    lf_tensor *first = tensor_of(LF_F32, SHAPE(3), (uint32_t[]){0, one, minus_nan});
    lf_tensor *second = tensor_of(LF_F32, SHAPE(4), (uint32_t[]){sign | one, sign, one, nan});
    lf_tensor *keys = blank(LF_F32, SHAPE(7)), *values = blank(LF_I16, SHAPE(7));
    const uint32_t merged[] = {sign | one, 0, sign, one, one, minus_nan, nan};
    succeed(lf_merge(context, first, second, keys, nullptr, nullptr));
    expect_items(keys, merged);
    succeed(lf_merge_pairs(context, first, vector_of(LF_I16, NUMBERS(1, 2, 3)), second,
                           vector_of(LF_I16, NUMBERS(4, 5, 6, 7)), nullptr, values, nullptr,
                           nullptr));
    expect(values, 4, 1, 5, 2, 6, 3, 7);
}

static void descending_runs_have_their_nans_first(void **) {
    lf_tensor *first = vector_of(LF_F16, NUMBERS(NAN, 2, -0.0)),
              *second = vector_of(LF_F16, NUMBERS(INFINITY, 0, -3));
    lf_tensor *keys = blank(LF_F16, SHAPE(6));
    succeed(lf_merge(context, first, second, keys, nullptr, OPTIONS(.descending = true)));
    expect(keys, NAN, INFINITY, 2, -0.0, 0, -3);
}

static void counts_leave_the_rest_alone(void **) {
    lf_tensor *first = vector_of(LF_I8, NUMBERS(-128, 127, 0)),
              *second = vector_of(LF_I8, NUMBERS(127, -5));
    lf_tensor *keys = filled(LF_I8, SHAPE(5), 9), *total = blank(LF_I32, SCALAR);
    succeed(lf_merge(context, first, second, keys, total,
                     OPTIONS(.first_count = filled(LF_I32, SCALAR, 2),
                             .second_count = filled(LF_I64, SCALAR, 1))));
    expect(keys, -128, 127, 127, 9, 9);
    expect(total, 3);
    lf_tensor *none = blank(LF_I8, SHAPE(0));
    succeed(lf_merge(context, none, none, none, total, nullptr));
    expect(total, 0);
}

/* Long enough for each block to take several tiles, most of them far from the runs' ends. */
static int64_t long_run(void) { return on_emulator() || on_cpu() ? 60000 : 4000000; }

static void long_merges_are_stable_sorts(void **) {
    static const lf_type types[][2] = {{LF_F32, LF_U32}, {LF_I64, LF_U64}, {LF_BF16, LF_U8}};
    int64_t half = long_run(), total = 2 * half - 7;
    for (size_t i = 0; i < LF_LENGTH(types); i++) {
        lf_tensor *keys = fractions(types[i][0], SHAPE(total), i),
                  *values = fractions(types[i][1], SHAPE(total), 9);
        lf_tensor *runs[2], *run_values[2];
        for (int run = 0; run < 2; run++) {
            runs[run] = view_of(keys, run * half, SHAPE(half - 7 * run), nullptr);
            run_values[run] = view_of(values, run * half, SHAPE(half - 7 * run), nullptr);
            sort_on_host(runs[run], run_values[run], i == 0);
        }
        lf_tensor *merged = blank(types[i][0], SHAPE(total)),
                  *moved = blank(types[i][1], SHAPE(total));
        succeed(lf_merge_pairs(context, runs[0], run_values[0], runs[1], run_values[1], merged,
                               moved, nullptr, OPTIONS(.descending = i == 0)));
        sort_on_host(keys, values, i == 0);
        expect_items(merged, fetch(keys));
        expect_items(moved, fetch(values));
    }
}

static void keys_out_of_order_stay_in_bounds(void **) {
    int64_t length = long_run() / 4;
    lf_tensor *first = fractions(LF_F32, SHAPE(length), 1),
              *second = fractions(LF_F32, SHAPE(length), 2);
    lf_tensor *values = filled(LF_I32, SHAPE(length), 5),
              *room = blank(LF_I32, SHAPE(2 * length + 64));
    lf_tensor *moved = view_of(room, 0, SHAPE(2 * length), nullptr);
    succeed(lf_merge_pairs(context, first, values, second, values, blank(LF_F32, SHAPE(2 * length)),
                           moved, nullptr, nullptr));
    expect_items(moved, fetch(filled(LF_I32, SHAPE(2 * length), 5)));
    assert_true(is_blank(view_of(room, 2 * length, SHAPE(64), nullptr)));
}

static void wrong_arguments(void **) {
    lf_tensor *run = filled(LF_I32, SHAPE(3), 1), *keys = blank(LF_I32, SHAPE(6));
    lf_tensor *points = filled(LF_F32, SHAPE(3, 2), 1), *moved = blank(LF_F32, SHAPE(6, 2));
    lf_tensor *huge = view_of(run, 0, SHAPE(1LL << 31), (int64_t[]){0});
    refuse(lf_merge(context, run, nullptr, keys, nullptr, nullptr), "second is null");
    refuse(lf_merge(context, run, run, nullptr, nullptr, nullptr), "merged is null");
    refuse(lf_merge(context, points, points, moved, nullptr, nullptr), "first must have rank 1");
    refuse(lf_merge(context, run, keys, keys, nullptr, nullptr), "must have shape (9)");
    refuse(lf_merge(context, view_of(keys, 3, SHAPE(3), nullptr), run, keys, nullptr, nullptr),
           "overlaps first");
    refuse(lf_merge(context, run, run, keys, run, nullptr), "must hold one item");
    refuse_type(lf_merge(context, run, retyped(run, LF_U32), keys, nullptr, nullptr),
                "second has type u32");
    refuse_type(lf_merge(context, retyped(run, LF_I4), run, keys, nullptr, nullptr), "packed");
    refuse_type(lf_merge(context, huge, run, keys, blank(LF_I32, SCALAR), nullptr),
                "merged_count is i32");
    refuse(lf_merge_pairs(context, run, points, run, retyped(run, LF_F32), keys, moved, nullptr,
                          nullptr),
           "second_values has shape (3), but must have shape (3, 2)");
    refuse(lf_merge_pairs(context, run, points, run,
                          view_of(points, 0, SHAPE(3, 2), (int64_t[]){1, 3}), keys, moved, nullptr,
                          nullptr),
           "must be dense");
    expect_bad_data(lf_merge(context, run, run, keys, nullptr,
                             OPTIONS(.second_count = filled(LF_I64, SCALAR, 4))),
                    "second_count is 4", "count was negative or past");
    assert_true(is_blank(keys) && is_blank(moved));
}

static void past_32_bits(void **) {
    skip_unless_on_a_card();
    int64_t length = (1LL << 32) + 5;
    lf_tensor *first = filled(LF_U8, SHAPE(length), 1), *merged = blank(LF_U8, SHAPE(length + 3));
    lf_tensor *total = blank(LF_I64, SCALAR);
    store(view_of(first, length - 2, SHAPE(2), nullptr), (uint8_t[]){3, 5});
    succeed(lf_merge(context, first, vector_of(LF_U8, NUMBERS(0, 2, 4)), merged, total, nullptr));
    expect(view_of(merged, length - 2, SHAPE(5), nullptr), 1, 2, 3, 4, 5);
    expect(reduced(LF_SUM, merged, nullptr), 0x1p32 + 17);
    expect(total, 0x1p32 + 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_take_the_first_run_and_keep_their_bits),
        cmocka_unit_test(descending_runs_have_their_nans_first),
        cmocka_unit_test(counts_leave_the_rest_alone),
        cmocka_unit_test(long_merges_are_stable_sorts),
        cmocka_unit_test(keys_out_of_order_stay_in_bounds),
        cmocka_unit_test(wrong_arguments),
        cmocka_unit_test(past_32_bits),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
