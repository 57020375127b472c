/* Sorting a scatter's indices, as one step of it. */
#pragma once

#include "ops/gather/plan.h"

/* These arrays are dense, by lines. A key is a u32 or u64, from 0 to the axis's length. */
typedef struct lf_index_sorting {
    char *keys, *sorted_keys;
    char *cargo;    /* gets each key's value if `carried`, or else its step along the line */
    int64_t *count; /* null, or that of the one line */
    bool wide, carried;
} lf_index_sorting;

static inline uint32_t lf_index_step_size(const lf_index_plan *plan) {
    return plan->along.length > INT32_MAX ? 8 : 4;
}

lf_status lf_index_sort(lf_context *context, const lf_index_plan *plan,
                        const lf_index_sorting *arrays);
