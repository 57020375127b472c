#include "core/error.h"
#include "ops/sort/gpu/radix/radix.h"

lf_status lf_sort_gpu(lf_context *context, const lf_sort_plan *plan) {
    if (lf_radix_takes(plan))
        return lf_radix_sort(context, plan);
    return LF_FAIL(LF_ERROR_ARGUMENT, "this back end cannot sort");
}
