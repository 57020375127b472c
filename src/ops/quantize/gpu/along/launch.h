/* What the host's sides of the kernels along memory share. */
#pragma once

#include "ops/quantize/gpu/along/arguments.h"
#include "ops/quantize/gpu/job.h"
#include "ops/quantize/tuning.h"

typedef enum lf_along_kernel { LF_ALONG_DENSE, LF_ALONG_RAGGED, LF_ALONG_RUNS } lf_along_kernel;

lf_status lf_along_launch(lf_context *context, lf_along_kernel kernel, int64_t blocks,
                          int64_t shared_bytes, const void *arguments, size_t bytes);

/* Whether the scales follow each other in memory as the blocks do. */
bool lf_has_dense_scales(const lf_quantize_plan *plan);

/* Whether tiled scales have padding to write. */
bool lf_pads_scales(const lf_quantize_plan *plan);

/* Whether an axis goes on where a shorter one ends, in each operand that has every item. */
bool lf_continues(const lf_axis *outer, const lf_axis *inner);

/* Starts a job, with every axis in its sheet that only the scales keep apart from it. */
void lf_start_nest(const lf_quantize_plan *plan, lf_quantize_job *job, lf_sheet_axes *nest);
