/* Words that are in order already, one way or the other. */
#pragma once

#include "ops/sort/cpu/kernels/word.h"

LF_INLINE bool falls_in_rows(const word *words, const int32_t *places, int32_t count) {
    for (int32_t i = 0; i < count - 1; i += VECTOR_LANES) {
        vector_bits lower = load(words + i) > load(words + i + 1);
        uint64_t fallen = mask_to_bits(places ? lower & (load_places(places + i + 1) > 0) : lower);
        if (fallen)
            return i + __builtin_ctzll(fallen) < count - 1;
    }
    return false;
}

static bool falls(const void *words, int32_t count) { return falls_in_rows(words, nullptr, count); }

static bool any_row_falls(const void *words, const lf_sort_rows *rows) {
    return falls_in_rows(words, rows->places, rows->items);
}

static bool turn(int32_t *order, const void *given, int32_t count) {
    const word *words = given;
    int32_t tied = count; /* nothing before it is */
    digit_vector index = __builtin_convertvector(count - 1 - lane_numbers(), digit_vector);
    for (int32_t i = 0; i < count; i += VECTOR_LANES, index -= VECTOR_LANES) {
        word_vector own = load(words + i), next = load(words + i + 1);
        *(digit_vector *)(order + i) = index;
        if (__builtin_expect(!mask_to_bits(own <= next), 1))
            continue;
        if (mask_to_bits((own < next) & mask_first(count - 1 - i)))
            return false;
        tied = LF_MINIMUM(tied, i);
    }
    for (int32_t first = tied; first < count;) {
        uint64_t ties = mask_to_bits(load(words + first) == load(words + first + 1));
        first += __builtin_ctzll(ties | 1ULL << VECTOR_LANES);
        int32_t end = first;
        while (ties && end < count && words[end] == words[first])
            end++;
#pragma clang loop vectorize(disable)
        for (int32_t *place = order + count - end; first < end; first++)
            *place++ = first;
    }
    return true;
}
