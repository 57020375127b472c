/* A scan on its way to the GPU. */
#pragma once

#include "ops/common/gpu/cutter.h"
#include "ops/scan/gpu/arguments.h"

typedef struct lf_scan_job {
    lf_context *context;
    const lf_scan_plan *plan;
    lf_module *module;
    lf_scan_ends ends;
    int32_t sizes[2], lane_bytes;
} lf_scan_job;

/* Whether each output item can take its input item's place in shared memory. */
bool lf_scan_shares_stage(const lf_scan_job *job);

/* Readies `job->ends` for a launch of `blocks` blocks over lines of `tiles` tiles. */
lf_status lf_scan_prepare_board(lf_scan_job *job, int64_t blocks, int64_t tiles, int radix);

/* Fills in the teams, given the box. `quickly` is for inputs so small that a full search would take
 * longer than it saves. Returns whether the kernel needs the pieces' totals. */
bool lf_scan_choose_teams(const lf_scan_job *job, bool tiled, bool quickly,
                          lf_scan_box_arguments *arguments);

lf_status lf_scan_boxes(lf_scan_job *job);

/* Scans the segments of a cutter. */
lf_status lf_scan_gpu_segments(lf_context *context, const lf_scan_plan *plan, lf_cutter *cutter);
