/* Chooses the GPU's sort of a plan. */
#include "ops/sort/gpu/radix/radix.h"
#include "ops/sort/gpu/rows/rows.h"

lf_status lf_sort_gpu(lf_context *context, const lf_sort_plan *plan) {
    return lf_radix_takes(plan) ? lf_radix_sort(context, plan) : lf_sort_rows(context, plan);
}
