#pragma once

#include "ops/common/gpu/cutter.h"
#include "ops/reduce/nulls.h"

/* Reduces the segments of a cutter or, if that is null, of the plan's offsets. */
lf_status lf_reduce_valid_segments(lf_context *context, const lf_reduce_plan *plan,
                                   const lf_flags *valid, lf_cutter *cutter);
