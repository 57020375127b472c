/* Conversion between any two types, which defines lf_cast. An item travels as its bits. With
 * constant types and a constant rule, only the instructions of that conversion remain. */
#ifndef LANEFOLD_FORMATS_CONVERT_H
#define LANEFOLD_FORMATS_CONVERT_H

#include "encode.h"

LF_INLINE bool lf_type_is_signed_integer(lf_type type) { return (type & 0xFF) == (LF_I8 & 0xFF); }

/* The bits that a code has. */
LF_INLINE uint64_t lf_code_mask(lf_type type) { return ~0ULL >> (64 - lf_code_bits(type)); }

/* The code of an integer that is given by its sign and magnitude, or else of the nearest one. */
LF_INLINE uint64_t lf_clamp_integer(lf_type type, bool negative, uint64_t magnitude) {
    uint64_t highest = lf_code_mask(type) >> lf_type_is_signed_integer(type);
    uint64_t most = !negative ? highest : lf_type_is_signed_integer(type) ? highest + 1 : 0;
    magnitude = magnitude < most ? magnitude : most;
    return (negative ? 0 - magnitude : magnitude) & lf_code_mask(type);
}

LF_INLINE uint64_t lf_exact_to_integer(lf_type type, lf_exact value, lf_rule rule) {
    bool negative = value.kept >> 31 != 0;
    uint32_t magnitude = value.kept & 0x7FFFFFFFU, exponent = lf_greater(magnitude >> 23, 1);
    lf_cut cut = lf_make_cut(magnitude - ((exponent - 1) << 23), value.rest);
    uint64_t whole;
    if (exponent < 150) {
        cut = lf_cut_more(cut, 150 - exponent);
        whole = cut.kept;
    } else {
        uint32_t places = exponent - 150;
        uint64_t all = (uint64_t)cut.kept << 32 | cut.rest;
        whole = places < 32 ? all >> (32 - places) : places <= 40 ? all << (places - 32) : ~0ULL;
        cut.rest = places < 32 ? cut.rest << places : 0;
    }
    whole += lf_carry(rule, negative, (uint32_t)whole, cut.rest);
    return magnitude > 0x7F800000U ? 0 : lf_clamp_integer(type, negative, whole);
}

/* The code of `value` in an integer type of 32 bits or fewer, by 32-bit arithmetic alone. */
LF_INLINE uint32_t lf_encode_integer(lf_type type, float value, lf_rule rule) {
    uint32_t mask = (uint32_t)lf_code_mask(type), highest = mask >> lf_type_is_signed_integer(type);
    uint32_t deepest = mask - highest; /* the magnitude of the lowest */
    value = value == value ? value : 0;
    if (lf_code_bits(type) <= 16 && rule.rounding == LF_NEAREST_EVEN) {
        value = -lf_f32_at_most(-lf_f32_at_most(value, (float)highest), (float)deepest);
        return lf_f32_bits(value + 12582912.0F) & mask; /* the last place of the sum is 1 */
    }
    bool negative = lf_f32_bits(value) >> 31 != 0, wide = lf_code_bits(type) > 16;
    float top = wide ? 4294967040.0F : 65536,
          magnitude = lf_f32_at_most(lf_f32_magnitude(value), top);
    uint32_t whole = wide ? (uint32_t)magnitude : (uint32_t)(int32_t)magnitude;
    float part = magnitude - (wide ? (float)whole : (float)(int32_t)whole);
    uint32_t rest = (uint32_t)(int32_t)(part * 16777216) << 8;
    if (rule.rounding != LF_STOCHASTIC) /* what is too small to count is still not 0 */
        rest = lf_greater(rest, part != 0);
    whole += lf_carry(rule, negative, whole, rest);
    whole = wide && lf_f32_magnitude(value) > top ? ~0U : whole;
    return (negative ? 0 - lf_lesser(whole, deepest) : lf_lesser(whole, highest)) & mask;
}

/* The same of an f64, in any integer type. */
LF_INLINE uint64_t lf_f64_to_integer(lf_type type, double value, lf_rule rule) {
    if (rule.rounding == LF_STOCHASTIC)
        return lf_exact_to_integer(type, lf_exact_f64(value), rule);
    bool negative = lf_f64_bits(value) >> 63 != 0;
    double magnitude = value == value ? lf_f64_from_bits(lf_f64_bits(value) << 1 >> 1) : 0;
    double anchor = 4503599627370496.0, limit = 18446744073709551616.0; /* 2^52 and 2^64 */
    double whole = magnitude < anchor ? magnitude + anchor - anchor : magnitude;
    if (rule.rounding != LF_NEAREST_EVEN) {
        whole -= whole > magnitude ? 1 : 0;
        whole += whole < magnitude && lf_away(rule.rounding, negative) ? 1 : 0;
    }
    if (lf_code_bits(type) <= 32) /* the last place of the sum is 1 */
        return lf_clamp_integer(type, negative, lf_f64_bits(whole + anchor) - lf_f64_bits(anchor));
    uint64_t converted = (uint64_t)(whole < limit ? whole : 0);
    return lf_clamp_integer(type, negative, whole < limit ? converted : ~0ULL);
}

LF_INLINE uint64_t lf_convert_f64(lf_type to, double value, lf_rule rule) {
    uint64_t bits = lf_f64_bits(value);
    if (to == LF_BOOL)
        return bits << 1 != 0;
    if (to == LF_F64)
        return value != value ? LF_F64_NAN : bits - (rule.saturate && bits << 1 == 0x7FFULL << 53);
    if (lf_type_is_integer(to))
        return lf_f64_to_integer(to, value, rule);
    if (to != LF_F32 || rule.rounding == LF_STOCHASTIC)
        return lf_encode_exact(lf_format_of(to), lf_exact_f64(value), rule);
    float rounded = (float)value;
    if (rule.rounding != LF_NEAREST_EVEN) {
        double wanted = lf_f64_from_bits(bits << 1 >> 1), got = lf_f32_magnitude(rounded);
        rounded = lf_f32_from_bits(lf_redirect(rule.rounding, bits >> 63 != 0, lf_f32_bits(rounded),
                                               got < wanted, wanted < got));
    }
    return lf_encode(to, rounded, rule);
}

LF_INLINE uint64_t lf_convert_f32(lf_type to, float value, lf_rule rule) {
    if (to == LF_BOOL)
        return lf_f32_bits(value) << 1 != 0;
    if (to == LF_F64)
        return lf_convert_f64(to, value, rule);
    if (!lf_type_is_integer(to))
        return lf_encode(to, value, rule);
    return lf_code_bits(to) <= 32 ? lf_encode_integer(to, value, rule)
                                  : lf_f64_to_integer(to, value, rule);
}

/* `bits` is the integer in 64 bits, of which the top one is a sign if `has_sign`. */
LF_INLINE uint64_t lf_convert_integer(lf_type to, bool has_sign, uint64_t bits, lf_rule rule) {
    bool negative = has_sign && bits >> 63 != 0;
    uint64_t magnitude = negative ? 0 - bits : bits;
    if (to == LF_BOOL)
        return bits != 0;
    if (lf_type_is_integer(to))
        return rule.saturate ? lf_clamp_integer(to, negative, magnitude) : bits & lf_code_mask(to);
    if (to == LF_F32 && rule.rounding == LF_NEAREST_EVEN)
        return lf_f32_bits(has_sign ? (float)(int64_t)bits : (float)bits);
    if (to != LF_F64)
        return lf_encode_exact(lf_format_of(to), lf_exact_integer(negative, magnitude), rule);
    if (rule.rounding == LF_NEAREST_EVEN)
        return lf_f64_bits(has_sign ? (double)(int64_t)bits : (double)bits);
    uint32_t zeros = lf_leading_zeros(magnitude | 1);
    uint64_t top = magnitude << zeros;
    uint64_t code = magnitude ? ((uint64_t)(1085 - zeros) << 52) + (top >> 11) : 0;
    return (code + lf_carry(rule, negative, 0, (uint32_t)top << 21)) | (uint64_t)negative << 63;
}

/* An integer's or a bool's code, extended to 64 bits. */
LF_INLINE uint64_t lf_decode_integer(lf_type type, uint64_t code) {
    uint64_t sign = (uint64_t)lf_type_is_signed_integer(type) << (lf_code_bits(type) - 1);
    return type == LF_BOOL ? (code & 0xFF) != 0 : ((code & lf_code_mask(type)) ^ sign) - sign;
}

/* Whether an f32 holds every value of the type. */
LF_INLINE bool lf_fits_f32(lf_type type) { return type == LF_F32 || lf_code_bits(type) <= 16; }

/* The value of a code of such a type. */
LF_INLINE float lf_to_f32(lf_type type, uint32_t code) {
    return lf_type_is_float(type) ? lf_decode(type, code)
                                  : (float)(int32_t)lf_decode_integer(type, code);
}

/* Bits of `code` past its type's are ignored, and those of the result are 0. */
LF_INLINE uint64_t lf_convert(lf_type to, lf_type from, uint64_t code, lf_rule rule) {
    if (from == LF_F64)
        return lf_convert_f64(to, lf_f64_from_bits(code), rule);
    if (lf_fits_f32(from) && (lf_type_is_float(from) || lf_type_is_float(to)))
        return lf_convert_f32(to, lf_to_f32(from, (uint32_t)code), rule);
    return lf_convert_integer(to, lf_type_is_signed_integer(from), lf_decode_integer(from, code),
                              rule);
}

#endif
