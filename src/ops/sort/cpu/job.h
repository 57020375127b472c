/* A sort as the CPU runs it.
 *
 * *Bare* keys carry no payload and can be had back from their words, so the words alone are sorted
 * (bare.c, sample.c). Other keys are *ranked*: tags find their order, which then moves keys and
 * payload (ranked.c, radix.c). The first file of each pair sorts what fits one thread's caches, and
 * the second cuts a longer span into buckets that do. Bare 64-bit keys are mostly ranked too,
 * since tags are half as wide. */
#pragma once

#include "ops/common/cpu/movers.h"
#include "ops/common/cpu/team.h"
#include "ops/sort/cpu/kernels.h"
#include "ops/sort/cpu/tuning.h"
#include "ops/sort/plan.h"

typedef struct lf_sort_column {
    char *data;
    int64_t stride;
} lf_sort_column;

/* Where items lie. Indices that are in no memory yet count from `index`. */
typedef struct lf_sort_side {
    lf_sort_column keys, values;
    int64_t index;
} lf_sort_side;

/* Items to sort. Each column of `from` is that of `to`, or lies apart from it. */
typedef struct lf_sort_span {
    lf_sort_side from, to;
    int64_t count;
    int64_t place; /* of its own items of the job's spare memory */
    bool bucket;   /* it is part of a longer one */
    bool wary;     /* it or a bucket around it kept much of its span, so no sample is trusted */
    bool narrow;   /* an earlier pass left only the lowest byte of its numbers to sort */
} lf_sort_span;

/* Places in a member's memory. Those of bare and of ranked keys overlap. */
typedef struct lf_sort_places {
    int64_t words, keys;
    int64_t sorted, stack;
    int64_t tags, ties, tie_words, tie_stack, values;
    int64_t places, list, counts, bucket_of, cursors, panel_keys, panel_values, end;
} lf_sort_places;

typedef struct lf_sort_job {
    const lf_sort_plan *plan;
    const lf_sort_key_kernels *keys;
    const lf_sort_word_kernels *words, *words32, *words64;
    const lf_mover *mover;
    bool bare;
    bool direct;  /* short lines are sorted as bare keys */
    bool sampled; /* and long ones too */
    uint32_t key_size, word_size;
    int64_t value_size;
    int64_t zero, least, greatest; /* words: of the key 0, and the bounds of any */
    int32_t leaf;                  /* the most items that are sorted without buckets */
    int32_t block;       /* the same for bare keys, where they are not a bucket of ranked ones */
    int32_t value_room;  /* bytes */
    bool prefetches;     /* the items do not fit the caches */
    bool shares_lines;   /* the whole team takes one line at a time */
    int32_t panel_lines; /* 0 if lines are sorted where they lie */
    lf_sort_places places;
    lf_sort_side spare;
    char *second_keys; /* take the place of sorted keys that the caller does not want */
    int32_t *pieces;   /* sample.c's: one for every LF_SORT_LEAST_PIECE / 2 spare items */
} lf_sort_job;

/* One thread, and the team that it may call on. */
typedef struct lf_sort_worker {
    const lf_sort_job *job;
    char *memory;
    const lf_team *team; /* null if it works alone */
    int32_t seat;        /* in the tasks that it was given a share of */
} lf_sort_worker;

/* Gets the scratch too. */
lf_status lf_sort_job_make(lf_context *context, const lf_sort_plan *plan, lf_sort_job *job,
                           lf_team *team);

LF_INLINE void *lf_sort_at(const lf_sort_worker *worker, int64_t place) {
    return worker->memory + place;
}

LF_INLINE int32_t lf_sort_threads(const lf_sort_worker *worker) {
    return worker->team ? worker->team->size : 1;
}

LF_INLINE lf_sort_column lf_sort_column_from(lf_sort_column column, int64_t first) {
    return (lf_sort_column){column.data ? column.data + first * column.stride : nullptr,
                            column.stride};
}

LF_INLINE lf_sort_side lf_sort_side_from(lf_sort_side side, int64_t first) {
    return (lf_sort_side){lf_sort_column_from(side.keys, first),
                          lf_sort_column_from(side.values, first), side.index + first};
}

/* Whether the output can be written anywhere without harm to the input. */
LF_INLINE bool lf_sort_is_apart(const lf_sort_span *span) {
    return span->from.keys.data != span->to.keys.data &&
           (!span->to.values.data || span->from.values.data != span->to.values.data);
}

LF_INLINE int64_t lf_sort_word(const lf_sort_job *job, const void *words, int64_t index) {
    return job->word_size == 8 ? ((const int64_t *)words)[index] : ((const int32_t *)words)[index];
}

/* The word of the keys that sort last when rising: of the NaNs, if they are floats. */
LF_INLINE int64_t lf_sort_nan(const lf_sort_job *job) {
    return job->plan->order.descending ? job->least : job->greatest;
}

/* The calling thread, which has the first member's memory. */
LF_INLINE lf_sort_worker lf_sort_leader(const lf_sort_job *job, const lf_team *team) {
    return (lf_sort_worker){job, team->members + LF_CACHE_LINE, team};
}

/* run.c: the line that starts at these offsets, and whether each line goes on from the last. */
lf_sort_span lf_sort_line(const lf_sort_plan *plan, lf_offsets at);
bool lf_sort_lines_follow(const lf_sort_plan *plan);

/* lines.c and segments.c: the whole call. */
void lf_sort_lines(const lf_sort_job *job, const lf_team *team);
lf_status lf_sort_segments(const lf_sort_job *job, const lf_team *team);

/* span.c: one line or segment of any length, or rows of at most LF_SORT_BATCH_ITEMS in all. */
void lf_sort_one(const lf_sort_worker *worker, const lf_sort_span *span);
void lf_sort_batch(const lf_sort_worker *worker, const lf_sort_span *span,
                   const lf_sort_rows *rows);

/* Sorts the `count` buckets of a span that lie between these starts, but for those that are done.
 */
void lf_sort_buckets(const lf_sort_worker *worker, const lf_sort_span *span, const int64_t *starts,
                     const bool *done, int32_t count);

/* Runs tasks on the worker's team. Each gets a worker that has none. */
typedef void lf_sort_task(const void *argument, const lf_sort_worker *worker, int64_t index);
void lf_sort_share(const lf_sort_worker *worker, int64_t tasks, lf_sort_task *task,
                   const void *argument);

/* The words of keys from all over a span, in its order. There must be as many keys. */
void *lf_sort_sample(const lf_sort_worker *worker, const lf_sort_span *span, int32_t count);

/* bare.c. The first fails at a -0 or a NaN. The second sorts one row. */
bool lf_sort_bare_rows(const lf_sort_worker *worker, const lf_sort_span *span,
                       const lf_sort_rows *rows);
void lf_sort_bare(const lf_sort_worker *worker, const lf_sort_span *span);
void lf_sort_write_words(const lf_sort_worker *worker, lf_sort_column to, const void *words,
                         int32_t count);

/* tally.c, which may refuse. */
bool lf_sort_if_tallied(const lf_sort_worker *worker, const lf_sort_span *span);

/* ranked.c. Null `rows` stand for one. */
void lf_sort_ranked(const lf_sort_worker *worker, const lf_sort_span *span,
                    const lf_sort_rows *rows);
/* Sorts a short span if its words never rise. */
bool lf_sort_turn(const lf_sort_worker *worker, const lf_sort_span *span, const void *words);
lf_sort_scale lf_sort_scale_for(const lf_sort_job *job, const lf_sort_extent *extent, int32_t bits);
static constexpr lf_sort_extent LF_SORT_NO_EXTENT = {INT64_MAX, INT64_MIN, UINT64_MAX, UINT64_MAX};

/* Long spans: monotone.c and few.c, which may refuse; sample.c and radix.c. */
bool lf_sort_if_monotone(const lf_sort_worker *worker, const lf_sort_span *span);
bool lf_sort_if_few(const lf_sort_worker *worker, const lf_sort_span *span);
void lf_sort_by_sample(const lf_sort_worker *worker, const lf_sort_span *span);
void lf_sort_by_radix(const lf_sort_worker *worker, const lf_sort_span *span);
