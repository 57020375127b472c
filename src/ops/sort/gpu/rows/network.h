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

enum {
    HALF_ROW = LF_ROW_SLOTS / 2,
    LAST_SLOT = LF_ROW_SLOTS - 1,
    WARP_SLOTS = LF_WARP * LF_ROW_SLOTS
};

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
    bool mirrored; /* constant */
} meeting;

LF_DEVICE uint32_t partner_mask(meeting step) {
    return step.mirrored ? 2 * step.distance - 1 : step.distance;
}

/* A thread that stays out of a step is its own partner, which changes nothing but in a mirror.
 * `mixed` is constant, and says that there may be such. */
LF_DEVICE void meet_in_warp(uint32_t *words, meeting step, uint32_t joining, bool mixed) {
    uint32_t mask = partner_mask(step) & joining;
    bool upper = lf_thread_index() & step.distance;
    LF_UNROLL
    for (uint32_t first = 0; first < HALF_ROW; first += LF_SHUFFLES / 2) {
        uint32_t got[LF_SHUFFLES], slots[LF_SHUFFLES];
        LF_UNROLL
        for (uint32_t i = 0; i < LF_SHUFFLES; i++) {
            slots[i] = i % 2 ? LAST_SLOT - first - i / 2 : first + i / 2;
            got[i] = lf_shuffle_xor_word(words[step.mirrored ? LAST_SLOT - slots[i] : slots[i]],
                                         mask, LF_WARP);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < LF_SHUFFLES; i++) {
            uint32_t *own = &words[slots[i]];
            *own = step.mirrored && mixed
                       ? lf_keep_word_if(*own, got[i], mask && !upper, mask && upper)
                       : lf_keep_word(*own, got[i], upper);
        }
    }
}

/* The outer half of each row, and then the inner: each is its own mirror image. */
LF_DEVICE void meet_in_block(uint32_t *words, meeting step, bool joins, quad *exchange) {
    enum { QUADS = HALF_ROW / 4 };
    quad *own = exchange + lf_thread_index();
    const quad *other = exchange + (lf_thread_index() ^ partner_mask(step));
    bool upper = lf_thread_index() & step.distance;
    LF_UNROLL
    for (uint32_t half = 0; half < 2; half++) {
        uint32_t *parts[QUADS], got[QUADS][4];
        LF_UNROLL
        for (uint32_t q = 0; q < QUADS; q++)
            parts[q] = words + 4 * (half ? q + QUADS / 2 : q < QUADS / 2 ? q : q + QUADS);
        lf_block_barrier();
        LF_UNROLL
        for (uint32_t q = 0; q < QUADS; q++)
            if (joins)
                own[q * LF_BLOCK] = (quad){parts[q][0], parts[q][1], parts[q][2], parts[q][3]};
        lf_block_barrier();
        if (!joins)
            continue;
        LF_UNROLL
        for (uint32_t q = 0; q < QUADS; q++)
            LF_COPY_BYTES(got[q], &other[(step.mirrored ? QUADS - 1 - q : q) * LF_BLOCK],
                          sizeof(quad));
        /* All the warp is on one side. */
        if (upper) {
            LF_KEEP_BRANCH(2);
            LF_UNROLL
            for (uint32_t i = 0; i < HALF_ROW; i++)
                parts[i / 4][i % 4] =
                    LF_MAXIMUM(parts[i / 4][i % 4], got[i / 4][step.mirrored ? 3 - i % 4 : i % 4]);
        } else {
            LF_KEEP_ELSE();
            LF_UNROLL
            for (uint32_t i = 0; i < HALF_ROW; i++)
                parts[i / 4][i % 4] =
                    LF_MINIMUM(parts[i / 4][i % 4], got[i / 4][step.mirrored ? 3 - i % 4 : i % 4]);
        }
    }
}

/* What a thread knows of the lines. */
typedef struct line_sizes {
    uint32_t level;   /* of its own; 0 if it has none */
    uint32_t highest; /* in the block */
    uint32_t filled;  /* from this slot of its line on, the words are the greatest and in order */
    bool mixed;       /* constant. If not, a thread without a line may get any words */
} line_sizes;

/* If a line is longer than a warp's rows, `exchange` takes half a row of each thread, after a
 * barrier. A warp leaves out the steps that would meet nothing but the words past `filled`. */
LF_DEVICE void sort_words(uint32_t *words, line_sizes lines, quad *exchange) {
    uint32_t in_line = (1U << lines.level) - 1;
    uint32_t start = lf_thread_index() / LF_WARP * WARP_SLOTS & in_line;
    LF_UNROLL
    for (uint32_t done = 0; done < LF_ROW_LEVELS; done++)
        if (done < lines.level && start + (1U << done) < lines.filled)
            merge_in_row(words, 1U << done);
    LF_ROLLED
    for (uint32_t run = LF_ROW_SLOTS; run < 1U << lines.highest; run *= 2) {
        uint32_t distance = run / LF_ROW_SLOTS;
        /* The slots of the line up to here take part. */
        uint32_t end =
            run <= in_line && (start & -(2 * run)) + run < lines.filled ? lines.filled : 0;
        if (distance >= LF_WARP) {
            uint32_t mirror = start ^ (2 * run - WARP_SLOTS);
            meet_in_block(words, (meeting){distance, true}, LF_MAXIMUM(start, mirror) < end,
                          exchange);
            LF_ROLLED
            while ((distance /= 2) >= LF_WARP)
                meet_in_block(words, (meeting){distance, false},
                              (start | distance * LF_ROW_SLOTS) < end, exchange);
        }
        if (!lf_warp_any(start < end, LF_WARP))
            continue;
        uint32_t joining = end ? ~0U : 0;
        if (run < WARP_SLOTS) {
            meet_in_warp(words, (meeting){distance, true}, joining, lines.mixed);
            distance /= 2;
        }
        LF_ROLLED
        for (; distance > 0; distance /= 2)
            meet_in_warp(words, (meeting){distance, false}, joining, lines.mixed);
        if (joining)
            sort_bitonic_row(words);
    }
}
