/* Segments that come from something else than offsets. A cutter takes the place of
 * lf_partition_start, and its kernel writes what partition_segments would. */
#pragma once

#include "ops/common/gpu/partition.h"

typedef struct lf_cutter {
    /* `segments` has no offsets yet, and its count is an upper bound. The partition's has them. */
    lf_status (*start)(struct lf_cutter *self, lf_context *context, const lf_segments *segments,
                       lf_partition_needs needs, lf_partition *partition, void **memory);
} lf_cutter;

/* All of lf_partition_start but its launch, with blocks for so many `keys`. */
lf_status lf_partition_prepare(lf_context *context, const lf_segments *segments, int64_t keys,
                               lf_partition_needs needs, lf_partition *partition, void **memory);

/* Starts the cutter or, if that is null, the partition. */
static inline lf_status lf_cutter_start(lf_cutter *cutter, lf_context *context,
                                        const lf_segments *segments, lf_partition_needs needs,
                                        lf_module *module, int kernel, lf_partition *partition,
                                        void **memory) {
    return cutter ? cutter->start(cutter, context, segments, needs, partition, memory)
                  : lf_partition_start(context, segments, needs, module, kernel, partition, memory);
}
