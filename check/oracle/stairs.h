/* The table of rounding boundaries that a sweep of all f32 inputs uses.
 *
 * The inputs of one sign and binade are evenly spaced, and so are the results that they lie among.
 * So the boundaries repeat every two steps (two, since ties go to even), and MPFR finds the first
 * two by bisection:
 *
 *     result                           ______ last
 *                              _______|
 *                     ________|
 *     first  ________|
 *            origin  ^    |   ^   |        one step is 2^shift inputs
 *          boundaries[0]  boundaries[1]
 */
#pragma once

#include "oracle/format.h"

typedef struct flight {
    uint64_t first, rise; /* the result after n steps is first + n * rise ... */
    uint64_t last;        /* ... but this one from `steps` on */
    uint32_t steps;
    uint32_t origin, shift;
    uint32_t boundaries[2]; /* how far into an even and an odd step the inputs round to the next */
    uint32_t widen, narrow; /* the shifts that make that distance a fraction of 24 bits */
} flight;

/* Zero, 23 binades of subnormals, 254 others, infinity and the NaNs. */
enum { FLIGHTS = 280 };

typedef struct stairs {
    flight flights[FLIGHTS][2]; /* positive, negative */
} stairs;

LF_INLINE uint32_t flight_of(uint32_t magnitude) {
    if (magnitude < 1U << 23)
        return 31 - (uint32_t)__builtin_clz(2 * magnitude + 1);
    return 23 + (magnitude >> 23) + (magnitude > 0x7F800000U);
}

/* `width` is that of the result, of which 4 bytes or fewer need no 64-bit arithmetic. */
LF_INLINE uint64_t climb(flight self, uint32_t width, uint32_t magnitude, bool stochastic,
                         uint32_t random) {
    uint32_t offset = magnitude - self.origin;
    uint32_t steps = offset >> self.shift, into = offset & ((1U << self.shift) - 1);
    if (stochastic)
        steps += ((into << self.widen >> self.narrow) + (random >> 8)) >> 24;
    else
        steps += into >= (steps & 1 ? self.boundaries[1] : self.boundaries[0]);
    if (width < 8)
        return steps < self.steps ? (uint32_t)self.first + steps * (uint32_t)self.rise
                                  : (uint32_t)self.last;
    return steps < self.steps ? self.first + steps * self.rise : self.last;
}

/* Fills in the flights of the f32 magnitudes from `first` to `last`. */
void build_stairs(const lf_check_task *task, uint32_t first, uint32_t last, stairs *table);
