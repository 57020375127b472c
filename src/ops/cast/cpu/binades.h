/* Rounds to the signed floats of 8 bits or fewer in lanes of 16 bits: twice as many as byte.h can
 * use. An item is first rounded to 8 significant bits, and to odd, which changes no result. It is
 * then shifted left, by less in each binade under the least normal value, to
 *
 *     | the code, rounded toward zero | 8 bits of fraction |
 *
 * Signs and NaNs come last, on bytes. */
#pragma once

#include "ops/cast/cpu/floats.h"
#include "ops/cast/cpu/kernels.h"

typedef struct lf_binades {
    lf_words largest, bound, infinity; /* magnitudes of the input */
    lf_words dropped, dropped_mask;    /* the low bits of an f16 */
    lf_words faint;                    /* half the least code's value; less than that acts as it */
    lf_words leading_one, most_places;
    lf_words positive_away, negative_away;
    lf_words zero, one, half, under_half, last_place;
    lf_bytes sign, nan, signless;

    /* For stochastic rounding, which takes the bits of f32. */
    uint32_t wide_bound, least_normal, wide_places, wide_bias;
    float subnormal_scale;
} lf_binades;

/* An f16 has that form already, if the codes are e5m2; and cannot get it, if they are e5m2fnuz. */
LF_INLINE lf_binades lf_binades_for(lf_cast_job job) {
    lf_format from = lf_format_of(job.from == LF_F16 ? LF_F16 : LF_BF16), to = lf_format_of(job.to);
    __builtin_assume(to.fraction_bits < from.fraction_bits);
    uint32_t places = from.fraction_bits - to.fraction_bits, least = from.bias - to.bias + 1;
    uint32_t rebias = (least - 1) << from.fraction_bits, shifts = least > 1;
    uint32_t dropped = shifts * (from.fraction_bits - 7);
    return (lf_binades){
        .largest = lf_all_words((to.largest << places) + rebias),
        .bound = lf_all_words(((job.saturate ? to.largest : to.overflow) << places) + rebias),
        .infinity = lf_all_words(from.overflow),
        .dropped = lf_all_words(dropped),
        .dropped_mask = lf_all_words((1U << dropped) - 1),
        .faint = lf_all_words(shifts * (least - to.fraction_bits - 1) << 7),
        .leading_one = lf_all_words(shifts << 7),
        .most_places = lf_all_words(shifts * (to.fraction_bits + 1)),
        .positive_away = lf_all_words(lf_away(job.rounding, false)),
        .negative_away = lf_all_words(lf_away(job.rounding, true)),
        .zero = lf_hidden_words(0),
        .half = lf_hidden_words(0x80),
        .under_half = lf_hidden_words(0x7F),
        .one = lf_hidden_words(1),
        .last_place = lf_hidden_words(0x100),
        .sign = lf_all_bytes(to.sign),
        .nan = lf_all_bytes(to.nan),
        .signless = lf_all_bytes(lf_signless_code(to)),
        .wide_bound = lf_f32_bits(lf_byte_bound(to, job.saturate ? to.largest : to.overflow)),
        .least_normal = (128 - to.bias) << 23,
        .wide_places = to.fraction_bits + 1,
        .wide_bias = (127 - to.bias) << (24 + to.fraction_bits),
        .subnormal_scale = lf_f32_from_bits((150 + to.bias + to.fraction_bits) << 23),
    };
}

/* What a loop is compiled for. Items of f32 come as odd bf16. */
typedef struct lf_binade_form {
    lf_type from;
    bool nearest, always_saturates;
} lf_binade_form;

/* In the order of lf_pack_quads. */
LF_INLINE lf_words lf_odd_bf16(const lf_binades *self, lf_quads a, lf_quads b) {
    return lf_pack_quads(a, b, true) | LF_MINIMUM(lf_pack_quads(a, b, false), self->one);
}

/* `held` is the items' magnitudes within the bound, less `faint`; `away` is all ones for those that
 * a directed rounding raises. */
LF_INLINE lf_words lf_binade_round(const lf_binades *self, bool nearest, lf_words held,
                                   lf_words away) {
    lf_words places = lf_lesser_words(held >> 7, self->most_places);
    lf_words fixed = lf_raise_words(held + self->leading_one - (places << 7), places);
    lf_words push = lf_choose_words((fixed & self->last_place) == 0, self->under_half, self->half);
    return (fixed + (nearest ? push : away >> 8)) >> 8;
}

LF_INLINE lf_words lf_binade_away(const lf_binades *self, lf_words items) {
    return lf_choose_words((lf_signed_words)items >> 15, self->negative_away, self->positive_away) &
           (lf_words)((items & INT16_MAX) != 0);
}

LF_INLINE lf_words lf_binade_magnitudes(const lf_binades *self, lf_binade_form form,
                                        lf_words items) {
    lf_words magnitude = items & INT16_MAX, bound = self->bound, away = lf_binade_away(self, items);
    if (!form.nearest && !form.always_saturates)
        bound = lf_choose_words((magnitude | away) < self->infinity, self->largest, bound);
    lf_words held = lf_lesser_words(magnitude, bound);
    if (form.from == LF_F16)
        held = (((held & self->dropped_mask) + self->dropped_mask) | held) >> self->dropped;
    return lf_binade_round(self, form.nearest, __builtin_elementwise_sub_sat(held, self->faint),
                           away);
}

/* From two vectors of items and their codes' magnitudes to codes, in the order of lf_pack_words. */
LF_INLINE lf_bytes lf_binade_finish(const lf_binades *self, const lf_words *items,
                                    const lf_words *magnitudes) {
    lf_bytes codes = lf_pack_words(magnitudes[0], magnitudes[1], false);
    lf_bytes nans = lf_pack_words(self->infinity - (items[0] & INT16_MAX),
                                  self->infinity - (items[1] & INT16_MAX), true) < 0;
    lf_bytes signs = lf_hide(lf_pack_words(items[0], items[1], true) & (codes != self->signless));
    codes |= self->sign & (signs < (lf_bytes)self->zero);
    return lf_choose_bytes(nans, self->nan, codes);
}

/* The codes of two vectors of items, in order. */
LF_INLINE lf_bytes lf_binade_codes(const lf_binades *self, lf_binade_form form,
                                   const lf_words *items) {
    lf_words magnitudes[] = {lf_binade_magnitudes(self, form, items[0]),
                             lf_binade_magnitudes(self, form, items[1])};
    return lf_order_packed(lf_binade_finish(self, items, magnitudes), form.from == LF_F32 ? 4 : 2);
}

/* Stochastic rounding needs 24 bits of fraction, under the code's magnitude. */
LF_INLINE uint32_t lf_binade_pushed(const lf_binades *self, float item, uint32_t random) {
    int32_t held = LF_MINIMUM((int32_t)(lf_f32_bits(item) & INT32_MAX), self->wide_bound);
    float units = lf_f32_from_bits((uint32_t)held) * self->subnormal_scale;
    uint32_t normal = ((uint32_t)held << self->wide_places) - self->wide_bias;
    return (held < (int32_t)self->least_normal ? (uint32_t)(int32_t)units : normal) + (random >> 8);
}

/* The codes of a turn, at random and in order. A NaN that is `plain` shows in its high
 * half. */
LF_INLINE lf_bytes lf_binade_random_codes(const lf_binades *self, const lf_floats *items,
                                          const uint32_t *random, bool plain) {
    lf_floats pushed;
    LF_AT_ONCE
    for (size_t i = 0; i < LF_TURN; i++)
        pushed.each[i] = lf_f32_from_bits(lf_binade_pushed(self, items->each[i], random[i]));
    lf_words highs[2], magnitudes[2];
    LF_UNROLL
    for (int i = 0; i < 2; i++) {
        const lf_quads *two = items->bits + 2 * i, *fixed = pushed.bits + 2 * i;
        highs[i] = plain ? lf_pack_quads(two[0], two[1], true) : lf_odd_bf16(self, two[0], two[1]);
        magnitudes[i] = (lf_words)lf_hide((lf_bytes)lf_pack_quads(fixed[0], fixed[1], true)) >> 8;
    }
    return lf_order_packed(lf_binade_finish(self, highs, magnitudes), 4);
}
