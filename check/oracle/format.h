/* The types as their specifications describe them, and the numbers that codes stand for. Nothing
 * in this folder uses the code under test, include/lanefold/formats. */
#pragma once

#include "common.h"

typedef enum family {
    BOOLEAN,
    UNSIGNED,
    SIGNED,
    IEEE,          /* the top exponent holds infinity and the NaNs */
    TOP_NAN,       /* no infinity; the top magnitude is NaN */
    UNSIGNED_ZERO, /* no infinity; what would be -0 is NaN */
    FINITE,        /* no infinity or NaN */
    POWERS,        /* an exponent alone, with no sign or zero; the top code is NaN */
} family;

typedef struct format {
    family family;
    uint32_t bits, stored_bits; /* of a code, and of an item in memory */
    uint32_t fraction_bits;
    int32_t bias;
    uint64_t sign;    /* the bit, or 0 */
    uint64_t largest; /* the code of the largest finite value */
    uint64_t nan;     /* the code that a NaN becomes */
} format;

typedef enum kind { NUMBER, INFINITE, NOT_A_NUMBER } kind;

/* A NUMBER is significand * 2^exponent. */
typedef struct number {
    kind kind;
    bool negative;
    int32_t exponent;
    uint64_t significand;
} number;

/* Every type, and then 0. */
extern const lf_type every_type[];

format format_of(lf_type type);

LF_INLINE bool is_float(format self) { return self.family >= IEEE; }

/* A value's rank counts the format's magnitudes that are below its own. */
LF_INLINE uint64_t rank_of(format self, uint64_t code) {
    code &= low_bits(self.bits);
    if (self.family == BOOLEAN)
        return code != 0;
    if (self.family == SIGNED && code & self.sign)
        return -code & low_bits(self.bits);
    return code & ~self.sign;
}

/* Ranks past the largest go on as if the format did. */
LF_INLINE number number_at(format self, uint64_t rank) {
    if (!is_float(self))
        return (number){.significand = rank};
    int32_t field = (int32_t)(rank >> self.fraction_bits);
    uint64_t one = 1ULL << self.fraction_bits;
    bool subnormal = field == 0 && self.family != POWERS;
    return (number){.exponent = field + subnormal - self.bias - (int32_t)self.fraction_bits,
                    .significand = (rank & (one - 1)) + (subnormal ? 0 : one)};
}

LF_INLINE number decode(format self, uint64_t code) {
    uint64_t rank = rank_of(self, code);
    number value = number_at(self, rank);
    value.negative = code & self.sign;
    if (is_float(self) && rank > self.largest)
        value.kind = self.family == IEEE && rank == self.largest + 1 ? INFINITE : NOT_A_NUMBER;
    if (self.family == UNSIGNED_ZERO && rank == 0 && value.negative)
        value.kind = NOT_A_NUMBER;
    return value;
}
