/* Seeded random numbers (SplitMix64), the same on every machine. */
#pragma once

#include "base/common.h"

#include <stdint.h>

typedef struct generator {
    uint64_t state;
} generator;

static inline uint64_t random_bits(generator *random) {
    uint64_t bits = random->state += 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    return bits ^ bits >> 31;
}

/* Both ends are included. */
static inline int64_t random_between(generator *random, int64_t low, int64_t high) {
    return low +
           (int64_t)((unsigned __int128)random_bits(random) * (uint64_t)(high - low + 1) >> 64);
}

static inline bool one_in(generator *random, int64_t count) {
    return random_between(random, 1, count) == 1;
}

/* From 0 up to 1. */
static inline double random_fraction(generator *random) {
    return (double)(int64_t)(random_bits(random) >> 11) * 0x1p-53;
}

/* From 1 to `most`, with every power of two about as likely. */
static inline int64_t random_magnitude(generator *random, int64_t most) {
    int64_t low = 1LL << random_between(random, 0, 63 - __builtin_clzll((uint64_t)most));
    return random_between(random, low, MIN(2 * low - 1, most));
}

#define PICK(random, choices) ((choices)[random_between(random, 0, LENGTH(choices) - 1)])

/* Fills `order` with 0 to count - 1. */
static inline void random_order(generator *random, int32_t count, int32_t *order) {
    for (int32_t i = 0; i < count; i++) {
        int64_t other = random_between(random, 0, i);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}
