/* What the host's files of top-k on a GPU share. */
#pragma once

#include "backend/context.h"
#include "ops/topk/plan.h"

/* Whether a lane takes each line of a plan with no offsets, in whatever layout. */
bool lf_topk_suits_lanes(const lf_topk_plan *plan, bool across);

/* Whether a sort is quicker than the teams, whose time grows with the square of a large k. */
bool lf_topk_suits_sort(const lf_processor *processor, const lf_topk_plan *plan);

/* Asks for scratch, and queues the kernels. */
lf_status lf_topk_search(lf_context *context, const lf_topk_plan *plan, bool by_lanes);

/* Queues the kernel that takes each line's start from the dense indices of a sort. */
lf_status lf_topk_take_sorted(lf_context *context, const lf_topk_plan *plan, const int64_t *order);
