/* Rounding to a float of 32 bits or fewer. */
#ifndef LANEFOLD_FORMATS_ENCODE_H
#define LANEFOLD_FORMATS_ENCODE_H

#include "byte.h"

/* The code of a magnitude, as if the format had no largest value. */
LF_INLINE uint32_t lf_round_magnitude(lf_format format, lf_cut cut, bool negative, lf_rule rule) {
    uint32_t least = 128 - format.bias, places = 23 - format.fraction_bits;
    if (least > 1) {
        /* Each step of the exponent under the least normal one costs a place. */
        uint32_t exponent = lf_lesser(lf_greater(cut.kept >> 23, 1), least);
        cut.kept -= (exponent - 1) << 23;
        places += least - exponent;
    } else if (!format.sign) {
        /* The least e8m0 is a subnormal f32, halfway to the least normal one. */
        uint32_t twice = lf_greater(cut.kept << 1 | cut.rest >> 31, 1U << 23) - (1U << 23);
        cut.rest = cut.kept < 1U << 22 ? 0 : cut.rest << (cut.kept < 1U << 23);
        cut.kept = lf_lesser(cut.kept, twice);
    }
    if (format.fraction_bits < 23)
        cut = lf_cut_more(cut, places);
    /* With no fraction bits, the significand is 1. */
    return cut.kept + lf_carry(rule, negative, cut.kept | !format.fraction_bits, cut.rest);
}

/* Gives a rounded magnitude the format's range, and the sign or the NaN of the f32 `bits`. */
LF_INLINE uint32_t lf_finish_code(lf_format format, uint32_t code, uint32_t bits, bool clamps) {
    uint32_t limit = clamps ? format.largest : format.overflow, under = clamps ? 0 : format.nan;
    code = lf_lesser(code, limit);
    if (!format.sign)
        code = bits > 0x80000000U ? under : code;
    code = lf_signed_code(format, code, bits >> 31 != 0);
    return (bits & 0x7FFFFFFFU) > 0x7F800000U ? format.nan : code;
}

LF_INLINE uint32_t lf_encode_exact(lf_format format, lf_exact value, lf_rule rule) {
    uint32_t magnitude = value.kept & 0x7FFFFFFFU;
    bool negative = value.kept >> 31 != 0, finite = (magnitude < 0x7F800000U) | (value.rest != 0);
    uint32_t code = lf_round_magnitude(format, lf_make_cut(magnitude, value.rest), negative, rule);
    bool truncated = finite & lf_truncates(rule.rounding, negative);
    if (!format.sign) { /* no rounding makes a negative number an e8m0 */
        truncated &= !negative;
        value.kept |= (value.rest != 0) & (magnitude == 0);
    }
    return lf_finish_code(format, code, value.kept, rule.saturate | truncated);
}

/* A directed rounding to f16: by an instruction, or from the nearest value and its neighbour. */
LF_INLINE uint32_t lf_direct_f16(float value, lf_rounding rounding) {
#if LF_NATIVE_DIRECTED_HALF
    uint32_t code = lf_native_narrow_f16(value, rounding == LF_UP, rounding == LF_DOWN);
#else
    uint32_t code = lf_f32_to_f16(value);
    float wanted = lf_f32_magnitude(value), got = lf_f32_magnitude(lf_f16_to_f32((uint16_t)code));
    code = lf_redirect(rounding, lf_f32_bits(value) >> 31 != 0, code, got < wanted, wanted < got);
#endif
    return value != value ? LF_F16_NAN : code;
}

/* A bf16 and an e8m0 are an f32's leading bits, so a push carries into them. These two give the
 * results of lf_encode_exact in half the instructions. */
LF_INLINE uint32_t lf_push_bf16(float value, lf_rule rule) {
    uint32_t bits = lf_f32_bits(value), limit = rule.saturate ? 0x7F7F0000U : 0x7F800000U;
    uint32_t magnitude = lf_lesser(bits & 0x7FFFFFFFU, limit);
    bits = (magnitude + (lf_push(rule, bits >> 31 != 0, 0) >> 16)) | (bits & 0x80000000U);
    return value != value ? LF_BF16_NAN : bits >> 16;
}

LF_INLINE uint32_t lf_push_e8m0(float value, lf_rule rule) {
    uint32_t twice = lf_f32_bits(value) << 1;
    /* The least e8m0 is a subnormal f32, halfway to the least normal one. */
    twice = lf_lesser(twice, rule.saturate ? 0xFE000000U : 0xFF000000U);
    twice -= lf_lesser((1U << 24) - lf_lesser(twice, 1U << 24), twice);
    uint32_t code = (twice + (lf_push(rule, false, 1) >> 8)) >> 24;
    code = value < 0 ? (rule.saturate ? 0 : 0xFFU) : code;
    return value != value ? 0xFFU : code;
}

/* To f16 at random. In units of its last place, a magnitude has a whole part and a fraction. */
LF_INLINE uint32_t lf_push_f16(float value, lf_rule rule) {
    float magnitude = lf_f32_at_most(lf_f32_magnitude(value), rule.saturate ? 65504.0F : 65536.0F);
    uint32_t binade = lf_byte_binade(lf_format_of(LF_F16), magnitude);
    float units = magnitude * lf_f32_from_bits((264U << 23) - binade);
    int32_t whole = (int32_t)units, rest = (int32_t)((units - (float)whole) * 16777216);
    uint32_t code = (uint32_t)whole + ((binade - (113U << 23)) >> 13) +
                    (((uint32_t)rest + (rule.random >> 8)) >> 24);
    return value != value ? LF_F16_NAN : code | (lf_f32_bits(value) >> 16 & 0x8000U);
}

/* The code of `value` in any float type but f64. */
LF_INLINE uint32_t lf_encode(lf_type type, float value, lf_rule rule) {
    lf_format format = lf_format_of(type);
    uint32_t bits = lf_f32_bits(value);
    if (type == LF_F32)
        return lf_finish_code(format, bits & 0x7FFFFFFFU, bits, rule.saturate);
    if (type != LF_F16 && type != LF_BF16 && type != LF_E8M0)
        return lf_encode_byte(format, value, rule);
    bool nearest = rule.rounding == LF_NEAREST_EVEN;
    if (type == LF_E8M0)
        return lf_push_e8m0(value, rule);
    if (type == LF_BF16 && !nearest)
        return lf_push_bf16(value, rule);
    if (rule.rounding == LF_STOCHASTIC)
        return lf_push_f16(value, rule);
    float bound = lf_decode(type, rule.saturate ? format.largest : format.overflow);
    value = value > bound ? bound : value;
    value = value < -bound ? -bound : value;
    if (!nearest)
        return lf_direct_f16(value, rule.rounding);
    return type == LF_F16 ? lf_f32_to_f16(value) : lf_f32_to_bf16(value);
}

/* Two codes of a float type of 16 bits or fewer, `low` first. Where one instruction makes both,
 * this is the quicker way. `high_random` takes the place of the rule's for `high`. */
LF_INLINE uint32_t lf_encode_pair(lf_type type, float low, float high, lf_rule rule,
                                  uint32_t high_random) {
#if LF_NATIVE_FP8
    /* The instructions saturate, so an overflow is told by the value that ties. */
    if (type == LF_E4M3FN && rule.rounding == LF_NEAREST_EVEN) {
        float nan = lf_f32_from_bits(LF_F32_NAN);
        return lf_native_narrow_e4m3fn(!rule.saturate && lf_f32_magnitude(low) > 464 ? nan : low,
                                       !rule.saturate && lf_f32_magnitude(high) > 464 ? nan : high);
    }
    if (type == LF_E5M2 && rule.rounding == LF_NEAREST_EVEN)
        return lf_native_narrow_e5m2(low, high) +
               (!rule.saturate && lf_f32_magnitude(low) >= 61440 ? 1U : 0) +
               (!rule.saturate && lf_f32_magnitude(high) >= 61440 ? 0x100U : 0);
#endif
    uint32_t first = lf_encode(type, low, rule);
    rule.random = high_random;
    return first | lf_encode(type, high, rule) << lf_code_bits(type);
}

#endif
