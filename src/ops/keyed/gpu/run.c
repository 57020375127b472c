#include "core/error.h"
#include "ops/keyed/plan.h"
#include "ops/reduce/nulls.h"

lf_status lf_reduce_by_key_gpu(lf_context *, const lf_keyed_reduction *) {
    return LF_FAIL(LF_ERROR_UNAVAILABLE, "no GPU kernel reduces by key");
}

lf_status lf_scan_by_key_gpu(lf_context *, const lf_keyed_scan *) {
    return LF_FAIL(LF_ERROR_UNAVAILABLE, "no GPU kernel scans by key");
}

lf_status lf_reduce_valid_gpu(lf_context *, const lf_reduce_plan *, const lf_flags *) {
    return LF_FAIL(LF_ERROR_UNAVAILABLE, "no GPU kernel takes nulls");
}
