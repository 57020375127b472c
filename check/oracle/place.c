#include "oracle/place.h"

static_assert(GMP_NUMB_BITS == 64);

void set_real(mpfr_t real, number value) {
    switch (value.kind) {
    case NUMBER: mpfr_set_ui_2exp(real, value.significand, value.exponent, MPFR_RNDN); break;
    case INFINITE: mpfr_set_inf(real, 1); break;
    case NOT_A_NUMBER: mpfr_set_nan(real); return;
    }
    if (value.negative)
        mpfr_neg(real, real, MPFR_RNDN);
}

int32_t spacing_of(const format *to, int32_t binade) {
    if (!is_float(*to))
        return 0;
    return MAX(binade - (int32_t)to->fraction_bits, number_at(*to, 0).exponent);
}

/* The whole part of |real| * 2^scale, which is under 2^64. mpfr_get_ui would allocate. */
static uint64_t whole_part(const mpfr_t real, int32_t scale) {
    if (mpfr_zero_p(real) || mpfr_get_exp(real) + scale <= 0)
        return 0;
    const mp_limb_t *digits = mpfr_custom_get_significand(real);
    return *digits >> (64 - mpfr_get_exp(real) - scale);
}

place locate(const format *to, const mpfr_t real) {
    place at = {.negative = mpfr_signbit(real)};
    if (!mpfr_regular_p(real)) {
        at.kind = mpfr_nan_p(real) ? NOT_A_NUMBER : mpfr_inf_p(real) ? INFINITE : NUMBER;
        at.negative &= to->family != POWERS || at.kind == INFINITE;
        return at;
    }
    mpfr_exp_t binade = mpfr_get_exp(real) - 1;
    if (to->family == BOOLEAN || binade >= (is_float(*to) ? to->bias + 2 : 64)) {
        at.rank = UINT64_MAX;
        return at;
    }
    if (to->family == POWERS && binade < -to->bias)
        return at;

    REAL(steps);
    REAL(rounded);
    int32_t spacing = spacing_of(to, (int32_t)MAX(binade, INT16_MIN));
    mpfr_mul_2si(steps, real, -spacing, MPFR_RNDA);
    at.rank = whole_part(steps, 0) - (to->family == POWERS);
    at.rank += (uint64_t)(spacing - number_at(*to, 0).exponent) << to->fraction_bits;
    int direction = mpfr_rint(rounded, steps, MPFR_RNDN);
    at.inexact = direction != 0;
    if (at.inexact) {
        at.nearer_next = at.negative ? direction < 0 : direction > 0;
        mpfr_frac(rounded, steps, MPFR_RNDZ);
        at.fraction = (uint32_t)whole_part(rounded, RANDOM_BITS);
    }
    return at;
}

place locate_code(const format *to, const format *from, uint64_t code) {
    REAL(real);
    set_real(real, decode(*from, code));
    return locate(to, real);
}

static bool rounds_inward(lf_rounding rounding, bool negative) {
    return rounding == LF_TOWARD_ZERO || (rounding == LF_UP && negative) ||
           (rounding == LF_DOWN && !negative);
}

uint64_t round_place(place at, lf_rounding rounding, uint32_t random) {
    if (rounding == LF_NEAREST_EVEN)
        return at.rank + at.nearer_next;
    if (rounding == LF_STOCHASTIC)
        return at.rank + ((at.fraction + (random >> (32 - RANDOM_BITS))) >> RANDOM_BITS);
    return at.rank + (at.inexact && !rounds_inward(rounding, at.negative));
}

uint64_t top_rank(const format *to, bool negative) {
    if (negative && to->family == SIGNED)
        return to->largest + 1;
    return negative && to->family == UNSIGNED ? 0 : to->largest;
}

uint64_t code_at(const format *to, place at, lf_rounding rounding, bool saturate, uint32_t random) {
    if (at.kind == NOT_A_NUMBER)
        return to->nan;
    uint64_t rank = at.kind == INFINITE ? UINT64_MAX : round_place(at, rounding, random);
    if (!is_float(*to)) {
        rank = MIN(rank, top_rank(to, at.negative));
        return at.negative && to->family != BOOLEAN ? -rank & low_bits(to->bits) : rank;
    }
    if (to->family == POWERS && at.negative)
        return saturate ? 0 : to->nan;
    if (rank > to->largest) {
        if (saturate || to->family == FINITE ||
            (at.kind == NUMBER && rounds_inward(rounding, at.negative)))
            rank = to->largest;
        else if (to->family == IEEE)
            rank = to->largest + 1;
        else
            return to->nan;
    }
    bool has_sign = at.negative && (rank != 0 || to->family != UNSIGNED_ZERO);
    return has_sign ? rank | to->sign : rank;
}

uint64_t cast_result(const lf_check_task *task, const format *to, const format *from, uint64_t code,
                     place at, uint32_t random) {
    if (is_float(*from) || is_float(*to) || to->family == BOOLEAN || task->saturate)
        return code_at(to, at, task->rounding, task->saturate, random);
    uint64_t magnitude = rank_of(*from, code);
    return (at.negative ? -magnitude : magnitude) & low_bits(to->bits);
}
