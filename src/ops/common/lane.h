/* The lane type of this translation unit, and the conversions between items and lanes.
 * Written once for the reference, the CPU and the GPU. A `type` that is constant folds away. */
#pragma once

#include "core/arithmetic.h"
#include "core/type.h"
#include "ops/common/variant.h"

#include <lanefold/formats/basic.h>

/* The width in bits, plus 1 for a float. */
#define LF_LANE_CODE_u8 8
#define LF_LANE_CODE_u16 16
#define LF_LANE_CODE_u32 32
#define LF_LANE_CODE_u64 64
#define LF_LANE_CODE_f32 33
#define LF_LANE_CODE_f64 65
#define LANE_IS_FLOAT (LF_PASTE(LF_LANE_CODE_, LF_LANE) & 1)
#define LANE_WIDTH (LF_PASTE(LF_LANE_CODE_, LF_LANE) & ~1)

#if LANE_WIDTH == 8
typedef uint8_t lane_bits;
typedef int8_t signed_lane;
#elif LANE_WIDTH == 16
typedef uint16_t lane_bits;
typedef int16_t signed_lane;
#elif LANE_WIDTH == 32
typedef uint32_t lane_bits;
typedef int32_t signed_lane;
#else
typedef uint64_t lane_bits;
typedef int64_t signed_lane;
#endif

#define LANE_TOP_BIT ((lane_bits)((lane_bits)1 << (LANE_WIDTH - 1)))

#if LANE_IS_FLOAT
#include "ops/common/lane_float.h"
#else
#include "ops/common/lane_integer.h"
#endif

LF_INLINE lane_bits lane_to_bits(lane value) { return __builtin_bit_cast(lane_bits, value); }
LF_INLINE lane lane_from_bits(lane_bits bits) { return __builtin_bit_cast(lane, bits); }

/* Whether lane_prepare changes anything. */
LF_INLINE bool lane_needs_preparing(lf_reading reading) {
    return reading.absolute || reading.biased || reading.reversed;
}

/* Applies or undoes the reading's bias and reversal. */
LF_INLINE lane lane_flip(lf_reading reading, lane value) {
    lane_bits mask = (reading.biased ? LANE_TOP_BIT : 0) ^ (reading.reversed ? LANE_REVERSAL : 0);
    return lane_from_bits(lane_to_bits(value) ^ mask);
}

LF_INLINE lane lane_prepare(lf_reading reading, lane value) {
    return lane_flip(reading, lane_absolute_if(reading.absolute, value));
}

LF_INLINE lane lane_reverse(lane value) {
    return lane_from_bits(lane_to_bits(value) ^ LANE_REVERSAL);
}

LF_INLINE lane lane_load(lf_type type, const void *item) {
    return lane_decode(type, (lane_bits)lf_load_bits(item, lf_item_size(type)));
}

LF_INLINE lane lane_read(lf_reading reading, const void *item) {
    return lane_prepare(reading, lane_load(reading.type, item));
}
