/* Select and unique refuse bad input, name the cause, and never write out of bounds. */
#include "support/compaction.h"

#define refuse(call, words) expect_error(call, LF_ERROR_ARGUMENT, words)
#define refuse_type(call, words) expect_error(call, LF_ERROR_TYPE, words)

static lf_tensor *items, *flags, *kept, *indices, *count;

static void make_operands(int64_t length) {
    items = fractions(LF_F32, SHAPE(length), 1);
    flags = filled(LF_U8, SHAPE(length), 1);
    kept = blank(LF_F32, SHAPE(length));
    indices = blank(LF_I32, SHAPE(length));
    count = blank(LF_I64, SCALAR);
}

static void expect_no_harm(void) {
    assert_true(is_blank(kept) && is_blank(indices) && is_blank(count));
    succeed(lf_nonzero(context, flags, nullptr, count, nullptr));
    expect(count, (double)items_of(flags));
}

static lf_status select_by(lf_condition condition, const lf_select_options *options) {
    return lf_select(context, items, &condition, kept, indices, count, options);
}

static lf_status select_into(const lf_tensor *selected, const lf_tensor *places,
                             const lf_tensor *total) {
    return lf_select(context, items, &(lf_condition){{flags}}, selected, places, total, nullptr);
}

static lf_status by_mask(lf_mask mask) { return select_by((lf_condition){mask}, nullptr); }

static void wrong_conditions_and_options(void **) {
    make_operands(12);
    lf_condition masked = {{flags}};
    refuse(lf_select(nullptr, items, &masked, kept, nullptr, nullptr, nullptr), "context is null");
    refuse(lf_select(context, nullptr, &masked, kept, nullptr, nullptr, nullptr), "items is null");
    refuse(lf_select(context, items, nullptr, kept, nullptr, nullptr, nullptr),
           "condition is null");
    refuse(select_by((lf_condition){}, nullptr), "neither a mask nor a comparison");
    refuse(select_by((lf_condition){{flags}, LF_LESS}, nullptr), "both a mask and a comparison");
    refuse(select_by((lf_condition){.comparison = LF_LESS}, nullptr), "its value is null");
    refuse(select_by(WHERE(7, float, 0), nullptr), "comparison is 7");
    refuse_type(by_mask((lf_mask){items}), "mask must be bool, i8 or u8, not f32");
    refuse(by_mask((lf_mask){rest_of(flags, 1)}), "mask has shape (11), but items has shape (12)");
    refuse(by_mask((lf_mask){flags, false, 3}), "first_bit 3");
    refuse_type(by_mask((lf_mask){retyped(flags, LF_BOOL), true}), "must be u8, not bool");
    refuse(by_mask((lf_mask){rest_of(flags, 10), true, 5}), "16 bits, which do not hold 12 flags");
    refuse(by_mask((lf_mask){flags, true, -1}), "first_bit -1");
    refuse(by_mask((lf_mask){view_of(flags, 0, SHAPE(2), (int64_t[]){2}), true}), "must be dense");
    refuse(by_mask((lf_mask){view_of(flags, 0, SHAPE(2, 2), nullptr), true}), "must be 1-D");
    refuse(select_by(masked, &(lf_select_options){}), "size is 0");
    refuse(select_by(masked, SELECT_OPTIONS(.valid = {rest_of(flags, 2)})), "valid has shape (10)");
    refuse(select_by(masked, SELECT_OPTIONS(.compared = items)), "no condition has a comparison");
    refuse(select_by(WHERE(LF_LESS, float, 0), SELECT_OPTIONS(.compared = rest_of(items, 3))),
           "must start with the (9) of compared");
    refuse_type(select_by(masked, SELECT_OPTIONS(.count = flags)), "count must be i32 or i64");
    refuse(lf_nonzero(context, items, indices, count, SELECT_OPTIONS(.compared = items)),
           "compared is set");
    refuse_type(lf_nonzero(context, retyped(flags, LF_I4), indices, count, nullptr), "packed");
    refuse(lf_partition(context, items, &masked, 3, PARTS(kept), nullptr, nullptr),
           "condition_count is 3");
    refuse(lf_partition(context, items, &masked, 1, nullptr, nullptr, nullptr), "parts is null");
    expect_no_harm();
}

static void wrong_outputs(void **) {
    make_operands(12);
    lf_tensor *table = view_of(kept, 0, SHAPE(6, 2), nullptr),
              *rows = view_of(items, 0, SHAPE(6, 2), nullptr);
    lf_condition masked = {{flags}}, six = {{rest_of(flags, 6)}};
    refuse_type(select_into(indices, nullptr, nullptr), "selected has type i32, but items has");
    refuse(select_into(table, nullptr, nullptr), "selected has shape (6, 2)");
    refuse(lf_select(context, rows, &six, view_of(kept, 0, SHAPE(6, 2), (int64_t[]){1, 6}), nullptr,
                     nullptr, nullptr),
           "must be dense and row-major");
    refuse_type(select_into(nullptr, kept, nullptr), "indices must be i32 or i64, not f32");
    refuse(select_into(nullptr, retyped(table, LF_I32), nullptr), "must have rank 1");
    refuse(select_into(kept, nullptr, indices), "must hold one item");
    refuse(select_into(items, nullptr, nullptr), "overlaps items");
    refuse(select_into(kept, retyped(kept, LF_I32), nullptr), "overlaps selected");
    refuse(select_into(view_of(kept, 0, SHAPE(12), (int64_t[]){0}), nullptr, nullptr),
           "overlaps itself");
    refuse(select_by(masked, SELECT_OPTIONS(.count = count)), "overlaps count");
    refuse(
        lf_partition(context, items, &masked, 1, PARTS(kept, rest_of(kept, 1)), nullptr, nullptr),
        "overlaps parts[0]");
    refuse(lf_partition(context, items, &masked, 1, PARTS(kept, nullptr), count, nullptr),
           "one item for each part");
    refuse(lf_nonzero(context, items, retyped(table, LF_I32), nullptr, nullptr), "has rank 1");
    refuse(lf_unique_neighbours(context, nullptr, kept, count, nullptr), "keys is null");
    refuse(lf_unique_by_key(context, items, nullptr, kept, nullptr, count, nullptr),
           "values is null");
    refuse(lf_unique_by_key(context, items, rows, kept, nullptr, count, nullptr),
           "values has shape (6, 2)");
    refuse(lf_unique(context, rows, kept, nullptr, indices, nullptr, count, nullptr),
           "inverse has shape (12)");
    refuse(
        lf_unique(context, rows, kept, nullptr, nullptr, nullptr, nullptr, UNIQUE_OPTIONS(count)),
        "must have rank 1");
    lf_tensor *long_line = view_of(items, 0, SHAPE(1LL << 31), (int64_t[]){0});
    refuse_type(lf_run_length_encode(context, long_line, kept, indices, nullptr, count, nullptr),
                "2147483648");
    expect_no_harm();
}

static void a_bad_count_writes_nothing(void **) {
    make_operands(3000);
    for (int given = -1; given < 4000; given += 3002) {
        lf_tensor *bad = filled(LF_I32, SCALAR, given);
        expect_bad_data(select_by((lf_condition){{flags}}, SELECT_OPTIONS(.count = bad)), "count");
        expect_bad_data(
            lf_unique(context, items, kept, nullptr, indices, nullptr, count, UNIQUE_OPTIONS(bad)),
            "count");
    }
    expect_no_harm();
}

/* An output starts with what a large one got, and nothing follows that. */
static void expect_start(const lf_tensor *output, const lf_tensor *whole, int64_t room) {
    expect_items(view_of(output, 0, SHAPE(room), nullptr), fetch(whole));
    assert_true(is_blank(rest_of(output, room)));
}

static void a_small_output_is_filled_and_the_count_given(void **) {
    enum { ITEMS = 6000, RUNS = ITEMS / 2 };
    int16_t *pairs = host_memory(ITEMS * sizeof *pairs);
    for (int i = 0; i < ITEMS; i++)
        pairs[i] = (int16_t)(i / 2);
    lf_tensor *keys = tensor_of(LF_I16, SHAPE(ITEMS), pairs), *whole[3], *outputs[3], *some[3];
    lf_tensor *values = fractions(LF_U8, SHAPE(ITEMS, 3), 1), *rows = blank(LF_U8, SHAPE(RUNS, 3));
    const lf_type types[] = {LF_I16, LF_I32, LF_I64};
    for (int i = 0; i < 3; i++)
        whole[i] = blank(types[i], SHAPE(ITEMS));
    succeed(lf_run_length_encode(context, keys, whole[0], whole[1], whole[2], nullptr, nullptr));
    succeed(lf_unique_by_key(context, keys, values, nullptr, rows, nullptr, nullptr));
    for (int64_t room = 0; room < RUNS; room = 20 * room + 7) {
        for (int i = 0; i < 3; i++)
            some[i] = view_of(outputs[i] = blank(types[i], SHAPE(ITEMS)), 0, SHAPE(room), nullptr);
        count = blank(LF_I32, SCALAR);
        expect_bad_data(
            lf_run_length_encode(context, keys, some[0], some[1], some[2], count, nullptr),
            "3001 items");
        expect(count, RUNS);
        for (int i = 0; i < 3; i++)
            expect_start(outputs[i], whole[i], room);
        kept = blank(LF_U8, SHAPE(3 * RUNS));
        expect_bad_data(lf_unique_by_key(context, keys, values, nullptr,
                                         view_of(kept, 0, SHAPE(room, 3), nullptr), nullptr,
                                         nullptr),
                        "3000 items");
        expect_start(kept, rows, 3 * room);
        lf_condition low = WHERE(LF_LESS, int16_t, 10);
        expect_bad_data(
            lf_partition(context, keys, &low, 1, PARTS(nullptr, some[0]), nullptr, nullptr),
            "5980 items");
        expect_start(outputs[0], rest_of(keys, 20), room);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_conditions_and_options),
        cmocka_unit_test(wrong_outputs),
        cmocka_unit_test(a_bad_count_writes_nothing),
        cmocka_unit_test(a_small_output_is_filled_and_the_count_given),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
