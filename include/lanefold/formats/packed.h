/* The functions that a GPU computes on both lanes of a pair at once, with the defined result. */
#ifndef LANEFOLD_FORMATS_PACKED_H
#define LANEFOLD_FORMATS_PACKED_H

#include "../math.h"
#include "lanes.h"

#ifdef LF_NATIVE_PAIR_FMA
LF_INLINE bool lf_function_is_extreme(lf_function function) {
    return function >= LF_FUNCTION_MIN && function <= LF_FUNCTION_FMAX;
}

LF_INLINE bool lf_pair_is_native(lf_type type, lf_function function) {
    bool clamps = function >= LF_FUNCTION_ADD_SAT && function <= LF_FUNCTION_FMA_RELU;
    if (clamps || lf_function_is_extreme(function))
        return LF_NATIVE_PAIR_EXTREME;
    return LF_NATIVE_PAIR_FMA(type == LF_BF16) && function <= LF_FUNCTION_FMA &&
           function != LF_FUNCTION_DIV;
}

/* Both lanes at once, for the functions that the above accepts. */
LF_INLINE uint32_t lf_pair_natively(lf_type type, lf_function function, uint32_t a, uint32_t b,
                                    uint32_t c) {
    const uint32_t ones = lf_pair_broadcast(lf_half_one(type)), signs = 0x80008000U;
    bool bfloat = type == LF_BF16;
    uint32_t result;
    switch (function) {
    case LF_FUNCTION_ADD:
    case LF_FUNCTION_ADD_SAT: result = lf_native_pair_fma(bfloat, b, ones, a); break;
    case LF_FUNCTION_SUB:
    case LF_FUNCTION_SUB_SAT: result = lf_native_pair_fma(bfloat, b, ones | signs, a); break;
    case LF_FUNCTION_MUL:
    case LF_FUNCTION_MUL_SAT: result = lf_native_pair_fma(bfloat, a, b, signs); break;
    default: result = lf_native_pair_fma(bfloat, a, b, c); break;
    }
#if LF_NATIVE_PAIR_EXTREME
    if (lf_function_is_extreme(function))
        result = lf_native_pair_extreme(bfloat,
                                        function == LF_FUNCTION_MAX || function == LF_FUNCTION_FMAX,
                                        function <= LF_FUNCTION_MAX, a, b);
    else if (function == LF_FUNCTION_FMA_RELU)
        result = lf_native_pair_extreme(bfloat, true, true, result, 0);
    else if (function >= LF_FUNCTION_ADD_SAT)
        return lf_native_pair_extreme(bfloat, false, false,
                                      lf_native_pair_extreme(bfloat, true, false, result, 0), ones);
#endif
    return lf_pair_canonical(type, result);
}
#endif

#endif
