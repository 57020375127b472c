/* Packed values whose bytes several threads share, for host and device code. */
#pragma once

#include "ops/map/bits.h"

/* Replaces the bits of a byte that `mask` has, while other threads may replace its others. */
LF_INLINE void lf_merge_byte(char *byte, uint8_t mask, uint8_t bits) {
    if (mask == 0xFF) {
        *(uint8_t *)byte = bits;
    } else if (mask) {
        __atomic_fetch_and((uint8_t *)byte, (uint8_t)~mask, __ATOMIC_RELAXED);
        __atomic_fetch_or((uint8_t *)byte, (uint8_t)(bits & mask), __ATOMIC_RELAXED);
    }
}
