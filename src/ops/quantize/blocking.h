/* Which items share a scale, and the shape that gives the scales. */
#pragma once

#include <lanefold/quantize.h>

typedef struct lf_blocking {
    int32_t axis; /* 0 for a single number, which is a row of one item */
    bool per_tensor, tiled;
    int64_t block, blocks; /* as in the plan, unless per tensor */
    int32_t rank;          /* of the scales */
    int64_t shape[LF_MAX_RANK];
} lf_blocking;

/* Checks the scales' type and the options that bear on their shape. */
lf_status lf_blocking_for(int32_t rank, const int64_t *shape, lf_type scale_type,
                          const lf_quantize_options *options, lf_blocking *blocking);
