/* What an operation gives to a map on the CPU. */
#pragma once

#include "ops/map/cpu/ahead.h"
#include "ops/map/map.h"

/* Neighbours of each operand, in whole groups. Packed items come and go with a byte each. `to` may
 * be one of `from`. Items that only fill the last group may have any bits. */
typedef struct lf_map_batch {
    char *to;
    const char *from[LF_MAP_MOST_INPUTS];
    int64_t count;
    bool prefetches; /* if not, the loop is spared the attempt */
    lf_ahead ahead[LF_MOST_OPERANDS];
} lf_map_batch;

typedef void lf_map_run(const void *job, const lf_map_batch *batch);

/* The test of a kernel's loop over groups: whether one starts at `first`. If so, it prefetches for
 * that. The sizes of items are constants. */
LF_INLINE bool lf_map_enter(lf_map_batch *batch, int64_t first, uint32_t to_size,
                            uint32_t from_size, int inputs) {
    if (first >= batch->count)
        return false;
    if (!batch->prefetches)
        return true;
    LF_UNROLL
    for (int i = 0; i < LF_MOST_OPERANDS; i++)
        if (i <= inputs)
            lf_prefetch_step(&batch->ahead[i], i == LF_MAP_OUTPUT ? to_size : from_size, true);
    return true;
}

/* An item takes as long as reading `cost` bytes from the cache, besides its own. */
lf_status lf_map_cpu(lf_context *context, lf_map *map, lf_map_run *run, const void *job,
                     int32_t cost);
