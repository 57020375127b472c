/* Rounds to the signed floats of 8 bits or fewer in lanes of 16 bits: twice as many as byte.h can
 * use. An item is first rounded to 8 significant bits, and to odd, which changes no result. It is
 * then shifted left, by less in each binade under the least normal value, to
 *
 *     | the code, rounded toward zero | 8 bits of fraction |
 *
 * Signs and NaNs come last, on bytes. */
#pragma once

#include "backend/cpu/words.h"
#include "ops/cast/cpu/kernels.h"

typedef struct lf_binades {
    lf_words largest, bound, infinity; /* magnitudes of the input */
    lf_words dropped, dropped_mask;    /* the low bits of an f16 */
    lf_words faint;                    /* half the least code's value; less than that acts as it */
    lf_words leading_one, most_places;
    lf_words positive_away, negative_away;
    lf_bytes sign, nan, signless;
} lf_binades;

/* An f16 has that form already, if the codes are e5m2. */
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
        .sign = lf_all_bytes(to.sign),
        .nan = lf_all_bytes(to.nan),
        .signless = lf_all_bytes(lf_signless_code(to)),
    };
}

/* What a loop is compiled for. Items of f32 come as odd bf16. */
typedef struct lf_binade_form {
    lf_type from;
    bool nearest, always_saturates;
} lf_binade_form;

LF_INLINE lf_words lf_odd_bf16(lf_vector_f32 a, lf_vector_f32 b) {
    return lf_pack_quads((lf_quads)a, (lf_quads)b, true) |
           LF_MINIMUM(lf_pack_quads((lf_quads)a, (lf_quads)b, false), lf_all_words(1));
}

LF_INLINE lf_words lf_binade_magnitudes(const lf_binades *self, lf_binade_form form,
                                        lf_words items) {
    lf_words magnitude = items & INT16_MAX, bound = self->bound;
    lf_words away =
        lf_choose_words((lf_signed_words)items >> 15, self->negative_away, self->positive_away);
    if (!form.nearest && !form.always_saturates)
        bound = lf_choose_words((magnitude | away) < self->infinity, self->largest, bound);
    lf_words held = lf_lesser_words(magnitude, bound);
    if (form.from == LF_F16)
        held = (((held & self->dropped_mask) + self->dropped_mask) | held) >> self->dropped;
    held = __builtin_elementwise_sub_sat(held, self->faint);
    lf_words places = lf_lesser_words(held >> 7, self->most_places);
    lf_words fixed = lf_raise_words(held + self->leading_one - (places << 7), places);
    if (form.nearest)
        return (fixed +
                lf_choose_words((fixed & 0x100) != 0, lf_all_words(0x80), lf_all_words(0x7F))) >>
               8;
    return (fixed + (away >> 8 & (lf_words)(magnitude != 0))) >> 8;
}

/* The codes of two vectors of items, in order. */
LF_INLINE lf_bytes lf_binade_codes(const lf_binades *self, lf_binade_form form, lf_words a,
                                   lf_words b) {
    lf_bytes codes = lf_pack_words(lf_binade_magnitudes(self, form, a),
                                   lf_binade_magnitudes(self, form, b), false);
    lf_bytes nans =
        lf_pack_words(self->infinity - (a & INT16_MAX), self->infinity - (b & INT16_MAX), true) < 0;
    codes |= self->sign & (lf_pack_words(a, b, true) < 0) & (codes != self->signless);
    return lf_order_packed(lf_choose_bytes(nans, self->nan, codes), form.from == LF_F32 ? 4 : 2);
}
