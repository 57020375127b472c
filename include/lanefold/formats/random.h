/* The generator of stochastic rounding. It has no state: a word depends on a seed and an index. */
#ifndef LANEFOLD_FORMATS_RANDOM_H
#define LANEFOLD_FORMATS_RANDOM_H

#include "basic.h"

/* Spreads a seed, by a step of SplitMix64 (Steele, Lea and Flood). */
LF_INLINE uint64_t lf_random_key(uint64_t seed) {
    seed += 0x9E3779B97F4A7C15ULL;
    seed = (seed ^ seed >> 30) * 0xBF58476D1CE4E5B9ULL;
    seed = (seed ^ seed >> 27) * 0x94D049BB133111EBULL;
    return seed ^ seed >> 31;
}

#define LF_RANDOM_INDEX_FACTOR 0x9E3779B9U

/* The word at the index with these halves. It is made for its top bits, which rounding uses. */
LF_INLINE uint32_t lf_random_at(uint64_t key, uint32_t low, uint32_t high) {
    uint32_t word = low * LF_RANDOM_INDEX_FACTOR + (uint32_t)key;
    word = (word ^ word >> 16) * 0x85EBCA6BU + ((uint32_t)(key >> 32) + high * 0x27D4EB2FU);
    return (word ^ word >> 15) * 0xC2B2AE35U;
}

LF_INLINE uint32_t lf_random(uint64_t seed, uint64_t index) {
    return lf_random_at(lf_random_key(seed), (uint32_t)index, (uint32_t)(index >> 32));
}

#endif
