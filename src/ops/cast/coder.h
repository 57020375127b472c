/* A type of 8 bits or fewer and a way to round to it, as numbers, so that one sequence of
 * instructions (gpu/bytes.h) encodes them all. An integer passes as a sign and a subnormal float.
 */
#pragma once

#include "ops/cast/route.h"

typedef struct lf_coder {
    float low, high; /* what a value is clamped to */
    float floor;     /* midway through the least normal binade, whose last place subnormals have */
    float lift;      /* from a value to one whose last place in an f32 is the value's in the type */
    float drop;      /* from the type's subnormals to those of f32 */
    uint32_t fraction_bits;
    uint32_t least_normal; /* its bits as an f32 */
    uint32_t spread,
        unbias; /* a factor and a term, from a normal value's bits to 2^24 of its code */
    uint32_t push,
        push_of_sign; /* what a directed rounding adds to that, and then if it is negative */

    /* These have a byte for each of four codes. */
    uint32_t signless;               /* the magnitude that takes no sign, */
    uint32_t never_signless;         /* unless this top bit is set */
    uint32_t signs;                  /* the top bit, if the type has negative values */
    uint32_t away, away_if_negative; /* top bits: whether a directed rounding grows a magnitude */

    uint32_t flip; /* the bits that negation changes in a code; an integer then gains 1 */
    uint32_t nan, plus_infinity, minus_infinity; /* the codes that those inputs get */
} lf_coder;

LF_INLINE bool lf_type_has_coder(lf_type type) {
    return lf_code_bits(type) <= 8 && type != LF_BOOL && type != LF_E8M0;
}

lf_coder lf_coder_for(lf_type type, lf_rounding rounding, bool saturate);

/* What gpu/pairs.h needs besides: numbers of the input's type, in both halves of a word. */
typedef struct lf_pair_coder {
    uint32_t low, high, least_normal, drop;
    uint32_t lift, lower; /* the second is the first's negative */
    uint32_t spare;       /* the input's fraction bits that the type lacks */

    uint32_t signs, sign_shift; /* the sign bits of four codes, and how far under a byte's top */
} lf_pair_coder;

/* False if the job's input is not f16 or bf16, or its arithmetic cannot do this rounding. */
bool lf_pair_coder_for(lf_cast_job job, const lf_coder *coder, lf_pair_coder *pairs);
