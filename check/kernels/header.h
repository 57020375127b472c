/* The scalar and pair functions of <lanefold/formats.h>, applied to a batch. No type is packed.
 * Parts of the batch's task are arguments, so that they can be constants. */
#pragma once

#include "common.h"

#include <lanefold/formats.h>

LF_INLINE uint32_t width_of_type(lf_type type) { return width_of(lf_code_bits(type)); }

LF_INLINE lf_rule rule_at(const lf_check_batch *batch, lf_rounding rounding, size_t item) {
    uint32_t first = (uint32_t)batch->first_index, low = first + (uint32_t)item;
    uint32_t high = (uint32_t)(batch->first_index >> 32) + (low < first);
    return lf_make_rule(rounding, batch->task.saturate,
                        lf_random_at(lf_random_key(batch->seed), low, high));
}

LF_INLINE void convert_item(const lf_check_batch *batch, lf_type from, lf_type to,
                            lf_rounding rounding, size_t item) {
    uint64_t code = load_item(batch->inputs[0], width_of_type(from), item);
    store_item(batch->output, width_of_type(to), item,
               lf_convert(to, from, code, rule_at(batch, rounding, item)));
}

LF_INLINE void encode_pair(const lf_check_batch *batch, lf_type to, lf_rounding rounding,
                           size_t pair) {
    const float *values = (const float *)batch->inputs[0] + 2 * pair;
    uint32_t bits = lf_code_bits(to);
    if (to == LF_F32 || bits > 16) /* no subject has such a task */
        return;
    uint32_t codes = lf_encode_pair(to, values[0], values[1], rule_at(batch, rounding, 2 * pair),
                                    rule_at(batch, rounding, 2 * pair + 1).random);
    store_pair(batch->output, width_of(bits), pair, codes & low_bits(bits), codes >> bits);
}

/* The conversions that f16 and bf16 have beside those. */
LF_INLINE void convert_halves(const lf_check_batch *batch, lf_type from, lf_type to, size_t pair) {
    if (from == LF_F32) {
        const float *values = (const float *)batch->inputs[0] + 2 * pair;
        store_item(batch->output, 4, pair, lf_f32_to_pair(to, values[0], values[1]));
    } else if (from == LF_F64) {
        const double *values = (const double *)batch->inputs[0] + 2 * pair;
        for (size_t i = 0; i < 2; i++)
            store_item(batch->output, 2, 2 * pair + i,
                       to == LF_F16 ? lf_f64_to_f16(values[i]) : lf_f64_to_bf16(values[i]));
    } else {
        /* A NaN gives some NaN, which lf_encode makes the canonical one. */
        lf_f32_pair wide = lf_pair_to_f32(from, (uint32_t)load_item(batch->inputs[0], 4, pair));
        store_pair(batch->output, 4, pair, lf_encode(LF_F32, wide.low, (lf_rule){}),
                   lf_encode(LF_F32, wide.high, (lf_rule){}));
    }
}

/* These two read the inputs that a function does not take, which the checker's batches have. */
LF_INLINE void apply_item(const lf_check_batch *batch, lf_type type, lf_function function,
                          size_t item) {
    const uint16_t *a = batch->inputs[0], *b = batch->inputs[1], *c = batch->inputs[2];
    store_item(batch->output, lf_function_compares(function) ? 1 : 2, item,
               lf_half_apply(type, function, a[item], b[item], c[item]));
}

LF_INLINE void apply_pair(const lf_check_batch *batch, lf_type type, lf_function function,
                          size_t pair) {
    const uint32_t *a = batch->inputs[0], *b = batch->inputs[1], *c = batch->inputs[2];
    uint32_t both = lf_pair_apply(type, function, a[pair], b[pair], c[pair]);
    store_pair(batch->output, lf_function_compares(function) ? 1 : 2, pair, both, both >> 16);
}

/* `index` counts pairs if `lanes` is 2. */
LF_INLINE void call_header(const lf_check_batch *batch, int lanes, size_t index) {
    lf_check_task task = batch->task;
    if (task.function && lanes == 2)
        apply_pair(batch, task.from, task.function, index);
    else if (task.function)
        apply_item(batch, task.from, task.function, index);
    else if (lanes == 2)
        encode_pair(batch, lf_unpadded(task.to), task.rounding, index);
    else
        convert_item(batch, lf_unpadded(task.from), lf_unpadded(task.to), task.rounding, index);
}
