/* The arguments of the kernels that sort rows and segments. */
#pragma once

#include "ops/common/gpu/divisor.h"
#include "ops/common/gpu/partition.h"
#include "ops/sort/gpu/rows/tuning.h"
#include "ops/sort/plan.h"

/* What all the kernels take. Operands are numbered as in the plan. */
typedef struct lf_sort_job {
    lf_sort_order order;
    char *data[LF_MOST_OPERANDS];
    lf_axis along;
    int64_t value_size;
    uint32_t key_size, value_unit; /* a value moves in units of 1, 2, 4 or 8 bytes */
    lf_payload payload;
    bool keys_alone;  /* the numbers are single words, and may be all that there is to move */
    bool partial;     /* the order looks at some of a key's bits only */
    uint32_t levels;  /* a tile has 2^this slots */
    uint32_t sources; /* places in shared memory */
    uint32_t stage, exchange;
} lf_sort_job;

/* A box has two axes of lines, and the sorted one. */
enum { LF_BOX_OUTER, LF_BOX_INNER, LF_BOX_ALONG, LF_SORT_BOX_AXES };

/* How the threads go through a box of one operand: the axis that is nearest in memory first. */
typedef struct lf_box_walk {
    lf_divisor extents[LF_SORT_BOX_AXES - 1];
    uint32_t axes[LF_SORT_BOX_AXES], slot_steps[LF_SORT_BOX_AXES];
    int64_t strides[LF_SORT_BOX_AXES];
} lf_box_walk;

typedef struct lf_rows_job {
    lf_sort_job job;
    lf_axes rest; /* the axes that a box lacks; there may be none */
    lf_axis box[LF_SORT_BOX_AXES];
    uint32_t extents[LF_SORT_BOX_AXES], cuts[LF_SORT_BOX_AXES];
    /* An item's row is item * reciprocal >> scale. ptxas 13.0 can miscompile a product's high word
     * if it is multiplied again in a loop, so this keeps to the low one. */
    uint32_t reciprocal, scale;
    uint32_t gap; /* a row's empty slots */
    lf_box_walk walks[LF_MOST_OPERANDS];
} lf_rows_job;

/* One tile's worth of a segment that has several. */
typedef struct lf_sort_run {
    int64_t begin, length; /* of the segment */
    int64_t start;         /* in it */
} lf_sort_run;

typedef struct lf_segments_job {
    lf_sort_job job;
    lf_segments segments;
    const lf_boundary *boundaries;
    lf_partition_flags *flags; /* its counter counts the runs */
    lf_sort_run *runs;
    char *spare_keys, *spare_values; /* dense */
} lf_segments_job;

/* Here the operands LF_KEYS and LF_VALUES are the spare copy, and a pass goes either way. */
typedef struct lf_merge_job {
    lf_sort_job job;
    lf_axes lines;
    int64_t tiles, tiles_in_line; /* of rows */
    const lf_partition_flags *flags;
    const lf_sort_run *runs; /* null for rows */
    uint32_t pass;
    bool drops_keys; /* the caller does not want them from the last pass */
} lf_merge_job;

/* What a block needs of static shared memory, at most. */
enum { LF_SORT_TABLE_BYTES = 7 << 10 };

/* The passes that make one run of a line's tiles. If they are odd, those start in the spare copy.
 */
LF_INLINE uint32_t lf_merge_passes(int64_t length, uint32_t levels) {
    return (uint32_t)LF_MAXIMUM(lf_log2_up(length) - (int)levels, 0);
}

/* Where a slot lies in shared memory. The gaps spread the threads' rows over the banks. */
LF_INLINE uint32_t lf_slot_place(uint32_t slot) { return slot + (slot >> LF_ROW_LEVELS); }
