/* Top-k as the CPU runs it.
 *
 * Keys become the sort's words. Each line gives a few *candidates*, words with their indices, among
 * which are its first k; equal words stay in order. The sort's kernels then sort the candidates of
 * many lines together (batch.c). A short line's keys are all candidates. Those of a longer one are
 * chosen by a bound: from its minima if it fits the cache (choose.c), and else from a sample
 * (long.c). */
#pragma once

#include "ops/sort/cpu/job.h"
#include "ops/topk/cpu/kernels.h"
#include "ops/topk/cpu/tuning.h"
#include "ops/topk/plan.h"

typedef struct lf_topk_list {
    char *words;
    int64_t *indices;
} lf_topk_list;

/* Places in a worker's memory. */
typedef struct lf_topk_memory {
    int64_t words, indices; /* the candidates of a batch */
    int64_t held, minima, low, high, stack, panel, ranked;
    int64_t sorted, places, segments, end;
} lf_topk_memory;

typedef struct lf_topk_job {
    const lf_topk_plan *plan;
    const lf_topk_kernels *kernels;
    lf_sort_plan sorting; /* of candidates */
    lf_sort_job sort;
    lf_team sorters, workers;
    lf_team scanners; /* have no memory; they share a long line */
    uint32_t word_size;
    int64_t least, greatest; /* of any word */
    int64_t list_items;      /* the most candidates of a long line */
    int64_t select_items;    /* the most words to select from */
    int64_t slot_items;      /* for all parts of a shared line together */
    lf_topk_list slots;
    lf_axes lines;       /* runs lie along the last */
    int64_t run_lines;   /* the most in one */
    int64_t panel_lines; /* 0 if lines are read where they lie */
    bool across;         /* runs go to across.c, whose tile lies in place of a panel */
    lf_topk_memory at;
} lf_topk_job;

typedef struct lf_topk_worker {
    const lf_topk_job *job;
    char *memory;
    int32_t seat;
    bool leads; /* it may call on the teams */
} lf_topk_worker;

/* Keys, and the index of the first. */
typedef struct lf_topk_keys {
    const char *data;
    int64_t stride, count, first;
} lf_topk_keys;

/* Lines whose keys follow each other. Indices count from `keys` until they are written. */
typedef struct lf_topk_run {
    const char *keys;
    int64_t stride;
    int64_t first_segment, lines;
    lf_offsets start; /* of the other operands */
} lf_topk_run;

LF_INLINE int64_t lf_topk_word(const lf_topk_job *job, const void *words, int64_t index) {
    return lf_sort_word(&job->sort, words, index);
}

LF_INLINE lf_topk_list lf_topk_list_from(const lf_topk_job *job, lf_topk_list list, int64_t first) {
    return (lf_topk_list){list.words + first * job->word_size, list.indices + first};
}

/* The most candidates that a line leaves to be sorted, or that need no choosing. */
LF_INLINE int64_t lf_topk_most_candidates(const lf_topk_plan *plan, int64_t k) {
    return plan->last_only ? LF_TOPK_SORTED_LINE : k + k / 2 + LF_TOPK_SPARE_CANDIDATES;
}

/* lines.c: the whole call. */
void lf_topk_lines(const lf_topk_job *job);
lf_status lf_topk_segments(const lf_topk_job *job);

/* across.c: lines with no each_k, which need not follow each other. An odd number of cache lines
 * keeps a tile's rows in different sets. */
void lf_topk_take_across(const lf_topk_worker *worker, const lf_topk_run *run);
LF_INLINE int64_t lf_topk_tile_pitch(const lf_topk_job *job) {
    int64_t line = LF_CACHE_LINE / job->word_size;
    return (lf_divide_up(job->run_lines, line) | 1) * line;
}

/* batch.c */
void lf_topk_take_run(const lf_topk_worker *worker, const lf_topk_run *run);

/* choose.c */
void lf_topk_encode(const lf_topk_job *job, char *words, lf_topk_keys keys);

/* The k-th least of some words, counting from 1, and how many are less. */
int64_t lf_topk_select(const lf_topk_worker *worker, const char *words, int64_t given, int64_t k,
                       int64_t *less);

/* Gives the candidates among k words or more, and counts them: for the k-th value, that one alone.
 * With no indices, those count from `first`. The two lists may be the same. */
int64_t lf_topk_choose(const lf_topk_worker *worker, lf_topk_list to, lf_topk_list from,
                       int64_t first, int64_t count, int64_t k);

/* long.c: the same for a line of any length. */
int64_t lf_topk_choose_by_sample(const lf_topk_worker *worker, lf_topk_list to, lf_topk_keys keys,
                                 int64_t k);

/* sample.c. The k-th word is very likely to lie within the bounds, and no more than a margin of
 * other words. The lower one is for the k-th value alone. */
typedef struct lf_topk_bounds {
    int64_t low, high;
} lf_topk_bounds;
lf_topk_bounds lf_topk_sample(const lf_topk_worker *worker, lf_topk_keys keys, int64_t k);
int64_t lf_topk_margin(int64_t length, int64_t k);
