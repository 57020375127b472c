/* The vector kernels of top-k. They work on the sort's words, and may read a vector past them. */
#pragma once

#include "ops/sort/cpu/kernels.h"

/* Of some words, beside a pivot. */
typedef struct lf_topk_census {
    int64_t less, equal;
} lf_topk_census;

typedef struct lf_topk_kernels {
    /* Lists and counts the places of the words from `low` to `high`. It may spoil a vector more. */
    int32_t (*list)(int32_t *places, const void *words, int32_t count, int64_t low, int64_t high);
    /* Adds to the census. */
    void (*count)(const void *words, int32_t count, int64_t pivot, lf_topk_census *census);
    /* Word i belongs to group i % groups, which are a multiple of the lanes, and no more than the
     * words. The last few words may be left out. */
    void (*minima)(void *minima, int32_t groups, const void *words, int32_t count);
    /* A tile has a column of `length` words for each line. Gives a row for each of their first k,
     * with its places. Rows of both lie `pitch` items apart, which is a multiple of the lanes. */
    void (*insert)(int32_t *ranked, const void *tile, int32_t pitch, int32_t lines, int32_t length,
                   int32_t k);
    int32_t lanes;
} lf_topk_kernels;
