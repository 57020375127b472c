/* Making the inputs of a sweep and their right results, on any device.
 *
 * Pair p of a cast is the f32 with the bits p, and its negative. Pair p of a binary function has
 * the operands (a, -a) and (b, -b), where a is p >> 16 and b the rest. So 2^31 pairs hold every
 * input once. A subject with two lanes gets each batch again, with the lanes swapped. */
#pragma once

#include "oracle/binary.h"
#include "oracle/stairs.h"

/* The generator's words are an input of the oracle. */
#include <lanefold/formats/random.h>

static const uint64_t SWEEP_ITEMS = 1ULL << 32;

typedef struct sweeping {
    lf_check_task task;
    void *inputs[2], *expected;
    const stairs *stairs;
    uint64_t key; /* of the generator */
    uint32_t first_pair, pairs;
    uint32_t swapped; /* 0 or 1, which is also the high word of an item's index */
    uint32_t width;   /* of a result */
} sweeping;

LF_INLINE uint32_t sweep_random(const sweeping *job, uint32_t magnitude, uint32_t lane) {
    return lf_random_at(job->key, 2 * magnitude + lane, job->swapped);
}

/* Both lanes of a cast's input. */
LF_INLINE uint64_t sweep_input(const sweeping *job, size_t pair) {
    return (job->first_pair + pair) * 0x100000001ULL + (job->swapped ? 1ULL << 31 : 1ULL << 63);
}

/* The flights are those of the pair's two lanes. */
LF_INLINE void make_cast_results(const sweeping *job, size_t pair, flight low, flight high,
                                 uint32_t width, bool stochastic) {
    uint32_t magnitude = job->first_pair + (uint32_t)pair;
    store_pair(job->expected, width, pair,
               climb(low, width, magnitude, stochastic, sweep_random(job, magnitude, 0)),
               climb(high, width, magnitude, stochastic, sweep_random(job, magnitude, 1)));
}

LF_INLINE void make_cast_pair(const sweeping *job, uint32_t pair) {
    const flight *both = job->stairs->flights[flight_of(job->first_pair + pair)];
    store_item(job->inputs[0], 8, pair, sweep_input(job, pair));
    make_cast_results(job, pair, both[job->swapped], both[!job->swapped], job->width,
                      job->task.rounding == LF_STOCHASTIC);
}

/* Both lanes of a function's operand 0 or 1. */
LF_INLINE uint32_t sweep_operand(const sweeping *job, size_t pair, int which) {
    uint32_t code = (job->first_pair + (uint32_t)pair) >> (which == 0 ? 16 : 0) & 0xFFFFU;
    return (code | code << 16) ^ (job->swapped ? HALF_SIGN : (uint32_t)HALF_SIGN << 16);
}
