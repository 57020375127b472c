/* The oracle of binary functions, in exact integer arithmetic. It has no branches that depend on
 * the operands, so that loops of it become vector code. */
#pragma once

#include "common.h"

/* f16 or bf16. */
typedef struct half_format {
    uint32_t fraction_bits;
    int32_t bias;
    uint32_t one, infinity, nan;
} half_format;

enum { HALF_SIGN = 0x8000, HALF_MAGNITUDE = 0x7FFF };

LF_INLINE half_format half_format_of(lf_type type) {
    return type == LF_F16 ? (half_format){10, 15, 0x3C00, 0x7C00, 0x7E00}
                          : (half_format){7, 127, 0x3F80, 0x7F80, 0x7FC0};
}

/* digits * 2^(scale - bias - fraction_bits). A normal number has its exponent field for a scale.
 */
typedef struct scaled {
    uint32_t digits;
    int32_t scale;
} scaled;

LF_INLINE scaled unpack(half_format f, uint32_t magnitude) {
    uint32_t field = MAX(magnitude >> f.fraction_bits, 1);
    return (scaled){magnitude - ((field - 1) << f.fraction_bits), (int32_t)field};
}

/* Moves the leading digit to bit `lead`, which is no lower. */
LF_INLINE scaled normalize(scaled x, uint32_t lead) {
    uint32_t places = (uint32_t)__builtin_clz(x.digits | 1) - (31 - lead);
    return (scaled){x.digits << places, x.scale - (int32_t)places};
}

/* The magnitude that is nearest, with ties to even. */
LF_INLINE uint32_t nearest(half_format f, scaled x) {
    x = normalize(x, 29);
    int32_t field = MAX(x.scale + 29 - (int32_t)f.fraction_bits, 1);
    uint32_t dropped = (uint32_t)MIN(field - x.scale, 31);
    uint32_t kept =
        (x.digits + (0x7FFFFFFFU >> (32 - dropped)) + (x.digits >> dropped & 1)) >> dropped;
    uint32_t magnitude = ((uint32_t)(field - 1) << f.fraction_bits) + kept;
    return x.digits ? MIN(magnitude, f.infinity) : 0;
}

LF_INLINE uint32_t exact_add(half_format f, uint32_t a, uint32_t b) {
    uint32_t x = a & HALF_MAGNITUDE, y = b & HALF_MAGNITUDE, larger = MAX(x, y);
    scaled big = unpack(f, larger), small = unpack(f, MIN(x, y));
    /* At a gap of 16 places the smaller is under 1/32 of an ULP, as at any wider gap. */
    int32_t gap = MIN(big.scale - small.scale, 16);
    bool opposed = (a ^ b) & HALF_SIGN, cancels = opposed & (x == y);
    uint32_t sum = (big.digits << gap) + (opposed ? -small.digits : small.digits);
    uint32_t magnitude = nearest(f, (scaled){sum, big.scale - gap});
    uint32_t sign = cancels ? 0 : (x > y ? a : b) & HALF_SIGN;
    uint32_t code = sign | (larger == f.infinity ? f.infinity : magnitude);
    return larger + cancels > f.infinity ? f.nan : code;
}

LF_INLINE uint32_t exact_mul(half_format f, uint32_t a, uint32_t b) {
    uint32_t x = a & HALF_MAGNITUDE, y = b & HALF_MAGNITUDE, larger = MAX(x, y);
    scaled p = unpack(f, x), q = unpack(f, y);
    int32_t scale = p.scale + q.scale - f.bias - (int32_t)f.fraction_bits;
    uint32_t magnitude = nearest(f, (scaled){p.digits * q.digits, scale});
    uint32_t code = ((a ^ b) & HALF_SIGN) | (larger == f.infinity ? f.infinity : magnitude);
    return larger + (MIN(x, y) == 0) > f.infinity ? f.nan : code;
}

LF_INLINE uint32_t exact_div(half_format f, uint32_t a, uint32_t b) {
    enum { PLACES = 13 }; /* gives 12 digits at least: f16's 11, and one to round by */
    uint32_t x = a & HALF_MAGNITUDE, y = b & HALF_MAGNITUDE;
    scaled p = normalize(unpack(f, x), 10), q = normalize(unpack(f, y), 10);
    /* Long division. The remainder lies above bit 16, and the digits gather below. */
    uint32_t both = p.digits << 16, divisor = (q.digits << 16) - 1;
    LF_UNROLL
    for (int i = 0; i < PLACES; i++)
        both = MIN(both, both - divisor) << 1;
    uint32_t digits = (both & 0xFFFFU) | (both >> 16 != 0);
    int32_t scale = p.scale - q.scale - PLACES + f.bias + (int32_t)f.fraction_bits;
    uint32_t magnitude = y == f.infinity ? 0 : nearest(f, (scaled){digits, scale});
    magnitude = x == f.infinity || y == 0 ? f.infinity : magnitude;
    bool nan = (MAX(x, y) > f.infinity) | ((x == y) & ((x == 0) | (x == f.infinity)));
    return nan ? f.nan : ((a ^ b) & HALF_SIGN) | magnitude;
}

/* Negative numbers and NaNs have the codes above infinity's. */
LF_INLINE uint32_t clamp_to_unit(half_format f, uint32_t code) {
    return code > f.infinity ? 0 : MIN(code, f.one);
}

LF_INLINE bool is_nan(half_format f, uint32_t code) { return (code & HALF_MAGNITUDE) > f.infinity; }

LF_INLINE int32_t signed_rank(uint32_t code) {
    return code & HALF_SIGN ? -(int32_t)(code & HALF_MAGNITUDE) : (int32_t)code;
}

LF_INLINE uint32_t exact_extreme(half_format f, uint32_t a, uint32_t b, bool least, bool skips) {
    bool below = signed_rank(a) - (int32_t)(a >> 15) < signed_rank(b) - (int32_t)(b >> 15);
    uint32_t chosen = below == least ? a : b;
    uint32_t other = is_nan(f, a) ? b : a;
    uint32_t with_nan = skips && !is_nan(f, other) ? other : f.nan;
    return is_nan(f, a) || is_nan(f, b) ? with_nan : chosen;
}

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

/* Those that make a comparison true. */
LF_INLINE uint32_t relations_of(lf_function function) {
    uint32_t unordered = function >= LF_FUNCTION_EQU ? UNORDERED : 0;
    switch (unordered ? function - LF_FUNCTION_EQU + LF_FUNCTION_EQ : function) {
    case LF_FUNCTION_EQ: return unordered | EQUAL;
    case LF_FUNCTION_NE: return unordered | LESS | GREATER;
    case LF_FUNCTION_LT: return unordered | LESS;
    case LF_FUNCTION_LE: return unordered | LESS | EQUAL;
    case LF_FUNCTION_GT: return unordered | GREATER;
    default: return unordered | GREATER | EQUAL;
    }
}

LF_INLINE bool is_related(half_format f, uint32_t relations, uint32_t a, uint32_t b) {
    int32_t x = signed_rank(a), y = signed_rank(b);
    uint32_t order = x < y ? LESS : x > y ? GREATER : EQUAL;
    return relations &
           (MAX(a & HALF_MAGNITUDE, b & HALF_MAGNITUDE) > f.infinity ? UNORDERED : order);
}

LF_INLINE uint32_t binary_result(half_format f, lf_function function, uint32_t a, uint32_t b) {
    switch (function) {
    case LF_FUNCTION_ADD: return exact_add(f, a, b);
    case LF_FUNCTION_SUB: return exact_add(f, a, b ^ HALF_SIGN);
    case LF_FUNCTION_MUL: return exact_mul(f, a, b);
    case LF_FUNCTION_DIV: return exact_div(f, a, b);
    case LF_FUNCTION_ADD_SAT: return clamp_to_unit(f, exact_add(f, a, b));
    case LF_FUNCTION_SUB_SAT: return clamp_to_unit(f, exact_add(f, a, b ^ HALF_SIGN));
    case LF_FUNCTION_MUL_SAT: return clamp_to_unit(f, exact_mul(f, a, b));
    case LF_FUNCTION_MIN: return exact_extreme(f, a, b, true, false);
    case LF_FUNCTION_MAX: return exact_extreme(f, a, b, false, false);
    case LF_FUNCTION_FMIN: return exact_extreme(f, a, b, true, true);
    case LF_FUNCTION_FMAX: return exact_extreme(f, a, b, false, true);
    default: return is_related(f, relations_of(function), a, b);
    }
}
