/* The form in which every conversion holds its input, and the one rule of rounding. */
#ifndef LANEFOLD_FORMATS_EXACT_H
#define LANEFOLD_FORMATS_EXACT_H

#include "../cast.h"
#include "format.h"

/* How to round. Any member that is a constant folds away. */
typedef struct lf_rule {
    lf_rounding rounding;
    bool saturate;
    uint32_t random; /* stochastic rounding uses its top 24 bits */
} lf_rule;

LF_INLINE lf_rule lf_make_rule(lf_rounding rounding, bool saturate, uint32_t random) {
    lf_rule rule = {rounding, saturate, random};
    return rule;
}

/* A number cut at some place: what is kept, and the 32 bits that follow. The last of those is also
 * set if any later bit is, which is all that a rounding needs to know of them. */
typedef struct lf_cut {
    uint32_t kept, rest;
} lf_cut;

LF_INLINE lf_cut lf_make_cut(uint32_t kept, uint32_t rest) {
    lf_cut cut = {kept, rest};
    return cut;
}

/* Moves the cut left by 1 place or more. `kept` is under 2^31. */
LF_INLINE lf_cut lf_cut_more(lf_cut cut, uint32_t places) {
    uint32_t near = lf_lesser(places, 31), far = lf_lesser(places - near, 31);
    uint32_t rest = cut.kept << (32 - near) | cut.rest >> near | (cut.rest << (32 - near) != 0);
    return lf_make_cut(cut.kept >> near, rest >> far | (rest >> far << far != rest));
}

/* All ones if the rounding makes every inexact magnitude of this sign larger, and else 0. */
LF_INLINE uint32_t lf_away(lf_rounding rounding, bool negative) {
    uint32_t up = 0 - (uint32_t)(rounding == LF_UP), down = 0 - (uint32_t)(rounding == LF_DOWN);
    return negative ? down : up;
}

/* Whether it never makes one larger. */
LF_INLINE bool lf_truncates(lf_rounding rounding, bool negative) {
    return rounding != LF_NEAREST_EVEN && rounding != LF_STOCHASTIC && !lf_away(rounding, negative);
}

/* What a rounding adds to the rest of a magnitude, before it drops that. */
LF_INLINE uint32_t lf_push(lf_rule rule, bool negative, uint32_t odd) {
    return rule.rounding == LF_NEAREST_EVEN ? 0x7FFFFFFFU + (odd & 1)
           : rule.rounding == LF_STOCHASTIC ? rule.random & 0xFFFFFF00U
                                            : lf_away(rule.rounding, negative);
}

/* Makes a directed rounding of the code that is nearest, by whether its magnitude is under or over
 * the one wanted. */
LF_INLINE uint32_t lf_redirect(lf_rounding rounding, bool negative, uint32_t nearest, bool under,
                               bool over) {
    uint32_t away = lf_away(rounding, negative);
    return nearest + (away & under) - (~away & over);
}

/* 1 if a magnitude with this rest rounds up, and else 0. */
LF_INLINE uint32_t lf_carry(lf_rule rule, bool negative, uint32_t odd, uint32_t rest) {
    return rest > ~lf_push(rule, negative, odd);
}

/* The magnitude that takes no sign, if any: -0 would be the NaN, or -NaN not the canonical one. */
LF_INLINE uint32_t lf_signless_code(lf_format format) {
    if (format.nan == format.sign)
        return 0;
    return lf_has_nan(format) && !lf_has_infinity(format) ? format.nan : ~0U;
}

LF_INLINE uint32_t lf_signed_code(lf_format format, uint32_t code, bool negative) {
    negative &= code != lf_signless_code(format);
    return negative ? code | format.sign : code;
}

/* A number cut at the last place of an f32, whose bits `kept` has. That loses nothing of an f64.
 * One too large for an f32 has the bits of infinity, and a rest. */
typedef lf_cut lf_exact;

LF_INLINE lf_exact lf_exact_f32(float value) { return lf_make_cut(lf_f32_bits(value), 0); }

LF_INLINE lf_exact lf_exact_f64(double value) {
    uint64_t bits = lf_f64_bits(value);
    uint32_t high = (uint32_t)(bits >> 32), exponent = high >> 20 & 0x7FFU;
    uint32_t significand = ((uint32_t)(bits >> 29) & 0x7FFFFFU) | (uint32_t)(exponent != 0) << 23;
    lf_cut cut = lf_make_cut(significand, (uint32_t)bits << 3);
    if (exponent < 897)
        cut = lf_cut_more(cut, 897 - exponent);
    else if (exponent < 1151)
        cut.kept += (exponent - 897) << 23;
    else
        cut = lf_make_cut(value != value ? LF_F32_NAN : 0x7F800000U, exponent != 0x7FF);
    cut.kept |= high & 0x80000000U;
    return cut;
}

LF_INLINE lf_exact lf_exact_integer(bool negative, uint64_t magnitude) {
    uint32_t zeros = lf_leading_zeros(magnitude | 1);
    uint64_t top = magnitude << zeros;
    uint32_t kept = magnitude ? ((189 - zeros) << 23) + (uint32_t)(top >> 40) : 0;
    return lf_make_cut(kept | (uint32_t)negative << 31, (uint32_t)(top >> 8) | ((top & 0xFF) != 0));
}

#endif
