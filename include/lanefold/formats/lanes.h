/* Making and taking apart f16 and bf16 values, and pairs of them. A value is its bits, and a pair
 * has its first lane in the low half, as two neighbours in memory do. */
#ifndef LANEFOLD_FORMATS_LANES_H
#define LANEFOLD_FORMATS_LANES_H

#include "../kernel/vendor/half.h"
#include "format.h"

LF_INLINE float lf_half_to_f32(lf_type type, uint16_t a) {
    return type == LF_F16 ? lf_f16_to_f32(a) : lf_bf16_to_f32(a);
}

LF_INLINE uint16_t lf_f32_to_half(lf_type type, float value) {
    return type == LF_F16 ? lf_f32_to_f16(lf_f32_settled(value)) : lf_f32_to_bf16(value);
}

LF_INLINE uint16_t lf_half_one(lf_type type) { return type == LF_F16 ? 0x3C00 : 0x3F80; }

LF_INLINE bool lf_half_is_nan(lf_type type, uint16_t a) {
    return (uint16_t)(a & 0x7FFFU) > (uint16_t)lf_format_of(type).overflow;
}

/* Any NaN becomes the canonical one. */
LF_INLINE uint16_t lf_half_canonical(lf_type type, uint16_t a) {
    return lf_half_is_nan(type, a) ? (uint16_t)lf_format_of(type).nan : a;
}

LF_INLINE uint32_t lf_pair_make(uint16_t low, uint16_t high) { return low | (uint32_t)high << 16; }
LF_INLINE uint32_t lf_pair_broadcast(uint16_t a) { return lf_pair_make(a, a); }
LF_INLINE uint16_t lf_pair_low(uint32_t pair) { return (uint16_t)pair; }
LF_INLINE uint16_t lf_pair_high(uint32_t pair) { return (uint16_t)(pair >> 16); }
LF_INLINE uint32_t lf_pair_swap(uint32_t pair) { return pair >> 16 | pair << 16; }

/* a's lane comes first. */
LF_INLINE uint32_t lf_pair_lows(uint32_t a, uint32_t b) { return (a & 0xFFFFU) | b << 16; }
LF_INLINE uint32_t lf_pair_highs(uint32_t a, uint32_t b) { return a >> 16 | (b & 0xFFFF0000U); }

typedef struct lf_f32_pair {
    float low, high;
} lf_f32_pair;

LF_INLINE lf_f32_pair lf_pair_to_f32(lf_type type, uint32_t pair) {
    lf_f32_pair values = {lf_half_to_f32(type, lf_pair_low(pair)),
                          lf_half_to_f32(type, lf_pair_high(pair))};
    return values;
}

/* These four take what a comparison of pairs gives: 0 or 1 in each lane. */
LF_INLINE bool lf_pair_both(uint32_t truths) { return truths == 0x10001U; }
LF_INLINE uint32_t lf_pair_mask(uint32_t truths) { return truths * 0xFFFFU; }
LF_INLINE uint32_t lf_pair_ones(lf_type type, uint32_t truths) {
    return truths * lf_half_one(type);
}
LF_INLINE uint32_t lf_pair_select(uint32_t truths, uint32_t if_true, uint32_t if_false) {
    return (if_true & lf_pair_mask(truths)) | (if_false & ~lf_pair_mask(truths));
}

/* Any NaN becomes the canonical one. */
LF_INLINE uint32_t lf_pair_canonical(lf_type type, uint32_t pair) {
    /* The sum carries into a lane's sign if its magnitude is above infinity's. */
    uint32_t sum = (pair & 0x7FFF7FFFU) + (0x7FFFU - lf_format_of(type).overflow) * 0x10001U;
    uint32_t nans = lf_pair_mask(sum >> 15 & 0x10001U);
#ifdef LF_NATIVE_PAIR_NANS
    if (LF_NATIVE_PAIR_NANS(type == LF_BF16))
        nans = lf_native_pair_nans(type == LF_BF16, pair);
#endif
    return (pair & ~nans) | (lf_format_of(type).nan * 0x10001U & nans);
}

LF_INLINE uint32_t lf_f32_to_pair(lf_type type, float low, float high) {
#ifdef LF_NATIVE_PAIR_NARROW
    return lf_pair_canonical(type, lf_native_pair_narrow(type == LF_BF16, low, high));
#else
    return lf_pair_make(lf_f32_to_half(type, low), lf_f32_to_half(type, high));
#endif
}

#endif
