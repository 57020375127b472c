/* Float lanes; see lane.h. An f32 lane takes f16, bf16 and f32 items, an f64 lane any item. */
#pragma once

#include <lanefold/kernel/extrema.h>

#if LANE_WIDTH == 32
typedef float lane;
#define LANE_TYPE LF_F32
#define LANE_FRACTION_BITS 23
#else
typedef double lane;
#define LANE_TYPE LF_F64
#define LANE_FRACTION_BITS 52
#endif

typedef lane result_value; /* what is scaled and stored */

#define LANE_REVERSAL LANE_TOP_BIT
#define LANE_LOWEST ((lane) - __builtin_inf())
#define LANE_ZERO ((lane) - 0.0) /* adding it changes nothing, not even -0 */
#define LANE_NAN ((lane)__builtin_nan(""))

LF_INLINE bool lane_is_nan(lane value) { return value != value; }

/* Propagates NaN, and orders -0 below +0. */
LF_INLINE lane lane_maximum(lane a, lane b) { return LF_PASTE(lf_larger_, LF_LANE)(a, b); }

/* The same for values without a sign, which order as their bits do, with the NaNs above infinity.
 */
LF_INLINE lane lane_maximum_magnitude(lane a, lane b) {
    if (LANE_WIDTH == 32 && !__STDC_HOSTED__) /* a GPU takes the magnitudes for nothing */
        return lane_maximum(a, b);
    return __builtin_bit_cast(
        lane, LF_MAXIMUM(__builtin_bit_cast(lane_bits, a), __builtin_bit_cast(lane_bits, b)));
}

LF_INLINE lane lane_absolute_if(bool absolute, lane value) {
    lane_bits mask = absolute ? ~LANE_TOP_BIT : ~(lane_bits)0;
    return __builtin_bit_cast(lane, __builtin_bit_cast(lane_bits, value) & mask);
}

/* `bits` is an item extended with zeros. */
LF_INLINE lane lane_decode(lf_type type, lane_bits bits) {
    switch (type) {
    case LF_F16: return lf_f16_to_f32((uint16_t)bits);
    case LF_BF16: return lf_bf16_to_f32((uint16_t)bits);
#if LANE_WIDTH == 64
    case LF_BOOL: return bits != 0;
    case LF_I8: return (int8_t)bits;
    case LF_I16: return (int16_t)bits;
    case LF_I32: return (int32_t)bits;
    case LF_I64: return (lane)(int64_t)bits;
    case LF_U8:
    case LF_U16:
    case LF_U32: return (uint32_t)bits;
    case LF_U64: return (lane)bits;
    case LF_F64: return lf_f64_from_bits(bits);
#endif
    default: return lf_f32_from_bits((uint32_t)bits);
    }
}

/* The bits of `value` in a float type no wider than the lane. */
LF_INLINE lane_bits lane_encode(lf_type type, lane value) {
    switch (type) {
#if LANE_WIDTH == 64
    case LF_F64: return lane_is_nan(value) ? LF_F64_NAN : lf_f64_bits(value);
    case LF_F16: return lf_f64_to_f16(value);
    case LF_BF16: return lf_f64_to_bf16(value);
#else
    case LF_F16: return lf_f32_to_f16(value);
    case LF_BF16: return lf_f32_to_bf16(value);
#endif
    default: return lane_is_nan(value) ? LF_F32_NAN : lf_f32_bits((float)value);
    }
}

LF_INLINE result_value lane_widen(lf_reading, lane value) { return value; }

LF_INLINE result_value result_load(lf_type type, const void *item) {
    return lane_decode(type, (lane_bits)lf_load_bits(item, lf_item_size(type)));
}

LF_INLINE void result_store(lf_type type, void *item, result_value value) {
    if (type == LANE_TYPE)
        *(lane_bits *)item = lane_encode(LANE_TYPE, value);
    else if (LANE_WIDTH == 64 && type == LF_F32)
        *(uint32_t *)item = (uint32_t)lane_encode(LF_F32, value);
    else
        *(uint16_t *)item =
            (uint16_t)(type == LF_F16 ? lane_encode(LF_F16, value) : lane_encode(LF_BF16, value));
}
