/* Results that go wrong only on large inputs. Needs about 5 GiB on each device; the sorts need
 * more, and are skipped without it. */
#include "base/memory.h"
#include "support/fixture.h"

#include <string.h>

static const int64_t PAST_32_BITS = (1LL << 32) + 1;

/* The instruction sets share all their arithmetic on indices. */
static bool is_fastest(void) {
    lf_device_info info = {sizeof info};
    succeed(lf_device_describe(tested->device, &info));
    return on_cpu() ? strcmp(tested->options.isa, info.target) == 0 : !on_emulator();
}

static void long_float_sums_stay_exact(void **) {
    lf_tensor *ones = filled(LF_F32, SHAPE(20000000, 3), 1);
    expect(reduced(LF_SUM, ones, REDUCE_OPTIONS(AXES(0))), 2e7, 2e7, 2e7);
}

static void reduce_and_scan_past_32_bits(void **) {
    if (!is_fastest())
        skip();
    lf_tensor *bytes = filled(LF_U8, SHAPE(PAST_32_BITS), 1);
    lf_tensor *last = view_of(bytes, PAST_32_BITS - 1, SCALAR, nullptr);
    store(last, &(uint8_t){7});
    expect(reduced(LF_SUM, bytes, nullptr), 0x1p32 + 7);
    expect(reduced(LF_ARGMAX, bytes, nullptr), 0x1p32);
    lf_tensor *offsets = vector_of(LF_I64, NUMBERS(0, 3, 0x1p32, 0x1p32 + 1));
    expect(reduced(LF_SUM, bytes, REDUCE_OPTIONS(.offsets = offsets)), 3, 0x1p32 - 3, 7);
    lf_tensor *columns = view_of(bytes, 1, SHAPE(1LL << 31, 2), nullptr);
    expect(reduced(LF_SUM, columns, REDUCE_OPTIONS(AXES(0))), 0x1p31, 0x1p31 + 6);

    enum { PIECE = 1 << 24 };
    uint8_t *counts = host_memory(PIECE), *piece = host_memory(PIECE);
    for (int i = 0; i < PIECE; i++)
        counts[i] = (uint8_t)(i + 1);
    succeed(lf_scan(context, LF_SUM, bytes, bytes, nullptr));
    for (int64_t start = 0; start + PIECE < PAST_32_BITS; start += PIECE) {
        succeed(lf_copy(context, piece, (char *)bytes->data + start, PIECE));
        succeed(lf_synchronize(context));
        assert_true(memcmp(piece, counts, PIECE) == 0);
    }
    expect(last, 7);
}

/* Every item of a line of bytes, but for its last, has this code. */
static void expect_all_but_last(const lf_tensor *line, uint8_t code) {
    lf_tensor *least = blank(LF_U8, SCALAR), *most = blank(LF_U8, SCALAR);
    lf_tensor *start = view_of(retyped(line, LF_U8), 0, SHAPE(items_of(line) - 1), nullptr);
    succeed(lf_reduce_pair(context, LF_MIN, LF_MAX, start, least, most, nullptr));
    expect(least, code);
    expect(most, code);
}

static void cast_and_reduce_fp8_past_32_bits(void **) {
    if (!is_fastest())
        skip();
    lf_tensor *bytes = filled(LF_U8, SHAPE(PAST_32_BITS), 1), *floats = retyped(bytes, LF_E5M2);
    lf_tensor *last = view_of(bytes, PAST_32_BITS - 1, SCALAR, nullptr);
    store(last, &(uint8_t){7});
    succeed(lf_cast(context, bytes, floats, nullptr));
    expect_all_but_last(floats, 0x3C);
    expect(retyped(last, LF_E5M2), 7);
    expect(reduced(LF_ARGMAX, floats, nullptr), 0x1p32);
}

/* A table of more than 2^32 items takes little memory if its rows overlap. Each has the results
 * that it has alone; the last lies past 2^32, and the one before it across. */
enum { TALL = 4098, WIDE = (1 << 20) - 32 };
static const int64_t TELLING_ROWS[] = {0, TALL / 2, TALL - 2, TALL - 1};
static_assert((TALL - 1LL) * WIDE > 1LL << 32 && (TALL - 2LL) * WIDE < 1LL << 32);

static lf_tensor *overlapping_rows(lf_type type) {
    return view_of(fractions(type, SHAPE(TALL + WIDE), 1), 0, SHAPE(TALL, WIDE), (int64_t[]){1, 1});
}

static lf_tensor *row_of(const lf_tensor *table, int64_t row) {
    int64_t length = table->shape[1];
    return view_of(table, row * (table->strides ? table->strides[0] : length), SHAPE(length),
                   nullptr);
}

static void math_past_32_bits(void **) {
    if (!is_fastest())
        skip();
    lf_tensor inputs[] = {*overlapping_rows(LF_F16), *fractions(LF_F16, SHAPE(WIDE), 2)};
    lf_tensor *flags = blank(LF_BOOL, SHAPE(TALL, WIDE)), *alone = blank(LF_BOOL, SHAPE(WIDE));
    succeed(lf_math(context, LF_FUNCTION_LT, inputs, 2, flags));
    for (size_t i = 0; i < LF_LENGTH(TELLING_ROWS); i++) {
        lf_tensor rows[] = {*row_of(&inputs[0], TELLING_ROWS[i]), inputs[1]};
        succeed(lf_math(context, LF_FUNCTION_LT, rows, 2, alone));
        expect_items(row_of(flags, TELLING_ROWS[i]), fetch(alone));
    }
}

static void packed_items_and_random_words_past_32_bits(void **) {
    if (!is_fastest())
        skip();
    lf_tensor *input = overlapping_rows(LF_F32), *alone = tensor_of(LF_E2M1, SHAPE(WIDE), nullptr);
    lf_tensor *codes = tensor_of(LF_E2M1, SHAPE(TALL, WIDE), nullptr);
    succeed(lf_cast(context, input, codes, CAST_OPTIONS(LF_STOCHASTIC)));
    for (size_t i = 0; i < LF_LENGTH(TELLING_ROWS); i++) {
        uint64_t first = (uint64_t)TELLING_ROWS[i] * WIDE;
        succeed(lf_cast(context, row_of(input, TELLING_ROWS[i]), alone,
                        CAST_OPTIONS(LF_STOCHASTIC, .first_index = first)));
        expect_items(row_of(codes, TELLING_ROWS[i]), fetch(alone));
    }
}

/* All the floats would take 8 GiB, so only the first and last rows are dequantised, in one call. */
static void quantize_and_dequantize_past_32_bits(void **) {
    if (!is_fastest())
        skip();
    enum { BLOCKS = WIDE / 32 };
    lf_tensor *input = overlapping_rows(LF_F32),
              *codes = tensor_of(LF_E2M1, SHAPE(TALL, WIDE), nullptr);
    lf_tensor *scales = blank(LF_E8M0, SHAPE(TALL, BLOCKS)), *ends = blank(LF_F32, SHAPE(2, WIDE));
    succeed(lf_quantize(context, input, codes, scales, nullptr));
    lf_tensor *own_codes = tensor_of(LF_E2M1, SHAPE(WIDE), nullptr),
              *own_scales = blank(LF_E8M0, SHAPE(BLOCKS));
    for (size_t i = 0; i < LF_LENGTH(TELLING_ROWS); i++) {
        succeed(
            lf_quantize(context, row_of(input, TELLING_ROWS[i]), own_codes, own_scales, nullptr));
        expect_items(row_of(codes, TELLING_ROWS[i]), fetch(own_codes));
        expect_items(row_of(scales, TELLING_ROWS[i]), fetch(own_scales));
    }
    succeed(lf_dequantize(
        context, view_of(codes, 0, SHAPE(2, WIDE), (int64_t[]){(TALL - 1LL) * WIDE, 1}),
        view_of(scales, 0, SHAPE(2, BLOCKS), (int64_t[]){(TALL - 1LL) * BLOCKS, 1}), ends,
        nullptr));
    lf_tensor *last = blank(LF_F32, SHAPE(WIDE));
    succeed(lf_dequantize(context, own_codes, own_scales, last, nullptr));
    expect_items(row_of(ends, 1), fetch(last));
}

static void more_than_2_to_the_24_segments(void **) {
    if (on_emulator())
        skip();
    enum { SEGMENTS = (1 << 24) + 1 };
    int32_t *offsets = host_memory((SEGMENTS + 1) * sizeof *offsets);
    uint8_t *lengths = host_memory(SEGMENTS), *places = host_memory(3 * SEGMENTS);
    for (int i = 0; i < SEGMENTS; i++) {
        lengths[i] = (uint8_t)((i + 2) % 3);
        offsets[i + 1] = offsets[i] + lengths[i];
        memcpy(&places[offsets[i]], (uint8_t[]){1, 2}, 2);
    }
    lf_tensor *bounds = tensor_of(LF_I32, SHAPE(SEGMENTS + 1), offsets);
    lf_tensor *ones = filled(LF_U8, SHAPE(offsets[SEGMENTS]), 1),
              *sums = blank(LF_U8, SHAPE(SEGMENTS));
    succeed(lf_reduce(context, LF_SUM, ones, sums, REDUCE_OPTIONS(.offsets = bounds)));
    expect_items(sums, lengths);
    succeed(lf_scan(context, LF_SUM, ones, ones, SCAN_OPTIONS(.offsets = bounds)));
    expect_items(ones, places);
    succeed(lf_sort(context, ones, ones, SORT_OPTIONS(.descending = true, .offsets = bounds)));
    for (int i = 0; i < offsets[SEGMENTS]; i += 3) /* each 1 2 1 was two segments */
        memcpy(&places[i], (uint8_t[]){2, 1, 1}, 3);
    expect_items(ones, places);
}

static bool has_gibibytes(size_t wanted) {
    lf_device_info info = {sizeof info};
    succeed(lf_device_describe(tested->device, &info));
    return (on_cpu() ? memory_limit() : info.memory_bytes) >= wanted << 30;
}

/* Item i is i + 1, wrapped: each byte comes 2^24 times, and a last 1 follows. */
static void count_up(const lf_tensor *ones) {
    succeed(lf_scan(context, LF_SUM, ones, ones, nullptr));
}

static void sort_past_32_bits(void **) {
    if (!is_fastest() || !has_gibibytes(16))
        skip();
    lf_tensor *keys = filled(LF_U8, SHAPE(PAST_32_BITS), 1);
    count_up(keys);
    succeed(lf_sort(context, keys, keys, nullptr));
    int64_t starts[257];
    uint8_t bytes[256];
    for (int64_t i = 0; i <= 256; i++) {
        starts[i] = (i << 24) + (i > 1);
        bytes[i % 256] = (uint8_t)i;
    }
    lf_tensor *least = blank(LF_U8, SHAPE(256)), *most = blank(LF_U8, SHAPE(256));
    succeed(lf_reduce_pair(context, LF_MIN, LF_MAX, keys, least, most,
                           REDUCE_OPTIONS(.offsets = tensor_of(LF_I64, SHAPE(257), starts))));
    expect_items(least, bytes);
    expect_items(most, bytes);
}

static void argsort_past_32_bits(void **) {
    if (!is_fastest() || !has_gibibytes(120))
        skip();
    lf_tensor *keys = filled(LF_U8, SHAPE(PAST_32_BITS), 1);
    lf_tensor *indices = blank(LF_I64, SHAPE(PAST_32_BITS));
    count_up(keys);
    succeed(lf_argsort(context, keys, nullptr, indices, nullptr));
    expect(view_of(indices, 0, SHAPE(2), nullptr), 255, 511);
    expect(view_of(indices, (2 << 24) - 1, SHAPE(3), nullptr), 0x1p32 - 256, 0x1p32, 1);
    expect(view_of(indices, PAST_32_BITS - 2, SHAPE(2), nullptr), 0x1p32 - 258, 0x1p32 - 2);
    expect(reduced(LF_XOR, indices, nullptr), 0x1p32);
}

/* The CPU would take too long. */
static void sort_rows_past_32_bits(void **) {
    if (!is_gpu(tested) || !has_gibibytes(16))
        skip();
    lf_tensor *keys = overlapping_rows(LF_I8), *alone = blank(LF_I8, SHAPE(WIDE));
    lf_tensor *sorted = blank(LF_I8, SHAPE(TALL, WIDE));
    succeed(lf_sort(context, keys, sorted, SORT_OPTIONS(.axis = 1)));
    for (size_t i = 0; i < LF_LENGTH(TELLING_ROWS); i++) {
        succeed(lf_sort(context, row_of(keys, TELLING_ROWS[i]), alone, nullptr));
        expect_items(row_of(sorted, TELLING_ROWS[i]), fetch(alone));
    }
}

static void expect_as_on_cpu(lf_operator op, lf_tensor *input, lf_tensor on_host,
                             const lf_reduce_options *options) {
    lf_context *cpu;
    lf_tensor *result = reduced(op, input, options), expected = *result;
    expected.device = on_host.device;
    expected.data = host_memory((size_t)items_of(result) * lf_type_size(result->type));
    succeed(lf_context_create(on_host.device, nullptr, &cpu));
    succeed(lf_reduce(cpu, op, &on_host, &expected, options));
    lf_context_destroy(cpu);
    expect_items(result, expected.data);
    assert_true(lf_context_scratch_bytes(context) < (size_t)items_of(input) / 50 + (4 << 20));
}

/* Rows of 1,025 bytes have two tiles each, whose states would take 5% of the input, so a GPU works
 * in slices. The rows overlap, to spare memory. The one largest item lies in the last slice. */
static void few_outputs_of_many_tiles_keep_the_bound_on_scratch(void **) {
    if (!is_fastest())
        skip();
    enum {
        ROWS = 70001,
        LENGTH = 1025,
        ROW_STEP = 3,
        PLANE = ROWS * ROW_STEP + LENGTH,
        BYTES = 6 * PLANE
    };
    uint8_t *bytes = host_memory(BYTES);
    for (uint32_t i = 0; i < BYTES; i++)
        bytes[i] = (uint8_t)(i * i / 7 % 251);
    bytes[3 * PLANE - 2000] = 255;
    lf_tensor *input = view_of(tensor_of(LF_U8, SHAPE(BYTES), bytes), 0, SHAPE(3, ROWS, LENGTH),
                               (int64_t[]){PLANE, ROW_STEP, 1});
    lf_tensor *pair =
        view_of(input, 0, SHAPE(2, 3, ROWS, LENGTH), (int64_t[]){3L * PLANE, PLANE, ROW_STEP, 1});
    lf_tensor *views[] = {input, pair};
    for (size_t i = 0; i < LF_LENGTH(views); i++) {
        lf_tensor *view = views[i], on_host = *view;
        on_host.data = bytes;
        on_host.device = (lf_device){LF_DEVICE_CPU};
        expect_as_on_cpu(LF_VAR, view, on_host, REDUCE_OPTIONS(AXES(-3, -2, -1)));
        expect_as_on_cpu(LF_ARGMAX, view, on_host, REDUCE_OPTIONS(AXES(-3, -2, -1)));
    }
}

/* One count of threads is enough for each instruction set. */
static bool wanted(const backend *target) {
    return target->device.kind != LF_DEVICE_CPU || target->options.threads == 3;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_outputs_of_many_tiles_keep_the_bound_on_scratch),
        cmocka_unit_test(long_float_sums_stay_exact),
        cmocka_unit_test(reduce_and_scan_past_32_bits),
        cmocka_unit_test(cast_and_reduce_fp8_past_32_bits),
        cmocka_unit_test(math_past_32_bits),
        cmocka_unit_test(packed_items_and_random_words_past_32_bits),
        cmocka_unit_test(quantize_and_dequantize_past_32_bits),
        cmocka_unit_test(sort_past_32_bits),
        cmocka_unit_test(argsort_past_32_bits),
        cmocka_unit_test(sort_rows_past_32_bits),
        cmocka_unit_test(more_than_2_to_the_24_segments),
    };
    return run_on_backends(tests, LF_LENGTH(tests), wanted);
}
