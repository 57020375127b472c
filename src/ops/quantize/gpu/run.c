/* Chooses and queues the GPU kernels of a quantisation or a dequantisation. */
#include "core/error.h"
#include "ops/quantize/gpu/job.h"
#include "ops/quantize/tuning.h"

/* The longest block that a kernel can read once, for both its scale and its values. */
static int64_t longest_block(const lf_processor *processor, const lf_quantize_plan *plan) {
    return lf_fits_runs(plan) ? lf_longest_run(processor, plan)
                              : (int64_t)LF_PIECE_TEAM * LF_PIECE_ITEMS;
}

/* The first kernel that takes the plan is the quickest. */
static lf_status queue_pass(lf_context *context, const lf_quantize_plan *plan, bool backwards) {
    lf_status status;
    if (lf_scatters_scales(plan) && lf_try_turn(context, plan, &status))
        return status;
    if (plan->dequantizes) {
        if (lf_try_spread(context, plan, &status))
            return status;
    } else if (lf_fits_held(plan)) {
        return lf_queue_held(context, plan, backwards);
    } else if (lf_fits_runs(plan)) {
        return lf_queue_runs(context, plan, backwards);
    } else if (lf_try_columns(context, plan, &status)) {
        return status;
    }
    return lf_try_turn(context, plan, &status) ? status : lf_queue_pieces(context, plan);
}

lf_status lf_quantize_gpu(lf_context *context, const lf_quantize_plan *given) {
    lf_quantize_plan plan = *given;
    bool empty = plan.row_count == 0 || plan.along.length == 0;
    bool spans_rows = plan.per_tensor && plan.row_count > 1;
    bool twice = plan.finds_scales &&
                 (empty || spans_rows || plan.block > longest_block(context->processor, &plan));
    if (plan.finds_tensor_scale)
        LF_TRY(lf_quantize_find(context, &plan, LF_TENSOR_SCALE));
    if (twice)
        LF_TRY(lf_quantize_find(context, &plan, plan.per_tensor ? LF_ONE_SCALE : LF_BLOCK_SCALES));
    if (empty)
        return LF_OK;
    plan.finds_scales &= !twice;
    return queue_pass(context, &plan, twice || plan.finds_tensor_scale);
}
