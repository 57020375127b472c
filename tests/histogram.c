/* Histograms against literal values, and against counts that follow from how the samples are made.
 */
#include "support/fixture.h"

#include <fenv.h>
#include <string.h>

#define OPTIONS(...) (&(lf_histogram_options){sizeof(lf_histogram_options), __VA_ARGS__})

static lf_tensor *within(const lf_tensor *samples, lf_bin_range range, int64_t bins) {
    lf_tensor *counts = blank(LF_I64, SHAPE(bins));
    succeed(lf_histogram_even(context, samples, &range, 1, counts, nullptr));
    return counts;
}

static lf_tensor *even(const lf_tensor *samples, double low, double high, int64_t bins) {
    return within(samples, (lf_bin_range){{low}, {high}}, bins);
}

static lf_tensor *between(const lf_tensor *samples, const lf_tensor *edges) {
    lf_tensor *counts = blank(LF_I32, SHAPE(items_of(edges) - 1));
    succeed(lf_histogram_edges(context, samples, edges, counts, nullptr));
    return counts;
}

static void integer_bins_are_exact(void **) {
    expect(even(vector_of(LF_I32, NUMBERS(2, 6, 7, 2, 3, 0, 2, 2, 6, 999)), 0, 12, 7), 1, 5, 0, 2,
           1, 0, 0);
    expect(even(vector_of(LF_I8, NUMBERS(-60, -1, 10, 63)), -60, 64, 4), 1, 1, 1, 1);
    expect(even(vector_of(LF_U16, NUMBERS(0, 1, 65535)), -65535, 131070, 3), 0, 2, 1);
    expect(even(vector_of(LF_I16, NUMBERS(0, 1, 2, 3)), 0, 2, 5), 1, 0, 1, 0, 1);
    expect(even(vector_of(LF_I32, NUMBERS(4, 5, 5, 6)), 5, 5, 3), 0, 2, 0);
    expect(even(vector_of(LF_I32, NUMBERS(-1, 0, 1, 1, 2, 3)), -0.5, 2.5, 3), 1, 2, 1);
    expect(even(vector_of(LF_U32, NUMBERS(0, 7)), -9, -1, 2), 0, 0);

    const uint64_t third = UINT64_MAX / 3;
    const uint64_t huge[] = {0, third, third + 1, 2 * third, 2 * third + 1, UINT64_MAX};
    lf_tensor *wide = tensor_of(LF_U64, SHAPE(6), huge);
    expect(even(wide, 0, 0x1p64, 3), 2, 2, 2);
    expect(within(wide, (lf_bin_range){{.u64 = 0}, {.u64 = UINT64_MAX}, LF_U64}, 3), 1, 2, 3);
    const int64_t close[] = {INT64_MIN, INT64_MAX - 3, INT64_MAX - 2, INT64_MAX - 1, INT64_MAX};
    expect(within(tensor_of(LF_I64, SHAPE(5), close),
                  (lf_bin_range){{.i64 = INT64_MAX - 2}, {.i64 = INT64_MAX}, LF_I64}, 2),
           1, 2);
}

/* NumPy's edge 3 of ten, from 0 to 1, is the f64 after 0.3. */
static void float_bins_are_numpys(void **) {
    number_list tenths =
        NUMBERS(0.1, 0.2, 0.3, 0.6, 0.7, 1, -0.0, NAN, -NAN, INFINITY, -1e-7, 1.001);
    expect(even(vector_of(LF_F64, tenths), 0, 1, 10), 1, 1, 2, 0, 0, 1, 1, 0, 0, 1);
    expect(even(vector_of(LF_F32, tenths), 0, 1, 10), 1, 1, 1, 1, 0, 0, 1, 1, 0, 1);
    expect(even(vector_of(LF_F16, tenths), 0, 1, 10), 1, 1, 1, 1, 0, 0, 1, 1, 0, 1);
    expect(even(vector_of(LF_BF16, NUMBERS(0.7, 0.3, 1)), 0, 1, 10), 0, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    expect(even(vector_of(LF_E4M3FN, NUMBERS(-1, 0.25, 448, NAN)), -1, 1, 2), 1, 1);
    expect(even(vector_of(LF_F32, NUMBERS(2.4, 2.5, 3, 3.5)), 3, 3, 2), 1, 2);
}

/* Rounded down, the step would make edge 3 no more than 0.3. */
static void the_callers_rounding_does_not_count(void **) {
    lf_tensor *sample = vector_of(LF_F64, NUMBERS(0.3));
    fesetround(FE_DOWNWARD);
    lf_tensor *counts = even(sample, 0, 1, 10);
    int rounding = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(rounding, FE_DOWNWARD);
    expect(counts, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0);
}

/* Each edge and the float before it fall on either side, so every bin gets two samples. */
static void expect_edges_to_part(lf_type type, double low, double high, int64_t bins) {
    void *samples = host_memory((size_t)(2 * bins + 2) * sizeof(double));
    int64_t *twos = host_memory((size_t)bins * sizeof *twos);
    for (int64_t i = 0; i <= bins; i++) {
        uint64_t edge =
            item_from(type, i == bins ? high : (double)i * ((high - low) / (double)bins) + low);
        double value = item_to_double(type, edge);
        uint64_t before = value > 0 ? edge - 1 : value < 0 ? edge + 1 : item_from(type, -0.0) + 1;
        set_item(type, samples, 2 * i, i == bins ? item_from(type, NAN) : edge);
        set_item(type, samples, 2 * i + 1, before);
        twos[LF_MINIMUM(i, bins - 1)] = 2;
    }
    expect_items(even(tensor_of(type, SHAPE(2 * bins + 2), samples), low, high, bins), twos);
}

static void floats_beside_every_edge(void **) {
    expect_edges_to_part(LF_F16, -0.7, 1.3, 300);
    for (lf_type type = LF_F32; type; type = type == LF_F32 ? LF_F64 : 0) {
        expect_edges_to_part(type, -1, 1, 10);
        expect_edges_to_part(type, -0.1, 7.3, 1000);
        expect_edges_to_part(type, 1000, 1001, 7001);
        expect_edges_to_part(type, -3e-38, 1e-39, 77);
        expect_edges_to_part(type, 0.1, 0.9, on_emulator() ? 20000 : 300007);
    }
}

static void given_edges(void **) {
    lf_tensor *floats =
        vector_of(LF_F32, NUMBERS(-INFINITY, -1, -0.0, 0, 0.1, 2, INFINITY, NAN, -NAN));
    expect(between(floats, vector_of(LF_F32, NUMBERS(-INFINITY, 0, 0.1, INFINITY))), 2, 2, 3);
    expect(between(floats, vector_of(LF_F64, NUMBERS(-1, -0.0, -0.0, 0.10000001, 2, 2))), 1, 0, 3,
           0, 1);
    expect(between(floats, vector_of(LF_I8, NUMBERS(0, 2))), 4);
    for (lf_type type = LF_I8; type; type = type == LF_I8 ? LF_I64 : 0) {
        lf_tensor *whole = vector_of(type, NUMBERS(-128, -2, -1, 0, 1, 127));
        expect(between(whole, vector_of(LF_F64, NUMBERS(-1e30, -1.5, 0.5, 1e30, 1e31))), 2, 2, 2,
               0);
        expect(between(whole, vector_of(LF_U64, NUMBERS(0, 127, 0x1p63))), 2, 1);
    }
    const int64_t odd[] = {(1LL << 53) + 1, INT64_MAX};
    expect(between(tensor_of(LF_I64, SHAPE(2), odd),
                   vector_of(LF_F64, NUMBERS(0x1p53, 0x1p53 + 2, 0x1p63))),
           1, 1);
}

static void bincounts_and_counts(void **) {
    lf_tensor *samples = vector_of(LF_I16, NUMBERS(1, 3, -1, 1, 4, 0)),
              *counts = blank(LF_U32, SHAPE(4));
    succeed(lf_bincount(context, samples, counts, nullptr));
    expect(counts, 1, 2, 0, 1);
    succeed(lf_bincount(context, view_of(samples, 5, SHAPE(6), (int64_t[]){-1}), counts,
                        OPTIONS(.count = vector_of(LF_I32, NUMBERS(3)))));
    expect(counts, 1, 1, 0, 0);
    succeed(lf_bincount(context, view_of(samples, 0, SHAPE(0, 3), nullptr), counts, nullptr));
    expect(counts, 0, 0, 0, 0);
    succeed(lf_bincount(context, retyped(vector_of(LF_U8, NUMBERS(0, 1, 2, 255)), LF_BOOL), counts,
                        nullptr));
    expect(counts, 1, 3, 0, 0);
}

/* Channel c of pixel p is 10 c + p % 4, and the fourth channel is padding. */
static void channels_with_ranges_of_their_own(void **) {
    enum { PIXELS = 4000, EACH = PIXELS / 4 };
    const lf_bin_range ranges[] = {{{0}, {4}}, {{10}, {11}}, {{21.5}, {25}}};
    double *numbers = host_memory(4 * PIXELS * sizeof *numbers);
    for (int i = 0; i < 4 * PIXELS; i++)
        numbers[i] = i % 4 * 10 + i / 4 % 4;
    for (lf_type type = LF_U8; type; type = type == LF_U8 ? LF_F32 : 0) {
        lf_tensor *all = vector_of(type, (number_list){4 * PIXELS, numbers}),
                  *counts = blank(LF_I64, SHAPE(3, 2));
        lf_tensor *pixels = view_of(all, 0, SHAPE(PIXELS, 3), (int64_t[]){4, 1});
        succeed(lf_histogram_even(context, pixels, ranges, 3, counts, OPTIONS(.channel_axis = -1)));
        expect(counts, 2 * EACH, 2 * EACH, EACH, EACH, 2 * EACH, 0);
        succeed(lf_histogram_even(context, pixels, &(lf_bin_range){{1}, {21}}, 1, counts,
                                  OPTIONS(.channel_axis = 1)));
        expect(counts, 3 * EACH, 0, EACH, 3 * EACH, 0, 2 * EACH);
        lf_tensor *edges = vector_of(LF_I32, NUMBERS(0, 1, 2, 0, 13, 13, 0, 1, 2));
        succeed(lf_histogram_edges(context, view_of(all, 0, SHAPE(3, PIXELS), (int64_t[]){1, 4}),
                                   view_of(edges, 0, SHAPE(3, 3), nullptr), counts, nullptr));
        expect(counts, EACH, 2 * EACH, 3 * EACH, EACH, 0, 0);
    }
}

/* Half of the samples share three bins, so that blocks share their buckets. */
static void the_most_bins_with_a_few_hot_ones(void **) {
    if (on_cpu() && tested->options.threads % 2 == 0)
        skip();
    enum { SAMPLES = 100000 };
    int64_t bins = on_emulator() ? LF_MAX_BINS / 16 : LF_MAX_BINS;
    int32_t *samples = host_memory(SAMPLES * sizeof *samples),
            *wanted = host_memory((size_t)bins * sizeof *wanted);
    generator random = {1};
    for (int i = 0; i < SAMPLES; i++) {
        samples[i] =
            (int32_t)(i % 2 ? random_between(&random, 0, bins - 1) : i % 3 * ((bins - 1) / 2) + 1);
        wanted[samples[i]]++;
    }
    lf_tensor *counts = tensor_of(LF_I32, SHAPE(bins), wanted);
    succeed(lf_bincount(context, tensor_of(LF_I32, SHAPE(SAMPLES), samples), counts, nullptr));
    assert_true(memcmp(fetch(counts), wanted, (size_t)bins * sizeof *wanted) == 0);
}

static void counts_past_32_bits(void **) {
    if (!is_gpu(tested))
        skip();
    const int64_t length = (1LL << 32) + 1;
    lf_tensor *bytes = filled(LF_U8, SHAPE(length + 1), 1);
    store(view_of(bytes, length, SCALAR, nullptr), &(uint8_t){2});
    expect(even(bytes, 0, 3, 3), 0, 0x1p32 + 1, 1);
    lf_tensor *rows =
        view_of(vector_of(LF_I32, NUMBERS(1, 1, 1, 0)), 0, SHAPE(1LL << 31, 4), (int64_t[]){0, 1});
    expect(even(rows, 0, 2, 2), 0x1p31, 0x3p31);
    expect(view_of(even(rows, 0, 1 << 20, 1 << 20), 0, SHAPE(3), nullptr), 0x1p31, 0x3p31, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_bins_are_exact),
        cmocka_unit_test(float_bins_are_numpys),
        cmocka_unit_test(the_callers_rounding_does_not_count),
        cmocka_unit_test(floats_beside_every_edge),
        cmocka_unit_test(given_edges),
        cmocka_unit_test(bincounts_and_counts),
        cmocka_unit_test(channels_with_ranges_of_their_own),
        cmocka_unit_test(the_most_bins_with_a_few_hot_ones),
        cmocka_unit_test(counts_past_32_bits),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
