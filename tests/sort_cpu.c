/* Lines whose keys are made to mislead the CPU's sort: its samples, its pivots, and its guesses
 * that keys are few or in order. Drawn cases hardly ever do. The reference gives the results. */
#include "core/type.h"
#include "ops/sort/cpu/samples.h"
#include "ops/sort/cpu/tuning.h"
#include "support/fixture.h"

#include <string.h>

enum {
    LONG_LINE = LF_SORT_BLOCK_BYTES / 4 * 3 / 2 + 77,
    SHORT_LINE = LF_SORT_RANKED_ITEMS - 3,
    MANY_THREADS = 24,
};

typedef struct line {
    lf_tensor *keys;
    int64_t count;
    uint32_t size, width;
    uint64_t sign; /* the top bit */
    generator random;
} line;

typedef void pattern(line *self);

static void set(line *self, int64_t index, uint64_t bits) {
    lf_store_bits((char *)self->keys->data + index * self->size, self->size, bits);
}

/* Bits that are positive and finite as a float. */
static uint64_t draw(line *self) { return random_bits(&self->random) % (self->sign / 2); }

static void any_bits(line *self) {
    for (int64_t i = 0; i < self->count; i++)
        set(self, i, random_bits(&self->random));
}

/* Every sample holds only keys that are nearly the same, so one bucket gets most of the rest. */
static void unlike_its_samples(line *self) {
    any_bits(self);
    for (int32_t count = LF_SORT_OVERSAMPLING; count <= LF_SORT_SAMPLES;
         count += LF_SORT_OVERSAMPLING)
        for (int32_t i = 0; i < count; i++)
            set(self, lf_sort_sample_place(i, self->count / count), draw(self) % 200);
}

/* The first pivot is the least key. The middle of the range then takes off few keys at a time. */
static void bad_pivots(line *self) {
    for (int64_t i = 0; i < self->count; i++)
        set(self, i, i % (self->count / 16) < 16 ? 0 : 1 + draw(self) % 3);
    for (uint32_t bit = 0; bit < self->width - 1; bit++)
        set(self, 20 + bit, 1ULL << bit);
}

/* Outliers at every scale leave the rest with one digit, pass after pass, and with long ties. */
static void crowded(line *self) {
    for (int64_t i = 0; i < self->count; i++)
        set(self, i,
            self->sign / 2 + (i % 50 ? draw(self) % 3000 : draw(self) >> i / 50 % self->width));
}

static void few(line *self) {
    uint64_t choices[11];
    for (size_t i = 0; i < LF_LENGTH(choices); i++)
        choices[i] = draw(self) | i % 2 * self->sign;
    for (int64_t i = 0; i < self->count; i++)
        set(self, i, choices[random_bits(&self->random) % LF_LENGTH(choices)]);
}

static void few_and_a_stray(line *self) {
    few(self);
    set(self, self->count - 2, 5);
}

/* As floats: both zeros, and NaNs of both signs. */
static void few_that_tie(line *self) {
    const uint64_t choices[] = {0, self->sign, self->sign - 1, self->sign - 2, UINT64_MAX, 1};
    for (int64_t i = 0; i < self->count; i++)
        set(self, i, choices[random_bits(&self->random) % LF_LENGTH(choices)]);
}

static void falling(line *self) {
    for (int64_t i = 0; i < self->count; i++)
        set(self, i,
            (uint64_t)((double)(self->count - 1 - i) / (double)self->count * (double)self->sign /
                       2));
}

/* The zeros must keep their order. */
static void falling_to_zeros(line *self) {
    falling(self);
    set(self, self->count - 2, self->sign);
}

/* Runs of equal keys cross the steps of the check. */
static void falling_in_runs(line *self) {
    for (int64_t i = 0; i < self->count; i++)
        set(self, i, (uint64_t)(self->count - i) / 37);
}

/* The only rise lies between two steps of the check. */
static void falling_but_once(line *self) {
    falling(self);
    set(self, 3 * LF_SORT_CHECKED_ITEMS, self->sign / 2);
}

typedef struct results {
    lf_tensor *keys, *indices;
} results;

static void expect_same(const lf_tensor *actual, const lf_tensor *expected) {
    size_t size = lf_type_size(actual->type),
           stride = actual->strides ? (size_t)actual->strides[0] : 1;
    for (size_t i = 0; i < (size_t)actual->shape[0]; i++)
        if (memcmp((char *)actual->data + i * stride * size, (char *)expected->data + i * size,
                   size) != 0)
            fail_msg("item %zu of %s differs", i, lf_type_name(actual->type));
}

/* Keys alone, indices alone, and pairs in place with gaps between them. */
static void expect_sorts(lf_context *cpu, const line *self, const lf_sort_options *options,
                         results expected, results room) {
    lf_tensor *keys = view_of(room.keys, 0, SHAPE(self->count), nullptr);
    lf_tensor *indices = view_of(room.indices, 0, SHAPE(self->count), nullptr);
    succeed(lf_sort(cpu, self->keys, keys, options));
    expect_same(keys, expected.keys);
    succeed(lf_argsort(cpu, self->keys, nullptr, indices, options));
    expect_same(indices, expected.indices);
    keys = view_of(room.keys, 0, SHAPE(self->count), (int64_t[]){2});
    for (int64_t i = 0; i < self->count; i++) {
        memcpy((char *)keys->data + 2 * i * self->size, (char *)self->keys->data + i * self->size,
               self->size);
        ((int32_t *)indices->data)[i] = (int32_t)i;
    }
    succeed(lf_sort_pairs(cpu, keys, indices, keys, indices, options));
    expect_same(keys, expected.keys);
    expect_same(indices, expected.indices);
}

static void check_line(pattern *make, lf_type type, int64_t count, bool descending,
                       lf_context **cpus) {
    uint32_t size = (uint32_t)lf_type_size(type);
    line self = {blank(type, SHAPE(count)), count, size, 8 * size, 1ULL << (8 * size - 1), {7}};
    make(&self);
    const lf_sort_options *options = SORT_OPTIONS(.descending = descending);
    results expected = {blank(type, SHAPE(count)), blank(LF_I32, SHAPE(count))};
    results room = {blank(type, SHAPE(2 * count)), blank(LF_I32, SHAPE(count))};
    lf_context *reference = open_backend(&reference_backend);
    succeed(lf_argsort(reference, self.keys, expected.keys, expected.indices, options));
    lf_context_destroy(reference);
    for (; *cpus; cpus++)
        expect_sorts(*cpus, &self, options, expected, room);
}

static lf_context *open_many_threads(void) {
    return open_backend(
        &(backend){"cpu", {LF_DEVICE_CPU}, {sizeof(lf_context_options), .threads = MANY_THREADS}});
}

/* On each instruction set with one thread and with three, and on the best with many. */
static void check(pattern *make) {
    lf_context *cpus[MOST_BACKENDS + 2] = {open_many_threads()}, **end = cpus + 1;
    for (const backend *const *each = chosen_backends(); *each; each++)
        if ((*each)->options.threads == 1 || (*each)->options.threads == 3)
            *end++ = open_backend(*each);
    static const lf_type types[] = {LF_F32, LF_F64, LF_I16, LF_E5M2};
    for (size_t i = 0; i < LF_LENGTH(types); i++) {
        check_line(make, types[i], SHORT_LINE, i % 2 == 0, cpus);
        check_line(make, types[i], LONG_LINE, i >= 2, cpus);
    }
    check_line(make, LF_U32, LONG_LINE, true, cpus);
    while (end > cpus)
        lf_context_destroy(*--end);
}

/* Many threads have short blocks, so these lines are long enough for two passes of each kind. */
static void two_passes(void **) {
    lf_context *cpus[] = {open_many_threads(), nullptr};
    check_line(any_bits, LF_F32, LF_SORT_LEAST_BLOCK_BYTES * 32, false, cpus);
    check_line(any_bits, LF_F16, LF_SORT_TWO_BYTE_ITEMS, true, cpus);
    check_line(crowded, LF_I16, LF_SORT_TWO_BYTE_ITEMS, false, cpus);
    lf_context_destroy(cpus[0]);
}

static void misleading_samples(void **) { check(unlike_its_samples); }
static void misleading_pivots(void **) { check(bad_pivots); }
static void crowded_keys(void **) { check(crowded); }

static void few_keys(void **) {
    check(few);
    check(few_and_a_stray);
    check(few_that_tie);
}

static void falling_keys(void **) {
    check(falling);
    check(falling_to_zeros);
    check(falling_in_runs);
    check(falling_but_once);
}

/* The tests run once, and open the other back ends themselves. */
static bool is_first_cpu(const backend *target) {
    const backend *const *first = chosen_backends();
    while (*first && (*first)->device.kind != LF_DEVICE_CPU)
        first++;
    return target == *first;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(misleading_samples), cmocka_unit_test(misleading_pivots),
        cmocka_unit_test(crowded_keys),       cmocka_unit_test(few_keys),
        cmocka_unit_test(falling_keys),       cmocka_unit_test(two_passes),
    };
    return run_on_backends(tests, LF_LENGTH(tests), is_first_cpu);
}
