/* Reductions with nulls. The plan's axes also step through the flags. */
#pragma once

#include "ops/common/mask.h"
#include "ops/reduce/plan.h"

/* The operand whose strides are the flags'. An arg operator's reduced axes keep the caller's order,
 * so that an item's index is its place among them. */
enum { LF_FLAGS = LF_OPERANDS };

/* The flags from `offset` on, which may be negative. */
LF_INLINE lf_flags lf_flags_after(lf_flags flags, int64_t offset) {
    int64_t bit = offset + flags.first_bit;
    flags.data += flags.bits ? bit >> 3 : offset;
    flags.first_bit = flags.bits ? bit & 7 : 0;
    return flags;
}

LF_INLINE bool lf_is_valid(const lf_flags *valid, int64_t offset) {
    lf_flags own = lf_flags_after(*valid, offset);
    return lf_flag_at(&own, 0);
}

/* With nulls, an integer class that would give the same results in a wider lane has that one only.
 */
LF_INLINE lf_variant lf_lean_variant(lf_variant variant) {
    bool orders =
        variant.accumulator == LF_CLASS_extrema || variant.accumulator == LF_CLASS_position;
    if (!orders && variant.lane == LF_LANE_u32)
        variant.lane = LF_LANE_u64;
    return variant;
}

/* As those in plan.h. */
lf_status lf_reduce_valid_reference(lf_context *context, const lf_reduce_plan *plan,
                                    const lf_flags *valid);
lf_status lf_reduce_valid_cpu(lf_context *context, const lf_reduce_plan *plan,
                              const lf_flags *valid);
lf_status lf_reduce_valid_gpu(lf_context *context, const lf_reduce_plan *plan,
                              const lf_flags *valid);
