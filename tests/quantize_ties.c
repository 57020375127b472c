/* Back ends multiply by a scale's reciprocal, and correct the product. That must give the codes of
 * a true division even where a last place decides, which the case table's items seldom test. */
#include "support/fixture.h"

#include <lanefold/formats.h>

enum { ROWS = 40, COLUMNS = 96, ITEMS = ROWS * COLUMNS, ROOM = 2 * ITEMS };

/* The input's strides: dense, with gaps, transposed and stepping. Each takes another kernel. */
static const int64_t layouts[][2] = {{COLUMNS, 1}, {COLUMNS + 3, 1}, {1, ROWS}, {2, 2L * ROWS}};

/* Half are of ordinary size. */
static float draw_scale(generator *random) {
    int64_t exponent =
        one_in(random, 2) ? random_between(random, -8, 2) : random_between(random, -135, 110);
    return ldexpf((float)random_between(random, 1 << 23, (1 << 24) - 1), (int)exponent - 23);
}

/* Its quotient is a value or a tie, or a few last places from one. */
static float draw_item(generator *random, lf_type values, float scale) {
    uint32_t code = (uint32_t)random_bits(random);
    float boundary = (lf_to_f32(values, code) + lf_to_f32(values, code + one_in(random, 2))) / 2;
    float item = isfinite(boundary * scale) ? boundary * scale : 0;
    int64_t least = fabsf(item) < 0x1p-147F ? 0 : -3;
    return lf_f32_from_bits(lf_f32_bits(item) + (uint32_t)random_between(random, least, 3));
}

static uint8_t code_for(lf_type values, float quotient, lf_rounding rounding) {
    if (lf_type_is_integer(values))
        quotient = fmaxf(quotient, values == LF_I8 ? -127 : -7);
    return (uint8_t)lf_convert_f32(values, quotient, (lf_rule){rounding, true});
}

static void check(generator *random, lf_type type, lf_rounding rounding, const int64_t *strides) {
    static float items[ROOM];
    static uint8_t wanted[ITEMS];
    float scale = draw_scale(random);
    for (int64_t i = 0; i < ITEMS; i++) {
        float item = draw_item(random, type, scale);
        items[i / COLUMNS * strides[0] + i % COLUMNS * strides[1]] = item;
        wanted[i] = code_for(type, item / scale, rounding);
    }
    lf_tensor *input =
        view_of(tensor_of(LF_F32, SHAPE(ROOM), items), 0, SHAPE(ROWS, COLUMNS), strides);
    lf_tensor *values = blank(LF_U8, SHAPE(ROWS, COLUMNS));
    succeed(lf_quantize(context, input, retyped(values, type), tensor_of(LF_F32, SCALAR, &scale),
                        QUANTIZE_OPTIONS(.given_scales = true, .rounding = rounding)));
    expect_items(values, wanted);
}

static void quotients_at_boundaries_round_as_if_divided(void **) {
    const lf_type types[] = {LF_E4M3FN,      LF_E5M2,        LF_E4M3FNUZ,
                             LF_E5M2FNUZ,    LF_E2M3_PADDED, LF_E3M2_PADDED,
                             LF_E2M1_PADDED, LF_I8,          LF_I4_PADDED};
    const lf_rounding roundings[] = {LF_NEAREST_EVEN, LF_NEAREST_EVEN, LF_TOWARD_ZERO, LF_UP,
                                     LF_DOWN};
    generator random = {(uint64_t)setting("LANEFOLD_TEST_SEED", 1)};
    for (size_t type = 0; type < LF_LENGTH(types); type++)
        for (size_t rounding = 0; rounding < LF_LENGTH(roundings); rounding++)
            for (size_t layout = 0; layout < LF_LENGTH(layouts); layout++)
                check(&random, types[type], roundings[rounding], layouts[layout]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotients_at_boundaries_round_as_if_divided)};
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
