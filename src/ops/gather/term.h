/* The terms of a scatter, in this translation unit's lane type: see lf_index_rule. For the CPU's
 * kernels and the GPU's. A `type` or an `op` that is constant folds away. */
#pragma once

#include "ops/common/lane.h"
#include "ops/gather/plan.h"

/* `type` is a float type, bool, or an unsigned type; `item` is extended with zeros. */
LF_INLINE lane term_from(lf_type type, lane_bits flip, lane_bits item) {
    return lane_decode(LANE_IS_FLOAT ? type : LF_U64, (type == LF_BOOL ? item != 0 : item) ^ flip);
}

LF_INLINE lane_bits term_to_item(lf_type type, lane_bits flip, lane term) {
    if (LANE_IS_FLOAT)
        return lane_encode(type, flip ? lane_reverse(term) : term);
    return lane_to_bits(term) ^ flip;
}

LF_INLINE lane term_identity(lf_operator op) {
    return op == LF_PROD ? 1 : op == LF_MAX ? LANE_LOWEST : LANE_ZERO;
}

LF_INLINE lane term_combine(lf_operator op, lane earlier, lane later) {
    switch (op) {
    case LF_PROD: return earlier * later;
    case LF_MAX: return lane_maximum(earlier, later);
#if !LANE_IS_FLOAT
    case LF_OR: return earlier | later;
    case LF_XOR: return earlier ^ later;
    case LF_LAST: return later;
#endif
    default: return earlier + later;
    }
}

/* Runs a statement in which `type` is a constant: the given one, but u8 for bool. */
#define WITH_TERM_TYPE(given, ...)                                                                 \
    do {                                                                                           \
        if (LANE_WIDTH == 64 || lf_item_size(given) == 4) {                                        \
            constexpr lf_type type = LANE_WIDTH == 64 ? (LANE_IS_FLOAT ? LF_F64 : LF_U64)          \
                                                      : (LANE_IS_FLOAT ? LF_F32 : LF_U32);         \
            __VA_ARGS__;                                                                           \
        } else if ((given) == (LANE_IS_FLOAT ? LF_F16 : LF_U16)) {                                 \
            constexpr lf_type type = LANE_IS_FLOAT ? LF_F16 : LF_U16;                              \
            __VA_ARGS__;                                                                           \
        } else {                                                                                   \
            constexpr lf_type type = LANE_IS_FLOAT ? LF_BF16 : LF_U8;                              \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

/* `type` is as WITH_TERM_TYPE gives it. */
LF_INLINE lane term_for(const lf_index_rule *rule, lf_type type, uint64_t item) {
    return term_from(type == LF_U8 && rule->type == LF_BOOL ? LF_BOOL : type, (lane_bits)rule->flip,
                     (lane_bits)item);
}

/* The result of so many values. */
LF_INLINE lane_bits item_for(const lf_index_rule *rule, lf_type type, lane total, int64_t values) {
    if (LANE_IS_FLOAT && rule->mean)
        total /= (lane)(values + !rule->replace);
    return term_to_item(type, (lane_bits)rule->flip, total);
}
