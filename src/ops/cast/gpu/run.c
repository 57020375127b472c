/* Chooses the GPU kernel of a cast. */
#include "ops/cast/plan.h"

static lf_module table = {"cast_table_u8", (const char *const[]){"cast_table"}};
static lf_module narrow = {"cast_narrow_f32", (const char *const[]){"cast_narrow"}};
static lf_module wide = {"cast_wide_u64", (const char *const[]){"cast_wide"}};

lf_status lf_cast_gpu(lf_context *context, lf_cast_plan *plan) {
    if (lf_cast_has_table(plan->job, 32))
        return lf_map_gpu(context, &table, 0, LF_TABLE_QUADS, &plan->map, sizeof *plan);
    if (lf_type_has_coder(plan->job.to))
        plan->coder = lf_coder_for(plan->job.to, plan->job.rounding, plan->job.saturate);
    if (lf_cast_is_narrow(plan->job))
        return lf_map_gpu(context, &narrow, 0, LF_NARROW_QUADS, &plan->map, sizeof *plan);
    return lf_map_gpu(context, &wide, 0, LF_WIDE_QUADS, &plan->map, sizeof *plan);
}
