/* Correctly rounded functions of f16 and bf16 values and pairs: see docs/math.md. `type` is LF_F16
 * or LF_BF16. With a constant type and function, only the instructions of that function remain. */
#ifndef LANEFOLD_FORMATS_HALF_H
#define LANEFOLD_FORMATS_HALF_H

#include "elementary.h"
#include "packed.h"

/* a * b + c, rounded to its odd neighbour if inexact. Narrowing that equals rounding once. */
LF_INLINE float lf_fused_to_odd(float a, float b, float c) {
    /* Knuth's error of a sum. The product is an f32 wherever the error matters: it overflows only
     * if the sum is exact or infinite, and underflows only far from any boundary. */
    float sum = lf_f32_fused(a, b, c), part = sum - c;
    float error = lf_f32_fused(a, b, -part) + (c - (sum - part));
    uint32_t bits = lf_f32_bits(sum), toward_zero = bits - ((bits ^ lf_f32_bits(error)) >> 31);
    return lf_f32_from_bits(lf_f32_magnitude(error) > 0 ? toward_zero | 1 : bits);
}

LF_INLINE float lf_f32_integral(lf_function function, float x) {
#ifdef LF_NATIVE_INTEGRAL
    return function == LF_FUNCTION_CEIL    ? LF_NATIVE_INTEGRAL(ceil, x)
           : function == LF_FUNCTION_FLOOR ? LF_NATIVE_INTEGRAL(floor, x)
           : function == LF_FUNCTION_TRUNC ? LF_NATIVE_INTEGRAL(trunc, x)
                                           : LF_NATIVE_INTEGRAL(rint, x);
#else
    float magnitude = lf_f32_magnitude(x), anchor = magnitude < 8388608 ? 8388608.0F : 0;
    float whole = magnitude + anchor - anchor;
    if (function != LF_FUNCTION_RINT) {
        bool grows = function == LF_FUNCTION_CEIL ? x > 0 : function == LF_FUNCTION_FLOOR && x < 0;
        whole += grows ? (whole < magnitude ? 1.0F : 0) : (whole > magnitude ? -1.0F : 0);
    }
    return lf_f32_from_bits(lf_f32_bits(whole) | (lf_f32_bits(x) & LF_F32_SIGN));
#endif
}

/* To [+0, 1]; a NaN gives +0. */
LF_INLINE float lf_f32_saturate(float x) {
    x = x > 0 ? x : 0;
    return x < 1 ? x : 1;
}

LF_INLINE float lf_f32_rectify(float x) { return x <= 0 ? 0 : x; }

/* False for the functions that only compare, pick an input, or change a sign. */
LF_INLINE bool lf_function_rounds(lf_function function) {
    return function < LF_FUNCTION_NEG || function > LF_FUNCTION_ISINF;
}

/* An f32 that rounds to the result of such a function. An f32 has over twice the bits of either
 * type, so rounding a sum, product, quotient or root twice does no harm. No inverse root
 * lies within 2^-21.5 of itself from a rounding boundary. */
LF_INLINE float lf_half_value(lf_type type, lf_function function, uint16_t first, uint16_t second,
                              uint16_t third) {
    float a = lf_half_to_f32(type, first), b = lf_half_to_f32(type, second);
    float c = lf_half_to_f32(type, third);
    switch (function) {
    case LF_FUNCTION_ADD: return a + b;
    case LF_FUNCTION_SUB: return a - b;
    case LF_FUNCTION_MUL: return a * b;
    case LF_FUNCTION_DIV: return lf_f32_quotient(a, b);
    case LF_FUNCTION_FMA: return lf_fused_to_odd(a, b, c);
    case LF_FUNCTION_ADD_SAT: return lf_f32_saturate(a + b);
    case LF_FUNCTION_SUB_SAT: return lf_f32_saturate(a - b);
    case LF_FUNCTION_MUL_SAT: return lf_f32_saturate(a * b);
    case LF_FUNCTION_FMA_SAT: return lf_f32_saturate(lf_fused_to_odd(a, b, c));
    case LF_FUNCTION_FMA_RELU: return lf_f32_rectify(lf_fused_to_odd(a, b, c));
    case LF_FUNCTION_CEIL:
    case LF_FUNCTION_FLOOR:
    case LF_FUNCTION_TRUNC:
    case LF_FUNCTION_RINT: return lf_f32_integral(function, a);
    case LF_FUNCTION_RCP: return lf_f32_quotient(1, a);
    case LF_FUNCTION_SQRT: return lf_f32_root(a);
    case LF_FUNCTION_RSQRT: return lf_f32_near_inverse_root(a);
    case LF_FUNCTION_EXP: return lf_near_exp(type, a);
    case LF_FUNCTION_EXP2: return lf_near_exp2(type, a);
    case LF_FUNCTION_EXP10: return lf_near_exp10(type, a);
    case LF_FUNCTION_LOG: return lf_near_log(type, a);
    case LF_FUNCTION_LOG2: return lf_near_log2(type, a);
    case LF_FUNCTION_LOG10: return lf_near_log10(type, a);
    case LF_FUNCTION_SIN: return lf_near_sine(a, false, type == LF_BF16);
    case LF_FUNCTION_COS: return lf_near_sine(a, true, type == LF_BF16);
    case LF_FUNCTION_TANH: return lf_near_tanh(a);
    default: return lf_f32_from_bits(LF_F32_NAN);
    }
}

LF_INLINE bool lf_function_compares(lf_function function) {
    return function >= LF_FUNCTION_EQ && function <= LF_FUNCTION_ISINF;
}

LF_INLINE bool lf_half_test(lf_type type, lf_function function, uint16_t left, uint16_t right) {
    float a = lf_half_to_f32(type, left), b = lf_half_to_f32(type, right);
    switch (function) {
    case LF_FUNCTION_EQ: return a == b;
    case LF_FUNCTION_NE: return a < b || a > b;
    case LF_FUNCTION_LT: return a < b;
    case LF_FUNCTION_LE: return a <= b;
    case LF_FUNCTION_GT: return a > b;
    case LF_FUNCTION_GE: return a >= b;
    case LF_FUNCTION_EQU: return !(a < b || a > b);
    case LF_FUNCTION_NEU: return a != b;
    case LF_FUNCTION_LTU: return !(a >= b);
    case LF_FUNCTION_LEU: return !(a > b);
    case LF_FUNCTION_GTU: return !(a <= b);
    case LF_FUNCTION_GEU: return !(a < b);
    case LF_FUNCTION_ISNAN: return lf_half_is_nan(type, left);
    default: return (left & 0x7FFFU) == lf_format_of(type).overflow;
    }
}

LF_INLINE uint16_t lf_half_extreme(lf_type type, bool greatest, bool keeps_nan, uint16_t a,
                                   uint16_t b) {
    if (!keeps_nan) {
        a = lf_half_is_nan(type, a) ? b : a;
        b = lf_half_is_nan(type, b) ? a : b;
    }
    /* Bits order as signed integers do, but the other way if both are negative. */
    uint16_t low = (int16_t)a < (int16_t)b ? a : b, high = (uint16_t)(a ^ b ^ low);
    uint16_t result = ((int16_t)high < 0) == greatest ? low : high;
    uint16_t widest = (uint16_t)lf_greater(a & 0x7FFFU, b & 0x7FFFU);
    return lf_half_is_nan(type, widest) ? (uint16_t)lf_format_of(type).nan : result;
}

/* Inputs that the function does not take are ignored. A comparison gives 0 or 1. */
LF_INLINE uint16_t lf_half_apply(lf_type type, lf_function function, uint16_t a, uint16_t b,
                                 uint16_t c) {
#ifdef LF_NATIVE_PAIR_FMA
    if (lf_pair_is_native(type, function))
        return lf_pair_low(lf_pair_natively(type, function, a, b, c));
#endif
    if (lf_function_rounds(function))
        return lf_f32_to_half(type, lf_half_value(type, function, a, b, c));
    switch (function) {
    case LF_FUNCTION_NEG: return lf_half_canonical(type, (uint16_t)(a ^ 0x8000U));
    case LF_FUNCTION_ABS: return lf_half_canonical(type, (uint16_t)(a & 0x7FFFU));
    case LF_FUNCTION_MIN: return lf_half_extreme(type, false, true, a, b);
    case LF_FUNCTION_MAX: return lf_half_extreme(type, true, true, a, b);
    case LF_FUNCTION_FMIN: return lf_half_extreme(type, false, false, a, b);
    case LF_FUNCTION_FMAX: return lf_half_extreme(type, true, false, a, b);
    default: return lf_half_test(type, function, a, b);
    }
}

/* The same in each lane. */
LF_INLINE uint32_t lf_pair_apply(lf_type type, lf_function function, uint32_t a, uint32_t b,
                                 uint32_t c) {
#ifdef LF_NATIVE_PAIR_FMA
    if (lf_pair_is_native(type, function))
        return lf_pair_natively(type, function, a, b, c);
#endif
    if (lf_function_rounds(function))
        return lf_f32_to_pair(
            type, lf_half_value(type, function, lf_pair_low(a), lf_pair_low(b), lf_pair_low(c)),
            lf_half_value(type, function, lf_pair_high(a), lf_pair_high(b), lf_pair_high(c)));
    return lf_pair_make(
        lf_half_apply(type, function, lf_pair_low(a), lf_pair_low(b), lf_pair_low(c)),
        lf_half_apply(type, function, lf_pair_high(a), lf_pair_high(b), lf_pair_high(c)));
}

#endif
