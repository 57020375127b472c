/* Tells whether the kernels of held.h take a plan, and queues one. */
#include "ops/quantize/gpu/along/launch.h"

#include <string.h>

/* The pieces that share a scale. Those that find it together are a power of two. */
static int64_t block_pieces(const lf_quantize_plan *plan) {
    int64_t pieces = lf_divide_up(plan->block, LF_PIECE);
    return plan->finds_scales ? 1LL << lf_log2_up(pieces) : pieces;
}

static int64_t row_pieces(const lf_quantize_plan *plan) {
    int64_t pieces = lf_divide_up(plan->along.length, LF_PIECE);
    return plan->finds_scales ? lf_round_up(pieces, block_pieces(plan)) : pieces;
}

static bool has_blocks_of_pieces(const lf_quantize_plan *plan) {
    int64_t step = plan->along.strides[LF_SCALES];
    if (plan->scaling.type == LF_E4M3FN)
        return plan->block == LF_PIECE / 2 && step >= 0 && step < INT32_MAX;
    return (plan->blocks == 1 || plan->block == block_pieces(plan) * LF_PIECE) &&
           (!plan->finds_scales || block_pieces(plan) <= LF_BLOCK);
}

static bool is_flat(const lf_quantize_job *job, int operand) {
    return job->sheet.length == 1 || job->sheet.strides[operand] == job->plan.along.length;
}

/* NVFP4's scales must come in aligned pairs too. */
static bool is_dense(const lf_quantize_plan *plan, const lf_quantize_job *job) {
    bool pairs =
        (uintptr_t)plan->scales % 2 == 0 && (plan->padded_columns || lf_has_dense_scales(plan));
    return plan->along.length == row_pieces(plan) * LF_PIECE && is_flat(job, LF_WIDE) &&
           (plan->rounding != LF_STOCHASTIC || is_flat(job, LF_INDEX)) &&
           ((uintptr_t)plan->wide | (uintptr_t)plan->values) % LF_WIDEST_ACCESS == 0 &&
           (plan->scaling.type != LF_E4M3FN || pairs);
}

/* For ragged rows. Staging costs most where short blocks start at any place. */
static bool beats_runs(const lf_quantize_plan *plan) {
    int64_t length = plan->along.length;
    bool fine = plan->block <= 2 * LF_PIECE && length % 4 != 0;
    int64_t percent = fine ? LF_LEAST_FINE_PERCENT : LF_LEAST_BUSY_PERCENT;
    return 100 * length >= percent * row_pieces(plan) * LF_PIECE &&
           (!plan->finds_scales || block_pieces(plan) <= LF_WARP);
}

bool lf_fits_held(const lf_quantize_plan *plan) {
    const int64_t *strides = plan->along.strides;
    if (plan->wide_type == LF_F64 || strides[LF_WIDE] != 1 || strides[LF_VALUES] != 1 ||
        (plan->rounding == LF_STOCHASTIC && strides[LF_INDEX] != 1) || !has_blocks_of_pieces(plan))
        return false;
    lf_quantize_job job;
    lf_sheet_axes nest;
    lf_start_nest(plan, &job, &nest);
    int64_t length = plan->along.length, pieces = row_pieces(plan);
    if (job.plan.rows.count > 0 || !is_flat(&job, LF_VALUES) || plan->row_count * pieces >= 1 << 30)
        return false;
    return is_dense(plan, &job) ||
           (length * job.bits % 8 == 0 && length < 1 << 30 && beats_runs(plan));
}

lf_status lf_queue_held(lf_context *context, const lf_quantize_plan *plan, bool backwards) {
    lf_held_arguments arguments = {.paired = plan->scaling.type == LF_E4M3FN};
    lf_start_nest(plan, &arguments.job, &arguments.nest);
    int64_t team = block_pieces(plan), in_row = row_pieces(plan), pieces = plan->row_count * in_row;
    int64_t blocks = lf_divide_up(pieces, LF_BLOCK), size = lf_staged_size(plan);
    int32_t way = backwards ? -1 : 1;
    bool dense = is_dense(plan, &arguments.job);
    arguments.pieces = (uint32_t)pieces;
    arguments.item_bytes = (uint32_t)size;
    arguments.first_piece = backwards ? (uint32_t)(blocks - 1) * LF_BLOCK : 0;
    arguments.step = (uint32_t)(way * LF_BLOCK);
    arguments.ahead = way * context->processor->info.units * LF_PREFETCH_AHEAD_BYTES;
    arguments.prefetch_origin = (uintptr_t)plan->wide_low - (uintptr_t)arguments.ahead;
    arguments.span = (uint64_t)(plan->wide_high - plan->wide_low);
    arguments.safe_span =
        (uint64_t)LF_MAXIMUM((int64_t)arguments.span - (LF_PIECE * size + LF_WIDEST_ACCESS - 1), 0);
    arguments.row_bytes = (uint32_t)(plan->along.length * arguments.job.bits / 8);
    arguments.team_level = (uint32_t)lf_log2_up(team);
    arguments.team_mask = plan->finds_scales ? (uint32_t)team - 1 : 0;
    arguments.row_pieces = lf_divisor_for((uint32_t)in_row);
    arguments.block_pieces = lf_divisor_for((uint32_t)team);
    bool shifts = team == 1 << arguments.team_level && (!dense || in_row % team == 0);
    arguments.dense_scales = lf_has_dense_scales(plan) && (shifts || team == pieces);
    arguments.scale_step = plan->padded_columns ? 1 : (uint32_t)plan->along.strides[LF_SCALES];
    arguments.reads_scales = !plan->finds_scales || plan->tensor_scale;
    arguments.pads = lf_pads_scales(plan);
    arguments.lowering =
        plan->rounding == LF_NEAREST_EVEN ? lf_lowering(lf_unpadded(plan->value_type)) : 1;
    arguments.raising = 1 / arguments.lowering;
    memset(arguments.last_piece, 0xFF, (size_t)(plan->along.length % LF_PIECE * size));
    return lf_along_launch(context, dense ? LF_ALONG_DENSE : LF_ALONG_RAGGED, blocks, 0, &arguments,
                           sizeof arguments);
}
