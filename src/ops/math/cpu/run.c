/* Chooses the CPU kernel of a function's type. */
#include "ops/math/cpu/kernels.h"

LF_ISA_DECLARE(lf_math_kernels, lf_math_f16_u32);
LF_ISA_DECLARE(lf_math_kernels, lf_math_bf16_u32);

lf_status lf_math_cpu(lf_context *context, lf_map *map, const lf_math_job *job) {
    static const lf_math_kernels *const kernels[2][LF_ISA_COUNT] = {LF_ISA_LIST(lf_math_f16_u32),
                                                                    LF_ISA_LIST(lf_math_bf16_u32)};
    lf_map_run *run = kernels[job->type == LF_BF16][context->cpu.isa]->run;
    return lf_map_cpu(context, map, run, job, LF_MATH_COST);
}
