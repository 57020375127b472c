/* Lines whose keys are made to mislead the CPU's top-k: its samples, its minima and its pivots.
 * Drawn cases hardly ever do. A counting sort gives the results. */
#include "ops/sort/cpu/samples.h"
#include "ops/topk/cpu/tuning.h"
#include "support/fixture.h"

#include <string.h>

enum { LONG_LINE = 2 * LF_TOPK_SHARED_KEYS + 77, HELD_LINE = LF_TOPK_HELD_KEYS - 3, RANKS = 60000 };

/* Keys are made from ranks under RANKS. */
typedef int32_t pattern(generator *random, int64_t index, int64_t length, bool sampled);

static int32_t any(generator *random) { return (int32_t)random_between(random, 100, RANKS - 101); }

static int32_t low_samples(generator *random, int64_t, int64_t, bool sampled) {
    return sampled ? any(random) % 100 : any(random);
}

static int32_t high_samples(generator *random, int64_t, int64_t, bool sampled) {
    return sampled ? RANKS - 1 - any(random) % 100 : any(random);
}

/* All other keys lie between the bounds of the median. */
static int32_t outlying_samples(generator *random, int64_t index, int64_t length, bool sampled) {
    return (one_in(random, 2) ? low_samples : high_samples)(random, index, length, sampled);
}

/* One part has all the candidates. */
static int32_t falling(generator *, int64_t index, int64_t length, bool) {
    return (int32_t)((length - 1 - index) * RANKS / length);
}

static int32_t late_ties(generator *random, int64_t index, int64_t length, bool) {
    return index < length / 3 ? any(random) : index % 5000 ? 50 : 0;
}

static int32_t extremes(generator *random, int64_t, int64_t, bool) {
    return one_in(random, 2) ? 0 : RANKS - 1;
}

/* One group has all the low keys, so its minimum hides them. */
static int32_t one_low_group(generator *random, int64_t index, int64_t, bool) {
    return index % 4 ? RANKS / 2 + any(random) / 2 : any(random) / 2;
}

static int32_t bad_pivots(generator *random, int64_t index, int64_t length, bool) {
    return index % (length / 16) < 16 ? 0
           : index < 35               ? 1 << (index - 16) % 16
                                      : 1 + any(random) % 3;
}

/* The first and the last rank are the least and the greatest of the type. */
static uint64_t key_of(lf_type type, int32_t rank) {
    uint64_t top = UINT64_MAX >> (64 - width_of(type));
    return rank == RANKS - 1 ? top : (uint64_t)rank * (top / RANKS);
}

/* Marks the keys that the sample for this k takes: see sample.c. */
static void mark_sample(bool *sampled, int64_t length, int64_t k) {
    int64_t weight = length + LF_TOPK_SAMPLE_WEIGHT * LF_MINIMUM(k, length / 2);
    int64_t stretch = length / (int64_t)sqrt((double)weight);
    for (int32_t i = 0; i < length / stretch; i++)
        sampled[lf_sort_sample_place(i, stretch)] = true;
}

static void check_line(pattern *make, lf_type type, int64_t length, int64_t k) {
    bool *sampled = host_memory((size_t)length);
    int32_t *ranks = host_memory((size_t)length * sizeof *ranks),
            *order = host_memory((size_t)length * sizeof *order);
    int32_t *starts = host_memory((RANKS + 1) * sizeof *starts);
    lf_tensor *keys = tensor_of(type, SHAPE(length), nullptr);
    generator random = {(uint64_t)k};
    mark_sample(sampled, length, k);
    for (int64_t i = 0; i < length; i++) {
        ranks[i] = make(&random, i, length, sampled[i]);
        set_item(type, keys->data, i, key_of(type, ranks[i]));
        starts[ranks[i] + 1]++;
    }
    for (int32_t rank = 0; rank < RANKS; rank++)
        starts[rank + 1] += starts[rank];
    for (int32_t i = 0; i < length; i++)
        order[starts[ranks[i]]++] = i;

    lf_tensor *indices = blank(LF_I32, SHAPE(k)), *index = blank(LF_I32, SCALAR);
    succeed(lf_topk(context, keys, k, nullptr, indices, nullptr));
    assert_true(memcmp(indices->data, order, (size_t)k * sizeof *order) == 0);
    succeed(lf_kth(context, keys, k, nullptr, index, nullptr));
    expect(index, order[k - 1]);
}

static void check(pattern *make, int64_t length) {
    static const lf_type types[] = {LF_U32, LF_U64, LF_U16};
    const int64_t ks[] = {5, 1000, length / 2, length * 7 / 10, length - 2};
    for (size_t i = 0; i < LF_LENGTH(ks); i++)
        check_line(make, types[(i + (size_t)tested->options.threads) % LF_LENGTH(types)], length,
                   ks[i]);
}

static void samples_that_mislead(void **) {
    check(low_samples, LONG_LINE);
    check(high_samples, LONG_LINE);
    check(outlying_samples, LONG_LINE);
}

static void crowded_parts_and_ties(void **) {
    check(falling, LONG_LINE);
    check(late_ties, LONG_LINE);
    check(extremes, LONG_LINE);
}

static void minima_and_pivots_that_mislead(void **) {
    check(one_low_group, HELD_LINE);
    check(bad_pivots, HELD_LINE);
    check(extremes, HELD_LINE);
}

/* The greatest key is also what an empty list holds. */
static void short_lines_of_the_greatest_key(void **) {
    enum { LINES = 37, LENGTH = 11 };
    lf_tensor *keys = filled(LF_I32, SHAPE(LINES, LENGTH), INT32_MAX),
              *indices = blank(LF_I64, SHAPE(LINES, 3));
    store(view_of(keys, LINES * LENGTH - 1, SCALAR, nullptr), &(int32_t){0});
    succeed(lf_topk(context, keys, 3, nullptr, indices,
                    &(lf_topk_options){sizeof(lf_topk_options), .axis = 1}));
    expect(view_of(indices, 3 * (LINES - 2), SHAPE(6), nullptr), 0, 1, 2, LENGTH - 1, 0, 1);
}

static bool has_kernels(const backend *self) {
    return self->device.kind == LF_DEVICE_CPU && !self->options.reference;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_that_mislead),
        cmocka_unit_test(crowded_parts_and_ties),
        cmocka_unit_test(minima_and_pivots_that_mislead),
        cmocka_unit_test(short_lines_of_the_greatest_key),
    };
    return run_on_backends(tests, LF_LENGTH(tests), has_kernels);
}
