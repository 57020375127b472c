/* Rounding an f32 to a format of 8 bits or fewer that has a sign. Arrays of these move so fast that
 * every instruction counts, so float arithmetic does most of the work. */
#ifndef LANEFOLD_FORMATS_BYTE_H
#define LANEFOLD_FORMATS_BYTE_H

#include "exact.h"

/* The magnitude that a code would have if it were finite. It is a normal one. */
LF_INLINE float lf_byte_bound(lf_format format, uint32_t code) {
    return lf_f32_from_bits((code << (23 - format.fraction_bits)) + ((127 - format.bias) << 23));
}

/* The bits of the power of two that sets the last place of a magnitude. */
LF_INLINE uint32_t lf_byte_binade(lf_format format, float magnitude) {
    return lf_greater(lf_f32_bits(magnitude), (128 - format.bias) << 23) & 0x7F800000U;
}

/* Added to an anchor whose last place is the format's, a magnitude is rounded by the addition. The
 * anchor's low bits cancel the bias, so the sum's low byte plus its exponent is the code. */
LF_INLINE uint32_t lf_byte_nearest(lf_format format, float magnitude) {
    uint32_t places = 23 - format.fraction_bits;
    uint32_t cancel = (0 - ((128 - format.bias + places) << format.fraction_bits)) & 0xFFU;
    uint32_t anchor = lf_byte_binade(format, magnitude) + (places << 23) + cancel;
    uint32_t sum = lf_f32_bits(magnitude + lf_f32_from_bits(anchor));
    return (sum + (sum >> places)) & 0xFFU;
}

/* Counted in 2^-24 of its last place, a magnitude fits a word, whose top byte becomes the code. */
LF_INLINE uint32_t lf_byte_pushed(lf_format format, float magnitude, bool negative, lf_rule rule) {
    uint32_t binade = lf_byte_binade(format, magnitude);
    float scale = lf_f32_from_bits(((278 + format.fraction_bits) << 23) - binade);
    uint32_t fixed = (uint32_t)(int32_t)(magnitude * scale);
    if (rule.rounding != LF_STOCHASTIC) /* what is too small to count is still not 0 */
        fixed = lf_greater(fixed, lf_lesser(lf_f32_bits(magnitude), 1));
    fixed += (binade - ((128 - format.bias) << 23)) << (format.fraction_bits + 1);
    return (fixed + (lf_push(rule, negative, 0) >> 8)) >> 24;
}

LF_INLINE uint32_t lf_encode_byte(lf_format format, float value, lf_rule rule) {
    uint32_t bits = lf_f32_bits(value);
    bool negative = (int32_t)bits <= (int32_t)0xFF800000U; /* and not a NaN */
    float largest = lf_byte_bound(format, format.largest);
    float limit = rule.saturate ? largest : lf_byte_bound(format, format.overflow);
    float above = lf_truncates(rule.rounding, false) ? largest : limit;
    float below = lf_truncates(rule.rounding, true) ? largest : limit;
    float magnitude = lf_f32_at_most(lf_f32_magnitude(value), negative ? below : above);
    if (lf_has_nan(format) && rule.rounding != LF_NEAREST_EVEN && rule.rounding != LF_STOCHASTIC)
        magnitude = bits << 1 == 0xFF000000U ? limit : magnitude; /* infinity is not rounded */
    uint32_t code = rule.rounding == LF_NEAREST_EVEN
                        ? lf_byte_nearest(format, magnitude)
                        : lf_byte_pushed(format, magnitude, negative, rule);
    code = lf_signed_code(format, code, negative);
    return lf_has_nan(format) && value != value ? format.nan : code;
}

#endif
