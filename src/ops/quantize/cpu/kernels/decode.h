/* From codes to items. A loop serves every type of items: a turn stays in registers while the loop
 * branches by that, the same way every time. */
#pragma once

#include "backend/cpu/look_up.h"
#include "ops/quantize/cpu/kernels/turn.h"

/* Narrows in lanes of 32 bits, so that two vectors share a shuffle. */
LF_INLINE void narrow_to_bf16(lf_floats *turn) {
    lf_floats codes;
    LF_AT_ONCE
    for (size_t i = 0; i < LF_TURN; i++)
        codes.each[i] = lf_bf16_to_f32(lf_f32_to_bf16(turn->each[i]));
    LF_UNROLL
    for (int i = 0; i < 2; i++)
        turn->bits[i] = (lf_quads)high_halves((lf_words)lf_hide_quads(codes.bits[2 * i]),
                                              (lf_words)lf_hide_quads(codes.bits[2 * i + 1]));
}

LF_INLINE void store_as(lf_type type, const lf_scaled_batch *at, size_t first, lf_floats turn,
                        lf_ahead *ahead) {
    uint32_t size = lf_item_size(type);
    lf_floats codes = turn;
    if (type == LF_BF16) {
        narrow_to_bf16(&codes);
    } else {
        LF_AT_ONCE
        for (size_t i = 0; i < LF_TURN; i++)
            lf_store_bits((char *)codes.each + i * size, size,
                          lf_convert_f32(type, turn.each[i], (lf_rule){}));
    }
    char *items = at->items.items + first * size;
    if (at->streams) {
        LF_UNROLL
        for (uint32_t i = 0; i < size; i++)
            __builtin_nontemporal_store(codes.vectors[i], (lf_vector_f32 *)items + i);
        return;
    }
    prefetch_turn(ahead, size);
    LF_UNROLL
    for (uint32_t i = 0; i < size; i++)
        ((lf_quads *)items)[i] = codes.bits[i];
}

/* A table has every code, or else every magnitude, where the CPU can look up so many. */
LF_INLINE void values_as(lf_type type, lf_floats *to, const uint8_t *codes) {
#ifdef LF_QUAD_ENTRIES
    uint32_t count = 1U << lf_code_bits(type);
    if (count <= LF_QUAD_ENTRIES || (count == 2 * LF_QUAD_ENTRIES && lf_type_is_float(type))) {
        typedef uint8_t run __attribute__((vector_size(LF_FLOATS), aligned(1)));
        lf_quads table[2] = {};
        LF_UNROLL
        for (uint32_t i = 0; i < LF_QUAD_ENTRIES; i++)
            table[i / LF_FLOATS][i % LF_FLOATS] = lf_f32_bits(lf_to_f32(type, i));
        LF_UNROLL
        for (size_t i = 0; i < 4; i++) {
            lf_quads indices = __builtin_convertvector(((const run *)codes)[i], lf_quads);
            to->bits[i] = lf_look_up_quads(table, indices);
            if (count > LF_QUAD_ENTRIES)
                to->bits[i] |= indices << (32 - lf_code_bits(type)) & 0x80000000U;
        }
        return;
    }
#endif
    LF_AT_ONCE
    for (size_t i = 0; i < LF_TURN; i++)
        to->each[i] = lf_to_f32(type, codes[i]);
}

LF_INLINE void decode_as(lf_type values, lf_scaled_batch at) {
    lf_ahead items = by_turns(at.items_ahead), codes = by_turns(at.codes_ahead);
    size_t count = (size_t)at.items.lines * (size_t)at.items.width, width = width_of(&at);
    for (size_t line = 0; line < count; line += width, at.scales.first += at.scales.in_line)
        for (size_t column = 0, i = line; column < width; column += LF_TURN, i += LF_TURN) {
            lf_floats turn;
            prefetch_turn(&codes, 1);
            values_as(values, &turn, at.codes + i);
            scale_by(&turn, scales_at(at.scales, column, false), false);
            if (at.items.type == LF_BF16)
                store_as(LF_BF16, &at, i, turn, &items);
            else if (at.items.type == LF_F32)
                store_as(LF_F32, &at, i, turn, &items);
            else
                store_as(LF_F16, &at, i, turn, &items);
        }
}

static void decode(const lf_scaled_batch *batch) {
    switch (batch->values) {
    case LF_E4M3FN: return decode_as(LF_E4M3FN, *batch);
    case LF_E5M2: return decode_as(LF_E5M2, *batch);
    case LF_E4M3FNUZ: return decode_as(LF_E4M3FNUZ, *batch);
    case LF_E5M2FNUZ: return decode_as(LF_E5M2FNUZ, *batch);
    case LF_E2M3: return decode_as(LF_E2M3, *batch);
    case LF_E3M2: return decode_as(LF_E3M2, *batch);
    case LF_E2M1: return decode_as(LF_E2M1, *batch);
    case LF_I8: return decode_as(LF_I8, *batch);
    default: return decode_as(LF_I4, *batch);
    }
}
