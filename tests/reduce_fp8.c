/* Reducing fp8 gives the bits of reducing the same values in f32. */
#include "support/fixture.h"

#include <lanefold/formats.h>

static const lf_type formats[] = {LF_E4M3FN, LF_E5M2, LF_E4M3FNUZ, LF_E5M2FNUZ};

typedef struct twins {
    lf_tensor *narrow, *wide;
} twins;

static twins twins_of(lf_type type, const uint8_t *codes, int64_t count) {
    float *values = host_memory((size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = lf_decode(type, codes[i]);
    return (twins){tensor_of(type, SHAPE(count), codes), tensor_of(LF_F32, SHAPE(count), values)};
}

static void expect_alike(lf_operator op, twins input, int64_t start, dimensions shape,
                         const lf_reduce_options *options) {
    lf_tensor *wanted = reduced(op, view_of(input.wide, start, shape, nullptr), options);
    lf_tensor *result = reduced(op, view_of(input.narrow, start, shape, nullptr), options);
    assert_int_equal(result->type, wanted->type);
    expect_items(result, fetch(wanted));
}

static void some_codes_as_literal_values(void **) {
    static const uint8_t codes[] = {0x01, 0x7C, 0x7E, 0xFF, 0x80};
    static const double values[][LF_LENGTH(codes)] = {{0x1p-9, 384, 448, NAN, -0.0},
                                                      {0x1p-16, INFINITY, NAN, NAN, -0.0},
                                                      {0x1p-10, 192, 224, -240, NAN},
                                                      {0x1p-17, 32768, 49152, -57344, NAN}};
    for (size_t i = 0; i < LF_LENGTH(formats); i++) {
        lf_tensor *column = tensor_of(formats[i], SHAPE(LF_LENGTH(codes), 1), codes);
        expect_at(reduced(LF_MAX, column, REDUCE_OPTIONS(AXES(1))),
                  (number_list){LF_LENGTH(codes), values[i]}, __FILE__, __LINE__);
    }
}

/* Row c has code c among zeros, at each place within a word, for both ways of reading a row. */
static void every_code_in_every_byte_of_a_word(void **) {
    enum { CODES = 256, LONG = 1024 };
    for (size_t i = 0; i < LF_LENGTH(formats); i++)
        for (int64_t length = 4; length <= LONG; length *= LONG / 4)
            for (int place = 0; place < 4; place++) {
                uint8_t *codes = host_memory(CODES * LONG);
                for (int code = 0; code < CODES; code++)
                    codes[code * length + place] = (uint8_t)code;
                expect_alike(LF_SUM, twins_of(formats[i], codes, CODES * length), 0,
                             SHAPE(CODES, length), REDUCE_OPTIONS(AXES(1)));
            }
}

static void every_operator_in_every_kernel(void **) {
    enum { ITEMS = 24000 };
    uint8_t *codes = host_memory(ITEMS);
    generator random = {1};
    lf_tensor *offsets = vector_of(LF_I32, NUMBERS(0, 3, 3, 40, 700, 5000, 5001));
    for (size_t i = 0; i < LF_LENGTH(formats); i++) {
        for (int item = 0; item < ITEMS; item++)
            do
                codes[item] = (uint8_t)random_bits(&random);
            while (!isfinite(lf_decode(formats[i], codes[item])));
        codes[33] = (uint8_t)lf_format_of(formats[i]).nan;
        twins input = twins_of(formats[i], codes, ITEMS);
        for (lf_operator op = LF_SUM; op <= LF_ARGABSMAX; op++) {
            lf_reduce_options options = {sizeof options, .nan = LF_NAN_IGNORE, AXES(0)};
            options.accumulator = (op + i) % 2 ? LF_F64 : LF_F32;
            expect_alike(op, input, i % 2, SHAPE(9001), &options);
            expect_alike(op, input, 1, SHAPE(3, 500), &options);
            expect_alike(op, input, 0, SHAPE(1100, 21), &options);
            options.offsets = offsets;
            options.nan = LF_NAN_PROPAGATE;
            expect_alike(op, input, 5, SHAPE(5001), &options);
        }
    }
}

static void a_pair_of_any_float_types(void **) {
    lf_tensor *input = tensor_of(LF_E4M3FN, SHAPE(3), (uint8_t[]){0x38, 0xFE, 0x44});
    lf_tensor *least = blank(LF_BF16, SCALAR), *most = blank(LF_F64, SCALAR);
    succeed(lf_reduce_pair(context, LF_MIN, LF_MAX, input, least, most, nullptr));
    expect(least, -448);
    expect(most, 3);
}

static void what_is_not_taken_is_refused(void **) {
    lf_tensor *input = blank(LF_E5M2, SHAPE(4)), *output = blank(LF_F32, SHAPE(4));
    lf_tensor *total = view_of(output, 0, SCALAR, nullptr);
    expect_error(lf_scan(context, LF_SUM, input, output, nullptr), LF_ERROR_TYPE,
                 "e5m2 is a storage format, which a scan does not take");
    expect_error(lf_reduce(context, LF_XOR, input, total, nullptr), LF_ERROR_TYPE, "input is e5m2");
    expect_error(lf_reduce(context, LF_SUM, blank(LF_E8M0, SHAPE(4)), total, nullptr),
                 LF_ERROR_TYPE, "e8m0 is a storage format");
    total->type = LF_E5M2;
    expect_error(lf_reduce(context, LF_MAX, input, total, nullptr), LF_ERROR_TYPE, "does not give");
    total->type = LF_I32;
    expect_error(lf_reduce(context, LF_SUM, input, total, nullptr), LF_ERROR_TYPE, "a float type");
    assert_true(is_blank(output));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(some_codes_as_literal_values),
        cmocka_unit_test(every_code_in_every_byte_of_a_word),
        cmocka_unit_test(every_operator_in_every_kernel),
        cmocka_unit_test(a_pair_of_any_float_types),
        cmocka_unit_test(what_is_not_taken_is_refused),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
