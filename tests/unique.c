/* What unique and run-length encoding mean, as literal values. */
#include "support/compaction.h"

static lf_tensor *unique, *lengths, *offsets, *inverse, *count;

static void make_outputs(const lf_tensor *keys) {
    unique = blank(keys->type, SHAPE(items_of(keys)));
    lengths = blank(LF_I32, SHAPE(items_of(keys)));
    offsets = blank(LF_I64, SHAPE(items_of(keys) + 1));
    inverse = blank(LF_I32, SHAPE(items_of(keys)));
    count = blank(LF_I32, SCALAR);
}

static void encode(const lf_tensor *keys, const lf_unique_options *options) {
    make_outputs(keys);
    succeed(lf_run_length_encode(context, keys, unique, lengths, offsets, count, options));
}

static void every_type_has_runs_and_distinct_keys(void **) {
    for (int i = 0; i < TYPE_COUNT; i++) {
        if (all_types[i] == LF_BOOL || is_packed(all_types[i]))
            continue;
        lf_tensor *keys = vector_of(all_types[i], NUMBERS(2, 2, 4, 1, 1, 1, 2));
        encode(keys, nullptr);
        expect_only(unique, 2, 4, 1, 2);
        expect_only(lengths, 2, 1, 3, 1);
        expect_only(offsets, 0, 2, 3, 6, 7);
        expect(count, 4);
        make_outputs(keys);
        succeed(lf_unique(context, keys, unique, offsets, inverse, lengths, count, nullptr));
        expect_only(unique, 1, 2, 4);
        expect_only(offsets, 3, 0, 2);
        expect(inverse, 1, 1, 2, 0, 0, 0, 1);
        expect_only(lengths, 3, 3, 1);
        expect(count, 3);
    }
}

static void nans_are_one_value_and_so_are_zeros(void **) {
    for (int i = 0; i < FLOAT_TYPE_COUNT; i++) {
        lf_type type = all_types[i];
        uint64_t nan = ~0ULL >> (64 - width_of(type)), bits[7];
        const double numbers[] = {3, 3, -0.0, 0, NAN, NAN, 3};
        for (int place = 0; place < 7; place++)
            set_item(type, bits, place, place == 4 ? nan : item_from(type, numbers[place]));
        lf_tensor *keys = tensor_of(type, SHAPE(7), bits);
        encode(keys, nullptr);
        expect_only(offsets, 0, 2, 4, 6, 7);
        succeed(lf_unique(context, keys, unique, nullptr, inverse, nullptr, count, nullptr));
        expect(view_of(unique, 0, SHAPE(2), nullptr), -0.0, 3);
        assert_int_equal(item_at(type, fetch(unique), 2), nan);
        expect(inverse, 1, 1, 0, 0, 2, 2, 1);
    }
}

static void bytes_are_equal_by_their_values(void **) {
    lf_tensor *bytes = vector_of(LF_U8, NUMBERS(0, 0x80, 0x10, 0x08, 0xFF, 0x7F));
    encode(retyped(bytes, LF_BOOL), nullptr);
    expect_only(lengths, 1, 5);
    encode(retyped(bytes, LF_E4M3FN), nullptr);
    expect_only(lengths, 2, 1, 1, 2);
    encode(retyped(bytes, LF_E4M3FNUZ), nullptr);
    expect(count, 6);
    encode(retyped(bytes, LF_E2M1_PADDED), nullptr);
    expect_only(lengths, 4, 2);
    encode(retyped(bytes, LF_I4_PADDED), nullptr);
    expect_only(lengths, 3, 1, 2);
}

static void values_of_any_width_follow_the_heads(void **) {
    lf_tensor *keys = vector_of(LF_I64, NUMBERS(0x1p32, 0x1p32, 0, 0));
    lf_tensor *numbers = vector_of(LF_F16, NUMBERS(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
    lf_tensor *values = view_of(numbers, 0, SHAPE(4, 3), nullptr),
              *kept = blank(LF_F16, SHAPE(4, 3));
    make_outputs(keys);
    succeed(lf_unique_by_key(context, keys, values, unique, kept, count, nullptr));
    expect_only(unique, 0x1p32, 0);
    expect_only(kept, 1, 2, 3, 7, 8, 9);
    expect(count, 2);
}

static void a_count_no_keys_and_any_layout(void **) {
    lf_tensor *keys = vector_of(LF_U16, NUMBERS(5, 9, 9, 5, 9, 1));
    encode(keys, UNIQUE_OPTIONS(filled(LF_I32, SCALAR, 2)));
    expect_only(lengths, 1, 1);
    encode(view_of(keys, 0, SHAPE(0), nullptr), nullptr);
    expect(offsets, 0);
    expect(count, 0);
    make_outputs(keys);
    succeed(lf_unique(context, keys, unique, nullptr, inverse, nullptr, nullptr,
                      UNIQUE_OPTIONS(filled(LF_I64, SCALAR, 4))));
    expect_only(unique, 5, 9);
    expect_only(inverse, 0, 1, 1, 0);

    lf_tensor *turned = view_of(keys, 0, SHAPE(3, 2), (int64_t[]){1, 3}); /* 5 5 9 9 9 1 */
    succeed(lf_unique_neighbours(context, turned, unique, count, nullptr));
    expect_only(unique, 5, 9, 1);
    succeed(lf_unique(context, turned, nullptr, offsets,
                      view_of(inverse, 0, SHAPE(3, 2), turned->strides), nullptr, nullptr,
                      nullptr));
    expect_only(offsets, 5, 0, 2);
    expect(inverse, 1, 2, 2, 1, 2, 0);
}

/* The head before a tile lies one, two or three levels of the GPU's counters away. */
static void runs_span_many_tiles(void **) {
    const int64_t items = on_emulator() ? 5 << 17 : 20 << 20;
    const double heads[] = {0, 70, 9000, (double)items / 2 + 1, (double)items - 1};
    uint8_t *bytes = host_memory((size_t)items);
    for (int64_t i = 0, run = 0; i < items; i++)
        bytes[i] = (uint8_t)(run += run < 5 && (double)i == heads[run]);
    lf_tensor *keys = tensor_of(LF_U8, SHAPE(items), bytes);
    lengths = blank(LF_I64, SHAPE(8));
    succeed(lf_run_length_encode(context, keys, nullptr, lengths, nullptr, nullptr, nullptr));
    expect_only(lengths, 70, 8930, heads[3] - 9000, heads[4] - heads[3], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_has_runs_and_distinct_keys),
        cmocka_unit_test(nans_are_one_value_and_so_are_zeros),
        cmocka_unit_test(bytes_are_equal_by_their_values),
        cmocka_unit_test(values_of_any_width_follow_the_heads),
        cmocka_unit_test(a_count_no_keys_and_any_layout),
        cmocka_unit_test(runs_span_many_tiles),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
