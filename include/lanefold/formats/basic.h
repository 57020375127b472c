/* The bits of floats, and the everyday conversions of f16 and bf16, which travel as their bits.
 * Narrowing rounds once, to nearest even, keeps subnormals, and gives the canonical NaN. */
#ifndef LANEFOLD_FORMATS_BASIC_H
#define LANEFOLD_FORMATS_BASIC_H

#include "../kernel/vendor/compiler.h"

#include <stdint.h>

#define LF_F16_NAN 0x7E00U
#define LF_BF16_NAN 0x7FC0U
#define LF_F32_NAN 0x7FC00000U
#define LF_F64_NAN 0x7FF8000000000000ULL

LF_INLINE uint32_t lf_f32_bits(float value) {
    uint32_t bits;
    LF_COPY_BYTES(&bits, &value, sizeof bits);
    return bits;
}

LF_INLINE float lf_f32_from_bits(uint32_t bits) {
    float value;
    LF_COPY_BYTES(&value, &bits, sizeof value);
    return value;
}

LF_INLINE uint64_t lf_f64_bits(double value) {
    uint64_t bits;
    LF_COPY_BYTES(&bits, &value, sizeof bits);
    return bits;
}

LF_INLINE double lf_f64_from_bits(uint64_t bits) {
    double value;
    LF_COPY_BYTES(&value, &bits, sizeof value);
    return value;
}

LF_INLINE float lf_bf16_to_f32(uint16_t bits) { return lf_f32_from_bits((uint32_t)bits << 16); }

LF_INLINE uint16_t lf_f32_to_bf16(float value) {
#if LF_NATIVE_BFLOAT
    uint32_t rounded = __builtin_bit_cast(uint16_t, (__bf16)value);
#else
    uint32_t bits = lf_f32_bits(value);
    uint32_t rounded = (bits + 0x7FFFU + ((bits >> 16) & 1U)) >> 16;
#endif

    return (uint16_t)(value != value ? LF_BF16_NAN : rounded);
}

LF_INLINE float lf_f16_to_f32(uint16_t bits) {
#if LF_NATIVE_HALF
    _Float16 value;
    LF_COPY_BYTES(&value, &bits, sizeof value);
    return (float)value;
#else
    uint32_t magnitude = bits & 0x7FFFU;
    uint32_t rebias = magnitude >= 0x7C00U ? 224U << 23 : 112U << 23;
    uint32_t subnormal = lf_f32_bits((float)(int32_t)magnitude * (1.0F / 16777216));
    uint32_t wide = magnitude < 0x400U ? subnormal : (magnitude << 13) + rebias;
    return lf_f32_from_bits(wide | (uint32_t)(bits & 0x8000U) << 16);
#endif
}

LF_INLINE uint16_t lf_f32_to_f16(float value) {
#if LF_NATIVE_HALF
    _Float16 narrow = (_Float16)value;
    uint16_t rounded;
    LF_COPY_BYTES(&rounded, &narrow, sizeof rounded);
#else
    uint32_t magnitude = lf_f32_bits(value) & 0x7FFFFFFFU;
    uint32_t normal = (magnitude - (112U << 23) + 0xFFFU + ((magnitude >> 13) & 1U)) >> 13;
    /* The last place of 0.5F is that of an f16 subnormal, so the addition rounds. */
    uint32_t subnormal = lf_f32_bits(lf_f32_from_bits(magnitude) + 0.5F) - lf_f32_bits(0.5F);
    uint32_t finite = magnitude < 113U << 23 ? subnormal : normal;
    uint32_t rounded = (finite > 0x7C00U ? 0x7C00U : finite) | (lf_f32_bits(value) >> 16 & 0x8000U);
#endif
    return (uint16_t)(value != value ? LF_F16_NAN : rounded);
}

/* Rounds an inexact value to its odd neighbour. Narrowing that further equals rounding once. */
LF_INLINE float lf_f64_to_f32_odd(double value) {
    float nearest = (float)value;
    uint64_t wanted = lf_f64_bits(value), got = lf_f64_bits((double)nearest);
    uint32_t toward_zero = lf_f32_bits(nearest) - (got > wanted);
    return value != value ? nearest : lf_f32_from_bits(toward_zero | (got != wanted));
}

LF_INLINE uint16_t lf_f64_to_f16(double value) { return lf_f32_to_f16(lf_f64_to_f32_odd(value)); }

LF_INLINE uint16_t lf_f64_to_bf16(double value) { return lf_f32_to_bf16(lf_f64_to_f32_odd(value)); }

#endif
