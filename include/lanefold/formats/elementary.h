/* exp, log, sin, cos and tanh, for inputs that are values of f16 or bf16. Each gives an f32 that
 * rounds to the correctly rounded result in the input's type. They are no good for other inputs.
 *
 * Such an f32 need not be very near the truth, only on the same side of each rounding boundary.
 * So, as in Lim and Nagarakatte's RLIBM, each polynomial is a fit whose coefficients were then
 * moved until every input of both types came out right. Any change to a constant, or to the order
 * of operations, needs `lanefold check math` again. No inexact product meets a sum except in
 * lf_f32_fused, so a compiler has nothing to contract. */
#ifndef LANEFOLD_FORMATS_ELEMENTARY_H
#define LANEFOLD_FORMATS_ELEMENTARY_H

#include "../kernel/vendor/half.h"
#include "format.h"

/* 1.5 * 2^23. A sum with it is rounded to an integer, which shows in its low bits. */
#define LF_INTEGER_ANCHOR 12582912.0F
#define LF_F32_SIGN 0x80000000U
#define LF_F32_INFINITY 0x7F800000U

LF_INLINE float lf_quadratic(float x, float c0, float c1, float c2) {
    return lf_f32_fused(lf_f32_fused(c2, x, c1), x, c0);
}

LF_INLINE float lf_cubic(float x, float c0, float c1, float c2, float c3) {
    return lf_f32_fused(lf_quadratic(x, c1, c2, c3), x, c0);
}

LF_INLINE float lf_quartic(float x, float c0, float c1, float c2, float c3, float c4) {
    return lf_f32_fused(lf_cubic(x, c1, c2, c3, c4), x, c0);
}

/* A NaN stays. */
LF_INLINE float lf_f32_clamp(float x, float lowest, float highest) {
    x = x < lowest ? lowest : x;
    return x > highest ? highest : x;
}

/* 2^(x * (high + low)), as 2^k * 2^r with r in [-1/2, 1/2]. */
LF_INLINE float lf_power_of_two(lf_type type, float x, float high, float low) {
    float limit = (type == LF_F16 ? 40 : 200) / high;
    float anchor = LF_INTEGER_ANCHOR + (type == LF_F16 ? 127 : 254);
    x = lf_f32_clamp(x, -limit, limit);
    float biased = lf_f32_fused(x, high, anchor);
    float r = lf_f32_fused(x, high, anchor - biased);
    r = low == 0 ? r : lf_f32_fused(x, low, r);
    float slope = lf_quartic(r, 0.6931471F, 0.24022399F, 0.055507373F, 0.009663128F, 0.0013207705F);
    /* 1 + r * slope, rounded to an odd multiple of 2^-23, which no rounding boundary is. */
    const float step = 1.0F / 8388608;
    float power = (lf_f32_fused(r, slope, step) + 2.5F) - (1.5F + step);
    uint32_t scale = lf_f32_bits(biased) << 23;
    if (type == LF_F16)
        return power * lf_f32_from_bits(scale);
    /* Here 2^k may be no f32, so it comes as two factors. */
    uint32_t first = lf_f32_bits(biased) >> 1 << 23;
    return power * lf_f32_from_bits(first) * lf_f32_from_bits(scale - first);
}

LF_INLINE float lf_near_exp2(lf_type type, float x) { return lf_power_of_two(type, x, 1, 0); }

LF_INLINE float lf_near_exp(lf_type type, float x) {
    return lf_power_of_two(type, x, 1.442695F, 1.925963e-8F);
}

LF_INLINE float lf_near_exp10(lf_type type, float x) {
    return lf_power_of_two(type, x, 3.321928F, 7.059537e-8F);
}

/* A positive x is 2^k * (1 + f), with 1 + f within a factor of about sqrt(2) of 1. For any other x,
 * and for infinity, k is the logarithm itself and f is some small number. */
typedef struct lf_octave {
    float k, f;
} lf_octave;

LF_INLINE lf_octave lf_octave_of(lf_type type, float x) {
    const uint32_t least = 0x3F350000U;
    bool subnormal = type == LF_BF16 && x < lf_f32_from_bits(1U << 23);
    uint32_t bits = subnormal ? lf_f32_bits(x * 256) - (8U << 23) : lf_f32_bits(x);
    /* The least k is -133, which needs a ninth bit, so the sum is kept positive. */
    uint32_t above = bits - least + (134U << 23);
    lf_octave octave = {(float)((int32_t)(above >> 23) - 134),
                        lf_f32_from_bits((above & 0x7FFFFFU) + least) - 1};
    float special = x == 0 ? -lf_f32_from_bits(LF_F32_INFINITY) : lf_f32_from_bits(LF_F32_NAN);
    octave.k = x > 0 ? octave.k : special;
    octave.k = lf_f32_bits(x) == LF_F32_INFINITY ? x : octave.k;
    return octave;
}

LF_INLINE float lf_near_log2(lf_type type, float x) {
    lf_octave at = lf_octave_of(type, x);
    float rest = lf_cubic(at.f, -0.36024845F, 0.2940325F, -0.2601914F, 0.16782512F);
    return lf_f32_fused(at.f, lf_cubic(at.f, 1.4426953F, -0.7213483F, 0.4807649F, rest), at.k);
}

LF_INLINE float lf_near_log(lf_type type, float x) {
    lf_octave at = lf_octave_of(type, x);
    float rest = lf_cubic(at.f, -0.24944057F, 0.20600647F, -0.18382595F, 0.111958094F);
    float slope = lf_cubic(at.f, 1.0000014F, -0.5000021F, 0.33309764F, rest);
    return lf_f32_fused(at.k, 0.6931472F, at.f * slope);
}

LF_INLINE float lf_near_log10(lf_type type, float x) {
    lf_octave at = lf_octave_of(type, x);
    float rest = lf_cubic(at.f, -0.10861367F, 0.08947289F, -0.07691323F, 0.0435437F);
    float slope = lf_cubic(at.f, 0.4342941F, -0.21713972F, 0.1446955F, rest);
    /* Neither neighbour of log10(2) has a fit alone. Each is used where it errs downward. */
    return lf_f32_fused(at.k, at.k > 0 ? 0.30102998F : 0.30103F, at.f * slope);
}

/* Flips the sign of x if `word` has its top bit set. */
LF_INLINE float lf_f32_flip(float x, uint32_t word) {
    return lf_f32_from_bits(lf_f32_bits(x) ^ (word & LF_F32_SIGN));
}

/* The bits of the least magnitude that needs lf_far_angle. Every f16 is less. */
#define LF_FAR_ANGLE 0x47800000U

/* The angle in about [-pi/2, pi/2] whose sine is that of x, or else its cosine: Cody and Waite's
 * reduction. x is not negative. */
LF_INLINE float lf_close_angle(float x, bool cosine) {
    float biased = cosine ? lf_f32_fused(x, 0.31830987F, 0.5F) + LF_INTEGER_ANCHOR
                          : lf_f32_fused(x, 0.31830987F, LF_INTEGER_ANCHOR);
    float n = biased - LF_INTEGER_ANCHOR;
    n = cosine ? n - 0.5F : n;
    float angle = lf_f32_fused(n, 8.742278e-8F, lf_f32_fused(n, -3.1415927F, x));
    return lf_f32_flip(angle, lf_f32_bits(biased) << 31);
}

/* The same for a large, finite bf16: Payne and Hanek's. Of the bits of 1/pi, the earlier ones add
 * only whole turns, so the 8-bit significand is multiplied by the 56 that its exponent selects. */
LF_INLINE float lf_far_angle(uint32_t bits, bool cosine) {
    uint32_t place = (bits >> 23) - 135, shift = place & 31;
    uint32_t significand = (bits >> 16 & 0x7FU) | 0x80U;
    bool late = (place & 64) != 0, odd = (place & 32) != 0;
    uint32_t w0 = late ? 0xFE13ABE8U : 0x517CC1B7U, w1 = late ? 0xFA9A6EE0U : 0x27220A94U;
    uint32_t w2 = late ? 0x6DB14ACCU : 0xFE13ABE8U, w3 = late ? 0x9E21C820U : 0xFA9A6EE0U;
    uint32_t first = odd ? w1 : w0, second = odd ? w2 : w1, third = odd ? w3 : w2;
    uint32_t high = first << shift | second >> 1 >> (31 - shift);
    uint32_t low = second << shift | third >> 1 >> (31 - shift);
    /* A whole turn is 2^32. */
    uint32_t turn = significand * high + (significand * (low >> 8) >> 24) + (cosine ? 1U << 30 : 0);
    float angle = (float)(int32_t)(turn << 1) * (3.1415927F / 4294967296.0F);
    return lf_f32_flip(angle, turn + (1U << 30));
}

/* Without `may_be_far`, it is quicker, and right for magnitudes under LF_FAR_ANGLE only. */
LF_INLINE float lf_near_sine(float x, bool cosine, bool may_be_far) {
    uint32_t magnitude = lf_f32_bits(x) & ~LF_F32_SIGN;
    float angle = lf_close_angle(lf_f32_from_bits(magnitude), cosine);
    if (may_be_far && magnitude - LF_FAR_ANGLE < LF_F32_INFINITY - LF_FAR_ANGLE) {
        LF_KEEP_BRANCH(0);
        angle = lf_far_angle(magnitude, cosine);
    }
    angle = cosine ? angle : lf_f32_flip(angle, lf_f32_bits(x));
    float excess = lf_quartic(angle * angle, 4.2430766e-8F, -0.166667F, 0.008333558F, -1.982846e-4F,
                              2.626741e-6F);
    return lf_f32_fused(angle, excess, angle);
}

/* From 4.75 on, the result rounds to 1. */
LF_INLINE float lf_near_tanh(float x) {
    x = lf_f32_clamp(x, -4.75F, 4.75F);
    float square = x * x;
    return x * lf_f32_tame_quotient(lf_cubic(square, 1, 0.12591618F, 0.0025525552F, 5.457152e-6F),
                                    lf_cubic(square, 1, 0.45924938F, 0.022302689F, 1.7438736e-4F));
}

#endif
