/* Tells whether the kernel of dense.h takes a plan, and queues it. */
#include "ops/quantize/gpu/along/launch.h"

static bool is_dense(const lf_quantize_plan *plan, int operand) {
    const lf_axis *sheet = &plan->rows.axes[0];
    return plan->along.strides[operand] == 1 &&
           (sheet->length == 1 || sheet->strides[operand] == plan->along.length);
}

/* Whether teams can find the scales, or each piece reads one. NVFP4's come in aligned pairs. */
static bool has_piece_scales(const lf_quantize_plan *plan) {
    int64_t block = plan->block, team = block / LF_PIECE;
    if (plan->scaling.type == LF_E4M3FN)
        return block == LF_PIECE / 2 && (uintptr_t)plan->scales % 2 == 0 &&
               (plan->padded_columns || lf_has_dense_scales(plan));
    bool whole = team <= LF_BLOCK && (team & (team - 1)) == 0 && plan->along.length % block == 0;
    return block % LF_PIECE == 0 && (whole || !plan->finds_scales);
}

bool lf_fits_dense(const lf_quantize_plan *plan) {
    int64_t length = plan->along.length;
    return plan->rows.count == 1 && plan->wide_type != LF_F64 && is_dense(plan, LF_WIDE) &&
           is_dense(plan, LF_VALUES) &&
           (plan->rounding != LF_STOCHASTIC || is_dense(plan, LF_INDEX)) &&
           ((uintptr_t)plan->wide | (uintptr_t)plan->values) % LF_WIDEST_ACCESS == 0 &&
           length % LF_PIECE == 0 && plan->row_count * length / LF_PIECE < 1 << 30 &&
           has_piece_scales(plan);
}

lf_status lf_queue_dense(lf_context *context, const lf_quantize_plan *plan, bool backwards) {
    lf_dense_arguments arguments = {.paired = plan->block < LF_PIECE};
    lf_quantize_job *job = &arguments.job;
    lf_quantize_job_start(plan, job);
    int64_t row_pieces = plan->along.length / LF_PIECE, pieces = plan->row_count * row_pieces;
    int64_t team = lf_divide_up(plan->block, LF_PIECE), blocks = lf_divide_up(pieces, LF_BLOCK);
    arguments.pieces = (uint32_t)pieces;
    arguments.row_pieces = lf_divisor_for((uint32_t)row_pieces);
    arguments.block_pieces = lf_divisor_for((uint32_t)team);
    arguments.team_level = (uint32_t)lf_log2_up(team);
    arguments.team_mask = plan->finds_scales ? (uint32_t)team - 1 : 0;
    arguments.last_team = arguments.pieces - 1 - arguments.team_mask;
    arguments.piece_bytes = (uint32_t)(LF_PIECE * lf_staged_size(plan));
    arguments.reads_scales = !plan->finds_scales || plan->tensor_scale;
    bool whole = team == 1 << arguments.team_level && row_pieces % team == 0;
    arguments.dense_scales = lf_has_dense_scales(plan) && (whole || team == pieces);
    arguments.pads = lf_pads_scales(plan);
    int64_t ahead =
        lf_bytes_ahead(context->processor, backwards) / (LF_PIECE * lf_staged_size(plan));
    arguments.first_piece = backwards ? (uint32_t)(blocks - 1) * LF_BLOCK : 0;
    arguments.step = (uint32_t)(backwards ? -LF_BLOCK : LF_BLOCK);
    arguments.ahead = (uint32_t)ahead;
    arguments.prefetched = ahead ? (uint32_t)pieces : 0;
    return lf_along_launch(context, LF_ALONG_DENSE, blocks, 0, &arguments, sizeof arguments);
}
