/* The scalar loops of a counting pass. */
#pragma once

#include "ops/sort/cpu/job.h"

/* Adds 1 to the count of each digit. Meanwhile it fetches as many of the `next` keys. */
void lf_sort_count_digits(int64_t *counts, const int32_t *digits, int32_t count,
                          lf_sort_column next);

/* Where items go: each to the cursor of its digit's bucket, which moves on. */
typedef struct lf_sort_scattering {
    char *keys, *values; /* either may be null */
    int64_t *cursors;
    const uint16_t *bucket_of;
} lf_sort_scattering;

/* The keys have no gaps. Meanwhile it fetches as many items as follow these. */
void lf_sort_scatter(const lf_sort_job *job, const lf_sort_scattering *to, const lf_sort_side *from,
                     const int32_t *digits, int32_t count);
