/* Searches in global memory. A key counts if its place (see lf_ruler) is under a query's target. */
#pragma once

#include "ops/merge/gpu/keys.h"

#include <lanefold/kernel/group.h>
#include <lanefold/kernel/vendor/magnitudes.h>

LF_DEVICE number place_of(const lf_search_job *job, key bits) {
    if (KEY_SIZE == 1)
        return (number)lf_sort_number(&job->order, bits, 1);
    return (number)lf_place_of(&job->ruler, bits, KEY_SIZE);
}

/* An upper bound has 0 if every key counts. */
LF_DEVICE number target_of(const lf_search_job *job, key bits) {
    number place = place_of(job, bits), target = place;
    LF_UNROLL
    for (int i = 0; i < 2; i++) {
        const struct lf_equal_places *equals = &job->ruler.equals[i];
        target =
            place - (number)equals->first <= (number)equals->span ? (number)equals->end : target;
    }
    return target + job->upper;
}

/* The answer is from `low` to `high`. */
LF_DEVICE int64_t bisect(const lf_search_job *job, lf_line keys, number target, int64_t low,
                         int64_t high) {
    LF_ROLLED
    while (low < high) {
        int64_t middle = (int64_t)((uint64_t)(low + high) / 2);
        if (place_of(job, key_at(keys, middle)) < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Searches `range` - 1 keys from each of `each` starts at once, by steps that all threads share.
 * `each` is a constant. The range and the stride fit 31 bits. */
LF_DEVICE void bisect_all(const lf_search_job *job, uint32_t each, const char *const *starts,
                          const number *targets, uint32_t range, uint32_t *found) {
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++)
        found[i] = 0;
    LF_ROLLED
    for (; range > 1; range -= range / 2) {
        key bits[LF_SEARCH_EACH];
        LF_UNROLL
        for (uint32_t i = 0; i < each; i++)
            bits[i] = *(const key *)(starts[i] + (int64_t)(int32_t)(found[i] + range / 2 - 1) *
                                                     (int32_t)job->keys.stride);
        LF_UNROLL
        for (uint32_t i = 0; i < each; i++)
            found[i] += place_of(job, bits[i]) < targets[i] ? range / 2 : 0;
    }
}

/* The answer is from `low` to `high`. The keys around those have the places `below` and `above`. */
typedef struct interval {
    int32_t low, high;
    number below, above;
} interval;

/* Narrows the interval by a window of keys from `start` on, which may overhang it. Returns whether
 * the place at either end has changed. */
LF_DEVICE bool probe_window(const lf_search_job *job, const key *keys, int32_t start, number target,
                            interval *self) {
    enum { BYTES = LF_SEARCH_WINDOW * KEY_SIZE };
    typedef key window __attribute__((vector_size(BYTES), aligned(LF_SMALLER(BYTES, 16))));
    window bits = *(const window *)(keys + start);
    number places[LF_SEARCH_WINDOW];
    int32_t before = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_SEARCH_WINDOW; i++) {
        places[i] = place_of(job, bits[i]);
        before += places[i] < target;
    }
    int32_t answer = LF_MINIMUM(LF_MAXIMUM(start + before, self->low), self->high);
    interval old = *self;
    if (before > 0)
        self->low = answer, self->below = places[LF_SEARCH_WINDOW - 1];
    if (before < LF_SEARCH_WINDOW)
        self->high = answer, self->above = places[0];
    return self->below != old.below || self->above != old.above;
}

/* Guesses the answer from the places at both ends, which on smooth keys takes two or three reads,
 * and bisects where a guess tells nothing new. The keys are dense, and a window may overhang. */
LF_DEVICE int32_t guess(const lf_search_job *job, const key *keys, number target, interval self) {
    uint32_t skew = (uint32_t)((uintptr_t)keys / KEY_SIZE);
    bool learnt = true;
    LF_ROLLED
    for (uint32_t round = 0; self.low < self.high; round++) {
        float share = ((float)(target - self.below) - 0.5F) *
                      lf_f32_moderate_reciprocal((float)(self.above - self.below));
        share = learnt && round < LF_SEARCH_GUESSES ? share : 0.5F;
        int32_t ahead = (int32_t)(__builtin_fminf(__builtin_fmaxf(share, 0), 1) *
                                  (float)(self.high - self.low));
        int32_t start = LF_MINIMUM(self.low + ahead, self.high - 1);
        start -= (int32_t)(((uint32_t)start + skew) % LF_SEARCH_WINDOW);
        learnt = probe_window(job, keys, start, target, &self);
    }
    return self.low;
}
