/* The CPU kernels of compaction, for items of one width. They take whole words of 64 dense items;
 * a word of flags has the first item's in its lowest bit. */
#pragma once

#include "ops/select/plan.h"

enum { LF_WORD = 64 };

typedef struct lf_compact_kernels {
    void (*test)(uint64_t *flags, const void *items, int32_t words, const lf_arc *arc);
    /* Flags the keys that differ from the one before. Reads the key before the first. */
    void (*heads)(uint64_t *flags, const void *keys, int32_t words, const lf_sort_order *order);
    /* Copies the first `count` flagged items, which there must be, and reads none past the last of
     * those.
     */
    void (*pack)(void *to, const void *items, const uint64_t *flags, int32_t count);
    /* Gives `base` plus the place of each of the first `count` flags. */
    void (*list)(void *to, int64_t base, const uint64_t *flags, int32_t count);
    /* Of `count + 1` places. */
    void (*differences)(void *to, const int32_t *places, int32_t count);
    int32_t (*count)(const uint64_t *flags, int32_t words);
} lf_compact_kernels;
