/* What a batched copy means, as literal values and at every alignment, and what it refuses. */
#include "support/indexing.h"

#include <string.h>

#define OPTIONS(...) (&(lf_copy_options){sizeof(lf_copy_options), __VA_ARGS__})

static void ranges_count_rows_of_any_width_and_stride(void **) {
    lf_tensor *input = vector_of(LF_F32, NUMBERS(1, 2, 3, 4, 5, 6)),
              *output = filled(LF_F32, SHAPE(6), 0);
    lf_tensor *lengths = vector_of(LF_I32, NUMBERS(2, 0, 3));
    succeed(lf_copy_ranges(context, input, INDICES(4, 6, 3), lengths, INDICES(0, 6, 3), output,
                           nullptr));
    expect(output, 5, 6, 0, 4, 5, 6);
    lf_tensor *backward = view_of(input, 4, SHAPE(3, 2), (int64_t[]){-2, 1});
    succeed(lf_copy_ranges(context, backward, INDICES(1), INDICES(2), INDICES(0),
                           view_of(output, 0, SHAPE(2, 2), (int64_t[]){3, 1}), nullptr));
    expect(output, 3, 4, 0, 1, 2, 6);
}

static void every_alignment_and_short_length(void **) {
    enum { LENGTHS = 40, RANGES = 16 * 16 * LENGTHS, ROOM = 64, INPUT = 15 + LENGTHS - 1 };
    int64_t *from = host_memory(3 * sizeof(int64_t[RANGES])), *lengths = from + RANGES,
            *to = lengths + RANGES;
    uint8_t bytes[INPUT], *expected = host_memory((size_t)RANGES * ROOM);
    for (int i = 0; i < INPUT; i++)
        bytes[i] = (uint8_t)(i + 1);
    for (int64_t i = 0; i < RANGES; i++) {
        from[i] = i % 16;
        to[i] = i * ROOM + i / 16 % 16;
        lengths[i] = i / 256;
        memcpy(expected + to[i], bytes + from[i], (size_t)lengths[i]);
    }
    lf_tensor *output = filled(LF_U8, SHAPE((int64_t)RANGES * ROOM), 0);
    succeed(lf_copy_ranges(context, tensor_of(LF_U8, SHAPE(INPUT), bytes),
                           tensor_of(LF_I64, SHAPE(RANGES), from),
                           tensor_of(LF_I64, SHAPE(RANGES), lengths),
                           tensor_of(LF_I64, SHAPE(RANGES), to), output, nullptr));
    expect_items(output, expected);
}

static void a_bad_range_is_left_out_whole(void **) {
    static const double ranges[][3] = {{0, -1, 1}, {-1, 1, 1}, {0, 1, -1},          {2, 2, 1},
                                       {0, 3, 2},  {4, 0, 0},  {0x1p62, 0x1p62, 0}, {0, 0x1p32, 0}};
    lf_tensor *input = vector_of(LF_U8, NUMBERS(1, 2, 3));
    for (size_t i = 0; i < LF_LENGTH(ranges); i++) {
        lf_tensor *output = filled(LF_U8, SHAPE(4), 0);
        expect_bad_data(lf_copy_ranges(context, input, INDICES(2, ranges[i][0], 0),
                                       INDICES(1, ranges[i][1], 1), INDICES(0, ranges[i][2], 3),
                                       output, nullptr),
                        "range 1 has length", "copy 1 of");
        expect(output, 3, 0, 0, 1);
    }
}

static void a_count_limits_the_ranges(void **) {
    lf_tensor *input = vector_of(LF_U8, NUMBERS(1, 2, 3)), *output = filled(LF_U8, SHAPE(3), 0);
    lf_tensor *starts = INDICES(1, 0, -1), *lengths = INDICES(1, 1, 1);
    expect_bad_data(
        lf_copy_ranges(context, input, starts, lengths, starts, output, OPTIONS(INDICES(4))),
        "count is 4", "count");
    expect(output, 0, 0, 0);
    succeed(lf_copy_ranges(context, input, starts, lengths, starts, output, OPTIONS(INDICES(1))));
    expect(output, 0, 2, 0);
}

static void wrong_arguments_are_refused(void **) {
    lf_tensor *input = filled(LF_I32, SHAPE(4, 3), 1), *output = blank(LF_I32, SHAPE(4, 3)),
              *one = INDICES(1);
    refuse(lf_copy_ranges(context, input, one, nullptr, one, output, nullptr), "lengths is null");
    refuse(lf_copy_ranges(context, input, INDICES(0, 1), one, one, output, nullptr),
           "input_starts has shape (2)");
    refuse(lf_copy_ranges(context, input, one, one, input, output, nullptr), "must have rank 1");
    refuse(lf_copy_ranges(context, input, one, one, one, input, nullptr), "overlaps input");
    refuse(lf_copy_ranges(context, input, one, one, one, view_of(output, 0, SHAPE(6, 2), nullptr),
                          nullptr),
           "only axis 0 may differ");
    refuse(lf_copy_ranges(context, input, one, one, one,
                          view_of(output, 0, SHAPE(4, 3), (int64_t[]){1, 4}), nullptr),
           "dense and row-major");
    refuse(
        lf_copy_ranges(context, view_of(input, 0, SCALAR, nullptr), one, one, one, output, nullptr),
        "input has rank 0");
    refuse_type(lf_copy_ranges(context, input, one, retyped(one, LF_F64), one, output, nullptr),
                "not f64");
    refuse_type(lf_copy_ranges(context, input, one, one, one, retyped(output, LF_U32), nullptr),
                "output has type u32");
    assert_true(is_blank(output));
}

static void a_range_passes_32_bits(void **) {
    if (!is_gpu(tested))
        skip();
    lf_tensor *input = filled(LF_U8, SHAPE(PAST_32_BITS), 1),
              *output = filled(LF_U8, SHAPE(PAST_32_BITS + 4), 0);
    store(view_of(input, PAST_32_BITS - 1, SCALAR, nullptr), &(uint8_t){7});
    succeed(lf_copy_ranges(context, input, INDICES(0, 0x1p32), INDICES(0x1p32 + 1, 1),
                           INDICES(3, 0), output, nullptr));
    expect(view_of(output, 0, SHAPE(4), nullptr), 7, 0, 0, 1);
    expect(view_of(output, PAST_32_BITS + 1, SHAPE(3), nullptr), 1, 7, 0);
    expect(reduced(LF_SUM, output, nullptr), 0x1p32 + 14);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_count_rows_of_any_width_and_stride),
        cmocka_unit_test(every_alignment_and_short_length),
        cmocka_unit_test(a_bad_range_is_left_out_whole),
        cmocka_unit_test(a_count_limits_the_ranges),
        cmocka_unit_test(wrong_arguments_are_refused),
        cmocka_unit_test(a_range_passes_32_bits),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
