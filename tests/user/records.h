/* Records are ranked by some bits of their first byte, so many tie. */
#pragma once

#include <stdint.h>

typedef struct rule {
    uint32_t mask, limit;
} rule;

/* A first byte is never 0, so this stops the program if it is shown padding. */
static inline uint32_t rank_of(uint64_t first, rule given) {
    if ((uint8_t)first == 0)
        __builtin_trap();
    return (uint8_t)first & given.mask;
}
