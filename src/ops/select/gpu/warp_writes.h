/* What a warp writes for its run of a packed tile: the items, and numbers that its flags give. */
#pragma once

#include "ops/select/gpu/tile.h"

/* Items of the tile, from a multiple of 32 on. */
typedef struct warp_run {
    uint32_t first, end;
} warp_run;

LF_DEVICE uint32_t word_at(const uint32_t *words, uint32_t shift) {
    return (uint32_t)(((uint64_t)words[1] << 32 | words[0]) >> shift);
}

/* A warp copies bytes from an aligned place in shared memory, in whole cache lines of the output.
 */
LF_DEVICE void copy_run(uint8_t *output, uint32_t stage, uint32_t bytes) {
    enum { ROUND = LF_WARP * 4, AT_ONCE = 4 };
    uint32_t head = LF_MINIMUM((uint32_t)(-(uintptr_t)output % 4), bytes);
    uint32_t end = bytes - (bytes - head) % 4,
             odd = warp_lane() + (warp_lane() < head ? 0 : end - head);
    if (odd < bytes)
        output[odd] = *shared_at(stage + odd);
    uint32_t at = (warp_lane() * 4 - (uint32_t)(uintptr_t)output) % ROUND, shift = at % 4 * 8;
    const uint32_t *words = (const uint32_t *)shared_at(stage) + at / 4;
    uint32_t lead = -(uint32_t)(uintptr_t)output % ROUND;
    if (at < lead) { /* the lanes that end the first line */
        if (at < end)
            *(uint32_t *)(output + at) = word_at(words, shift);
        at += ROUND, words += LF_WARP;
    }
    LF_ROLLED
    for (; at + (AT_ONCE - 1) * ROUND < end; at += AT_ONCE * ROUND, words += AT_ONCE * LF_WARP) {
        uint32_t held[AT_ONCE];
        LF_UNROLL
        for (uint32_t i = 0; i < AT_ONCE; i++)
            held[i] = word_at(words + i * LF_WARP, shift);
        LF_UNROLL
        for (uint32_t i = 0; i < AT_ONCE; i++)
            *(uint32_t *)(output + at + i * ROUND) = held[i];
    }
    LF_ROLLED
    for (; at < end; at += ROUND, words += LF_WARP)
        *(uint32_t *)(output + at) = word_at(words, shift);
}

/* Each lane has the flags of 32 of the items from `first` on. */
LF_DEVICE uint32_t own_flags(uint32_t stage, warp_run run, uint32_t first) {
    uint32_t own = first + warp_lane() * LF_WORD_ITEMS;
    return own < run.end ? *(const uint32_t *)shared_at(stage + own / 8) : 0;
}

/* The word of the last lane below `end` that has one, or else 0. Gives that lane too. */
LF_DEVICE uint32_t last_word(uint32_t word, uint32_t end, uint32_t *lane) {
    uint32_t lanes = (uint32_t)lf_warp_ballot(word != 0 && warp_lane() < end, LF_WARP);
    *lane = highest_bit(lanes | 1);
    word = lf_shuffle_word(word, *lane, LF_WARP);
    return lanes ? word : 0;
}

/* One past the run's last flag, which it must have. */
LF_DEVICE uint32_t end_of_flags(uint32_t stage, warp_run run) {
    uint32_t first = run.first + (run.end - 1 - run.first) / LF_WARP_ITEMS * LF_WARP_ITEMS, word,
             lane;
    LF_ROLLED
    while ((word = last_word(own_flags(stage, run, first), LF_WARP, &lane)) == 0)
        first -= LF_WARP_ITEMS;
    return first + lane * LF_WORD_ITEMS + highest_bit(word) + 1;
}

/* The warp takes each word that has a flag, with an item for each lane. `rank` is that of the run's
 * first flag, and `head` the index of the one before. */
LF_DEVICE void number_flags(const lf_compact_arguments *arguments, const tile *self, warp_run run,
                            int64_t rank, int64_t head) {
    const lf_compaction *plan = &arguments->plan;
    uint32_t own = 1U << warp_lane();
    LF_ROLLED
    for (uint32_t first = run.first; first < run.end; first += LF_WARP_ITEMS) {
        uint32_t flags = own_flags(arguments->flag_stage, run, first);
        LF_ROLLED
        for (uint32_t lanes = (uint32_t)lf_warp_ballot(flags != 0, LF_WARP); lanes;
             lanes &= lanes - 1) {
            uint32_t lane = lf_first_lane(lanes), word = lf_shuffle_word(flags, lane, LF_WARP);
            uint32_t below = word & (own - 1);
            int64_t start = self->first + (first + lane * LF_WORD_ITEMS),
                    at = rank + LF_COUNT_ONES(below);
            if (word & own)
                lf_outlet_put(&plan->places.to, at, start + warp_lane());
            if (plan->lengths.size > 0) {
                if (word & own && at > 0)
                    lf_outlet_put(&plan->lengths, at - 1,
                                  warp_lane() +
                                      (below ? -(int64_t)highest_bit(below) : start - head));
                head = start + highest_bit(word);
            }
            rank += LF_COUNT_ONES(word);
        }
    }
}
