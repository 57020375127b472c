/* Dequantisation in any layout. */
#pragma once

#include "ops/quantize/gpu/pieces.h"

LF_DEVICE void store_as(uint32_t size, char *first, int64_t stride, range wanted,
                        const chunk *chunks) {
    if (stride == 1 && covers(wanted, LF_GROUP) && is_aligned(first, CHUNK)) {
        LF_UNROLL
        for (uint32_t i = 0; i < size / 2; i++)
            ((chunk *)first)[i] = chunks[i];
        return;
    }
    LF_KEEP_BRANCH(size);
    LF_UNROLL
    for (int32_t i = 0; i < LF_GROUP; i++, first += stride * size)
        if (holds(wanted, i))
            lf_store_bits(first, size,
                          size == 2 ? chunks[0][i / 2] >> i % 2 * 16 : chunks[i / 4][i % 4]);
}

LF_DEVICE chunk narrowed(lf_type type, const float *items) {
    chunk words;
    LF_KEEP_BRANCH(type);
    LF_UNROLL
    for (int i = 0; i < 4; i++)
        words[i] = type == LF_F32 ? (items[i] != items[i] ? LF_F32_NAN : lf_f32_bits(items[i]))
                                  : lf_f32_to_pair(type, items[2 * i], items[2 * i + 1]);
    return words;
}

/* Rounds a group of dequantised items to the output's type, and stores them. */
LF_DEVICE void store_wide(const lf_quantize_plan *plan, int64_t offset, range wanted,
                          const float *items) {
    lf_type type = plan->wide_type;
    int64_t stride = plan->along.strides[LF_WIDE];
    char *first = plan->wide + offset * lf_item_size(type);
    if (lf_item_size(type) == 2) {
        chunk halves = type == LF_F16 ? narrowed(LF_F16, items) : narrowed(LF_BF16, items);
        store_as(2, first, stride, wanted, &halves);
    } else if (type == LF_F32) {
        store_as(4, first, stride, wanted,
                 (chunk[]){narrowed(LF_F32, items), narrowed(LF_F32, items + 4)});
    } else {
        LF_UNROLL
        for (int32_t i = 0; i < LF_GROUP; i++)
            if (holds(wanted, i))
                ((uint64_t *)first)[i * stride] = lf_convert_f32(LF_F64, items[i], (lf_rule){});
    }
}

LF_DEVICE void multiply_all(float *items, float scale) {
    LF_UNROLL
    for (int i = 0; i < LF_GROUP; i++)
        items[i] *= scale;
}

/* The values of a group whose codes are whole bytes apart. */
LF_DEVICE void load_across(const lf_quantize_plan *plan, int64_t offset, int32_t count,
                           const float *table, float *values) {
    uint32_t bits = lf_stored_bits(plan->value_type), shift = (uint32_t)offset * bits & 7;
    const uint8_t *first = (const uint8_t *)plan->values + (offset * bits >> 3), *byte = first;
    int64_t step = plan->along.strides[LF_VALUES] * bits >> 3;
    uint32_t words[LF_GROUP];
    LF_UNROLL
    for (int32_t i = 0; i < LF_GROUP; i++, byte += step)
        words[i] = i < count ? *byte : 0;
    if (bits == 6) {
        LF_KEEP_BRANCH(6);
        byte = first + (shift > 2);
        LF_UNROLL
        for (int32_t i = 0; i < LF_GROUP; i++, byte += step)
            words[i] |= i < count ? (uint32_t)*byte << 8 : 0;
    }
    LF_UNROLL
    for (int i = 0; i < LF_GROUP; i++)
        values[i] = table[words[i] >> shift & ((1U << bits) - 1)];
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
        LF_ROLLED
        for (int32_t place = first; place < LF_MINIMUM(first + each, items); place += LF_GROUP) {
            range wanted = {0, items - place};
            float group[LF_GROUP];
            if (arguments.by_bytes)
                load_across(plan, piece.at.of[LF_VALUES], wanted.to, *values, group);
            else
                load_values(&arguments.job, piece.at.of[LF_VALUES], wanted, *values, group);
            multiply_all(group, lf_scale_value(plan->scaling.type, code, tensor_scale));
            store_wide(plan, piece.at.of[LF_WIDE], wanted, group);
            advance(&piece.at,
                    &(lf_axis){0, {plan->along.strides[LF_WIDE], plan->along.strides[LF_VALUES]}},
                    LF_GROUP);
        }
    }
}
