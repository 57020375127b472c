/* Cuts blocks that run along memory into tiles. See runs.h. */
#include "backend/scratch.h"
#include "core/error.h"
#include "ops/quantize/gpu/along/launch.h"

enum { DECLARED_BYTES = 1 << 10 }; /* of shared memory beside the stage, at most */
enum { PAST_ANY_TILE = 1 << 30, TILE_ALIGNMENT = 64, CHUNK = LF_WIDEST_ACCESS };

bool lf_fits_runs(const lf_quantize_plan *plan) {
    if (plan->dequantizes || plan->along.strides[LF_VALUES] != 1 || !lf_runs_along_memory(plan))
        return false;
    lf_runs_arguments arguments;
    lf_start_nest(plan, &arguments.job, &arguments.nest);
    return arguments.job.plan.rows.count == 0 ||
           arguments.job.sheet.length * plan->along.length >= LF_LEAST_SHEET_ITEMS;
}

/* Rows in a stage keep their values' places within groups, and share one only if they are flat.
 * Under stochastic rounding, the same goes for pieces. */
static int64_t staged_pitch(const lf_quantize_job *job) {
    int64_t unit = job->plan.rounding == LF_STOCHASTIC ? LF_PIECE : LF_GROUP;
    int64_t length = job->plan.along.length, least = length + unit - 1;
    if (lf_continues(&job->sheet, &job->plan.along))
        return length;
    if (lf_row_strides(job, LF_VALUES) % unit == 0)
        return lf_round_up(length, unit);
    return least + ((job->sheet.strides[LF_VALUES] - least) & (unit - 1));
}

static int64_t stage_bytes(const lf_quantize_plan *plan, int64_t items) {
    int64_t chunks = lf_round_up(items + LF_PIECE - 1, LF_PIECE) * lf_staged_size(plan) / CHUNK;
    return (chunks + chunks / LF_STAGE_LINE) * CHUNK;
}

/* The longest block that one tile takes. */
static int64_t longest_staged(const lf_processor *processor, const lf_quantize_plan *plan) {
    int64_t bytes = LF_MINIMUM(processor->shared_bytes - DECLARED_BYTES, LF_STAGED_BLOCK_BYTES);
    return bytes * LF_STAGE_LINE / (LF_STAGE_LINE + 1) / lf_staged_size(plan);
}

static int64_t most_parts(const lf_processor *processor) {
    return LF_MINIMUM((int64_t)processor->info.units * LF_BOARD_PARTS_PER_UNIT, LF_BLOCK);
}

/* The pass that finds a tensor scale has the call's scratch, and leaves none for a board. */
int64_t lf_longest_run(const lf_processor *processor, const lf_quantize_plan *plan) {
    int64_t part = LF_RUN_TILE_BYTES * LF_STAGE_LINE / (LF_STAGE_LINE + 1) / lf_staged_size(plan);
    return plan->finds_tensor_scale ? longest_staged(processor, plan)
                                    : part * most_parts(processor);
}

/* As many as fit with their scales, or fewer if that keeps the whole device busy. */
static int64_t tile_items(const lf_processor *processor, const lf_quantize_plan *plan) {
    int64_t block = LF_MINIMUM(plan->along.length / plan->blocks, 1 << 16);
    int64_t eighths = block * lf_staged_size(plan) * (LF_STAGE_LINE + 1) +
                      (int64_t)sizeof(lf_scale) * LF_STAGE_LINE;
    int64_t usual = (int64_t)LF_RUN_TILE_BYTES * LF_STAGE_LINE * block / eighths;
    int64_t share = plan->row_count * plan->along.length / lf_busy_blocks(processor);
    return LF_MINIMUM(usual, lf_round_up(share + 1, LF_LEAST_RUN_TILE_ITEMS));
}

/* Gives the rows of a tile, having cut each into units that fit one. Where it costs little,
 * tiles are whole pieces. */
static int64_t cut_runs(const lf_processor *processor, lf_quantize_job *job) {
    const lf_quantize_plan *plan = &job->plan;
    int64_t items = tile_items(processor, plan), most = items / plan->block;
    if (plan->block > (plan->finds_scales ? longest_staged(processor, plan) : items)) {
        int64_t parts = lf_divide_up(plan->block, items);
        parts = plan->finds_scales ? LF_MINIMUM(parts, most_parts(processor)) : parts;
        items = lf_round_up(lf_divide_up(plan->block, parts), TILE_ALIGNMENT);
        lf_quantize_job_cut(job, 1, lf_divide_up(plan->block, items), items);
        return 1;
    }
    int64_t units = lf_divide_up(plan->blocks, LF_MAXIMUM(most, 1));
    int64_t blocks = lf_divide_up(plan->blocks, units);
    if (units > 1 && blocks >= 2 * TILE_ALIGNMENT)
        blocks = lf_round_up(blocks, LF_GROUP);
    lf_quantize_job_cut(job, blocks, 1, LF_MINIMUM(blocks * plan->block, plan->along.length));
    int64_t rows = units > 1 ? 1 : items / staged_pitch(job);
    if (rows >= 4 * LF_PIECE)
        rows -= rows % LF_PIECE;
    return LF_MAXIMUM(LF_MINIMUM(rows, job->sheet.length), 1);
}

static uint32_t starts_in(int64_t pitch, int64_t length, int64_t block) {
    uint32_t starts = 0;
    for (int64_t row = 0; row < LF_PIECE; row += pitch)
        for (int64_t column = 0; column < length && row + column < LF_PIECE; column += block)
            starts |= 1U << (row + column);
    return starts;
}

/* A team is as large as the tile's scales allow, while each member has a few chunks to read. */
static uint32_t team_level(const lf_quantize_plan *plan, int64_t scales, int64_t block) {
    int64_t chunks = block * lf_staged_size(plan) / CHUNK;
    uint32_t level = 0;
    while (plan->finds_scales && scales << (level + 1) <= LF_BLOCK && chunks >> (level + 1) >= 2)
        level++;
    return level;
}

lf_status lf_queue_runs(lf_context *context, const lf_quantize_plan *plan, bool backwards) {
    lf_runs_arguments arguments = {.backwards = backwards};
    lf_quantize_job *job = &arguments.job;
    lf_start_nest(plan, &arguments.job, &arguments.nest);
    int64_t rows = cut_runs(context->processor, job), length = plan->along.length;
    int64_t pitch = rows > 1 ? staged_pitch(job) : PAST_ANY_TILE / 2;
    int64_t block = LF_MINIMUM(plan->block, job->unit_items), scales = rows * job->unit_blocks;
    bool one_line = rows == 1 || lf_continues(&job->sheet, &plan->along);
    job->bands = lf_count_of(lf_divide_up(job->sheet.length, rows));
    arguments.band_rows = (uint32_t)rows;
    arguments.pitch = lf_divisor_for((uint32_t)pitch);
    arguments.line = one_line ? lf_divisor_for(PAST_ANY_TILE) : arguments.pitch;
    arguments.block = lf_divisor_for((uint32_t)block);
    arguments.row_blocks = lf_divisor_for((uint32_t)job->unit_blocks);
    arguments.block_starts = starts_in(LF_PIECE, LF_PIECE, block);
    arguments.row_starts = starts_in(pitch, length, block);
    arguments.team_level = team_level(plan, scales, block);
    arguments.table = (uint32_t)stage_bytes(plan, (rows - 1) * pitch + job->unit_items);
    arguments.copies = plan->wide_type != LF_F64 && plan->along.strides[LF_WIDE] == 1;
    arguments.whole_chunks =
        (lf_row_strides(job, LF_VALUES) | plan->block | length) * lf_staged_size(plan) % CHUNK == 0;
    arguments.plain = (uintptr_t)plan->values % LF_WIDEST_ACCESS == 0 &&
                      (rows == 1 || (pitch == length && job->sheet.strides[LF_VALUES] == length));
    arguments.dense_scales = lf_has_dense_scales(plan);
    arguments.pads = lf_pads_scales(plan);
    int64_t tiles = plan->row_count / job->sheet.length * job->bands.value * job->units.value;
    if (plan->finds_scales && job->parts.value > 1) {
        lf_scratch scratch;
        LF_TRY(lf_scratch_get(context, (size_t)tiles * sizeof(uint64_t), &scratch));
        LF_TRY(lf_zero(context, scratch.body, (size_t)tiles * sizeof(uint64_t)));
        arguments.ahead = (uint32_t)(context->processor->info.units * LF_BOARD_AHEAD_BYTES);
        arguments.board = scratch.body;
        arguments.team_level = (uint32_t)lf_log2_up(LF_BLOCK);
    }
    return lf_along_launch(context, LF_ALONG_RUNS, tiles,
                           arguments.table + scales * (int64_t)sizeof(lf_scale), &arguments,
                           sizeof arguments);
}
