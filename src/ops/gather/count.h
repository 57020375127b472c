/* The option `count`, for host and device code. */
#pragma once

#include "ops/common/segments.h"

/* How many of `capacity` indices or ranges are in use, or -1 if the count is bad. */
LF_INLINE int64_t lf_count_in_use(const lf_segments *count, int64_t capacity) {
    if (!count->offsets)
        return capacity;
    int64_t given = lf_segments_read(count->offsets, count->wide);
    return given < 0 || given > capacity ? -1 : given;
}
