#include "core/axes.h"

static bool steps_as_one(const lf_axis *outer, const lf_axis *inner) {
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        if (outer->strides[operand] != inner->strides[operand] * inner->length)
            return false;
    return true;
}

void lf_axes_normalise(lf_axes *axes) {
    lf_axis *list = axes->axes;
    int32_t sorted = 0;
    for (int32_t i = 0; i < axes->count; i++) {
        lf_axis axis = list[i];
        if (axis.length == 1)
            continue;
        int32_t place = sorted++;
        for (; place > 0 && lf_axis_spacing(&list[place - 1]) < lf_axis_spacing(&axis); place--)
            list[place] = list[place - 1];
        list[place] = axis;
    }
    axes->count = 0;
    for (int32_t i = 0; i < sorted; i++) {
        lf_axis axis = list[i];
        if (axes->count > 0 && steps_as_one(&list[axes->count - 1], &axis))
            axis.length *= list[--axes->count].length;
        list[axes->count++] = axis;
    }
    if (axes->count == 0)
        list[axes->count++] = (lf_axis){.length = 1};
}

lf_offsets lf_axes_make_forward(lf_axes *axes) {
    lf_offsets start = {};
    for (lf_axis *axis = axes->axes; axis < axes->axes + axes->count; axis++) {
        if (axis->strides[LF_INPUT] >= 0)
            continue;
        for (int operand = 0; operand < LF_MOST_OPERANDS; operand++) {
            start.of[operand] += (axis->length - 1) * axis->strides[operand];
            axis->strides[operand] = -axis->strides[operand];
        }
    }
    return start;
}
