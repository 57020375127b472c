/* Laying out one block of scratch in parts. */
#pragma once

#include "core/arithmetic.h"

/* Returns the offset of the next part, and moves `used` past it. Parts are aligned as scratch is.
 */
static inline int64_t lf_set_aside(int64_t *used, int64_t bytes) {
    int64_t offset = *used;
    *used += lf_round_up(bytes, 256);
    return offset;
}
