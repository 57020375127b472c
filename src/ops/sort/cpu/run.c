#include "core/error.h"
#include "ops/sort/plan.h"

lf_status lf_sort_cpu(lf_context *, const lf_sort_plan *) {
    return LF_FAIL(LF_ERROR_ARGUMENT, "this back end cannot sort");
}
