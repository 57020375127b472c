/* What the library and a user's operator, comparison or predicate know of each other. */
#ifndef LANEFOLD_KERNEL_CUSTOM_JOB_H
#define LANEFOLD_KERNEL_CUSTOM_JOB_H

#include "../vendor/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LF_CUSTOM_MOST_BYTES = 2048, /* of an item */
    LF_CUSTOM_RUNS = 256,        /* of a tile; a GPU has a thread for each */
    LF_CUSTOM_ROW_BYTES = 128,   /* the most that it holds in a sort or a selection */
    LF_BOARD_DIGIT_BITS = 5,
    LF_BOARD_RADIX = 1 << LF_BOARD_DIGIT_BITS,
    LF_BOARD_LEVELS = 7,   /* enough for 2^31 tiles */
    LF_BOARD_PREAMBLE = 16 /* words before the entries; the first counts tickets */
};

/* One pass over `count` items. A reduction writes each tile's total. A function's context follows
 * this struct, or the first item of an operator's result: the initial value, or else the identity,
 * which is never combined. */
typedef struct __attribute__((aligned(16))) lf_custom_job {
    const void *input;
    void *output;
    int64_t count;
    uint64_t *board; /* zeroed, if several tiles scan or select; a merge's splits; or null */
    uint64_t *fault; /* gets `timeout` plus a block's number if that block waits for `seconds` */
    uint64_t timeout;
    int64_t *selected;
    uint32_t seconds;
    uint32_t tiles;
    uint32_t level; /* a merge's runs have 2^level tiles */
    uint32_t ahead; /* how many bytes prefetching runs ahead */
    bool has_initial;
    bool exclusive;
} lf_custom_job;

typedef enum lf_custom_step {
    LF_CUSTOM_REDUCE,
    LF_CUSTOM_SCAN,
    LF_CUSTOM_SELECT,
    LF_CUSTOM_SORT,
    LF_CUSTOM_MERGE,
    LF_CUSTOM_SPLIT, /* on a GPU alone */
    LF_CUSTOM_STEPS
} lf_custom_step;

/* The part of a user's file that is compiled for the CPU. */
typedef struct lf_custom_code {
    uint32_t item_bytes, item_alignment, tile_items, context_bytes;
    void (*identity)(void *item); /* or null */
    /* Null where the file has no such step. A tile that scans or selects waits for earlier ones,
     * which other threads must have started. */
    void (*steps[LF_CUSTOM_STEPS])(const lf_custom_job *job, uint32_t tile);
} lf_custom_code;

/* How many of `count` items lie in part number `part`, if each part has `length`. */
LF_INLINE uint32_t lf_part_items(int64_t count, uint32_t part, uint32_t length) {
    int64_t left = count - (int64_t)part * length;
    return left <= 0 ? 0 : left < length ? (uint32_t)left : length;
}

/* Where an entry of a scan's board starts, in words; see board.h. */
LF_INLINE uint64_t lf_board_place(uint32_t tiles, size_t item_bytes, uint32_t level,
                                  uint64_t entry) {
    for (uint32_t below = 0; below < level; below++)
        entry += tiles >> below * LF_BOARD_DIGIT_BITS;
    return LF_BOARD_PREAMBLE + entry * ((item_bytes + 3) / 4);
}

#endif
