/* Conversions between items and one lane type, in loops that clang vectorises. */
#include "ops/common/cpu/movers.h"
#include "ops/common/lane.h"

#include <lanefold/formats/format.h>

LF_INLINE void decode_as(lf_type type, lane *restrict to, const char *restrict from, int64_t count,
                         bool absolute) {
    bool taken = LANE_IS_FLOAT ? LANE_WIDTH == 64 || lf_is_float(type) : !lf_is_float(type);
    if (!taken || lf_item_size(type) > sizeof(lane))
        return;
    if (!LANE_IS_FLOAT && lf_is_signed(type) && absolute) {
        for (int64_t i = 0; i < count; i++)
            to[i] = lane_absolute_if(true, lane_load(type, from + i * lf_item_size(type)));
    } else {
        for (int64_t i = 0; i < count; i++)
            to[i] = lane_load(type, from + i * lf_item_size(type));
    }
}

/* The fields of an e4m3 fit within an f16's, which is then too small by a power of two. Where one
 * instruction widens an f16, that is the quicker way. */
LF_INLINE float widen_fp8(lf_type type, uint8_t code) {
    lf_format format = lf_format_of(type);
    if (format.fraction_bits != 3 || !LF_NATIVE_HALF)
        return lf_decode(type, code);
    uint16_t half = (uint16_t)((int8_t)code * 0x80) & 0xBF80;
    bool nan = (format.nan == format.sign ? code : code & 0x7F) == format.nan;
    return lf_f16_to_f32(nan ? LF_F16_NAN : half) * (float)(1 << (15 - format.bias));
}

LF_INLINE void decode_fp8(lf_type type, lane *restrict to, const uint8_t *restrict from,
                          int64_t count) {
    for (int64_t i = 0; LANE_IS_FLOAT && i < count; i++)
        to[i] = (lane)widen_fp8(type, from[i]);
}

static void decode(void *to, const void *from, int64_t count, lf_type type, bool absolute) {
    switch (type) {
    case LF_BOOL: decode_as(LF_BOOL, to, from, count, absolute); break;
    case LF_I8: decode_as(LF_I8, to, from, count, absolute); break;
    case LF_I16: decode_as(LF_I16, to, from, count, absolute); break;
    case LF_I32: decode_as(LF_I32, to, from, count, absolute); break;
    case LF_I64: decode_as(LF_I64, to, from, count, absolute); break;
    case LF_U8: decode_as(LF_U8, to, from, count, absolute); break;
    case LF_U16: decode_as(LF_U16, to, from, count, absolute); break;
    case LF_U32: decode_as(LF_U32, to, from, count, absolute); break;
    case LF_U64: decode_as(LF_U64, to, from, count, absolute); break;
    case LF_F16: decode_as(LF_F16, to, from, count, absolute); break;
    case LF_BF16: decode_as(LF_BF16, to, from, count, absolute); break;
    case LF_E4M3FN: decode_fp8(LF_E4M3FN, to, from, count); break;
    case LF_E5M2: decode_fp8(LF_E5M2, to, from, count); break;
    case LF_E4M3FNUZ: decode_fp8(LF_E4M3FNUZ, to, from, count); break;
    case LF_E5M2FNUZ: decode_fp8(LF_E5M2FNUZ, to, from, count); break;
    default: decode_as(LF_F32, to, from, count, absolute);
    }
}

LF_INLINE void encode_as(lf_type type, char *restrict to, const lane *restrict from,
                         int64_t count) {
    uint32_t size = lf_item_size(type);
    if (lf_is_float(type) != LANE_IS_FLOAT || (size >= sizeof(lane) && type != LF_BOOL))
        return;
    for (int64_t i = 0; i < count; i++)
        lf_store_bits(to + i * size, size, lane_encode(type, from[i]));
}

static void encode(void *to, const void *from, int64_t count, lf_type type, bool) {
    switch (lf_unsigned_type(type)) {
    case LF_BOOL: encode_as(LF_BOOL, to, from, count); break;
    case LF_U8: encode_as(LF_U8, to, from, count); break;
    case LF_U16: encode_as(LF_U16, to, from, count); break;
    case LF_U32: encode_as(LF_U32, to, from, count); break;
    case LF_F16: encode_as(LF_F16, to, from, count); break;
    case LF_BF16: encode_as(LF_BF16, to, from, count); break;
    default: encode_as(LF_F32, to, from, count);
    }
}

const lf_converter LF_KERNEL_NAME(lf_cpu) = {decode, encode};
