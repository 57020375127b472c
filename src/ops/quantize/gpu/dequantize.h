/* Dequantisation in the layouts that no box suits, and to f64. Threads take pieces as in pieces.h,
 * and move each item on its own. */
#pragma once

#include "ops/quantize/gpu/pieces.h"
#include "ops/quantize/gpu/results.h"

LF_DEVICE void dequantize_group(const lf_quantize_plan *plan, lf_offsets at, int32_t count,
                                const float *table, float scale) {
    const int64_t *strides = plan->along.strides;
    uint32_t codes[LF_GROUP], bits = lf_stored_bits(plan->value_type);
    LF_UNROLL
    for (int32_t i = 0; i < LF_GROUP; i++)
        codes[i] = lf_load_packed(plan->values, bits,
                                  at.of[LF_VALUES] + LF_MINIMUM(i, count - 1) * strides[LF_VALUES]);
    LF_UNROLL
    for (int32_t i = 0; i < LF_GROUP; i++) {
        if (i >= count)
            continue;
        int64_t offset = at.of[LF_WIDE] + i * strides[LF_WIDE];
        float item = table[codes[i]] * scale;
        if (plan->wide_type == LF_F64)
            ((uint64_t *)plan->wide)[offset] = lf_convert_f32(LF_F64, item, (lf_rule){});
        else
            store_single(plan->wide_type, plan->wide, offset, item);
    }
}

LF_KERNEL(dequantize_pieces, LF_BLOCK, lf_pieces_arguments) {
    LF_SHARED(value_table, values);
    const lf_quantize_plan *plan = &arguments.job.plan;
    unit piece = piece_of(&arguments.job);
    int32_t items = (int32_t)LF_MAXIMUM(piece.items, 0), each = (int32_t)arguments.block_items;
    fill_values(plan, *values);
    lf_block_barrier();
    lf_await_earlier_kernels();
    float tensor_scale = tensor_scale_of(plan);
    LF_ROLLED
    for (int32_t first = 0; first < items; first += each, piece.block++) {
        uint32_t code = load_scale(plan, piece.at.of[LF_SCALES], piece.block);
        float scale = lf_scale_value(plan->scaling.type, code, tensor_scale);
        LF_ROLLED
        for (int32_t place = first; place < LF_MINIMUM(first + each, items); place += LF_GROUP) {
            lf_offsets at = piece.at;
            advance(&at, &plan->along, place);
            dequantize_group(plan, at, items - place, *values, scale);
        }
    }
}
