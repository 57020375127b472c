/* The larger and the smaller of two floats, for hosts and devices. NaN propagates, and -0 orders
 * below +0. */
#ifndef LANEFOLD_KERNEL_EXTREMA_H
#define LANEFOLD_KERNEL_EXTREMA_H

#include "../formats/basic.h"

#include <stdbool.h>

LF_INLINE bool lf_f64_is_nan(double value) { return value != value; }

LF_INLINE double lf_larger_f64(double a, double b) {
#if __STDC_HOSTED__ && defined(__clang__) && !defined(__CUDACC__)
    return __builtin_elementwise_maximum(a, b);
#else
    /* No GPU has this for f64, and the compiler's own sequence is twice as long. */
    uint64_t larger = lf_f64_bits(!(a <= b) && !lf_f64_is_nan(b) ? a : b);
    return lf_f64_from_bits(a == b ? larger & (lf_f64_bits(a) | ~0ULL >> 1) : larger);
#endif
}

LF_INLINE double lf_smaller_f64(double a, double b) { return -lf_larger_f64(-a, -b); }

#ifdef LF_EXTREME_F32
LF_INLINE float lf_larger_f32(float a, float b) { return LF_EXTREME_F32(max, a, b); }
LF_INLINE float lf_smaller_f32(float a, float b) { return LF_EXTREME_F32(min, a, b); }
#else
LF_INLINE float lf_larger_f32(float a, float b) { return (float)lf_larger_f64(a, b); }
LF_INLINE float lf_smaller_f32(float a, float b) { return (float)lf_smaller_f64(a, b); }
#endif

#endif
