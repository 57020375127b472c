/* Narrow floats by way of the hardware's conversions to fp8, where it has them. Device code. */
#pragma once

#include "ops/cast/gpu/bytes.h"
#include "ops/quantize/gpu/arguments.h"

#include <lanefold/kernel/vendor/magnitudes.h>

#if LF_NATIVE_FP8
/* Four codes, by the conversion to the `carrier`. A narrower type is lowered so that its subnormals
 * are the carrier's, unless the quotients are `lowered` already; e2m1 is rounded before. */
LF_DEVICE uint32_t carried_word(lf_type type, lf_type carrier, bool lowered, const lf_coder *coder,
                                const float *quotients) {
    uint32_t plain = lf_native_narrow_four(carrier == LF_E5M2, quotients);
    if (type == carrier)
        return plain;
    float done = lowered ? lf_lowering(type) : 1, four[4];
    lf_coder bounds = {
        .high = lf_largest_value(type) * done, .floor = 1.5F * done, .lift = coder->lift};
    LF_UNROLL
    for (int i = 0; i < 4; i++) {
        four[i] =
            type == LF_E2M1
                ? nearest_magnitude(&bounds, false, clamped_magnitude(&bounds, false, quotients[i]))
                : lf_f32_within(quotients[i], bounds.high);
        four[i] *= lf_lowering(type) / done;
    }
    uint32_t word = lf_native_narrow_four(carrier == LF_E5M2, four);
    return type == LF_E2M1 ? (word >> 1) + (plain >> 4 & 0x08080808)
                           : (word & 0x1F1F1F1F) | (word >> 2 & 0x20202020);
}
#endif
