/* Cuts rows into the pieces of pieces.h. */
#include "ops/quantize/gpu/job.h"
#include "ops/quantize/tuning.h"

static bool is_side_by_side(const lf_quantize_job *job) {
    int64_t bits = job->bits, all = job->plan.along.strides[LF_VALUES] | job->sheet.length;
    for (int32_t i = 0; i < job->plan.rows.count; i++)
        all |= job->plan.rows.axes[i].strides[LF_VALUES];
    return bits == 8 || (job->sheet.strides[LF_VALUES] == 1 && (all & 7) * bits % 8 == 0);
}

lf_status lf_queue_pieces(lf_context *context, const lf_quantize_plan *plan) {
    lf_pieces_arguments arguments = {};
    lf_quantize_job *job = &arguments.job;
    lf_quantize_job_start(plan, job);
    int64_t most = plan->dequantizes ? LF_UNSTAGED_PIECE_ITEMS : LF_PIECE_ITEMS;
    int64_t items = LF_MINIMUM(plan->block, most), parts = lf_divide_up(plan->block, items);
    int64_t blocks = items % LF_GROUP ? 1 : LF_MINIMUM(most / items, plan->blocks);
    if (plan->finds_scales)
        job->teams = LF_BLOCK >> lf_log2_up(parts);
    lf_quantize_job_cut(job, blocks, plan->finds_scales ? 1 : parts, blocks * items);
    arguments.block_items = (uint32_t)items;
    arguments.side_by_side = is_side_by_side(job);
    return lf_quantize_launch(
        context, plan->dequantizes ? LF_DEQUANTIZE_PIECES : LF_QUANTIZE_PIECES,
        lf_divide_up(job->total, job->teams),
        plan->dequantizes ? 0 : lf_staged_size(plan) * LF_BLOCK * LF_PIECE_ITEMS, &arguments,
        sizeof arguments);
}
