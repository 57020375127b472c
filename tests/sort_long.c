/* Long lines of keys that lead the GPU's radix and bucket sorts through each of their ways. */
#include "support/fixture.h"

#include <stdlib.h>
#include <string.h>

enum { LENGTH = 20011 };

typedef uint64_t key_maker(uint64_t bits, int64_t index);

typedef struct entry {
    uint64_t key;
    int64_t index;
} entry;

static int compare_entries(const void *first, const void *second) {
    const entry *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->index > b->index) - (a->index < b->index);
}

static uint64_t scrambled(uint64_t number) {
    for (int round = 0; round < 3; round++)
        number = (number ^ number >> 31) * 0x9E3779B97F4A7C15 + 1;
    return number ^ number >> 32;
}

/* Unsigned keys, and what sorting the first `count` gives. */
typedef struct line {
    lf_type type;
    int64_t length, count;
    void *keys, *sorted;
    int64_t *indices;
} line;

static line line_of(lf_type type, int64_t length, int64_t count, key_maker *make) {
    size_t bytes = sizeof(uint64_t) * (size_t)length;
    line self = {type, length, count, host_memory(bytes), host_memory(bytes), host_memory(bytes)};
    entry *entries = host_memory(sizeof(entry) * (size_t)length);
    for (int64_t i = 0; i < length; i++) {
        set_item(type, self.keys, i, make(scrambled((uint64_t)i), i));
        entries[i] = (entry){item_at(type, self.keys, i), i};
    }
    qsort(entries, (size_t)count, sizeof *entries, compare_entries);
    for (int64_t i = 0; i < length; i++) {
        set_item(type, self.sorted, i, entries[i].key);
        self.indices[i] = entries[i].index;
    }
    return self;
}

static void expect_keys_in_place(const line *self, const lf_sort_options *options) {
    lf_tensor *keys = tensor_of(self->type, SHAPE(self->length), self->keys);
    succeed(lf_sort(context, keys, keys, options));
    expect_items(keys, self->sorted);
}

/* Each value is `width` bytes, all made from its index. */
static void expect_pairs_in_place(const line *self, int64_t width, const lf_sort_options *options) {
    uint8_t *values = host_memory((size_t)(self->length * width));
    uint8_t *moved = host_memory((size_t)(self->length * width));
    for (int64_t i = 0; i < self->length * width; i++) {
        values[i] = (uint8_t)scrambled((uint64_t)i);
        moved[i] = (uint8_t)scrambled((uint64_t)(self->indices[i / width] * width + i % width));
    }
    lf_tensor *keys = tensor_of(self->type, SHAPE(self->length), self->keys);
    lf_tensor *payload = tensor_of(LF_U8, SHAPE(self->length, width), values);
    succeed(lf_sort_pairs(context, keys, payload, keys, payload, options));
    expect_items(keys, self->sorted);
    expect_items(payload, moved);
}

static void expect_indices(const line *self) {
    lf_tensor *keys = tensor_of(self->type, SHAPE(self->length), self->keys);
    lf_tensor *indices = blank(LF_I64, SHAPE(self->length));
    succeed(lf_argsort(context, keys, nullptr, indices, nullptr));
    expect_items(indices, self->indices);
}

static void expect_every_form(lf_type type, key_maker *make, int64_t value_width) {
    line self = line_of(type, LENGTH, LENGTH, make);
    lf_tensor *sorted = blank(type, SHAPE(LENGTH));
    succeed(lf_sort(context, tensor_of(type, SHAPE(LENGTH), self.keys), sorted, nullptr));
    expect_items(sorted, self.sorted);
    expect_indices(&self);
    expect_keys_in_place(&self, nullptr);
    expect_pairs_in_place(&self, value_width, nullptr);
}

static uint64_t any_bits(uint64_t bits, int64_t) { return bits; }
static uint64_t equal(uint64_t, int64_t) { return 0x0123456789ABCDEF; }
static uint64_t three_digits(uint64_t bits, int64_t) { return bits & 0xFF00FF000000FF00; }

/* The high bytes repeat the top bit. */
static uint64_t small_signed(uint64_t bits, int64_t) { return (uint64_t)((int64_t)bits >> 52); }

/* Runs of 1 to 32 keys share their high half, and a quarter of the keys repeat. */
static uint64_t short_runs(uint64_t bits, int64_t index) {
    uint64_t place = (uint64_t)index * 7919 % LENGTH, group = place / 33;
    uint64_t run = 2 * group + (place % 33 > group % 32);
    return scrambled(run) << 32 | (uint32_t)(bits % 4 ? bits : scrambled(~run));
}

/* One run is too long to mend. The digits' counts give no hint of it. */
static uint64_t one_long_run(uint64_t bits, int64_t index) {
    return index % 250 ? bits : 0x8000000000000000 | (uint32_t)bits;
}

static uint64_t one_long_tie(uint64_t bits, int64_t index) {
    return index % 250 ? bits : 1ULL << 62;
}

/* The high digits are all alike, so they tell far fewer keys apart than their counts promise. */
static uint64_t alike_digits(uint64_t bits, int64_t) {
    return (bits >> 59) * 0x0101010101000000 | (bits & 0xFFFFFF);
}

static void needless_digits_are_skipped(void **) {
    expect_every_form(LF_U64, equal, 4);
    expect_every_form(LF_U64, three_digits, 8);
    expect_every_form(LF_U32, three_digits, 3);
    expect_every_form(LF_U32, small_signed, 4);
    expect_every_form(LF_U64, small_signed, 16);
}

static void short_runs_are_mended(void **) {
    expect_every_form(LF_U64, short_runs, 4);
    expect_every_form(LF_U64, one_long_tie, 8);
    expect_every_form(LF_U64, any_bits, 4);
}

static void a_failed_mend_takes_a_second_round(void **) {
    expect_every_form(LF_U64, one_long_run, 4);
    expect_every_form(LF_U64, alike_digits, 8);
}

static void a_count_leaves_the_rest_alone(void **) {
    static const int64_t counts[] = {0, 1, 4096, LENGTH - 1};
    for (size_t i = 0; i < LF_LENGTH(counts); i++) {
        line self = line_of(LF_U64, LENGTH, counts[i], any_bits);
        const lf_tensor *count = tensor_of(LF_I64, SCALAR, &counts[i]);
        expect_keys_in_place(&self, SORT_OPTIONS(.count = count));
        expect_pairs_in_place(&self, 4, SORT_OPTIONS(.count = count));
    }
}

static bool is_emu64(void) { return on_emulator() && tested->device.index == 64; }

/* The look-back's sums start again after a number of tiles that grows with the device. */
static void sums_carry_across_stretches(void **) {
    if (is_emu64()) /* waves have no part in it */
        skip();
    int64_t length = on_emulator() ? 500000 : 30000000;
    uint16_t *items = host_memory(2 * (size_t)length), *sorted = host_memory(2 * (size_t)length);
    int64_t *counts = host_memory(sizeof(int64_t) << 16);
    for (int64_t i = 0; i < length; i++)
        counts[items[i] = (uint16_t)scrambled((uint64_t)i)]++;
    for (int64_t key = 0, i = 0; i < length; key++)
        for (int64_t left = counts[key]; left > 0; left--)
            sorted[i++] = (uint16_t)key;
    lf_tensor *keys = tensor_of(LF_U16, SHAPE(length), items);
    succeed(lf_sort(context, keys, keys, nullptr));
    expect_items(keys, sorted);
}

static uint64_t few_values(uint64_t bits, int64_t) { return scrambled(bits % 20); }

/* No sample is likely to see it. */
static uint64_t few_and_a_stranger(uint64_t bits, int64_t index) {
    return index == 777 ? 5 : few_values(bits, index);
}

/* These overfill a bucket, but by too little for the samples to give the line up. */
static uint64_t one_crowd(uint64_t bits, int64_t index) {
    return index % 21 || index > 21 * 8300 ? bits : 0x7000000 + bits % 50;
}

/* The bucket sort takes only lines that are long for the device. */
static void expect_by_buckets(key_maker *make, int64_t emulated_length) {
    if (is_emu64()) /* it has too little shared memory */
        skip();
    int64_t length = on_emulator() ? emulated_length : 9000001;
    line self = line_of(LF_U32, length, length, make);
    expect_indices(&self);
    expect_keys_in_place(&self, nullptr);
    if (length < 2 * LENGTH || !on_emulator())
        expect_pairs_in_place(&self, 4, nullptr);
}

static void few_values_take_one_split(void **) {
    expect_by_buckets(few_values, LENGTH);
    expect_by_buckets(few_and_a_stranger, LENGTH);
}

static void a_large_bucket_is_merged(void **) { expect_by_buckets(one_crowd, 190001); }

static bool has_kernels(const backend *self) { return self->device.kind != LF_DEVICE_CPU; }

int main(void) {
    static const struct CMUnitTest tests[] = {
        cmocka_unit_test(needless_digits_are_skipped),
        cmocka_unit_test(short_runs_are_mended),
        cmocka_unit_test(a_failed_mend_takes_a_second_round),
        cmocka_unit_test(a_count_leaves_the_rest_alone),
        cmocka_unit_test(sums_carry_across_stretches),
        cmocka_unit_test(few_values_take_one_split),
        cmocka_unit_test(a_large_bucket_is_merged),
    };
    return run_on_backends(tests, LF_LENGTH(tests), has_kernels);
}
