/* From words to digits and tags, and from sorted tags to an order. */
#pragma once

#include "ops/sort/cpu/kernels/word.h"

/* With the top bit flipped, distances from zero compare as words do. */
static void survey(const void *given, int32_t count, int64_t zero, lf_sort_extent *extent) {
    const word *words = given;
    word_vector low = splat(GREATEST), high = splat(LEAST), above = low, below = low;
    lane after = ((lane)zero + 1) ^ (lane)LEAST, before = ((lane)zero - 1) ^ (lane)LEAST;
    word_vector each = choose(mask_first(count % VECTOR_LANES),
                              load(words + (count & -VECTOR_LANES)), splat(words[0]));
    for (int32_t i = 0; i <= count; each = load(words + i), i += VECTOR_LANES) {
        low = __builtin_elementwise_min(low, each);
        high = __builtin_elementwise_max(high, each);
        above = __builtin_elementwise_min(above, (word_vector)((vector)each - after));
        below = __builtin_elementwise_min(below, (word_vector)(before - (vector)each));
    }
    extent->low = LF_MINIMUM(extent->low, __builtin_reduce_min(low));
    extent->high = LF_MAXIMUM(extent->high, __builtin_reduce_max(high));
    extent->above = LF_MINIMUM(extent->above, (lane)(__builtin_reduce_min(above) ^ LEAST));
    extent->below = LF_MINIMUM(extent->below, (lane)(__builtin_reduce_min(below) ^ LEAST));
}

LF_INLINE digit_vector digits_of(lf_sort_scale scale, word_vector below, word_vector above) {
    below = __builtin_elementwise_min(below, splat((word)scale.gap_low));
    above = __builtin_elementwise_max(above, splat((word)scale.gap_high));
    vector closed = (vector)below + (vector)above - ((lane)scale.low + (lane)scale.gap_high);
    return __builtin_convertvector(closed >> (lane)scale.shift, digit_vector);
}

static void digits(int32_t *found, const void *words, int32_t count, const lf_sort_scale *given) {
    lf_sort_scale scale = *given;
    for (int32_t i = 0; i < count; i += VECTOR_LANES) {
        word_vector own = load((const word *)words + i);
        *(digit_vector *)(found + i) =
            digits_of(scale, __builtin_elementwise_max(own, splat((word)scale.low)),
                      __builtin_elementwise_min(own, splat((word)scale.high)));
    }
}

static void tag(int32_t *tags, const void *words, const lf_sort_rows *rows,
                const lf_sort_scale *given, int32_t place_bits) {
    const int32_t *places = rows->places;
    lf_sort_scale scale = *given;
    digit_vector counted = __builtin_convertvector(lane_numbers(), digit_vector);
    for (int32_t i = 0, items = rows->items; i < items;
         i += VECTOR_LANES, counted += VECTOR_LANES) {
        word_vector own = load((const word *)words + i);
        digit_vector place = places ? *(const digit_vector *)(places + i) : counted;
        *(digit_vector *)(tags + i) =
            (digits_of(scale, own, own) << (uint32_t)place_bits | place) ^ 1U << 31;
    }
}

#if LANE_WIDTH == 32
static int32_t untag(int32_t *order, int32_t *ties, const int32_t *tags, const lf_sort_rows *rows,
                     int32_t place_bits) {
    const int32_t *places = rows->places;
    int32_t items = rows->items, mask = (1 << place_bits) - 1, count = 0;
    for (int32_t i = 0; i < items; i += VECTOR_LANES) {
        word_vector own = load(tags + i), index = lane_numbers() + i;
        store(order + i, index - places_at(places, i) + (own & mask));
        if (!ties)
            continue;
        uint32_t tied =
            (uint32_t)mask_to_bits((((own ^ load(tags + i + 1)) & ~mask) == 0) &
                                   (places_at(places, i + 1) > 0) & (index < items - 1));
        if (LF_COMPRESSES || tied) {
            store(ties + count, compress(index, tied));
            count += __builtin_popcount(tied);
        }
    }
    return count;
}
#else
#define untag nullptr
#endif
