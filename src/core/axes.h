/* Shape normalisation: a loop nest over a few tensors, made as shallow as their strides allow. */
#pragma once

#include "core/arithmetic.h"

#include <lanefold/tensor.h>

/* Which operand a stride belongs to. */
enum { LF_INPUT, LF_OUTPUT, LF_SECOND_OUTPUT, LF_OPERANDS };
enum { LF_MOST_OPERANDS = 4 }; /* in a map, which numbers its own */

typedef struct lf_axis {
    int64_t length;
    int64_t strides[LF_MOST_OPERANDS];
} lf_axis;

/* Outermost first. */
typedef struct lf_axes {
    int32_t count;
    lf_axis axes[LF_MAX_RANK];
} lf_axes;

typedef struct lf_offsets {
    int64_t of[LF_MOST_OPERANDS];
} lf_offsets;

/* How far apart a stride puts items. One that never moves counts as the farthest. */
LF_INLINE int64_t lf_spacing(int64_t stride) {
    return stride == 0 ? INT64_MAX : lf_magnitude(stride);
}

LF_INLINE int64_t lf_axis_spacing(const lf_axis *axis) {
    return lf_spacing(axis->strides[LF_INPUT]);
}

/* Drops axes of length 1, sorts the rest by falling size of input stride (a stride of 0 counts as
 * the largest, and ties keep their order), and merges neighbours that step as one axis in every
 * operand. At least one axis remains. */
void lf_axes_normalise(lf_axes *axes);

/* Walks backwards each axis whose input stride is negative. Returns where the walk now starts. */
lf_offsets lf_axes_make_forward(lf_axes *axes);

/* Where the item at a row-major `index` of the nest lies. */
LF_INLINE lf_offsets lf_axes_locate(const lf_axes *axes, int64_t index) {
    lf_offsets offsets = {};
    LF_ROLLED
    for (int32_t i = axes->count - 1; i >= 0; i--) {
        const lf_axis *axis = &axes->axes[i];
        int64_t rest = i > 0 ? index / axis->length : 0, place = index - rest * axis->length;
        for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
            offsets.of[operand] += place * axis->strides[operand];
        index = rest;
    }
    return offsets;
}
