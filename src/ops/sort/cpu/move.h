/* Moving keys and values, whatever their order. */
#pragma once

#include "ops/sort/cpu/job.h"

#include <string.h>

/* Small values of odd sizes are not worth a call. */
LF_INLINE void lf_sort_copy_item(char *to, const char *from, size_t size) {
    if (__builtin_constant_p(size) || size > 16) {
        memcpy(to, from, size);
    } else if (size < 4) {
        to[0] = from[0], to[size / 2] = from[size / 2], to[size - 1] = from[size - 1];
    } else if (size < 8) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    }
}

/* Does nothing if the columns are the same. */
void lf_sort_move(const lf_sort_job *job, lf_sort_column to, lf_sort_column from, int64_t count,
                  int64_t size);

void lf_sort_make_indices(const lf_sort_job *job, lf_sort_column to, const lf_sort_indices *indices,
                          int32_t count);

/* Makes them, if they are indices that are in no memory yet. Those come under 2^31 at a time. */
void lf_sort_move_values(const lf_sort_job *job, lf_sort_column to, lf_sort_side from,
                         int64_t count);

/* Moves the keys too, if the caller wants them. Indices are the `places`, unless those are null. */
void lf_sort_move_items(const lf_sort_job *job, lf_sort_side to, lf_sort_side from,
                        const int32_t *places, int32_t count);

/* The keys without gaps: where they lie, or else in the worker's buffer. */
const char *lf_sort_reach_keys(const lf_sort_worker *worker, lf_sort_column keys, int32_t count);

/* These put the keys' words in the worker's buffer. The first returns whether they are lossy. */
bool lf_sort_encode(const lf_sort_worker *worker, lf_sort_column keys, int32_t count);
void *lf_sort_read_words(const lf_sort_worker *worker, lf_sort_column keys, int32_t count);

/* What is touched after a short span is read: its output or values, and the keys that follow. */
lf_sort_ahead lf_sort_ahead_of(const lf_sort_job *job, const lf_sort_span *span);

/* Item i comes from item order[i] of `from`, which has no gaps. */
void lf_sort_gather(lf_sort_column to, const char *from, const int32_t *order, int32_t count,
                    int64_t size);
