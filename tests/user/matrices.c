/* Users' operators on items of many sizes: products of matrices, against a loop. */
#include "base/random.h"
#include "operators.h"

#include <string.h>

extern lf_module matrix1_u8, matrix2_u32, matrix2_u64, matrix3_f32, matrix5_u8, matrix7_u32;

/* Matrices of integers that wrap, whose product is exact in any grouping. */
typedef struct kind {
    lf_module *module;
    size_t side, entry_bytes;
    int64_t run; /* as the manual says */
} kind;

static const kind kinds[] = {{&matrix1_u8, 1, 1, 144},
                             {&matrix2_u32, 2, 4, 9},
                             {&matrix2_u64, 2, 8, 4},
                             {&matrix5_u8, 5, 1, 5},
                             {&matrix7_u32, 7, 4, 4}};

static bool is_built(const kind *self) {
    return self->side <= 2 || on_cpu() || on_emulator() ||
           (tested->device.kind == LF_DEVICE_CUDA && strstr(lf_embedded_targets(), "ptx80"));
}

static size_t size_of(const kind *self) { return self->side * self->side * self->entry_bytes; }

static uint64_t entry_of(const kind *self, const char *matrix, size_t row, size_t column) {
    uint64_t value = 0;
    memcpy(&value, matrix + (row * self->side + column) * self->entry_bytes, self->entry_bytes);
    return value;
}

static void multiply(const kind *self, const char *left, const char *right, char *product) {
    for (size_t at = 0; at < self->side * self->side; at++) {
        uint64_t sum = 0;
        for (size_t i = 0; i < self->side; i++)
            sum += entry_of(self, left, at / self->side, i) *
                   entry_of(self, right, i, at % self->side);
        memcpy(product + at * self->entry_bytes, &sum, self->entry_bytes);
    }
}

/* Odd on the diagonal and even below it, so that they have inverses and no product decays to 0. */
static char *draw_matrices(const kind *self, int64_t count) {
    generator random = {(uint64_t)count};
    size_t entries = (size_t)count * self->side * self->side;
    char *matrices = host_memory(entries * self->entry_bytes);
    for (size_t at = 0; at < entries; at++) {
        size_t row = at / self->side % self->side, column = at % self->side;
        uint64_t value = random_bits(&random);
        value = row == column ? value | 1 : row > column ? value & ~1ULL : value;
        memcpy(matrices + at * self->entry_bytes, &value, self->entry_bytes);
    }
    return matrices;
}

/* With an initial value, an exclusive scan follows in place. `shift` spoils the alignment. */
static void check(const kind *self, int64_t count, bool initial, int64_t shift) {
    size_t size = size_of(self);
    int64_t bytes = count * (int64_t)size, start = shift * (int64_t)self->entry_bytes;
    char *matrices = draw_matrices(self, count + initial), *input = matrices + initial * size;
    char *products = memcpy(host_memory((size_t)bytes + size), matrices, size);
    for (size_t at = size; at < (size_t)bytes + initial * size; at += size)
        multiply(self, products + at - size, matrices + at, products + at);

    lf_tensor *guarded = blank(LF_U8, SHAPE(start + bytes + 16)), *total = blank_bytes(1, size);
    lf_tensor *items = view_of(guarded, start, SHAPE(bytes), nullptr),
              *output = blank_bytes(count, size);
    char *data = (char *)guarded->data + start;
    const void *first = initial ? matrices : nullptr;
    store(items, input);
    succeed(lf_reduce_custom(context, self->module, data, total->data, count, size,
                             REDUCE_CUSTOM(first)));
    succeed(
        lf_scan_custom(context, self->module, data, output->data, count, size, SCAN_CUSTOM(first)));
    expect_items(total, products + bytes - !initial * size);
    expect_items(output, products + initial * size);
    if (initial)
        succeed(lf_scan_custom(context, self->module, data, data, count, size,
                               SCAN_CUSTOM(first, .exclusive = true)));
    expect_items(items, initial ? products : input);
    assert_true(is_blank(view_of(guarded, 0, SHAPE(start), nullptr)));
    assert_true(is_blank(view_of(guarded, start + bytes, SHAPE(16), nullptr)));
}

static void products_keep_the_order_of_their_factors(void **) {
    for (const kind *self = kinds; self < kinds + LF_LENGTH(kinds); self++) {
        int64_t run = self->run, tile = 256 * run;
        const int64_t counts[] = {1, run + 1, 32 * run, 33 * run - 1, tile, tile + 1, 3 * tile - 2};
        for (size_t i = 0; i < LF_LENGTH(counts) && is_built(self); i++) {
            check(self, counts[i], i % 2, 0);
            check(self, counts[i], i % 2 == 0, 1);
        }
    }
}

static void products_cross_many_tiles(void **) {
    for (const kind *self = kinds; self < kinds + LF_LENGTH(kinds); self++)
        if (on_emulator() ? self->side == 2 : is_built(self))
            check(self, 256 * self->run * (on_emulator() ? 34 : 70) + 5, true, 0);
}

/* Rows that sum to about 1 keep a long product finite, and its rounding alive. */
static void floats_round_alike_on_every_run_and_device(void **) {
    typedef float matrix[3][3];
    int64_t count = on_emulator() ? 35000 : 1200000;
    generator random = {1};
    matrix *input = host_memory((size_t)count * sizeof *input), total;
    matrix *products = host_memory((size_t)count * sizeof *input);
    for (int64_t row = 0; row < count * 3; row++) {
        float *entries = input[row / 3][row % 3], leaving = (float)random_fraction(&random) / 64;
        for (int column = 0; column < 3; column++)
            entries[column] = column == row % 3 ? 1 - 2 * leaving : leaving;
    }
    lf_context *cpu = open_backend(&reference_backend);
    succeed(lf_reduce_custom(cpu, &matrix3_f32, input, total, count, sizeof total, nullptr));
    succeed(lf_scan_custom(cpu, &matrix3_f32, input, products, count, sizeof total, nullptr));
    lf_context_destroy(cpu);
    assert_float_equal(total[0][0] + total[0][1] + total[0][2], 1, 0.01);
    assert_float_equal(products[count - 1][0][1], total[0][1], 0.001);

    lf_tensor *items = as_bytes(input, count, sizeof total),
              *output = blank_bytes(count, sizeof total);
    for (int run = 0; run < (on_emulator() || on_cpu() ? 1 : 10); run++) {
        succeed(lf_reduce_custom(context, &matrix3_f32, items->data, output->data, count,
                                 sizeof total, nullptr));
        expect_items(view_of(output, 0, SHAPE(sizeof total), nullptr), total);
        succeed(lf_scan_custom(context, &matrix3_f32, items->data, output->data, count,
                               sizeof total, nullptr));
        expect_items(output, products);
    }
}

/* Needs 4 GiB, so on the CPU it runs only if LANEFOLD_TEST_SIZE is 3. */
static void counts_pass_32_bits(void **) {
    if (on_emulator() || (on_cpu() && setting("LANEFOLD_TEST_SIZE", 2) < 3))
        skip();
    int64_t count = (1LL << 32) + 2;
    lf_tensor *bytes = filled(LF_U8, SHAPE(count), 1), *total = blank_bytes(1, 1);
    lf_tensor *last = view_of(bytes, count - 3, SHAPE(3), nullptr);
    store(view_of(bytes, 5, SCALAR, nullptr), &(uint8_t){3});
    store(last, (uint8_t[]){1, 5, 7});
    succeed(lf_reduce_custom(context, &matrix1_u8, bytes->data, total->data, count, 1, nullptr));
    succeed(lf_scan_custom(context, &matrix1_u8, bytes->data, bytes->data, count, 1, nullptr));
    expect(total, 105);
    expect(last, 3, 15, 105);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_keep_the_order_of_their_factors),
        cmocka_unit_test(products_cross_many_tiles),
        cmocka_unit_test(floats_round_alike_on_every_run_and_device),
        cmocka_unit_test(counts_pass_32_bits),
    };
    return run_on_backends(tests, LF_LENGTH(tests), tests_operators);
}
