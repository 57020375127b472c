/* The vector kernel of search, for each width of key. */
#pragma once

#include "ops/merge/plan.h"
#include "ops/merge/tuning.h"

typedef struct lf_search_batch {
    /* The addresses of the queries' lines, and then of the first keys that do not count. */
    uintptr_t places[LF_SEARCH_BATCH];
    uint64_t queries[LF_SEARCH_BATCH]; /* as dense keys */
    int64_t count;
    int64_t length, stride; /* of a line */
    bool shared;            /* all have one line */
} lf_search_batch;

typedef struct lf_search_kernels {
    void (*search)(const lf_sort_order *order, bool upper, lf_search_batch *batch);
} lf_search_kernels;
