#include "ops/topk/plan.h"

lf_status lf_topk_cpu(lf_context *context, const lf_topk_plan *plan) {
    return lf_topk_reference(context, plan);
}
