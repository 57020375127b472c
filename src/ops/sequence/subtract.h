/* The difference of two items, for every back end. */
#pragma once

#include "core/type.h"

#include <lanefold/formats/basic.h>

/* The items are extended with zeros; bits of the result past their width may be anything. An f32
 * has so many digits that rounding it again to 16 bits is as good as rounding once. */
LF_INLINE uint64_t lf_subtract(lf_type type, uint64_t item, uint64_t neighbour) {
    uint16_t half = (uint16_t)item, other_half = (uint16_t)neighbour;
    switch (type) {
    case LF_BOOL: return (item != 0) != (neighbour != 0);
    case LF_F16: return lf_f32_to_f16(lf_f16_to_f32(half) - lf_f16_to_f32(other_half));
    case LF_BF16: return lf_f32_to_bf16(lf_bf16_to_f32(half) - lf_bf16_to_f32(other_half));
    case LF_F32: {
        float result = lf_f32_from_bits((uint32_t)item) - lf_f32_from_bits((uint32_t)neighbour);
        return result != result ? LF_F32_NAN : lf_f32_bits(result);
    }
    case LF_F64: {
        double result = lf_f64_from_bits(item) - lf_f64_from_bits(neighbour);
        return result != result ? LF_F64_NAN : lf_f64_bits(result);
    }
    default: return item - neighbour;
    }
}

/* Calls `function` with a constant type that subtracts as `type` does. Its `size` is constant. */
#define LF_FOR_SUBTRACTION(size, type, function, ...)                                              \
    ((size) == 1 && (type) == LF_BOOL   ? function(LF_BOOL, __VA_ARGS__)                           \
     : (size) == 2 && (type) == LF_F16  ? function(LF_F16, __VA_ARGS__)                            \
     : (size) == 2 && (type) == LF_BF16 ? function(LF_BF16, __VA_ARGS__)                           \
     : (size) == 4 && (type) == LF_F32  ? function(LF_F32, __VA_ARGS__)                            \
     : (size) == 8 && (type) == LF_F64  ? function(LF_F64, __VA_ARGS__)                            \
                                        : function(LF_U64, __VA_ARGS__))
