/* Cuts blocks that run along memory into tiles. See runs.h. */
#include "ops/quantize/gpu/job.h"
#include "ops/quantize/tuning.h"

enum { PAST_ANY_TILE = 1 << 30, TILE_ALIGNMENT = 64 };

/* Whether a sheet's rows follow each other in every operand that has one item for each. */
static bool is_flat(const lf_quantize_job *job) {
    const lf_axis *along = &job->plan.along;
    bool flat = true;
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        flat &= operand == LF_SCALES ||
                job->sheet.strides[operand] == along->length * along->strides[operand];
    return flat;
}

/* Whether whole groups can be rounded and written with no further tests. */
static bool has_plain_groups(const lf_quantize_job *job) {
    const lf_quantize_plan *plan = &job->plan;
    return (uintptr_t)plan->values % (job->bits & -job->bits) == 0 &&
           plan->rounding == LF_NEAREST_EVEN;
}

/* Rows in a stage keep their values' places within groups, and share one only if they are flat. */
static int64_t staged_pitch(const lf_quantize_job *job) {
    int64_t length = job->plan.along.length, least = length + LF_GROUP - 1;
    if (is_flat(job))
        return length;
    if (lf_row_strides(job, LF_VALUES) % LF_GROUP == 0)
        return lf_round_up(length, LF_GROUP);
    return least + ((job->sheet.strides[LF_VALUES] - least) & (LF_GROUP - 1));
}

static int64_t tile_items(const lf_processor *processor, const lf_quantize_plan *plan) {
    int64_t usual = LF_RUN_TILE_BYTES / lf_staged_size(plan);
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
    if (units > 1 && blocks >= TILE_ALIGNMENT)
        blocks = lf_round_up(blocks, LF_GROUP);
    lf_quantize_job_cut(job, blocks, 1, LF_MINIMUM(blocks * plan->block, plan->along.length));
    int64_t rows = LF_MINIMUM(items / staged_pitch(job), LF_RUN_TILE_SCALES / plan->blocks);
    return LF_MAXIMUM(LF_MINIMUM(rows, job->sheet.length), 1);
}

lf_status lf_queue_runs(lf_context *context, const lf_quantize_plan *plan, bool backwards) {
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
    arguments.regular = one_line && lf_row_strides(job, LF_VALUES) % LF_GROUP == 0 &&
                        (plan->block | plan->along.length) % LF_GROUP == 0 &&
                        (rows == 1 || plan->along.length % block == 0);
    int64_t places = lf_round_up((rows - 1) * pitch + job->unit_items + LF_GROUP - 1, LF_GROUP);
    arguments.table = (uint32_t)(places * lf_staged_size(plan));
    int64_t tiles = plan->row_count / job->sheet.length * job->bands.value * job->units.value;
    return lf_quantize_launch(context, LF_QUANTIZE_RUNS, tiles,
                              arguments.table + scales * (int64_t)sizeof(lf_scale), &arguments,
                              sizeof arguments);
}
