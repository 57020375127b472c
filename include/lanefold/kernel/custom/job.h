/* What the library and a user's operator know of each other. */
#ifndef LANEFOLD_KERNEL_CUSTOM_JOB_H
#define LANEFOLD_KERNEL_CUSTOM_JOB_H

#include "../vendor/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LF_CUSTOM_MOST_BYTES = 2048, /* of an item */
    LF_CUSTOM_RUNS = 256,        /* of a tile; a GPU has a thread for each */
    LF_BOARD_DIGIT_BITS = 5,
    LF_BOARD_RADIX = 1 << LF_BOARD_DIGIT_BITS,
    LF_BOARD_LEVELS = 7,   /* enough for 2^31 tiles */
    LF_BOARD_PREAMBLE = 16 /* words before the entries; the first counts tickets */
};

/* One pass over `count` items. A reduction writes each tile's total. The first item of a result
 * follows this struct: the initial value, or else the identity, which is never combined. */
typedef struct __attribute__((aligned(16))) lf_custom_job {
    const void *input;
    void *output;
    int64_t count;
    uint64_t *board; /* zeroed; null unless this is a scan of several tiles */
    uint64_t *fault; /* gets `timeout` plus a block's number if that block waits for `seconds` */
    uint64_t timeout;
    uint32_t seconds;
    uint32_t tiles;
    uint32_t ahead; /* how many bytes prefetching runs ahead */
    bool has_initial;
    bool exclusive;
} lf_custom_job;

/* The part of an operator that is compiled for the CPU. */
typedef struct lf_custom_code {
    uint32_t item_bytes, item_alignment, tile_items;
    void (*identity)(void *item); /* or null */
    /* A scan's tile waits for earlier ones, which other threads must have started. */
    void (*reduce_tile)(const lf_custom_job *job, uint32_t tile);
    void (*scan_tile)(const lf_custom_job *job, uint32_t tile);
} lf_custom_code;

/* Where an entry of a scan's board starts, in words; see board.h. */
LF_INLINE uint64_t lf_board_place(uint32_t tiles, size_t item_bytes, uint32_t level,
                                  uint64_t entry) {
    for (uint32_t below = 0; below < level; below++)
        entry += tiles >> below * LF_BOARD_DIGIT_BITS;
    return LF_BOARD_PREAMBLE + entry * ((item_bytes + 3) / 4);
}

#endif
