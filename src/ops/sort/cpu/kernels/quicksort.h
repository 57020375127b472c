/* Quicksort of words, which is not stable and need not be.
 *
 * A split writes both sides forwards, in whole vectors: the low words to where they belong, and the
 * high ones to the top of a stack. Low sides go first, so all that lies past the part in hand is on
 * the stack, and a vector may spill past any end.
 *
 *     sorted:  | done | low |  free         |
 *     stack:   | highest | higher | high |
 *
 * After a bad split the pivot is the middle of the words' range. That halves the range, so no input
 * takes more bad splits than two for each bit of a word. */
#pragma once

#include "ops/sort/cpu/kernels/network.h"

static constexpr uint32_t ALL_LANES = (1U << VECTOR_LANES) - 1;

LF_INLINE void split_vector(word_vector words, uint32_t valid, word pivot, word **low,
                            word **high) {
    uint32_t above = (uint32_t)mask_to_bits(words > pivot) & valid;
    int64_t count = __builtin_popcount(above);
    store(*low, compress(words, above ^ valid));
    store(*high, compress(words, above));
    *low += __builtin_popcount(valid) - count;
    *high += count;
}

/* If the words are `far`, they are not in the first-level cache. */
LF_INLINE int32_t split(word *low, word *high, const word *words, int32_t count, word pivot,
                        [[maybe_unused]] bool far) {
    const word *start = low, *end = words + count;
#if LF_COMPRESSES
    for (; words + 2 * VECTOR_LANES <= end; words += 2 * VECTOR_LANES) {
        word_vector first = load(words), second = load(words + VECTOR_LANES);
        if (far) {
            LF_UNROLL
            for (int at = 0; at < 2 * LF_VECTOR_BYTES; at += LF_CACHE_LINE)
                __builtin_prefetch((const char *)words + LF_SORT_SPLIT_AHEAD_BYTES + at);
            __builtin_prefetch((const char *)high + LF_SORT_SPLIT_AHEAD_BYTES / 2, 1);
            __builtin_prefetch((const char *)low + LF_SORT_SPLIT_AHEAD_BYTES / 2, 1);
        }
        split_vector(first, ALL_LANES, pivot, &low, &high);
        split_vector(second, ALL_LANES, pivot, &low, &high);
    }
    word_vector first = load(words), second = load(words + VECTOR_LANES);
    uint32_t valid = (1U << (end - words)) - 1;
    split_vector(first, valid & ALL_LANES, pivot, &low, &high);
    split_vector(second, valid >> VECTOR_LANES, pivot, &low, &high);
#else
#pragma clang loop unroll_count(4)
    for (; words < end; words++) {
        word each = *words;
        *low = *high = each;
        low += each <= pivot;
        high += each > pivot;
    }
#endif
    return (int32_t)(low - start);
}

[[gnu::noinline]] static int32_t split_far(void *low, void *high, const void *words, int32_t count,
                                           int64_t pivot) {
    return split(low, high, words, count, (word)pivot, true);
}

LF_INLINE word_vector median(word_vector a, word_vector b, word_vector c) {
    compare(&a, &b);
    return __builtin_elementwise_max(a, __builtin_elementwise_min(b, c));
}

LF_INLINE word_vector median_of_lanes(word_vector words, int distance) {
    word_vector next = {}, last = {};
    LF_UNROLL
    for (int i = 0; i < VECTOR_LANES; i++) {
        next[i] = words[(i + distance) % VECTOR_LANES];
        last[i] = words[(i + 2 * distance) % VECTOR_LANES];
    }
    return median(words, next, last);
}

LF_INLINE word_vector median_of_three(const word *words, int32_t step) {
    return median(load(words), load(words + step), load(words + 2 * step));
}

/* A median of medians, of 27 words where there are lanes enough. */
LF_INLINE word sample_pivot(const word *words, int32_t count) {
    int32_t step = count / 16;
    if (VECTOR_LANES > 8)
        return median_of_lanes(median_of_lanes(median_of_three(words + 3 * step, 5 * step), 1),
                               3)[0];
    word_vector middle =
        median(median_of_three(words, 2 * step), median_of_three(words + 6 * step, 2 * step),
               median_of_three(words + 11 * step, 2 * step));
    return median_of_lanes(middle, 1)[0];
}

LF_INLINE word *top_after(word *stack, int32_t count) {
    return stack + ((count + VECTOR_LANES - 1) & -VECTOR_LANES);
}

/* What is known of a part. It is `wary` after a bad split. */
typedef struct bounds {
    word low, high;
    bool wary;
} bounds;

static bounds tight_bounds(const word *words, int32_t count) {
    word_vector low = load(words + count - VECTOR_LANES), high = low;
    for (int32_t i = 0; i + VECTOR_LANES < count; i += VECTOR_LANES) {
        low = __builtin_elementwise_min(low, load(words + i));
        high = __builtin_elementwise_max(high, load(words + i));
    }
    return (bounds){__builtin_reduce_min(low), __builtin_reduce_max(high), true};
}

/* The words lie at `sorted`, at the stack's top, or apart from both. */
static void quicksort(word *sorted, const word *words, int32_t count, word *stack, bounds known) {
    while (count > NETWORK_WORDS) {
        if (known.wary && known.low < known.high)
            known = tight_bounds(words, count);
        if (known.low == known.high) {
            for (int32_t i = 0; words != sorted && i < count; i += VECTOR_LANES)
                store(sorted + i, splat(known.low));
            return;
        }
        word pivot = known.wary ? (known.low & known.high) + ((known.low ^ known.high) >> 1)
                                : LF_MINIMUM(sample_pivot(words, count), known.high - 1);
        int32_t low = count > LF_SORT_NEAR_BYTES / LANE_BYTES
                          ? split_far(sorted, stack, words, count, pivot)
                          : split(sorted, stack, words, count, pivot, false);
        int32_t high = count - low, few = count / LF_SORT_BAD_SPLIT;
        quicksort(sorted, sorted, low, top_after(stack, high),
                  (bounds){known.low, pivot, high < few});
        known = (bounds){pivot + 1, known.high, low < few};
        sorted += low, words = stack, count = high;
    }

    if (count > 0)
        sort_by_network(sorted, words, count);
}

static void sort(void *sorted, const void *words, int32_t count, void *stack) {
    quicksort(sorted, words, count, stack, (bounds){LEAST, GREATEST});
}

static int64_t pivot(const void *words, int32_t count) { return sample_pivot(words, count); }
