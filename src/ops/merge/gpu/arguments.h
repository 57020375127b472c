/* What the host tells the kernels of merge and search. */
#pragma once

#include "ops/common/gpu/sources.h"
#include "ops/common/gpu/tiling.h"
#include "ops/merge/plan.h"
#include "ops/merge/tuning.h"

enum { LF_PATHS_KERNEL, LF_MERGE_KERNEL, LF_DIRECT_KERNEL, LF_TABLE_KERNEL, LF_SAMPLED_KERNEL };
enum { LF_MOST_PATH_STEPS = 28, LF_SECTOR_BYTES = 32 /* the least that a GPU reads */ };

typedef struct lf_merge_job {
    lf_merge_plan plan;
    lf_value_form form;
    uint64_t *fault;
    int64_t *starts; /* of the tiles in the first run; null if each block finds its own */
    uint32_t tile_items, tiles;        /* a block's */
    uint32_t lane_bits;                /* 2 to the power of this many lanes search together */
    int64_t steps[LF_MOST_PATH_STEPS]; /* of that search, falling to 1 */
    uint32_t step_count;
    /* Those of the values, where they allow a quicker way; else 0. */
    uint32_t dense_size, prefetched_size;
} lf_merge_job;

/* A stage has room for two pieces at any alignment, and for what threads read around them. */
LF_INLINE uint32_t lf_merge_stage_bytes(uint32_t key_size) {
    return (uint32_t)lf_round_up((LF_MERGE_BLOCK + 1) * LF_MERGE_EACH(key_size) * key_size + 96,
                                 16);
}

/* Gives each key a place in the order, in fewer steps than lf_sort_number takes: but keys that are
 * equal may have neighbouring places. Keys of one byte get their numbers. */
typedef struct lf_ruler {
    uint64_t magnitude, flip, bias;
    /* The places of the zeros, and of the NaNs. A query there moves to one end. */
    struct lf_equal_places {
        uint64_t first, span, end;
    } equals[2];
} lf_ruler;

/* `size` is 2, 4 or 8. A place has 32 bits, or 64 for a key of 64. */
LF_INLINE uint64_t lf_place_of(const lf_ruler *ruler, uint64_t key, uint32_t size) {
    if (size == 8)
        return (key ^ ((uint64_t)((int64_t)key >> 63) & ruler->magnitude) ^ ruler->flip) +
               ruler->bias;
    uint32_t bits = (uint32_t)key << (32 - 8 * size);
    uint32_t turned = (uint32_t)((int32_t)bits >> 31) & (uint32_t)ruler->magnitude;
    return (uint32_t)((bits ^ turned ^ (uint32_t)ruler->flip) + (uint32_t)ruler->bias);
}

/* The tiling's strides count items. A box's queries share one line if there is a table. */
typedef struct lf_search_job {
    lf_sort_order order;
    lf_ruler ruler;
    lf_line keys;
    lf_count count, query_count;
    const char *queries;
    char *indices;
    uint64_t *fault;
    uint32_t levels; /* the table has 2 to the power of this many samples */
    uint32_t boxes;  /* a block's */
    uint32_t box_items;
    bool upper, wide, dense; /* the last two say so of the indices, and of a line */
    bool narrows;            /* the queries lie along one axis, and have one line */

    lf_divisor prefetched; /* the length of lines that are, or else 1 */
    lf_tiling tiling;
} lf_search_job;
