/* From codes to items. A loop serves every type of items: a turn stays in registers while the loop
 * branches by that, the same way every time. */
#pragma once

#include "backend/cpu/look_up.h"
#include "ops/quantize/cpu/kernels/turn.h"

LF_INLINE void store_as(lf_type type, char *items, size_t first, const lf_floats *from,
                        lf_ahead *ahead) {
    uint32_t size = lf_item_size(type);
    prefetch_turn(ahead, size);
    LF_AT_ONCE
    for (size_t i = 0; i < LF_TURN; i++)
        lf_store_bits(items + (first + i) * size, size,
                      lf_convert_f32(type, from->each[i], (lf_rule){}));
}

LF_INLINE void values_as(lf_type type, lf_floats *to, const uint8_t *codes) {
    LF_AT_ONCE
    for (size_t i = 0; i < LF_TURN; i++)
        to->each[i] = lf_to_f32(type, codes[i]);
}

/* Codes of 6 bits or fewer are looked up where the CPU can, without any sign at bit 5. */
LF_INLINE void small_values_as([[maybe_unused]] lf_type type, lf_floats *to, const uint8_t *codes) {
#if LF_LOOKS_UP
    typedef uint8_t run __attribute__((vector_size(LF_FLOATS), aligned(1)));
    lf_quads table[2] = {};
    LF_UNROLL
    for (uint32_t i = 0; i < 2 * LF_FLOATS; i++)
        table[i / LF_FLOATS][i % LF_FLOATS] = lf_f32_bits(lf_to_f32(type, i));
    LF_UNROLL
    for (size_t i = 0; i < 4; i++) {
        lf_quads indices = __builtin_convertvector(((const run *)codes)[i], lf_quads);
        lf_quads signs = indices << 26 & (lf_code_bits(type) == 6 ? 0x80000000U : 0);
        to->vectors[i] = (lf_vector_f32)(lf_look_up_quads(table, indices) | signs);
    }
#else
    values_as(type, to, codes);
#endif
}

LF_INLINE void decode_as(lf_type values, lf_scaled_batch at) {
    lf_ahead items = by_turns(at.items_ahead), codes = by_turns(at.codes_ahead);
    size_t count = (size_t)at.items.lines * (size_t)at.items.width, width = width_of(&at);
    for (size_t line = 0; line < count; line += width, at.scales.first += at.scales.in_line)
        for (size_t column = 0, i = line; column < width; column += LF_TURN, i += LF_TURN) {
            lf_floats turn;
            prefetch_turn(&codes, 1);
            if (lf_code_bits(values) < 8)
                small_values_as(values, &turn, at.codes + i);
            else
                values_as(values, &turn, at.codes + i);
            scale_by(&turn, scales_at(at.scales, column, false), false);
            if (at.items.type == LF_BF16)
                store_as(LF_BF16, at.items.items, i, &turn, &items);
            else if (at.items.type == LF_F32)
                store_as(LF_F32, at.items.items, i, &turn, &items);
            else
                store_as(LF_F16, at.items.items, i, &turn, &items);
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
