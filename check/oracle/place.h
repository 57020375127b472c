/* The oracle of casts. MPFR finds where a number lies among a format's values, and each rounding
 * then picks one of its two neighbours. */
#pragma once

#include "oracle/format.h"

#include <mpfr.h>

/* Holds any code's value exactly. */
#define REAL(name) MPFR_DECL_INIT(name, 64)

enum { RANDOM_BITS = 24 };

typedef struct place {
    uint64_t rank;     /* of the nearest magnitude that is no larger; all ones if far too large */
    uint32_t fraction; /* of the way to the next one, in RANDOM_BITS bits, rounded down */
    uint8_t kind;
    bool negative, inexact, nearer_next;
} place;

void set_real(mpfr_t real, number value);

/* The format's values between 2^binade and twice that are 2^result apart. */
int32_t spacing_of(const format *to, int32_t binade);

/* `real` has at most 64 bits. */
place locate(const format *to, const mpfr_t real);

/* The place of a code of another format. */
place locate_code(const format *to, const format *from, uint64_t code);

/* The rank that a place rounds to. `random` is a word of the generator. */
uint64_t round_place(place at, lf_rounding rounding, uint32_t random);

/* The largest rank that a value of this sign may have. */
uint64_t top_rank(const format *to, bool negative);

uint64_t code_at(const format *to, place at, lf_rounding rounding, bool saturate, uint32_t random);

/* The right result of a cast of `code`, which lies at `at`. */
uint64_t cast_result(const lf_check_task *task, const format *to, const format *from, uint64_t code,
                     place at, uint32_t random);
