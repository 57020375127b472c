/* The two steps of the sample sort, each of which one thread takes in its caches. Its keys have
 * words of 32 bits. */
#pragma once

#include "ops/sort/cpu/job.h"

/* Keys on their way in: they are split by a first pivot as they are encoded. */
typedef struct lf_sort_intake {
    const lf_sort_worker *worker;
    int32_t pivot;
    int32_t low, high; /* the words so far, on each side */
    bool lossy;
} lf_sort_intake;

void lf_sort_take_in(lf_sort_intake *self, lf_sort_column keys, int32_t count);

/* Sorts what was taken in, which has no -0 or NaN. */
void lf_sort_give_out(const lf_sort_intake *self, lf_sort_column to);

/* Writes first the keys whose words are at most the first splitter, then those up to the second,
 * and so on. Gives the start of each such piece, and the end of the last. The keys lie apart from
 * `to`. There is a splitter at least, and they set apart the words of a float's zeros and NaNs. */
void lf_sort_divide(const lf_sort_worker *worker, char *to, lf_sort_column from, int32_t count,
                    const int32_t *splitters, int32_t splitter_count, int32_t *starts);
