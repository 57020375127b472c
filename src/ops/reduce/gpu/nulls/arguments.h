/* The kernels of a module for nulls, and their arguments. */
#pragma once

#include "ops/reduce/gpu/arguments.h"
#include "ops/reduce/nulls.h"

typedef enum lf_nulls_kernel { LF_NULLS_AXES, LF_NULLS_SEGMENTS, LF_NULLS_MERGE } lf_nulls_kernel;

enum {
    LF_STEP_SLOTS = LF_SEGMENT_SLOTS, /* items that a thread loads at once */
    LF_MOST_STEP_LEVELS = 5,          /* it takes up to 2^this steps through a tile */
    LF_RECORD_BYTES = 16,             /* of a tile's record, beside its state */
};

/* From one item to another, in bytes and in bits: a flag of a byte has eight. */
typedef struct lf_distance {
    alignas(LF_CHUNK) int64_t value;
    int64_t flag;
} lf_distance;

typedef struct lf_masked_ends {
    lf_reduce_ends ends; /* its states are records; see merge.h */
    lf_distance stride;  /* along the innermost reduced axis */
    const uint8_t *flags;
    uint32_t first_bit;
    uint32_t flag_bits; /* of which any makes a flag set: 1, or all eight */
    bool neighbours;    /* values are, and so are flags */
    bool prefetches;
} lf_masked_ends;

/* What steps along a job's axes. A job that has a record, not outputs, has that record's number
 * and its first item's index in their places. */
enum { LF_CUT_STEPS = LF_FLAGS + 1, LF_JOB_OPERANDS };

typedef struct lf_job_axis {
    int64_t length;
    int64_t strides[LF_JOB_OPERANDS];
} lf_job_axis;

/* A job is a tile of an output. */
typedef struct lf_nulls_axes_arguments {
    lf_masked_ends masked;
    int64_t jobs;
    int64_t last_step;           /* along the cut axis, */
    int32_t length, last_length; /* where a tile may be shorter */
    uint32_t lane_levels, step_levels;
    int32_t axis_count;
    lf_job_axis axes[LF_MAX_RANK + 1]; /* innermost first */
    lf_axes reduced;                   /* its flags' strides are in bits */
} lf_nulls_axes_arguments;

/* LF_WARP tiles of an output that has several. */
typedef struct lf_tile_group {
    int64_t output, first;
} lf_tile_group;

typedef struct lf_nulls_segments_arguments {
    lf_masked_ends masked;
    lf_partition partition;
    lf_tile_group *groups; /* partition.flags->counter counts them */
    int64_t strides[LF_OPERANDS];
} lf_nulls_segments_arguments;

typedef struct lf_nulls_merge_arguments {
    lf_reduce_ends ends;
    int64_t tiles, groups_per_output, group_count;
    lf_segments segments; /* with these, the groups are listed */
    const lf_tile_group *groups;
    const uint32_t *listed;
    uint32_t blocks;
    lf_axes kept;
} lf_nulls_merge_arguments;
