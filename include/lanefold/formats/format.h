/* The table of floats of 16 bits or fewer, and their values. A code is an item's bits. */
#ifndef LANEFOLD_FORMATS_FORMAT_H
#define LANEFOLD_FORMATS_FORMAT_H

#include "../kernel/vendor/convert.h"
#include "../tensor.h"
#include "basic.h"

#include <stdbool.h>

typedef struct lf_format {
    uint32_t fraction_bits, bias;
    uint32_t sign;     /* the bit; 0 in e8m0, which has no zero or subnormals either */
    uint32_t largest;  /* the code of the largest finite value */
    uint32_t overflow; /* that of infinity, else of NaN, else the largest */
    uint32_t nan;      /* that of the canonical NaN, else the largest. If it is `sign`, -0 is not */
} lf_format;

LF_INLINE lf_type lf_unpadded(lf_type type) { return (lf_type)((int)type & ~LF_PADDED); }

/* The bits of a code, without any padding. */
LF_INLINE uint32_t lf_code_bits(lf_type type) { return (uint32_t)type >> 8 & 0xFFU; }

/* These two are false for bool. */
LF_INLINE bool lf_type_is_integer(lf_type type) { return (type & 0xFF) <= (LF_U8 & 0xFF); }
LF_INLINE bool lf_type_is_float(lf_type type) {
    return !lf_type_is_integer(type) && type != LF_BOOL;
}

LF_INLINE lf_format lf_make_format(uint32_t fraction_bits, uint32_t bias, uint32_t sign,
                                   uint32_t largest, uint32_t overflow, uint32_t nan) {
    lf_format format = {fraction_bits, bias, sign, largest, overflow, nan};
    return format;
}

/* `type` is any float but f64. */
LF_INLINE lf_format lf_format_of(lf_type type) {
    switch (lf_unpadded(type)) {
    case LF_F16: return lf_make_format(10, 15, 0x8000, 0x7BFF, 0x7C00, LF_F16_NAN);
    case LF_BF16: return lf_make_format(7, 127, 0x8000, 0x7F7F, 0x7F80, LF_BF16_NAN);
    case LF_E4M3FN: return lf_make_format(3, 7, 0x80, 0x7E, 0x7F, 0x7F);
    case LF_E5M2: return lf_make_format(2, 15, 0x80, 0x7B, 0x7C, 0x7F);
    case LF_E4M3FNUZ: return lf_make_format(3, 8, 0x80, 0x7F, 0x80, 0x80);
    case LF_E5M2FNUZ: return lf_make_format(2, 16, 0x80, 0x7F, 0x80, 0x80);
    case LF_E8M0: return lf_make_format(0, 127, 0, 0xFE, 0xFF, 0xFF);
    case LF_E2M3: return lf_make_format(3, 1, 0x20, 0x1F, 0x1F, 0x1F);
    case LF_E3M2: return lf_make_format(2, 3, 0x20, 0x1F, 0x1F, 0x1F);
    case LF_E2M1: return lf_make_format(1, 1, 0x8, 0x7, 0x7, 0x7);
    default: return lf_make_format(23, 127, 0x80000000U, 0x7F7FFFFF, 0x7F800000, LF_F32_NAN);
    }
}

LF_INLINE bool lf_has_nan(lf_format format) { return format.nan != format.largest; }
LF_INLINE bool lf_has_infinity(lf_format format) { return format.overflow != format.nan; }

LF_INLINE uint32_t lf_lesser(uint32_t a, uint32_t b) { return a < b ? a : b; }
LF_INLINE uint32_t lf_greater(uint32_t a, uint32_t b) { return a > b ? a : b; }

/* The value of a code with a sign and 8 bits or fewer. Higher bits are ignored. */
LF_INLINE float lf_decode_as(lf_format format, uint32_t code) {
    uint32_t magnitude = code & (format.sign - 1), least_normal = (128 - format.bias) << 23;
    uint32_t wide = (magnitude << (23 - format.fraction_bits)) + least_normal;
    /* A subnormal is read as if it had a leading 1, which is then taken away. */
    uint32_t subnormal = lf_f32_bits(lf_f32_from_bits(wide) - lf_f32_from_bits(least_normal));
    wide = magnitude >> format.fraction_bits ? wide - (1U << 23) : subnormal;
    if (lf_has_infinity(format))
        wide = magnitude == format.overflow ? 0x7F800000U : wide;
    wide |= code & format.sign ? 0x80000000U : 0;
    bool nan = format.nan == format.sign ? (code & 0xFFU) == format.nan
                                         : magnitude > format.largest + lf_has_infinity(format);
    return lf_f32_from_bits(lf_has_nan(format) && nan ? LF_F32_NAN : wide);
}

/* The value of a code of any float type but f64, which is exact. A NaN gives some NaN. */
LF_INLINE float lf_decode(lf_type type, uint32_t code) {
    switch (type) {
    case LF_F32: return lf_f32_from_bits(code);
    case LF_F16: return lf_f16_to_f32((uint16_t)code);
    case LF_BF16: return lf_bf16_to_f32((uint16_t)code);
    case LF_E5M2: return lf_f16_to_f32((uint16_t)(code << 8));
#if LF_NATIVE_FP8
    case LF_E4M3FN: return lf_f16_to_f32((uint16_t)lf_native_widen_e4m3fn((uint16_t)code));
#endif
    case LF_E8M0:
        code &= 0xFFU;
        return lf_f32_from_bits(code == 0xFF ? LF_F32_NAN : lf_greater(code << 23, 1U << 22));
    default: return lf_decode_as(lf_format_of(type), code);
    }
}

#endif
