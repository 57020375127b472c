/* What the host's files of top-k on a GPU share. */
#pragma once

#include "backend/context.h"
#include "ops/topk/gpu/job.h"

static inline bool lf_topk_has_offsets(const lf_topk_plan *plan) {
    return plan->segments.offsets && !plan->segments.counted;
}

lf_status lf_topk_job_for(lf_context *context, const lf_topk_plan *plan, lf_topk_job *job);

/* Whether a sort is quicker than the teams, which make a pass for each window of ranks. */
bool lf_topk_suits_sort(const lf_processor *processor, const lf_topk_plan *plan);

/* Whether it is quicker still to gather candidates, and sort those. If so, sets the job's parts and
 * their room, which the caller provides. */
bool lf_topk_plan_gathering(const lf_context *context, lf_topk_job *job);

/* These queue kernels, and the two in the middle ask for scratch. */
lf_status lf_topk_by_lanes(lf_context *context, const lf_topk_job *job);
lf_status lf_topk_search(lf_context *context, lf_topk_job *job);
lf_status lf_topk_gather(lf_context *context, lf_topk_job *job);
lf_status lf_topk_take_sorted(lf_context *context, const lf_topk_job *job);
