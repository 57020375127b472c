/* A histogram refuses bad input, and names the cause. */
#include "support/fixture.h"

#define OPTIONS(...) (&(lf_histogram_options){sizeof(lf_histogram_options), __VA_ARGS__})
#define refuse(call, words) expect_error(call, LF_ERROR_ARGUMENT, words)
#define refuse_type(call, words) expect_error(call, LF_ERROR_TYPE, words)

static lf_tensor *samples, *counts;

static void make_operands(void) {
    samples = vector_of(LF_I32, NUMBERS(0, 1, 1, 3, 3, 3));
    counts = blank(LF_I64, SHAPE(4));
}

static void expect_usable_context(void) {
    succeed(lf_bincount(context, samples, counts, nullptr));
    expect(counts, 1, 2, 0, 3);
}

static lf_status within(lf_bin_range range) {
    return lf_histogram_even(context, samples, &range, 1, counts, nullptr);
}

static lf_status into(const lf_tensor *output) {
    return lf_bincount(context, samples, output, nullptr);
}

static lf_status between(const lf_tensor *edges) {
    return lf_histogram_edges(context, samples, edges, counts, nullptr);
}

static void wrong_operands(void **) {
    make_operands();
    refuse(lf_bincount(nullptr, samples, counts, nullptr), "context is null");
    refuse(lf_bincount(context, nullptr, counts, nullptr), "samples is null");
    refuse(into(nullptr), "counts is null");
    refuse(between(nullptr), "edges is null");
    refuse_type(lf_bincount(context, retyped(samples, LF_F32), counts, nullptr), "has type f32");
    refuse_type(lf_bincount(context, retyped(samples, LF_U4), counts, nullptr), "packed");
    refuse_type(into(retyped(counts, LF_F64)), "not f64");
    refuse(into(view_of(counts, 0, SHAPE(0), nullptr)), "counts has shape (0)");
    refuse(into(view_of(counts, 0, SCALAR, nullptr)), "counts has shape ()");
    refuse(into(view_of(counts, 0, SHAPE(1, 2, 2), nullptr)), "counts has shape (1, 2, 2)");
    refuse(into(view_of(counts, 0, SHAPE(LF_MAX_BINS + 1), (int64_t[]){0})), "1 to 16777216 bins");
    refuse(into(view_of(counts, 0, SHAPE(4), (int64_t[]){0})), "counts");
    refuse(into(samples), "overlap");
    refuse_type(lf_bincount(context, view_of(samples, 0, SHAPE(1LL << 31), (int64_t[]){0}),
                            retyped(counts, LF_I32), nullptr),
                "i32 counts cannot count a channel's 2147483648 samples");
    refuse(between(samples), "edges has shape (6), but counts of shape (4) need 5 edges");
    refuse(between(view_of(samples, 0, SHAPE(1, 5), nullptr)), "edges has shape (1, 5)");
    refuse_type(between(retyped(samples, LF_E5M2)), "storage format e5m2");
    refuse(between(view_of(retyped(counts, LF_I32), 0, SHAPE(5), nullptr)), "overlap");
    assert_true(is_blank(counts));
    expect_usable_context();
}

static void wrong_ranges_and_channels(void **) {
    make_operands();
    lf_bin_range ranges[] = {{{0}, {1}}, {{0}, {NAN}}};
    lf_tensor *table = view_of(samples, 0, SHAPE(3, 2), nullptr),
              *rows = view_of(counts, 0, SHAPE(2, 2), nullptr);
    refuse(lf_histogram_even(context, samples, nullptr, 1, counts, nullptr), "ranges is null");
    refuse(lf_histogram_even(context, samples, ranges, 2, counts, nullptr), "range_count is 2");
    refuse(lf_histogram_even(context, table, ranges, 2, rows, OPTIONS(.channel_axis = 1)),
           "ranges[1] is 0 to nan");
    refuse(within((lf_bin_range){{-1e308}, {1e308}}), "finite width");
    refuse(within((lf_bin_range){{2}, {1}}), "2 to 1, but must not fall");
    refuse(within((lf_bin_range){{.i64 = INT64_MAX}, {.i64 = INT64_MAX - 1}, LF_I64}),
           "must not fall");
    refuse_type(within((lf_bin_range){.type = LF_F32}), "not f32");
    refuse(lf_bincount(context, table, rows, nullptr),
           "2 channels, but samples has 3 along axis 0");
    refuse(lf_bincount(context, table, rows, OPTIONS(.channel_axis = 2)), "axis 2 is out of range");
    refuse(lf_bincount(context, table, counts, OPTIONS(.channel_axis = 1)), "no axis of channels");
    lf_tensor *count = vector_of(LF_I32, NUMBERS(1));
    refuse(lf_bincount(context, table, counts, OPTIONS(.count = count)), "must have rank 1");
    refuse(lf_bincount(context, samples, rows, OPTIONS(.count = count)), "no channels");
    assert_true(is_blank(counts));
    expect_usable_context();
}

/* The numbers of bins lead to each of a GPU's kernels. */
static void bad_counts_and_edges(void **) {
    make_operands();
    for (int64_t bins = 4; bins < 300000; bins *= 250) {
        lf_tensor *output = blank(LF_I32, SHAPE(bins));
        double *numbers = host_memory((size_t)(bins + 1) * sizeof *numbers);
        for (lf_type type = LF_I32; type; type = type == LF_I32 ? LF_U8 : 0) {
            lf_tensor *input = retyped(samples, type),
                      *count = vector_of(LF_I64, NUMBERS(type == LF_U8 ? -1 : 7));
            expect_bad_data(lf_bincount(context, input, output, OPTIONS(.count = count)), "count");
            assert_true(is_blank(output));
            for (int64_t i = 0; i <= bins; i++)
                numbers[i] = i < 3 ? (double)i : (double)(i - 4);
            expect_bad_data(lf_histogram_edges(context, input,
                                               vector_of(LF_F32, (number_list){bins + 1, numbers}),
                                               output, nullptr),
                            "edges[3]");
            assert_true(!on_cpu() || is_blank(output));
            output = blank(LF_I32, SHAPE(bins));
        }
    }
    expect_bad_data(between(vector_of(LF_F64, NUMBERS(0, 1, 2, 3, NAN))), "edges[4]");
    expect_usable_context();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_operands),
        cmocka_unit_test(wrong_ranges_and_channels),
        cmocka_unit_test(bad_counts_and_edges),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
