/* From items to codes. */
#pragma once

#include "ops/cast/cpu/binades.h"
#include "ops/quantize/cpu/kernels/turn.h"

#include <lanefold/formats/lanes.h>

LF_INLINE lf_floats load_split(const char *items) {
    lf_floats turn;
    LF_UNROLL
    for (int i = 0; i < 4; i++) {
        lf_quads pairs = ((const lf_quads *)items)[i / 2];
        turn.bits[i] = i % 2 ? pairs & 0xFFFF0000 : pairs << 16;
    }
    return turn;
}

/* The low words of one, and the high words of the other. */
LF_INLINE lf_words interleave(lf_quads lows, lf_quads highs) {
    return (lf_words)((lows & 0xFFFF) | (highs & 0xFFFF0000));
}

LF_INLINE lf_words odd_bf16(const lf_binades *binades, const lf_quads *two, bool is_split) {
    if (!is_split)
        return lf_odd_bf16(binades, two[0], two[1]);
    return interleave(lf_hide_quads(two[0] >> 16), two[1]) |
           LF_MINIMUM(interleave(two[0], lf_hide_quads(two[1] << 16)), binades->one);
}

LF_INLINE lf_bytes round_to_floats(const lf_binades *binades, bool nearest,
                                   const lf_floats *quotients, bool is_split) {
    return lf_binade_codes(binades, (lf_binade_form){is_split ? LF_BF16 : LF_F32, nearest, true},
                           (lf_words[]){odd_bf16(binades, quotients->bits, is_split),
                                        odd_bf16(binades, quotients->bits + 2, is_split)});
}

/* As lf_value_code does, in half the instructions, since the range is symmetric. */
LF_INLINE lf_bytes round_to_integers(float largest, uint16_t mask, const lf_floats *quotients,
                                     bool is_split) {
    lf_floats sums;
    LF_AT_ONCE
    for (size_t i = 0; i < LF_TURN; i++) {
        float quotient = quotients->each[i], held = quotient > -largest ? quotient : -largest;
        held = held < largest ? held : largest;
        sums.each[i] = quotient == quotient ? held + 0x1.8p23F : 0; /* whose last place is 1 */
    }
    lf_words words[2];
    LF_UNROLL
    for (int i = 0; i < 2; i++)
        words[i] = is_split ? (lf_words)((sums.bits[2 * i] & 0xFFFF) | sums.bits[2 * i + 1] << 16)
                            : lf_pack_quads(sums.bits[2 * i], sums.bits[2 * i + 1], false);
    return lf_order_packed(lf_pack_words(words[0] & mask, words[1] & mask, false),
                           is_split ? 2 : 4);
}

LF_INLINE void keep_quotients(float *to, const lf_floats *quotients, float lowest) {
    LF_AT_ONCE
    for (size_t i = 0; i < LF_TURN; i++)
        to[i] = quotients->each[i] < lowest ? lowest : quotients->each[i];
}

/* A bf16 is divided by a power of two by lowering its exponent, which joins the subtraction of
 * `faint`. The high half of each scale is its reciprocal as a bf16. */
LF_INLINE lf_bytes lower_exponents(const lf_binades *binades, bool nearest, const char *from,
                                   lf_item_scales scales, size_t column) {
    const lf_words *items = (const lf_words *)from;
    lf_words magnitudes[2];
    LF_UNROLL
    for (size_t i = 0; i < 2; i++) {
        size_t first = column + i * LF_WORDS;
        lf_words reciprocals =
            scales.shift ? lf_all_words(((const uint16_t *)&scales.first[first >> scales.shift])[1])
                         : high_halves(*(const lf_words *)(scales.first + first),
                                       *(const lf_words *)(scales.first + first + LF_FLOATS));
        lf_words held = __builtin_elementwise_sub_sat(
            items[i] & INT16_MAX, binades->faint + lf_half_one(LF_BF16) - reciprocals);
        held = lf_lesser_words(held, binades->bound - binades->faint);
        magnitudes[i] = lf_binade_round(binades, nearest, held, lf_binade_away(binades, items[i]));
    }
    return lf_order_packed(lf_binade_finish(binades, items, magnitudes), 2);
}

typedef enum ending {
    FLOATS_BY_EXPONENT,
    FLOATS_BY_QUOTIENT,
    INTEGERS,
    FLOATS_AT_RANDOM,
    QUOTIENTS
} ending;

/* A turn's quotients, which are rounded during the next turn's long wait for its own. */
typedef struct pending {
    lf_floats quotients;
    size_t first;
} pending;

LF_INLINE void finish(ending end, bool is_split, const lf_binades *binades, bool nearest,
                      const lf_scaled_batch *at, const pending *last) {
    lf_bytes *codes = (lf_bytes *)(at->codes + last->first);
    float largest = lf_largest_value(lf_integer_of(LF_I8, lf_code_bits(at->values)));
    if (end == FLOATS_BY_QUOTIENT)
        *codes = round_to_floats(binades, nearest, &last->quotients, is_split);
    if (end == INTEGERS)
        *codes = round_to_integers(largest, (uint16_t)lf_code_mask(at->values), &last->quotients,
                                   is_split);
    if (end == FLOATS_AT_RANDOM)
        *codes = lf_binade_random_codes(binades, &last->quotients, at->random + last->first, true);
}

LF_INLINE void encode_as(ending end, lf_type type, lf_scaled_batch at, lf_cast_job job,
                         bool nearest) {
    lf_ahead items_ahead = by_turns(at.items_ahead), codes_ahead = by_turns(at.codes_ahead);
    lf_binades binades = lf_binades_for(job);
    bool is_split = type == LF_BF16 && end < FLOATS_AT_RANDOM;
    float lowest = -lf_largest_value(at.values);
    pending last = {};
    size_t count = (size_t)at.items.lines * (size_t)at.items.width, width = width_of(&at);
    for (size_t line = 0; line < count; line += width, at.scales.first += at.scales.in_line)
        for (size_t column = 0, i = line; column < width; column += LF_TURN, i += LF_TURN) {
            const char *items = at.items.items + i * lf_item_size(type);
            lf_bytes *codes = (lf_bytes *)(at.codes + i);
            prefetch_turn(&items_ahead, lf_item_size(type));
            prefetch_turn(&codes_ahead, 1);
            if (end == FLOATS_BY_EXPONENT) {
                *codes = lower_exponents(&binades, nearest, items, at.scales, column);
                continue;
            }
            lf_floats turn = is_split ? load_split(items) : lf_load_floats(type, items);
            scale_by(&turn, scales_at(at.scales, column, is_split), !at.inverted);
            if (end == QUOTIENTS)
                keep_quotients((float *)at.codes + i, &turn, lowest);
            finish(end, is_split, &binades, nearest, &at, &last);
            last = (pending){turn, i};
        }
    finish(end, is_split, &binades, nearest, &at, &last);
}

LF_INLINE void encode_by(ending end, const lf_scaled_batch *batch, lf_cast_job job, bool nearest) {
    if (batch->items.type == LF_BF16 || end == FLOATS_BY_EXPONENT)
        encode_as(end, LF_BF16, *batch, job, nearest);
    else if (batch->items.type == LF_F32)
        encode_as(end, LF_F32, *batch, job, nearest);
    else
        encode_as(end, LF_F16, *batch, job, nearest);
}

static void encode(const lf_scaled_batch *batch, lf_rounding rounding) {
    lf_cast_job job = {batch->values, LF_F32, rounding, true};
    bool nearest = rounding == LF_NEAREST_EVEN;
    bool by_exponent = batch->moderate && batch->items.type == LF_BF16 &&
                       (!batch->scales.shift || 1 << batch->scales.shift >= LF_WORDS);
    if (lf_type_is_integer(batch->values))
        encode_by(INTEGERS, batch, (lf_cast_job){LF_E2M1, LF_F32}, true);
    else if (rounding == LF_STOCHASTIC)
        encode_by(FLOATS_AT_RANDOM, batch, job, false);
    else if (by_exponent && nearest)
        encode_by(FLOATS_BY_EXPONENT, batch, job, true);
    else if (by_exponent)
        encode_by(FLOATS_BY_EXPONENT, batch, job, false);
    else if (nearest)
        encode_by(FLOATS_BY_QUOTIENT, batch, job, true);
    else
        encode_by(FLOATS_BY_QUOTIENT, batch, job, false);
}

static void divide(const lf_scaled_batch *batch) {
    encode_by(QUOTIENTS, batch, (lf_cast_job){LF_E2M1, LF_F32}, true);
}
