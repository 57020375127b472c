/* A sweep deals the items of a loop nest to threads, with no division but at a thread's start. A
 * block's threads form a box, which takes some steps along one axis. With rows of 3:
 *
 *     rows 0-84      t0 t1 t2 | t3 t4 t5 | ... | t252 t253 t254     the first step
 *     rows 85-169    t0 t1 t2 | t3 t4 t5 | ... | t252 t253 t254     the second
 *
 * For host and device code. */
#pragma once

#include "ops/common/gpu/divisor.h"
#include "ops/gather/gpu/tuning.h"
#include "ops/gather/plan.h"

/* One more operand: the coordinate along an axis of the caller's choice. */
enum { LF_MARK = LF_MOST_OPERANDS, LF_SWEEP_OPERANDS };

typedef struct lf_sweep_axis {
    int64_t length, strides[LF_SWEEP_OPERANDS];
    uint32_t span;                     /* of a block, in all its steps */
    lf_divisor threads, tiles, period; /* a tile lasts for `period` blocks */
} lf_sweep_axis;

typedef struct lf_sweep {
    int32_t count, walked, along;
    uint32_t steps;
    uintptr_t origins[LF_SWEEP_OPERANDS];
    int32_t hops[LF_SWEEP_OPERANDS]; /* of a step; where they would not fit, there is one step */
    lf_sweep_axis axes[LF_MAX_RANK]; /* in the order of the threads, the fastest first */
} lf_sweep;

/* What every kernel that reads the caller's indices is given. */
typedef struct lf_index_source {
    int64_t length, step;
    lf_segments count;
    uint64_t *fault;
    bool wide, lenient;
} lf_index_source;

typedef struct lf_sweep_wish {
    uint32_t steps;      /* of a thread, at most */
    bool marks_row;      /* LF_MARK counts along the slice's innermost axis, and else `along` */
    uint32_t most_width; /* if not 0, the threads of a box that lie across `along`, at most */
    int64_t most_lines;  /* if not 0, likewise for all a block's steps */
    bool along_first;    /* neighbouring blocks follow each other along `along` */
} lf_sweep_wish;

/* The largest power of two up to `value`, or 0. */
LF_INLINE int64_t lf_power_within(int64_t value) { return 1LL << lf_log2_up(value + 1) >> 1; }

/* A launch refuses a grid that would need a larger one. */
LF_INLINE lf_divisor lf_clamped_divisor(int64_t value) {
    return lf_divisor_for((uint32_t)LF_MINIMUM(value, 1LL << 31));
}

/* Returns the number of blocks. */
int64_t lf_sweep_plan(const lf_processor *processor, const lf_index_plan *plan, lf_sweep_wish wish,
                      lf_sweep *sweep);

lf_status lf_index_source_from(lf_context *context, const lf_index_plan *plan,
                               lf_index_source *source);
