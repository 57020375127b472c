/* Run-length decode against literal values, skewed lengths, and bad input. */
#include "support/ordered.h"

#define OPTIONS(...) (&(lf_decode_options){sizeof(lf_decode_options), __VA_ARGS__})
#define refuse(call, words) expect_error(call, LF_ERROR_ARGUMENT, words)
#define refuse_type(call, words) expect_error(call, LF_ERROR_TYPE, words)

static lf_status decode(const lf_tensor *values, const lf_tensor *lengths, const lf_tensor *output,
                        const lf_tensor *total) {
    return lf_run_length_decode(context, values, lengths, output, total, nullptr);
}

static void values_repeat_and_the_rest_stays(void **) {
    lf_tensor *values = vector_of(LF_I16, NUMBERS(7, 8, 9, 6)),
              *lengths = vector_of(LF_I32, NUMBERS(0, 2, 0, 3));
    lf_tensor *output = filled(LF_I16, SHAPE(6), 1), *total = blank(LF_I64, SCALAR);
    succeed(decode(values, lengths, nullptr, total));
    expect(total, 5);
    succeed(lf_run_length_decode(context, values, lengths, output, total,
                                 OPTIONS(.count = filled(LF_I32, SCALAR, 3))));
    expect(output, 8, 8, 1, 1, 1, 1);
    expect(total, 2);
    succeed(decode(values, lengths, output, nullptr));
    expect(output, 8, 8, 6, 6, 6, 1);
    succeed(decode(view_of(values, 0, SHAPE(2, 2), nullptr), vector_of(LF_I64, NUMBERS(1, 2)),
                   view_of(output, 0, SHAPE(3, 2), nullptr), nullptr));
    expect(output, 7, 8, 9, 6, 9, 6);
    succeed(decode(blank(LF_I16, SHAPE(0)), blank(LF_I32, SHAPE(0)), output, total));
    expect(total, 0);
}

/* So many that a GPU measures them first. */
enum { MANY_RUNS = 50000 };

static void one_long_run_among_empty_ones(void **) {
    enum { ITEMS = 100000 };
    int32_t *lengths = host_memory(MANY_RUNS * sizeof *lengths);
    lengths[3] = lengths[MANY_RUNS - 1] = 1;
    lengths[30001] = ITEMS - 2;
    lf_tensor *values = fractions(LF_F32, SHAPE(MANY_RUNS), 1),
              *output = blank(LF_F32, SHAPE(ITEMS));
    const float *given = fetch(values);
    float *expected = host_memory(ITEMS * sizeof *expected);
    for (int i = 0; i < ITEMS; i++)
        expected[i] = given[i == 0 ? 3 : i == ITEMS - 1 ? MANY_RUNS - 1 : 30001];
    succeed(decode(values, tensor_of(LF_I32, SHAPE(MANY_RUNS), lengths), output, nullptr));
    expect_items(output, expected);
}

static void a_short_output_is_filled_and_the_total_reported(void **) {
    lf_tensor *values = vector_of(LF_U8, NUMBERS(7, 8, 9)), *room = filled(LF_U8, SHAPE(5), 1);
    lf_tensor *output = view_of(room, 0, SHAPE(4), nullptr), *total = blank(LF_I64, SCALAR);
    expect_bad_data(decode(values, vector_of(LF_I32, NUMBERS(3, 2, 1)), output, total),
                    "holds 4 items, but the lengths add up to 6", "it needed 6 items");
    expect(room, 7, 7, 7, 8, 1);
    expect(total, 6);
    lf_tensor *narrow = blank(LF_I32, SCALAR);
    expect_bad_data(decode(values, vector_of(LF_I64, NUMBERS(1, 0x1p32, 0)), output, narrow),
                    "add up to 4294967297", "needed 4294967297 items");
    expect(room, 7, 8, 8, 8, 1);
    expect(narrow, INT32_MAX);
    lf_tensor *wrapping = tensor_of(LF_I64, SHAPE(3), (int64_t[]){2, INT64_MAX, INT64_MAX});
    expect_bad_data(decode(values, wrapping, output, nullptr), "2^56 - 1 or more", "too small");
    expect(room, 7, 7, 8, 8, 1);
}

static void a_negative_length_writes_nothing(void **) {
    lf_tensor *lengths = filled(LF_I32, SHAPE(MANY_RUNS), 1), *total = blank(LF_I64, SCALAR);
    lf_tensor *output = blank(LF_I32, SHAPE(MANY_RUNS)),
              *few = view_of(lengths, 9000, SHAPE(5), nullptr);
    store(view_of(lengths, 9002, SCALAR, nullptr), &(int32_t){-1});
    store(view_of(lengths, 40000, SCALAR, nullptr), &(int32_t){-2});
    expect_bad_data(decode(lengths, lengths, output, total), "lengths[9002] is -1", "copy 9002 of");
    expect_bad_data(decode(few, few, output, total), "lengths[2] is -1", "copy 2 of");
    assert_true(is_blank(output) && is_blank(total));
}

static void wrong_arguments(void **) {
    lf_tensor *ones = filled(LF_I32, SHAPE(6), 1), *output = blank(LF_I32, SHAPE(6));
    refuse(decode(ones, ones, nullptr, nullptr), "both null");
    refuse(decode(ones, view_of(ones, 0, SHAPE(2, 3), nullptr), output, nullptr),
           "lengths must have rank 1");
    refuse(decode(view_of(ones, 0, SHAPE(5), nullptr), ones, output, nullptr),
           "values has shape (5), but must have shape (6)");
    refuse(decode(ones, ones, view_of(output, 0, SHAPE(3, 2), nullptr), nullptr),
           "output has shape (3, 2)");
    refuse(decode(output, ones, output, nullptr), "overlaps values");
    refuse_type(decode(ones, retyped(ones, LF_U32), output, nullptr), "lengths must be i32 or i64");
    refuse_type(decode(ones, ones, retyped(output, LF_F32), nullptr), "output has type f32");
    refuse_type(decode(ones, ones, nullptr, blank(LF_I32, SCALAR)), "total is i32");
    expect_bad_data(lf_run_length_decode(context, ones, ones, output, nullptr,
                                         OPTIONS(.count = filled(LF_I32, SCALAR, 7))),
                    "count is 7", "count was negative or past");
    assert_true(is_blank(output));
}

static void past_32_bits(void **) {
    skip_unless_on_a_card();
    int64_t length = (1LL << 32) + 5;
    lf_tensor *output = blank(LF_U8, SHAPE(length)), *copy = blank(LF_U8, SHAPE(length)),
              *total = blank(LF_I64, SCALAR);
    succeed(decode(vector_of(LF_U8, NUMBERS(1, 4, 9)), vector_of(LF_I64, NUMBERS(0x1p32 + 2, 2, 1)),
                   output, nullptr));
    lf_tensor *ones = view_of(filled(LF_I32, SCALAR, 1), 0, SHAPE(length), (int64_t[]){0});
    succeed(decode(output, ones, copy, total));
    expect(view_of(copy, length - 4, SHAPE(4), nullptr), 1, 4, 4, 9);
    expect(reduced(LF_SUM, copy, nullptr), 0x1p32 + 19);
    expect(total, 0x1p32 + 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_repeat_and_the_rest_stays),
        cmocka_unit_test(one_long_run_among_empty_ones),
        cmocka_unit_test(a_short_output_is_filled_and_the_total_reported),
        cmocka_unit_test(a_negative_length_writes_nothing),
        cmocka_unit_test(wrong_arguments),
        cmocka_unit_test(past_32_bits),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
