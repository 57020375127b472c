#include "ops/topk/plan.h"

#include "core/error.h"

#include <inttypes.h>

lf_status lf_topk_check_data(const lf_topk_plan *plan) {
    LF_TRY(lf_segments_check(&plan->segments, 0, plan->segments.count));
    for (int64_t index = 0; plan->each_k && index < plan->line_count; index++) {
        lf_topk_line line = lf_topk_line_at(plan, index);
        if (line.k < 0 || line.k > plan->k)
            return LF_FAIL(LF_ERROR_ARGUMENT,
                           "each_k holds %" PRId64 " at offset %" PRId64
                           ", outside 0 to the call's k of %" PRId64,
                           line.k, line.start.of[LF_TOPK_EACH_K] / (plan->wide_k ? 8 : 4), plan->k);
    }
    return LF_OK;
}
