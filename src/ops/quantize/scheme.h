/* The arithmetic of quantisation, for every back end. docs/quantize.md says it in words. */
#pragma once

#include "core/arithmetic.h"
#include "core/type.h"

#include <lanefold/formats/convert.h>
#include <lanefold/formats/random.h>

enum : uint32_t {
    LF_INFINITY_BITS = 0x7F800000,
    LF_LEAST_NORMAL_BITS = 0x00800000,
    LF_MAGNITUDE_BITS = 0x7FFFFFFF,
};

/* How a scale follows from the items that share it. */
typedef struct lf_scaling {
    lf_type type;  /* of the scales */
    float largest; /* of the values */
    float ceiling; /* the greatest scale whose product with `largest` is finite */
    bool rounds_up;
} lf_scaling;

/* The integers' range is symmetric. */
LF_INLINE float lf_largest_value(lf_type values) {
    if (lf_type_is_integer(values))
        return (float)(int32_t)(lf_code_mask(values) >> 1);
    return lf_decode(values, lf_format_of(values).largest);
}

LF_INLINE lf_scaling lf_make_scaling(lf_type values, lf_type scales, bool rounds_up) {
    float largest = lf_largest_value(values), ceiling = __FLT_MAX__ / largest;
    ceiling = lf_f32_from_bits(lf_f32_bits(ceiling) - (ceiling * largest > __FLT_MAX__));
    return (lf_scaling){scales, largest, ceiling, rounds_up};
}

/* The value of an item of the input. */
LF_INLINE float lf_wide_value(lf_type type, uint64_t bits) {
    if (type != LF_F64)
        return lf_decode(type, (uint32_t)bits);
    bool finite = (bits << 1) < 0x7FFULL << 53;
    return lf_f32_from_bits(
        (uint32_t)lf_convert_f64(LF_F32, lf_f64_from_bits(bits), (lf_rule){.saturate = finite}));
}

/* A peak is the bits of the largest finite magnitude among some items; or, if one is a NaN, more
 * than those of infinity. Peaks combine by an integer maximum. */
LF_INLINE uint32_t lf_peak_of(float item) {
    uint32_t magnitude = lf_f32_bits(item) & LF_MAGNITUDE_BITS;
    return magnitude == LF_INFINITY_BITS ? 0 : magnitude;
}

/* The same for the tensor scale, which ignores NaN. */
LF_INLINE uint32_t lf_finite_peak_of(float item) {
    uint32_t magnitude = lf_f32_bits(item) & LF_MAGNITUDE_BITS;
    return magnitude < LF_INFINITY_BITS ? magnitude : 0;
}

/* Of f16 or bf16, and else of f32. */
LF_INLINE uint32_t lf_infinity_code(lf_type type) {
    return type == LF_F16 ? 0x7C00 : type == LF_BF16 ? 0x7F80 : LF_INFINITY_BITS;
}

LF_INLINE float lf_f32_scale(uint32_t peak, float largest) {
    uint32_t quotient = lf_f32_bits(lf_f32_from_bits(peak) / largest);
    return peak == 0 ? 1 : lf_f32_from_bits(lf_greater(quotient, LF_LEAST_NORMAL_BITS));
}

LF_INLINE float lf_tensor_scale(uint32_t finite_peak) { return lf_f32_scale(finite_peak, 448 * 6); }

/* NVFP4's, for the scale that would be exact. */
LF_INLINE uint32_t lf_block_scale_code(float wanted) {
    wanted = wanted < 0x1p-9F ? 0x1p-9F : wanted;
    return lf_encode_pair(LF_E4M3FN, wanted, 0, (lf_rule){.saturate = true}, 0) & 0xFF;
}

/* The code of the scale of items with this peak. */
LF_INLINE uint32_t lf_scale_code(lf_scaling scaling, uint32_t peak, float tensor_scale) {
    bool nan = peak > LF_INFINITY_BITS;
    if (scaling.type == LF_E8M0) {
        /* Every format's largest exponent is 2 or more, so a subnormal peak gives code 0. */
        uint32_t largest = lf_f32_bits(scaling.largest), fraction = LF_LEAST_NORMAL_BITS - 1;
        uint32_t carry = scaling.rounds_up ? fraction - (largest & fraction) : 0;
        uint32_t shift = (largest >> 23) - 127;
        return nan ? 0xFF : lf_greater((peak + carry) >> 23, shift) - shift;
    }
    if (scaling.type == LF_F32) {
        uint32_t scale = lf_f32_bits(lf_f32_scale(peak, scaling.largest));
        return nan ? LF_F32_NAN : lf_lesser(scale, lf_f32_bits(scaling.ceiling));
    }
    return lf_block_scale_code(lf_f32_from_bits(peak) / 6 / tensor_scale);
}

/* What items are divided by, and values multiplied by. */
LF_INLINE float lf_scale_value(lf_type type, uint32_t code, float tensor_scale) {
    if (type == LF_E4M3FN)
        return lf_decode(LF_E4M3FN, code) * tensor_scale;
    return type == LF_F32 ? lf_f32_from_bits(code) : lf_decode(LF_E8M0, code);
}

/* The code of the value for an item's quotient by its scale. */
LF_INLINE uint32_t lf_value_code(lf_type values, float quotient, lf_rounding rounding,
                                 uint32_t random) {
    lf_rule rule = {rounding, true, random};
    if (!lf_type_is_integer(values))
        return lf_encode_byte(lf_format_of(values), quotient, rule);
    float lowest = -lf_largest_value(values);
    return lf_encode_integer(values, quotient < lowest ? lowest : quotient, rule);
}

/* The bits of a dequantised item. */
LF_INLINE uint64_t lf_dequantized(lf_type output, lf_type values, uint32_t code, float scale) {
    return lf_convert_f32(output, lf_to_f32(values, code) * scale, (lf_rule){});
}

/* cuBLASLt's layout has tiles of 128 rows by 4 columns, in row-major order. A tile has 32 lines of
 * 16 bytes, and line i holds rows i, i + 32, i + 64 and i + 96. */
enum { LF_TILE_ROWS = 128, LF_TILE_COLUMNS = 4 };

LF_INLINE int64_t lf_tiled_row(int64_t row, int64_t padded_columns) {
    return (row & -LF_TILE_ROWS) * padded_columns + (row & 31) * 16 + (row >> 5 & 3) * 4;
}

LF_INLINE int64_t lf_tiled_column(int64_t column) {
    return (column & -LF_TILE_COLUMNS) * LF_TILE_ROWS + (column & 3);
}
