/* Sorting rows that follow each other, each by the method that suits its length. */
#pragma once

#include "ops/sort/cpu/kernels/quicksort.h"

/* A word moves back by the greater words before it in its row, and on by the lesser ones after it.
 * Vectors take no notice of where rows end. */
static void sort_tiny_rows(word *restrict sorted, const word *restrict words, const int32_t *places,
                           int32_t count, int32_t longest, word *restrict targets) {
    for (int32_t i = 0; i < count; i += VECTOR_LANES) {
        word_vector own = load(words + i), place = load_places(places + i);
        word_vector target = lane_numbers() + i, reach = {};
        for (int64_t distance = 1; distance < longest; distance++, reach += 1) {
            target += (place > reach) & (load(words + i - distance) > own);
            target -=
                (load_places(places + i + distance) > reach) & (load(words + i + distance) < own);
        }
        store(targets + i, target);
    }
#pragma clang loop vectorize(disable) unroll_count(4)
    for (int32_t i = 0; i < count; i++)
        sorted[targets[i]] = words[i];
}

/* A network leaves the way to memory idle, so that is the time to use it. */
LF_INLINE void fetch_ahead(lf_sort_ahead *ahead, int32_t count) {
    LF_UNROLL
    for (size_t i = 0; i < LF_LENGTH(ahead->streams); i++) {
        uintptr_t next = ahead->streams[i].next,
                  end = next + (uintptr_t)(count * ahead->streams[i].bytes);
        ahead->streams[i].next = end;
        for (; next < end; next += LF_CACHE_LINE)
            __builtin_prefetch((const void *)next, 0, 2);
    }
}

static void sort_rows(void *sorted, const void *words, const lf_sort_rows *rows, void *stack,
                      lf_sort_ahead *ahead) {
    if (!rows->places)
        return sort(sorted, words, rows->items, stack);
    if (rows->longest <= LF_SORT_TINY_ROW)
        return sort_tiny_rows(sorted, words, rows->places, rows->items, rows->longest, stack);
    const int32_t *length = rows->lengths;
    for (int32_t first = 0, count; first < rows->items; first += count) {
        word *to = (word *)sorted + first;
        const word *from = (const word *)words + first;
        int32_t longest = count = *length++;
        if (count <= LF_SORT_TINY_ROW) {
            for (; first + count < rows->items && *length <= LF_SORT_TINY_ROW; length++)
                count += *length, longest = LF_MAXIMUM(longest, *length);
            sort_tiny_rows(to, from, rows->places + first, count, longest, stack);
        } else if (count <= NETWORK_WORDS) {
            fetch_ahead(ahead, count);
            sort_by_network(to, from, count);
        } else {
            sort(to, from, count, stack);
        }
    }
}

#if LANE_WIDTH == 32
static void number_places(lf_sort_rows *rows, int32_t *places) {
    const int32_t *length = rows->lengths;
    int32_t items = rows->items, longest = 0;
    for (int32_t first = 0; first < items; first += *length++) {
        store(places + first, lane_numbers());
        for (int32_t i = VECTOR_LANES; i < *length; i += VECTOR_LANES)
            store(places + first + i, lane_numbers() + i);
        longest = LF_MAXIMUM(longest, *length);
    }
    for (int32_t i = 0; i < LF_SORT_TINY_ROW; i += VECTOR_LANES)
        store(places + items + i, lane_numbers() + i);
    rows->places = places;
    rows->longest = longest;
}
#else
#define number_places nullptr
#endif
