/* A block sorts words in its registers, by the networks of Batcher's "Sorting networks and their
 * applications". Each thread holds a row of 32 slots. A line has 2^level slots, and starts at a
 * multiple of that; the lines that share a row have the same level.
 *
 *     thread    t0               t1               t2               t3
 *     slots     [ a a a a a a a    a a a a a a a ][ b b b | c c c ][ d | e | f | g ]
 *
 * Each level merges pairs of sorted runs. Within a row that is an odd-even merge. Across rows it is
 * a bitonic one, whose first step compares mirror images, so that all runs rise. Rows meet by
 * shuffles in a warp, and else in shared memory. */
#pragma once

#include "ops/sort/gpu/rows/tuning.h"

#include <lanefold/kernel/vendor/comparator.h>

typedef LF_FOUR_WORDS quad;

enum { HALF_ROW = LF_ROW_SLOTS / 2, LAST_SLOT = LF_ROW_SLOTS - 1 };

LF_DEVICE void order_pair(uint32_t *words, uint32_t first, uint32_t distance) {
    if (first % 3 == 0)
        lf_order_words(&words[first], &words[first + distance]);
    else
        lf_order_words_aside(&words[first], &words[first + distance]);
}

/* Merges the row's runs of `run` words in pairs. */
LF_DEVICE void merge_in_row(uint32_t *words, uint32_t run) {
    LF_UNROLL
    for (uint32_t step = 1; step <= LF_ROW_LEVELS; step++) {
        uint32_t distance = LF_ROW_SLOTS >> step;
        LF_UNROLL
        for (uint32_t i = 0; i < LF_ROW_SLOTS; i++) {
            uint32_t place = i % (2 * run);
            if (distance == run
                    ? place < run
                    : distance < run && (place & distance) && place + distance < 2 * run)
                order_pair(words, i, distance);
        }
    }
}

/* Sorts a row that rises and then falls, or is a rotation of such a one. */
LF_DEVICE void sort_bitonic_row(uint32_t *words) {
    LF_UNROLL
    for (uint32_t step = 1; step <= LF_ROW_LEVELS; step++) {
        uint32_t distance = LF_ROW_SLOTS >> step;
        LF_UNROLL
        for (uint32_t i = 0; i < LF_ROW_SLOTS; i++)
            if (!(i & distance))
                order_pair(words, i, distance);
    }
}

/* A step between the rows of threads `distance` apart, or of their mirror images. */
typedef struct meeting {
    uint32_t distance;
    bool mirrored, mixed; /* constant; see sort_words */
    bool joins;           /* this thread's line is that long */
} meeting;

LF_DEVICE uint32_t partner_mask(meeting step) {
    return step.mirrored ? 2 * step.distance - 1 : step.distance;
}

/* A thread that does not join is its own partner, which changes nothing but in a mirror. */
LF_DEVICE uint32_t kept_of(uint32_t own, uint32_t other, meeting step) {
    bool upper = lf_thread_index() & step.distance;
    if (step.mirrored && step.mixed)
        return lf_keep_word_if(own, other, step.joins && !upper, step.joins && upper);
    return lf_keep_word(own, other, upper);
}

LF_DEVICE void meet_in_warp(uint32_t *words, meeting step) {
    uint32_t mask = step.joins || !step.mixed ? partner_mask(step) : 0;
    LF_UNROLL
    for (uint32_t i = 0; i < HALF_ROW; i++) {
        uint32_t *front = &words[i], *back = &words[LAST_SLOT - i];
        uint32_t to_front = lf_shuffle_xor_word(step.mirrored ? *back : *front, mask, LF_WARP);
        uint32_t to_back = lf_shuffle_xor_word(step.mirrored ? *front : *back, mask, LF_WARP);
        *front = kept_of(*front, to_front, step);
        *back = kept_of(*back, to_back, step);
    }
}

/* The outer half of each row, and then the inner: each is its own mirror image. */
LF_DEVICE void meet_in_block(uint32_t *words, meeting step, quad *exchange) {
    enum { QUADS = HALF_ROW / 4 };
    quad *own = exchange + lf_thread_index();
    const quad *other = exchange + (lf_thread_index() ^ partner_mask(step));
    bool upper = lf_thread_index() & step.distance;
    LF_UNROLL
    for (uint32_t half = 0; half < 2; half++) {
        uint32_t *parts[QUADS];
        LF_UNROLL
        for (uint32_t q = 0; q < QUADS; q++)
            parts[q] = words + 4 * (half ? q + QUADS / 2 : q < QUADS / 2 ? q : q + QUADS);
        lf_block_barrier();
        LF_UNROLL
        for (uint32_t q = 0; q < QUADS; q++)
            if (step.joins)
                own[q * LF_BLOCK] = (quad){parts[q][0], parts[q][1], parts[q][2], parts[q][3]};
        lf_block_barrier();
        if (!step.joins)
            continue;
        LF_UNROLL
        for (uint32_t q = 0; q < QUADS; q++) {
            uint32_t got[4];
            LF_COPY_BYTES(got, &other[(step.mirrored ? QUADS - 1 - q : q) * LF_BLOCK], sizeof got);
            LF_UNROLL
            for (uint32_t i = 0; i < 4; i++)
                parts[q][i] = lf_keep_word(parts[q][i], got[step.mirrored ? 3 - i : i], upper);
        }
    }
}

LF_DEVICE void meet(uint32_t *words, meeting step, bool warp_joins, quad *exchange) {
    if (step.distance >= LF_WARP)
        meet_in_block(words, step, exchange);
    else if (warp_joins)
        meet_in_warp(words, step);
}

/* `level` is that of the thread's lines, and `highest` the block's. Unless `mixed`, which is
 * constant, a thread of a lower level has no line, and its words may get any values. If a line is
 * longer than a warp's rows, `exchange` takes half a row of each thread, after a barrier. */
LF_DEVICE void sort_words(uint32_t *words, uint32_t level, uint32_t highest, bool mixed,
                          quad *exchange) {
    LF_UNROLL
    for (uint32_t done = 0; done < LF_ROW_LEVELS; done++)
        if (done < level)
            merge_in_row(words, 1U << done);
    LF_ROLLED
    for (uint32_t done = LF_ROW_LEVELS; done < highest; done++) {
        uint32_t distance = 1U << (done - LF_ROW_LEVELS);
        bool joins = done < level, warp_joins = lf_warp_any(joins, LF_WARP);
        meet(words, (meeting){distance, true, mixed, joins}, warp_joins, exchange);
        LF_ROLLED
        while (distance /= 2)
            meet(words, (meeting){distance, false, mixed, joins}, warp_joins, exchange);
        if (joins)
            sort_bitonic_row(words);
    }
}
