/* Chooses and queues the GPU kernels of a quantisation or a dequantisation. */
#include "core/error.h"
#include "ops/quantize/gpu/job.h"
#include "ops/quantize/tuning.h"

enum { PAST_ANY_TILE = 1 << 30, TILE_ALIGNMENT = 64, WIDEST_ACCESS = 16 };

static int64_t staged_size(const lf_quantize_plan *plan) {
    return plan->dequantizes ? 0 : LF_MINIMUM(lf_item_size(plan->wide_type), 4);
}

static bool takes_runs(const lf_quantize_plan *plan) {
    int64_t sheet = plan->rows.axes[plan->rows.count - 1].length * plan->along.length;
    return plan->along.strides[LF_VALUES] == 1 && lf_runs_along_memory(plan) &&
           (plan->rows.count == 1 || sheet >= LF_LEAST_SHEET_ITEMS);
}

/* The longest block that a kernel can read once, for both its scale and its values. */
static int64_t longest_block(const lf_processor *processor, const lf_quantize_plan *plan) {
    if (!takes_runs(plan))
        return (int64_t)LF_PIECE_TEAM * LF_PIECE_ITEMS;
    return LF_MINIMUM(processor->shared_bytes - (4 << 10), LF_STAGED_BLOCK_BYTES) /
           staged_size(plan);
}

/* Whether a sheet's rows follow each other in every operand that has one item for each. */
static bool is_flat(const lf_quantize_job *job) {
    const lf_axis *along = &job->plan.along;
    bool flat = true;
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        flat &= operand == LF_SCALES ||
                job->sheet.strides[operand] == along->length * along->strides[operand];
    return flat;
}

static bool rows_start_groups(const lf_quantize_job *job) {
    int64_t all = job->sheet.strides[LF_VALUES];
    for (int32_t i = 0; i < job->plan.rows.count; i++)
        all |= job->plan.rows.axes[i].strides[LF_VALUES];
    return all % LF_GROUP == 0;
}

/* Whether whole groups can be rounded and written, or read and written, with no further tests. */
static bool has_plain_groups(const lf_quantize_job *job) {
    const lf_quantize_plan *plan = &job->plan;
    if ((uintptr_t)plan->values % (job->bits & -job->bits) != 0)
        return false;
    if (!plan->dequantizes)
        return plan->rounding == LF_NEAREST_EVEN;
    int64_t drift = job->sheet.strides[LF_WIDE] - job->sheet.strides[LF_VALUES];
    for (const lf_axis *axis = plan->rows.axes; axis < plan->rows.axes + plan->rows.count; axis++)
        drift |= axis->strides[LF_WIDE] - axis->strides[LF_VALUES];
    return plan->wide_type != LF_F64 && plan->along.strides[LF_WIDE] == 1 &&
           drift % LF_GROUP == 0 && (uintptr_t)plan->wide % WIDEST_ACCESS == 0;
}

/* Rows in a stage keep their values' places within groups, and share one only if they are flat. */
static int64_t staged_pitch(const lf_quantize_job *job) {
    int64_t length = job->plan.along.length, least = length + LF_GROUP - 1;
    if (is_flat(job))
        return length;
    if (rows_start_groups(job))
        return lf_round_up(length, LF_GROUP);
    return least + ((job->sheet.strides[LF_VALUES] - least) & (LF_GROUP - 1));
}

static int64_t tile_items(const lf_processor *processor, const lf_quantize_plan *plan) {
    int64_t usual = plan->dequantizes ? LF_RUN_TILE_ITEMS : LF_RUN_TILE_BYTES / staged_size(plan);
    int64_t share = plan->row_count * plan->along.length / lf_busy_blocks(processor);
    return LF_MINIMUM(usual, lf_round_up(share + 1, LF_LEAST_RUN_TILE_ITEMS));
}

/* Gives the rows of a tile, having cut each into units that fit `items`. */
static int64_t cut_runs(lf_quantize_job *job, int64_t items) {
    const lf_quantize_plan *plan = &job->plan;
    int64_t most = LF_MINIMUM(items / plan->block, LF_RUN_TILE_SCALES);
    if (most == 0 && !plan->finds_scales) {
        int64_t parts = lf_divide_up(plan->block, items);
        items = lf_round_up(lf_divide_up(plan->block, parts), TILE_ALIGNMENT);
        lf_quantize_job_cut(job, 1, lf_divide_up(plan->block, items), items);
        return 1;
    }
    int64_t units = lf_divide_up(plan->blocks, LF_MAXIMUM(most, 1));
    int64_t blocks = lf_divide_up(plan->blocks, units);
    if (units > 1 && blocks > LF_GROUP)
        blocks = lf_round_up(blocks, LF_GROUP);
    lf_quantize_job_cut(job, blocks, 1, LF_MINIMUM(blocks * plan->block, plan->along.length));
    int64_t rows = LF_MINIMUM(items / staged_pitch(job), LF_RUN_TILE_SCALES / plan->blocks);
    return LF_MAXIMUM(LF_MINIMUM(rows, job->sheet.length), 1);
}

static lf_status queue_runs(lf_context *context, const lf_quantize_plan *plan, bool backwards) {
    lf_runs_arguments arguments = {.backwards = backwards};
    lf_quantize_job *job = &arguments.job;
    lf_quantize_job_start(plan, job);
    int64_t rows = cut_runs(job, tile_items(context->processor, plan));
    int64_t pitch = rows > 1 ? staged_pitch(job) : PAST_ANY_TILE / 2;
    int64_t block = LF_MINIMUM(plan->block, job->unit_items), scales = rows * job->unit_blocks;
    bool one_line = rows == 1 || is_flat(job);
    job->bands = lf_count_of(lf_divide_up(job->sheet.length, rows));
    job->teams = 1U << lf_log2_up(LF_MINIMUM(scales, LF_BLOCK));
    arguments.band_rows = (uint32_t)rows;
    arguments.pitch = lf_divisor_for((uint32_t)pitch);
    arguments.line = one_line ? lf_divisor_for(PAST_ANY_TILE) : arguments.pitch;
    arguments.block = lf_divisor_for((uint32_t)block);
    arguments.row_blocks = lf_divisor_for((uint32_t)job->unit_blocks);
    arguments.plain = one_line && has_plain_groups(job);
    arguments.regular = one_line && rows_start_groups(job) &&
                        (plan->block | plan->along.length) % LF_GROUP == 0 &&
                        (rows == 1 || plan->along.length % block == 0);
    int64_t places = lf_round_up((rows - 1) * pitch + job->unit_items + LF_GROUP - 1, LF_GROUP);
    arguments.table = (uint32_t)(places * staged_size(plan));
    int64_t tiles = plan->row_count / job->sheet.length * job->bands.value * job->units.value;
    return lf_quantize_launch(context, plan->dequantizes ? LF_DEQUANTIZE_RUNS : LF_QUANTIZE_RUNS,
                              tiles, arguments.table + scales * (int64_t)sizeof(lf_scale),
                              &arguments, sizeof arguments);
}

/* Whether neighbouring threads' values make up whole bytes, the same in each step along a row. */
static bool is_side_by_side(const lf_quantize_job *job, int64_t bits) {
    int64_t all = job->plan.along.strides[LF_VALUES] | job->sheet.length;
    for (int32_t i = 0; i < job->plan.rows.count; i++)
        all |= job->plan.rows.axes[i].strides[LF_VALUES];
    return bits == 8 || (job->sheet.strides[LF_VALUES] == 1 && (all & 7) * bits % 8 == 0);
}

static lf_status queue_pieces(lf_context *context, const lf_quantize_plan *plan) {
    lf_pieces_arguments arguments = {};
    lf_quantize_job *job = &arguments.job;
    lf_quantize_job_start(plan, job);
    int64_t items = LF_MINIMUM(plan->block, LF_PIECE_ITEMS),
            parts = lf_divide_up(plan->block, items);
    int64_t blocks = items % LF_GROUP ? 1 : LF_MINIMUM(LF_PIECE_ITEMS / items, plan->blocks);
    if (plan->finds_scales)
        job->teams = LF_BLOCK >> lf_log2_up(parts);
    lf_quantize_job_cut(job, blocks, plan->finds_scales ? 1 : parts, blocks * items);
    int64_t bits = lf_stored_bits(plan->value_type), stride = plan->along.strides[LF_VALUES];
    arguments.block_items = (uint32_t)items;
    arguments.by_bytes = stride != 1 && (stride & 7) * bits % 8 == 0;
    arguments.side_by_side = is_side_by_side(job, bits);
    return lf_quantize_launch(
        context, plan->dequantizes ? LF_DEQUANTIZE_PIECES : LF_QUANTIZE_PIECES,
        lf_divide_up(job->total, job->teams), staged_size(plan) * LF_BLOCK * LF_PIECE_ITEMS,
        &arguments, sizeof arguments);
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
    return takes_runs(&plan) ? queue_runs(context, &plan, twice || plan.finds_tensor_scale)
                             : queue_pieces(context, &plan);
}
