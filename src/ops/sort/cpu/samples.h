/* Which keys of a span are its sample: one from each of `count` equal stretches. */
#pragma once

#include "core/arithmetic.h"

/* The places wander, so that no period in the keys meets them. */
LF_INLINE int64_t lf_sort_sample_place(int32_t index, int64_t stretch) {
    uint64_t mixed = (uint64_t)(index + 1) * 0x9E3779B97F4A7C15;
    mixed *= mixed >> 29 | 1;
    return index * stretch + (int64_t)((unsigned __int128)mixed * (uint64_t)stretch >> 64);
}
