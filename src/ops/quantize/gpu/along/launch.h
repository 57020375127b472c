/* What the host's sides of the kernels along memory share. */
#pragma once

#include "ops/quantize/gpu/along/arguments.h"
#include "ops/quantize/gpu/job.h"
#include "ops/quantize/tuning.h"

typedef enum lf_along_kernel { LF_ALONG_DENSE, LF_ALONG_RUNS } lf_along_kernel;

lf_status lf_along_launch(lf_context *context, lf_along_kernel kernel, int64_t blocks,
                          int64_t shared_bytes, const void *arguments, size_t bytes);

/* Whether the scales follow each other in memory as the blocks do. */
bool lf_has_dense_scales(const lf_quantize_plan *plan);

/* Whether tiled scales have padding to write. */
bool lf_pads_scales(const lf_quantize_plan *plan);

/* How far a kernel prefetches ahead of its loads, in bytes. */
int32_t lf_bytes_ahead(const lf_processor *processor, bool backwards);
