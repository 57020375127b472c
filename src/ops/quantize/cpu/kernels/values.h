/* Between items and values. One loop serves each direction: a turn takes four vectors of f32, which
 * stay in registers while it branches by the types, the same way every time. */
#pragma once

#include "backend/cpu/look_up.h"
#include "ops/cast/cpu/binades.h"
#include "ops/quantize/cpu/kernels.h"

enum { TURN = LF_VECTOR_BYTES, FLOATS = TURN / 4 };

typedef union floats {
    float each[TURN];
    lf_vector_f32 vectors[4];
} floats;

/* Before a loop over a turn's items, whose outputs lie apart from its inputs. */
#define AT_ONCE                                                                                    \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(FLOATS) interleave_count(4)")

LF_INLINE lf_ahead by_turns(lf_ahead ahead) {
    return (lf_ahead){ahead.next, ahead.step / (LF_GROUP / TURN)};
}

LF_INLINE void prefetch_turn(lf_ahead *ahead, uint32_t size) {
    lf_prefetch_step(ahead, LF_MAXIMUM(size * TURN / LF_CACHE_LINE, 1), false);
}

LF_INLINE void load_as(lf_type type, floats *to, const char *items, size_t first, lf_ahead *ahead) {
    uint32_t size = lf_item_size(type);
    prefetch_turn(ahead, size);
    AT_ONCE
    for (size_t i = 0; i < TURN; i++)
        to->each[i] = lf_decode(type, (uint32_t)lf_load_bits(items + (first + i) * size, size));
}

LF_INLINE void store_as(lf_type type, char *items, size_t first, const floats *from,
                        lf_ahead *ahead) {
    uint32_t size = lf_item_size(type);
    prefetch_turn(ahead, size);
    AT_ONCE
    for (size_t i = 0; i < TURN; i++)
        lf_store_bits(items + (first + i) * size, size,
                      lf_convert_f32(type, from->each[i], (lf_rule){}));
}

/* `scales` are those of the turn's line. */
LF_INLINE floats scales_at(const float *scales, int32_t shift, size_t column) {
    floats found;
    if (!shift) {
        LF_UNROLL
        for (size_t i = 0; i < 4; i++)
            found.vectors[i] = (lf_vector_f32)((const lf_quads *)(scales + column))[i];
        return found;
    }
    LF_UNROLL
    for (size_t i = 0; i < 4; i++)
        found.vectors[i] =
            (lf_vector_f32)((lf_quads){} +
                            lf_f32_bits(scales[(column + i * FLOATS / 16 * 16) >> shift]));
    return found;
}

LF_INLINE void scale_by(floats *items, floats scales, bool divides) {
    if (divides) {
        LF_UNROLL
        for (size_t i = 0; i < 4; i++)
            items->vectors[i] /= scales.vectors[i];
    } else {
        LF_UNROLL
        for (size_t i = 0; i < 4; i++)
            items->vectors[i] *= scales.vectors[i];
    }
}

/* Lines are taken one by one only if their scales need it. */
LF_INLINE size_t width_of(const lf_scaled_batch *self) {
    return (size_t)self->items.width * (size_t)(self->scales.in_line ? 1 : self->items.lines);
}

LF_INLINE void round_to_floats(const lf_binades *binades, bool nearest, uint8_t *codes,
                               const lf_vector_f32 *quotients) {
    *(lf_bytes *)codes = lf_binade_codes(binades, (lf_binade_form){LF_F32, nearest, true},
                                         lf_odd_bf16(quotients[0], quotients[1]),
                                         lf_odd_bf16(quotients[2], quotients[3]));
}

LF_INLINE void round_to_integers(lf_type values, uint8_t *codes, const floats *quotients) {
    AT_ONCE
    for (size_t i = 0; i < TURN; i++)
        codes[i] = (uint8_t)lf_value_code(values, quotients->each[i], LF_NEAREST_EVEN, 0);
}

LF_INLINE void keep_quotients(float *to, const floats *quotients, float lowest) {
    AT_ONCE
    for (size_t i = 0; i < TURN; i++)
        to[i] = quotients->each[i] < lowest ? lowest : quotients->each[i];
}

typedef enum ending { NEAREST_FLOATS, DIRECTED_FLOATS, INTEGERS, QUOTIENTS } ending;

LF_INLINE void encode_as(ending end, lf_scaled_batch at, lf_rounding rounding) {
    lf_ahead items = by_turns(at.items_ahead), codes = by_turns(at.codes_ahead);
    lf_binades binades = lf_binades_for(
        (lf_cast_job){end <= DIRECTED_FLOATS ? at.values : LF_E2M1, LF_F32, rounding, true});
    size_t count = (size_t)at.items.lines * (size_t)at.items.width, width = width_of(&at);
    for (size_t line = 0; line < count; line += width, at.scales.first += at.scales.in_line)
        for (size_t column = 0, i = line; column < width; column += TURN, i += TURN) {
            floats turn;
            if (at.items.type == LF_BF16)
                load_as(LF_BF16, &turn, at.items.items, i, &items);
            else if (at.items.type == LF_F32)
                load_as(LF_F32, &turn, at.items.items, i, &items);
            else
                load_as(LF_F16, &turn, at.items.items, i, &items);
            scale_by(&turn, scales_at(at.scales.first, at.scales.shift, column), !at.inverted);
            prefetch_turn(&codes, 1);
            if (end == QUOTIENTS)
                keep_quotients((float *)at.codes + i, &turn, -lf_largest_value(at.values));
            else if (end != INTEGERS)
                round_to_floats(&binades, end == NEAREST_FLOATS, at.codes + i, turn.vectors);
            else if (at.values == LF_I8)
                round_to_integers(LF_I8, at.codes + i, &turn);
            else
                round_to_integers(LF_I4, at.codes + i, &turn);
        }
}

static void encode(const lf_scaled_batch *batch, lf_rounding rounding) {
    if (lf_type_is_integer(batch->values))
        encode_as(INTEGERS, *batch, LF_NEAREST_EVEN);
    else if (rounding == LF_NEAREST_EVEN)
        encode_as(NEAREST_FLOATS, *batch, LF_NEAREST_EVEN);
    else
        encode_as(DIRECTED_FLOATS, *batch, rounding);
}

static void divide(const lf_scaled_batch *batch) { encode_as(QUOTIENTS, *batch, LF_NEAREST_EVEN); }

LF_INLINE void values_as(lf_type type, floats *to, const uint8_t *codes) {
    AT_ONCE
    for (size_t i = 0; i < TURN; i++)
        to->each[i] = lf_to_f32(type, codes[i]);
}

/* Codes of 6 bits or fewer are looked up where the CPU can, without any sign at bit 5. */
LF_INLINE void small_values_as([[maybe_unused]] lf_type type, floats *to, const uint8_t *codes) {
#if LF_LOOKS_UP
    typedef uint8_t run __attribute__((vector_size(FLOATS), aligned(1)));
    lf_quads table[2] = {};
    LF_UNROLL
    for (uint32_t i = 0; i < 2 * FLOATS; i++)
        table[i / FLOATS][i % FLOATS] = lf_f32_bits(lf_to_f32(type, i));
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

LF_INLINE void values_of(lf_type type, floats *to, const uint8_t *codes) {
    switch (type) {
    case LF_E4M3FN: return values_as(LF_E4M3FN, to, codes);
    case LF_E5M2: return values_as(LF_E5M2, to, codes);
    case LF_E4M3FNUZ: return values_as(LF_E4M3FNUZ, to, codes);
    case LF_E5M2FNUZ: return values_as(LF_E5M2FNUZ, to, codes);
    case LF_I8: return values_as(LF_I8, to, codes);
    case LF_E2M3: return small_values_as(LF_E2M3, to, codes);
    case LF_E3M2: return small_values_as(LF_E3M2, to, codes);
    case LF_E2M1: return small_values_as(LF_E2M1, to, codes);
    default: return small_values_as(LF_I4, to, codes);
    }
}

static void decode(const lf_scaled_batch *batch) {
    lf_scaled_batch at = *batch;
    lf_ahead items = by_turns(at.items_ahead), codes = by_turns(at.codes_ahead);
    size_t count = (size_t)at.items.lines * (size_t)at.items.width, width = width_of(&at);
    for (size_t line = 0; line < count; line += width, at.scales.first += at.scales.in_line)
        for (size_t column = 0, i = line; column < width; column += TURN, i += TURN) {
            floats turn;
            prefetch_turn(&codes, 1);
            values_of(at.values, &turn, at.codes + i);
            scale_by(&turn, scales_at(at.scales.first, at.scales.shift, column), false);
            if (at.items.type == LF_BF16)
                store_as(LF_BF16, at.items.items, i, &turn, &items);
            else if (at.items.type == LF_F32)
                store_as(LF_F32, at.items.items, i, &turn, &items);
            else
                store_as(LF_F16, at.items.items, i, &turn, &items);
        }
}
