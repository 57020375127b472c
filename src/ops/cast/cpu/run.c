#include "ops/cast/cpu/kernels.h"

LF_ISA_DECLARE(lf_cast_route, lf_cast_narrow_f32);
LF_ISA_DECLARE(lf_cast_route, lf_cast_wide_u64);

lf_map_run *lf_cast_kernel(lf_isa isa, lf_cast_job job) {
    static const lf_cast_route *const routes[2][LF_ISA_COUNT] = {LF_ISA_LIST(lf_cast_wide_u64),
                                                                 LF_ISA_LIST(lf_cast_narrow_f32)};
    return routes[lf_cast_is_narrow(job)][isa]->run;
}
