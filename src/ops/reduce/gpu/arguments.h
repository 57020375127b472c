/* The kernels of a reduce module, and their arguments. */
#pragma once

#include "ops/common/gpu/box.h"
#include "ops/common/gpu/partition.h"
#include "ops/common/gpu/tuning.h"
#include "ops/reduce/plan.h"

typedef enum lf_reduce_kernel {
    LF_REDUCE_BOX_SMALL,
    LF_REDUCE_BOX_LARGE,
    LF_REDUCE_COLUMNS,
    LF_REDUCE_ROWS,
    LF_REDUCE_SEGMENTS,
    LF_REDUCE_MERGE,
    LF_REDUCE_PARTITION,
} lf_reduce_kernel;

enum {
    LF_MOST_SLOTS = LF_TILE / LF_WARP, /* items that a thread holds */
    LF_SMALL_SLOTS = 16,               /* and the most in the small box kernel */
    LF_SPREAD_SLOTS = 16,              /* the fewest with which a team may spread over the warps */
    LF_ROW_VECTOR = 4,                 /* neighbours among them, in the rows kernel */
    LF_MERGE_EACH = 8,                 /* states that a thread merges */
    LF_MERGE_LEVELS = 8,
    LF_MERGE = 1 << LF_MERGE_LEVELS, /* and that a warp does */
    LF_EXCHANGE_BYTES = 2 * LF_BLOCK * 8,
};

static_assert(LF_MERGE == LF_MERGE_EACH * LF_WARP && (int)LF_SEGMENT_TILE == LF_TILE);

/* The bytes of a tile's state. Each module asserts that this is its own. */
#define LF_STATE_BYTES(accumulator, wide, floats)                                                  \
    ((accumulator) == LF_CLASS_moments    ? ((wide) ? 24 : 16)                                     \
     : (accumulator) == LF_CLASS_position ? 16                                                     \
     : (accumulator) == LF_CLASS_sum ? ((wide) || !(floats) ? 8 : 4)                               \
                                     : ((wide) ? 8 : 4) << ((accumulator) == LF_CLASS_extrema ||   \
                                                            (accumulator) == LF_CLASS_norm))

/* How fp8 items become f16: see widen.h. */
typedef struct lf_widening {
    lf_type type;                    /* of the input; 0 if that is not fp8 */
    uint32_t nan_flips, nan_ignores; /* in each byte, these turn a NaN alone into all ones */
    uint32_t place;                  /* of a code's fraction in an f32 */
    float rebias;
} lf_widening;

typedef struct lf_reduce_ends {
    lf_reduce_rule rule; /* it reads f16 if the input is fp8 */
    const char *input, *input_low, *input_high;
    char *outputs[2];
    void *states;        /* of tiles, by output and then by tile */
    int64_t items;       /* of one output */
    int64_t first_index; /* of `input`, when that is a slice of the tiles */
    lf_widening widening;
} lf_reduce_ends;

/* Where tiles go to `states`, the box's output strides count states, and its second output's count
 * the index. The tile walk has the strides of the reduced axes, and gives the rank of that
 * index within the tile as its `tile`. */
typedef struct lf_reduce_box_arguments {
    lf_reduce_ends ends;
    uint32_t length, last_length, last_tile; /* the last tile on the cut axis may be shorter */
    uint32_t jobs;                           /* for the columns kernel, whose box is one tile */
    uint32_t slots, levels;                  /* a team has 2^levels threads */
    bool spread;                             /* over all the warps */
    bool plain;
    bool permuted; /* the index does not rise through a tile */
    int32_t table; /* where items' offsets are listed in shared memory; 0 if they step evenly */
    int32_t step;  /* from an item to the next, then */
    int32_t stage_start, stage_bytes; /* before any widening */
    int32_t slot_offsets[LF_MOST_SLOTS];
    lf_walk tile;
    lf_box box;
} lf_reduce_box_arguments;

/* The columns kernel cuts a tile into 2^this stripes. */
LF_INLINE uint32_t lf_column_levels(uint32_t length) {
    return (uint32_t)lf_log2_up(LF_MAXIMUM((length + LF_MOST_SLOTS - 1) / LF_MOST_SLOTS, LF_WARPS));
}

typedef struct lf_reduce_rows_arguments {
    lf_reduce_ends ends;
    uint32_t *arrivals;
    lf_divisor parts; /* blocks a row */
    uint32_t span;    /* tiles a block */

    lf_axes kept;
} lf_reduce_rows_arguments;

/* The first state of a segment that has several, one for each unit of 2^levels items. Such a
 * segment has at least half as many whole units as units, and at most one more. */
LF_INLINE int64_t lf_segment_slot(const lf_segments *segments, int32_t levels, int64_t segment,
                                  int64_t begin) {
    int64_t whole = begin >> levels;
    return whole + (segments->count < segments->items >> levels ? segment : whole);
}

/* A group of LF_MERGE units of a segment that has several. */
typedef struct lf_segment_group {
    uint64_t segment : 40;
    uint64_t group : 24;
} lf_segment_group;

typedef struct lf_reduce_segments_arguments {
    lf_reduce_ends ends;
    lf_partition partition;
    lf_segment_group *groups; /* partition.flags->counter counts them */
    int64_t strides[LF_OPERANDS];
} lf_reduce_segments_arguments;

/* One level of the tree: states 2^shift tiles apart are merged in groups, each into its first. */
typedef struct lf_reduce_merge_arguments {
    lf_reduce_ends ends;
    uint32_t shift;
    uint32_t lane_levels; /* a group takes 2^this lanes */
    int64_t tiles, groups_per_output, group_count;
    lf_axes kept;
    void *roots; /* unless null, takes each output's whole tree in place of the results */
    int64_t root_stride;
    /* With segments, the groups are listed, and the grid's warps stride through them. */
    lf_segments segments;
    const lf_segment_group *groups;
    const uint32_t *listed;
    int32_t unit_levels;
    uint32_t blocks;
} lf_reduce_merge_arguments;
