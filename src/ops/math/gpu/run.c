/* Chooses the GPU module of a function's type. */
#include "ops/math/plan.h"

static const char *const kernel_names[LF_MODULE_KERNELS] = {"math"};
static lf_module f16 = {"math_f16_u32", kernel_names}, bf16 = {"math_bf16_u32", kernel_names};

lf_status lf_math_gpu(lf_context *context, const lf_map *map, lf_math_job job) {
    lf_math_plan plan;
    plan.job = job;
    lf_map_kernel kernel = {job.type == LF_F16 ? &f16 : &bf16, LF_MATH_QUADS};
    return lf_map_gpu(context, map, kernel, &plan.map, sizeof plan);
}
