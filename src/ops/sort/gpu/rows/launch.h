/* What the host's files of the sort by rows share. */
#pragma once

#include "ops/sort/gpu/rows/job.h"

typedef enum lf_sort_kernel {
    LF_SORT_ROWS,
    LF_SORT_BOXES,
    LF_SORT_SEGMENTS,
    LF_MERGE_RUNS,
    LF_PARTITION_SEGMENTS
} lf_sort_kernel;

lf_module *lf_sort_module(const lf_sort_job *job);

/* With the largest tiles that fit the processor. */
lf_sort_job lf_sort_job_for(const lf_processor *processor, const lf_sort_plan *plan);

/* Divides shared memory for tiles of `slots`, whose lines have `level` at most. Returns its size.
 */
int32_t lf_sort_lay_out(lf_sort_job *job, lf_sort_kernel kernel, uint32_t slots, uint32_t level);

/* Queues the kernel that sorts lines of one length, or their runs. */
lf_status lf_sort_tiles(lf_context *context, const lf_sort_job *job, const lf_axes *lines);

enum { LF_PART_ALIGNMENT = 256 }; /* in scratch */

/* Makes an operand a dense array of lines. */
void lf_sort_redirect(lf_sort_job *job, lf_axes *lines, int operand, char *data);

/* These two take null for no segments. The second queues all the kernels. */
int64_t lf_sort_scratch_bytes(const lf_processor *processor, const lf_sort_job *job, int64_t lines,
                              const lf_segments *segments);
lf_status lf_sort_in_tiles(lf_context *context, const lf_sort_job *job, const lf_axes *lines,
                           const lf_segments *segments, lf_scratch scratch);
