/* The back ends that have no kernels yet. */
#include "core/error.h"
#include "ops/sequence/plan.h"

lf_status lf_difference_cpu(lf_context *context, const lf_difference_plan *plan) {
    return lf_difference_reference(context, plan);
}
lf_status lf_find_cpu(lf_context *context, const lf_find_plan *plan, int64_t *index) {
    return lf_find_reference(context, plan, index);
}
lf_status lf_decode_cpu(lf_context *context, const lf_decode_plan *plan, lf_run_tally *tally) {
    return lf_decode_reference(context, plan, tally);
}
lf_status lf_difference_gpu(lf_context *, const lf_difference_plan *) {
    return LF_FAIL(LF_ERROR_UNAVAILABLE, "adjacent difference has no GPU kernel");
}
lf_status lf_find_gpu(lf_context *, const lf_find_plan *) {
    return LF_FAIL(LF_ERROR_UNAVAILABLE, "find first has no GPU kernel");
}
lf_status lf_decode_gpu(lf_context *, const lf_decode_plan *) {
    return LF_FAIL(LF_ERROR_UNAVAILABLE, "run-length decode has no GPU kernel");
}
