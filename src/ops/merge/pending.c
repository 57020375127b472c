/* The back ends that have no kernels yet. */
#include "core/error.h"
#include "ops/merge/plan.h"

lf_status lf_merge_cpu(lf_context *context, const lf_merge_plan *plan) {
    return lf_merge_reference(context, plan);
}
lf_status lf_search_cpu(lf_context *context, const lf_search_plan *plan) {
    return lf_search_reference(context, plan);
}
lf_status lf_merge_gpu(lf_context *, const lf_merge_plan *) {
    return LF_FAIL(LF_ERROR_UNAVAILABLE, "merge has no GPU kernel");
}
lf_status lf_search_gpu(lf_context *, const lf_search_plan *) {
    return LF_FAIL(LF_ERROR_UNAVAILABLE, "search has no GPU kernel");
}
