/* Ready operators for reduce.h and scan.h: lf_sum_T, lf_min_T and lf_max_T, where T is i32, u32,
 * i64, u64, f32 or f64. Integer sums wrap. A float minimum or maximum propagates NaN, and orders -0
 * below +0. */
#ifndef LANEFOLD_KERNEL_OPERATORS_H
#define LANEFOLD_KERNEL_OPERATORS_H

#include "extrema.h"
#include "scan.h"

#define LF_NUMBER i32
#define LF_NUMBER_TYPE int32_t
#define LF_NUMBER_WRAPS uint32_t
#define LF_NUMBER_LEAST INT32_MIN
#define LF_NUMBER_MOST INT32_MAX
#include "typed/operators.h"

#define LF_NUMBER u32
#define LF_NUMBER_TYPE uint32_t
#define LF_NUMBER_WRAPS uint32_t
#define LF_NUMBER_LEAST 0
#define LF_NUMBER_MOST UINT32_MAX
#include "typed/operators.h"

#define LF_NUMBER i64
#define LF_NUMBER_TYPE int64_t
#define LF_NUMBER_WRAPS uint64_t
#define LF_NUMBER_LEAST INT64_MIN
#define LF_NUMBER_MOST INT64_MAX
#include "typed/operators.h"

#define LF_NUMBER u64
#define LF_NUMBER_TYPE uint64_t
#define LF_NUMBER_WRAPS uint64_t
#define LF_NUMBER_LEAST 0
#define LF_NUMBER_MOST UINT64_MAX
#include "typed/operators.h"

#define LF_NUMBER f32
#define LF_NUMBER_TYPE float
#define LF_NUMBER_LEAST (-__builtin_huge_valf())
#define LF_NUMBER_MOST __builtin_huge_valf()
#include "typed/operators.h"

#define LF_NUMBER f64
#define LF_NUMBER_TYPE double
#define LF_NUMBER_LEAST (-__builtin_huge_val())
#define LF_NUMBER_MOST __builtin_huge_val()
#include "typed/operators.h"

#endif
