#include "backend/context.h"
#include "core/error.h"
#include "ops/reduce/nulls.h"

typedef void kernel(const lf_reduce_plan *plan, const lf_flags *valid);

#define VARIANT(class, lane) kernel lf_reduce_reference_##class##_##lane;
#include "ops/reduce/variants.def"
#undef VARIANT

static kernel *const kernels[LF_CLASS_COUNT][LF_LANE_COUNT] = {
#define VARIANT(class, lane)                                                                       \
    [LF_CLASS_##class][LF_LANE_##lane] = lf_reduce_reference_##class##_##lane,
#include "ops/reduce/variants.def"
#undef VARIANT
};

lf_status lf_reduce_valid_reference(lf_context *context, const lf_reduce_plan *plan,
                                    const lf_flags *valid) {
    if (context->dry_run)
        return LF_OK;
    LF_TRY(lf_segments_check(&plan->segments, 0, plan->segments.count));
    kernels[plan->variant.accumulator][plan->variant.lane](plan, valid);
    return LF_OK;
}

lf_status lf_reduce_reference(lf_context *context, const lf_reduce_plan *plan) {
    return lf_reduce_valid_reference(context, plan, &(lf_flags){});
}
