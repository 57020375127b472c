/* Chooses the GPU kernel of a cast. */
#include "ops/cast/plan.h"

static lf_module table = {"cast_table_u8", (const char *const[]){"cast_table"}};
static lf_module narrow = {"cast_narrow_f32", (const char *const[]){"cast_narrow"}};
static lf_module wide = {"cast_wide_u64", (const char *const[]){"cast_wide"}};

static lf_map_kernel kernel_for(lf_cast_job job) {
    if (lf_cast_has_table(job, 32))
        return (lf_map_kernel){&table, LF_TABLE_QUADS};
    return lf_cast_is_narrow(job) ? (lf_map_kernel){&narrow, LF_NARROW_QUADS}
                                  : (lf_map_kernel){&wide, LF_WIDE_QUADS};
}

lf_status lf_cast_gpu(lf_context *context, const lf_map *map, lf_cast_job job) {
    lf_map_kernel kernel = kernel_for(job);
    lf_cast_plan plan;
    plan.job = job;
    plan.by_pairs = false;
    if (kernel.module == &narrow && lf_type_has_coder(job.to)) {
        plan.coder = lf_coder_for(job.to, job.rounding, job.saturate);
        plan.by_pairs = lf_pair_coder_for(job, &plan.coder, &plan.pair_coder);
    }
    return lf_map_gpu(context, map, kernel, &plan.map, sizeof plan);
}
