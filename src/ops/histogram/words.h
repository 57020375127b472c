/* The words of this translation unit, and the even bins that arithmetic finds for them. For host
 * and device code. Nothing here branches on a sample, so loops over it become vector code. */
#pragma once

#include "core/arithmetic.h"
#include "ops/common/variant.h"
#include "ops/histogram/binning.h"

#define WORD_BITS_u32 32
#define WORD_BITS_u64 64
#define WORD_BITS LF_PASTE(WORD_BITS_, LF_LANE)

#if WORD_BITS == 32
typedef uint32_t word;
typedef int32_t signed_word;
typedef float real;
#else
typedef uint64_t word;
typedef int64_t signed_word;
typedef double real;
#endif

static constexpr uint32_t NO_BIN = UINT32_MAX;

LF_INLINE real real_of(word sample) { return __builtin_bit_cast(real, sample); }

/* The word of a sample of one or two bytes: an i32 or an f32. */
LF_INLINE word widened(lf_type type, uint32_t code) {
    return lf_type_is_float(type) ? lf_f32_bits(lf_decode(type, code))
                                  : (uint32_t)lf_decode_integer(type, code);
}

/* For estimates, which may be fused or not. */
LF_INLINE double multiply_add(double a, double b, double c) {
#pragma clang fp contract(on)
    return a * b + c;
}

/* A sum with this has the nearest integer in its low bits. */
static constexpr double ROUNDER = 0x1.8p52;

LF_INLINE uint32_t shifted_bin(const lf_bin_rule *rule, uint32_t bins, word sample) {
    word distance = sample - (word)rule->lowest;
    uint32_t bin = LF_MINIMUM((uint32_t)(distance >> (uint32_t)rule->shift), bins - 1);
    return distance <= (word)rule->span ? bin : NO_BIN;
}

/* The fraction's error, times the distance, is less than one part in the range's width. */
LF_INLINE uint32_t scaled_bin(const lf_bin_rule *rule, uint32_t bins, word sample) {
    word distance = sample - (word)rule->lowest;
    uint64_t low = (uint64_t)(uint32_t)distance * (uint32_t)rule->fraction >> 32;
    uint64_t product = (uint64_t)(uint32_t)distance * (uint32_t)(rule->fraction >> 32) + low;
    return distance <= (word)rule->span ? LF_MINIMUM((uint32_t)(product >> 32), bins - 1) : NO_BIN;
}

/* An estimate in sixteenths of a bin decides, unless it is whole. Then the sample's distance from
 * that edge, times the number of bins, is small enough to be exact modulo 2^64. */
LF_INLINE uint32_t integer_bin(const lf_bin_rule *rule, uint32_t bins, word sample) {
    word distance = sample - (word)rule->lowest;
    double place = multiply_add((double)distance, rule->scale, rule->offset);
    uint32_t sixteenths = (uint32_t)lf_f64_bits(place + ROUNDER / 16), edge = sixteenths / 16;
    uint64_t beyond = (uint64_t)distance * bins + rule->excess - edge * rule->width;
    uint32_t bin = (sixteenths - (uint32_t)(beyond >> 63 & (sixteenths % 16 == 0))) / 16;
    return distance <= (word)rule->span ? LF_MINIMUM(bin, bins - 1) : NO_BIN;
}

/* Compares the sample with the edge that is nearest by an estimate, and with `reach` more on each
 * side of that. */
LF_INLINE uint32_t float_bin(const lf_bin_rule *rule, uint32_t bins, word sample, int reach) {
    real value = real_of(sample);
    double rounded = multiply_add(value - rule->low, rule->scale, ROUNDER);
    uint32_t bin = (uint32_t)lf_f64_bits(rounded) + (uint32_t)reach;
    LF_UNROLL
    for (int i = -reach; i <= reach; i++)
        bin -= value < (real)((rounded - (ROUNDER - i)) * rule->step + rule->low);
    bool within = (value >= (real)rule->low) & (value <= (real)rule->high);
    return within ? LF_MINIMUM(bin, bins - 1) : NO_BIN;
}

/* `method` is one that needs no table. */
LF_INLINE uint32_t computed_bin(lf_bin_method method, const lf_bin_rule *rule, uint32_t bins,
                                word sample) {
    switch (method) {
    case LF_BINS_SHIFTED: return shifted_bin(rule, bins, sample);
    case LF_BINS_SCALED: return scaled_bin(rule, bins, sample);
    case LF_BINS_INTEGERS: return integer_bin(rule, bins, sample);
    case LF_BINS_FLOATS: return float_bin(rule, bins, sample, 0);
    default: return float_bin(rule, bins, sample, 1);
    }
}
