/* Scales, and dividing the items in a thread's registers by them. Device code. */
#pragma once

#include "ops/quantize/gpu/along/piece.h"

/* Reads the scale at an offset, or else finds it from a peak and perhaps writes it. The type is a
 * constant. */
LF_DEVICE lf_scale settle_scale(lf_type type, const lf_quantize_plan *plan, int64_t offset,
                                uint32_t peak, bool writes) {
    float tensor_scale = type == LF_E4M3FN ? tensor_scale_of(plan) : 1;
    uint32_t code;
    LF_KEEP_BRANCH(type);
    if (plan->finds_scales) {
        code = scale_code_as(type, plan, peak, tensor_divisor(tensor_scale));
        if (writes)
            store_scale_at(type, plan->scales, offset, code);
    } else {
        code = load_scale_at(type, plan->scales, offset);
    }
    return scale_as(type, code, tensor_scale, 0x1p120F);
}

/* Item i has scale i % period. Both counts are constants. */
LF_DEVICE void divide_held(const lf_quantize_plan *plan, int count, int period, lf_scale *scales,
                           float *items) {
    if (plan->scaling.type != LF_E8M0) {
        LF_KEEP_BRANCH(false);
        LF_UNROLL
        for (int i = 0; i < count; i++)
            divide_items(false, 1, scales[i % period], items + i);
        return;
    }
    LF_KEEP_BRANCH(true);
    LF_UNROLL
    for (int i = 0; i < period; i++) {
        uint32_t reciprocal = lf_f32_bits(scales[i].reciprocal);
        LF_FORGET(reciprocal); /* products made before the branch would double the registers */
        scales[i].reciprocal = lf_f32_from_bits(reciprocal);
    }
    LF_UNROLL
    for (int i = 0; i < count; i++)
        divide_items(true, 1, scales[i % period], items + i);
}
