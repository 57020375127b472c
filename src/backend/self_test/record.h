/* What the self-test's kernel and its host side agree on. */
#pragma once

#include <lanefold/kernel/vendor/compiler.h>

#include <stdint.h>

enum {
    LF_TEST_BLOCKS = 32,
    LF_TEST_THREADS = 256,
    LF_TEST_NARROW_WARP = 8,
    LF_TEST_BARRIER_ROUNDS = 4,
    LF_TEST_BARRIER_STEP = 67, /* to a thread of another wave */
};

/* What each thread reports. A fault can spoil later ones too, so the host names the first. */
typedef enum lf_observation {
    LF_SEEN_WAVE,
    LF_SEEN_SHUFFLES,
    LF_SEEN_BALLOTS,
    LF_SEEN_BARRIERS,
    LF_SEEN_SHARED_SUM,
    LF_SEEN_SUBNORMAL,
    LF_SEEN_QUOTIENT,
    LF_SEEN_TICKET,
    LF_SEEN_LOOK_BACK,
    LF_OBSERVATIONS
} lf_observation;

/* Starts as zeros. */
typedef struct lf_test_record {
    uint32_t seen[LF_OBSERVATIONS][LF_TEST_BLOCKS][LF_TEST_THREADS];
    uint64_t board[LF_TEST_BLOCKS];
    uint32_t parts[LF_TEST_BLOCKS];
    uint32_t tickets, arrivals;
    uint32_t atomic_sum, gathered_sum; /* of every thread's word */
    uint32_t clock_moved;
} lf_test_record;

typedef struct lf_test_arguments {
    lf_test_record *record;
    uint64_t *pinned;
    float least, three; /* arguments, so that the device does the arithmetic */
} lf_test_arguments;

/* The word that a thread starts with. It is never 0. */
LF_INLINE uint32_t lf_test_word(uint32_t block, uint32_t thread) {
    uint32_t word = (block * LF_TEST_THREADS + thread + 1) * 0x9E3779B1U;
    return word ^ word >> 15;
}

/* Packs several results into one observation. */
LF_INLINE uint32_t lf_test_mix(uint32_t state, uint64_t value) {
    return (state * 31 + (uint32_t)value) * 31 + (uint32_t)(value >> 32);
}
