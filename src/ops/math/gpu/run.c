/* Chooses the GPU module of a function's type. */
#include "ops/math/plan.h"

static const char *const kernel_names[LF_MODULE_KERNELS] = {"math"};
static lf_module f16 = {"math_f16_u32", kernel_names}, bf16 = {"math_bf16_u32", kernel_names};

lf_status lf_math_gpu(lf_context *context, lf_math_plan *plan) {
    return lf_map_gpu(context, plan->job.type == LF_F16 ? &f16 : &bf16, 0, LF_MATH_QUADS,
                      &plan->map, sizeof *plan);
}
