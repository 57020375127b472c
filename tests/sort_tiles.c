/* Shapes and keys that take the rarer paths of the GPU's sort by rows and segments, against qsort.
 */
#include "support/fixture.h"

#include <lanefold/formats/random.h>
#include <stdlib.h>

typedef struct record {
    int64_t key, index;
} record;

static int compare(const void *one, const void *other) {
    const record *a = one, *b = other;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->index > b->index) - (a->index < b->index);
}

/* Keys whose bits are random under `mask`, and else 0. */
static int64_t *draw_keys(int64_t count, uint64_t mask) {
    int64_t *keys = host_memory((size_t)count * sizeof *keys);
    for (int64_t i = 0; i < count; i++)
        keys[i] =
            (int64_t)(((uint64_t)lf_random(1, (uint64_t)i) << 32 | lf_random(2, (uint64_t)i)) &
                      mask);
    return keys;
}

static lf_tensor *narrowed(lf_type type, dimensions shape, const int64_t *numbers) {
    lf_tensor *tensor = blank(type, shape);
    void *items = host_memory((size_t)items_of(tensor) * lf_type_size(type));
    for (int64_t i = 0; i < items_of(tensor); i++)
        set_item(type, items, i, (uint64_t)numbers[i]);
    store(tensor, items);
    return tensor;
}

/* The keys, which get sorted, and the indices that they had. */
typedef struct model {
    int64_t *keys, *indices;
} model;

static model model_for(int64_t count, uint64_t mask) {
    return (model){draw_keys(count, mask), host_memory((size_t)count * sizeof(int64_t))};
}

static void sort_line(model self, int64_t first, int64_t length, int64_t step, int64_t base) {
    record *records = host_memory((size_t)(length + 1) * sizeof *records);
    for (int64_t i = 0; i < length; i++)
        records[i] = (record){self.keys[first + i * step], base + i};
    qsort(records, (size_t)length, sizeof *records, compare);
    for (int64_t i = 0; i < length; i++) {
        self.keys[first + i * step] = records[i].key;
        self.indices[first + i * step] = records[i].index;
    }
    free_newest_host_memory();
}

/* An argsort, and then a sort of the keys alone. */
static void check(model expected, const lf_tensor *keys, dimensions shape,
                  const lf_sort_options *options) {
    lf_tensor *indices = blank(LF_I64, shape), *sorted = blank(keys->type, shape);
    const void *sorted_keys = fetch(narrowed(keys->type, shape, expected.keys));
    succeed(lf_argsort(context, keys, nullptr, indices, options));
    expect_items(indices, expected.indices);
    succeed(lf_sort(context, keys, sorted, options));
    expect_items(sorted, sorted_keys);
}

static void check_lines(lf_type type, uint64_t mask, int64_t outer, int64_t length, int64_t inner) {
    dimensions shape = SHAPE(outer, length, inner);
    model expected = model_for(outer * length * inner, mask);
    lf_tensor *keys = narrowed(type, shape, expected.keys);
    for (int64_t line = 0; line < outer * inner; line++)
        sort_line(expected, line / inner * length * inner + line % inner, length, inner, 0);
    check(expected, keys, shape, SORT_OPTIONS(.axis = 1));
}

static const uint64_t ALL_I32 = INT32_MAX, ALL_I64 = UINT64_MAX;

/* The top digit leaves ties of a few keys, of many, and then the top two digits do. */
static void keys_that_differ_in_their_low_bits_alone(void **) {
    check_lines(LF_I32, 0x7F0000FF, 2, 700, 1);
    check_lines(LF_I32, 0x400000FF, 2, 2500, 1);
    check_lines(LF_I64, 0x7FC0000000000FFF, 1, 4000, 1);
    check_lines(LF_I64, 0xC00000FFF0000003, 1, 3000, 1);
    check_lines(LF_I64, 0xC000000000000FFF, 3, 1100, 1);
}

static void rows_that_end_just_past_a_warp(void **) {
    check_lines(LF_I32, ALL_I32, 5, 1025, 1);
    check_lines(LF_I32, 3, 2, 4097, 1);
}

/* Rows that rise, that fall, and that fall with ties; and the same but for one key near the end. */
static void rows_in_order(void **) {
    static const int64_t steps[] = {1, -3, -1}, lengths[] = {100, 2049};
    for (size_t i = 0; i < 4 * LF_LENGTH(steps); i++) {
        int64_t length = lengths[i % 2], count = 9 * length;
        model expected = model_for(count, 0);
        for (int64_t at = 0; at < count; at++)
            expected.keys[at] = at % length * steps[i / 4] / 2;
        if (i / 2 % 2)
            expected.keys[count - 1] = 0;
        lf_tensor *keys = narrowed(LF_I32, SHAPE(9, length), expected.keys);
        for (int64_t line = 0; line < 9; line++)
            sort_line(expected, line * length, length, 1, 0);
        check(expected, keys, SHAPE(9, length), SORT_OPTIONS(.axis = 1));
    }
}

static void long_lines_across_memory(void **) {
    check_lines(LF_I32, ALL_I32, 2, 2100, 17);
    check_lines(LF_I64, ALL_I64, 1, 17000, 5); /* in three parts */
}

static void lines_in_many_short_axes(void **) {
    dimensions shape = SHAPE(1900, 2, 2, 9);
    model expected = model_for(1900 * 36, ALL_I32);
    int64_t *spread = host_memory(1900 * 81 * sizeof *spread);
    for (int64_t i = 0; i < 1900 * 36; i++)
        spread[i / 36 * 81 + i / 18 % 2 * 27 + i % 18 / 9 * 10 + i % 9] = expected.keys[i];
    for (int64_t line = 0; line < 1900 * 4; line++)
        sort_line(expected, line * 9, 9, 1, 0);
    lf_tensor *whole = narrowed(LF_I32, SHAPE(1900 * 81), spread);
    check(expected, view_of(whole, 0, shape, (int64_t[]){81, 27, 10, 1}), shape,
          SORT_OPTIONS(.axis = -1));
}

/* More empty ones than a tile takes, tiles that are just full, and runs that need 1 to 3 passes. */
static void segments_of_every_size(void **) {
    enum { EMPTY = 2500, TINY = 2500 };
    const int64_t lengths[] = {8192, 1, 8193, 4096, 4096, 0, 33000, 2, 1024, 1025, 17000, 31};
    int64_t count = EMPTY + (int64_t)LF_LENGTH(lengths) + TINY;
    int64_t *offsets = host_memory((size_t)(count + 1) * sizeof *offsets);
    for (int64_t i = EMPTY; i < count; i++)
        offsets[i + 1] = offsets[i] + (i < count - TINY ? lengths[i - EMPTY] : i % 5);
    dimensions shape = SHAPE(offsets[count]);
    model expected = model_for(offsets[count], ALL_I32);
    lf_tensor *keys = narrowed(LF_I32, shape, expected.keys);
    for (int64_t i = 0; i < count; i++)
        sort_line(expected, offsets[i], offsets[i + 1] - offsets[i], 1, offsets[i]);
    check(expected, keys, shape,
          SORT_OPTIONS(.offsets = tensor_of(LF_I64, SHAPE(count + 1), offsets)));
}

/* These go to the radix sort one at a time, which is too slow to emulate. */
static void a_few_very_long_rows(void **) {
    if (on_emulator())
        skip();
    check_lines(LF_I32, ALL_I32, 2, (1 << 23) + 1, 1);
    check_lines(LF_I16, INT16_MAX, 1, (1 << 20) + 1, 5);
}

static bool runs_kernels(const backend *self) { return self->device.kind != LF_DEVICE_CPU; }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_that_differ_in_their_low_bits_alone),
        cmocka_unit_test(rows_that_end_just_past_a_warp),
        cmocka_unit_test(rows_in_order),
        cmocka_unit_test(long_lines_across_memory),
        cmocka_unit_test(lines_in_many_short_axes),
        cmocka_unit_test(segments_of_every_size),
        cmocka_unit_test(a_few_very_long_rows),
    };
    return run_on_backends(tests, LF_LENGTH(tests), runs_kernels);
}
