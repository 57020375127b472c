/* A reduction on its way to the GPU. */
#pragma once

#include "ops/common/gpu/cutter.h"
#include "ops/reduce/gpu/arguments.h"
#include "ops/reduce/plan.h"

typedef struct lf_reduce_job {
    lf_context *context;
    const lf_reduce_plan *plan;
    lf_module *module;
    lf_reduce_ends ends;
    int64_t tiles; /* states from one output to the next */
    int32_t size, state_bytes;
    bool widens; /* items take twice their size in a stage */
} lf_reduce_job;

lf_reduce_job lf_reduce_gpu_job(lf_context *context, const lf_reduce_plan *plan);

/* Reduces the segments of a cutter or, if that is null, of the plan's offsets. */
lf_status lf_reduce_gpu_segments(lf_context *context, const lf_reduce_plan *plan,
                                 lf_cutter *cutter);

/* Queues the box kernel. It leaves tiles' states in `job->ends.states`, unless that is null. */
lf_status lf_reduce_launch_box(const lf_reduce_job *job);

/* Queues a launch for each level of a tree over `tiles` states. With none, it stores the results of
 * no items. */
lf_status lf_reduce_merge(const lf_reduce_job *job, lf_reduce_merge_arguments *arguments,
                          int64_t tiles);

lf_status lf_reduce_tiled(const lf_reduce_job *job);
