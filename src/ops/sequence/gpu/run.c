/* Plans and launches find first and run-length decode. */
#include "core/error.h"
#include "ops/common/gpu/header.h"
#include "ops/sequence/gpu/launch.h"

static const char *const kernel_names[] = {"difference_items", "difference_rows", "find_first",
                                           "decode_items"};
static lf_module modules[] = {{"sequence_items_u8", kernel_names},
                              {"sequence_items_u16", kernel_names},
                              {"sequence_items_u32", kernel_names},
                              {"sequence_items_u64", kernel_names}};
static lf_module runs_module = {"decode_runs_u32",
                                (const char *const[]){"measure_runs", "decode_values"}};

lf_status lf_sequence_launch(lf_context *context, int64_t size, int kernel, lf_grid grid,
                             const void *job, size_t bytes) {
    return lf_launch(context, &modules[lf_log2_up(size)], kernel, grid, job, bytes);
}

lf_status lf_find_gpu(lf_context *context, const lf_find_plan *plan) {
    lf_find_job job = {*plan};
    int64_t bytes = plan->bits ? plan->count.capacity / 8 + 2 : plan->count.capacity * plan->size;
    int64_t tiles = lf_divide_up(bytes + (int64_t)((uintptr_t)plan->items.data % 16),
                                 LF_FIND_BLOCK * LF_FIND_PIECES * 16);
    int64_t blocks =
        LF_MINIMUM(LF_MAXIMUM(tiles, 1), context->processor->info.units * LF_FIND_BLOCKS_PER_UNIT);
    lf_scratch scratch;
    LF_TRY(lf_scratch_get(context, (size_t)blocks * sizeof *job.firsts, &scratch));
    job.board = (lf_find_board *)((lf_scratch_header *)scratch.header)->arrivals;
    job.firsts = scratch.body;
    LF_TRY(lf_context_fault_word(context, &job.fault));
    return lf_sequence_launch(context, plan->size, LF_FIND_KERNEL, (lf_grid){blocks, LF_FIND_BLOCK},
                              &job, sizeof job);
}

static lf_status measure(lf_context *context, int64_t tiles, lf_decode_job *job) {
    job->chunk_tiles = lf_round_up(lf_divide_up(tiles, LF_MOST_CHUNKS), LF_UNMEASURED_TILES);
    job->chunks = (uint32_t)lf_divide_up(tiles, job->chunk_tiles);
    lf_scratch scratch;
    LF_TRY(lf_scratch_get(context, (size_t)(tiles + job->chunks) * sizeof(lf_run_tally), &scratch));
    job->tile_sums = scratch.body;
    job->chunk_sums = job->tile_sums + tiles;
    return lf_launch(context, &runs_module, LF_MEASURE_KERNEL,
                     (lf_grid){job->chunks, LF_SEQUENCE_BLOCK}, job, sizeof *job);
}

/* The host knows only the most that the costs can be. A share stays under 2^31 items. */
static int64_t count_shares(int64_t wave, int64_t tiles, lf_decode_job *job) {
    int64_t size = job->plan.value_size;
    if (!job->plan.values[LF_DECODED].data)
        return 1;
    job->tile_cost = lf_divide_up(LF_TILE_COST_BYTES, size);
    job->least_share = lf_divide_up(LF_LEAST_SHARE_BYTES, size);
    int64_t costs = job->plan.total.capacity + tiles * job->tile_cost;
    int64_t shares = LF_MINIMUM(lf_divide_up(costs, job->least_share), wave);
    return LF_MAXIMUM(shares, lf_divide_up(costs, 1 << 30));
}

lf_status lf_decode_gpu(lf_context *context, const lf_decode_plan *plan) {
    lf_decode_job job = {*plan, lf_value_form_of(plan->value_size, plan->value_alignment)};
    int64_t tiles = lf_divide_up(plan->count.capacity, LF_TILE_RUNS), size = plan->value_size;
    bool by_items =
        size == plan->value_alignment && size <= 8 && plan->values[LF_DECODED].stride == size;
    int64_t each = by_items ? LF_DECODE_BLOCKS_PER_UNIT : LF_WIDE_DECODE_BLOCKS_PER_UNIT;
    int64_t shares = count_shares(each * context->processor->info.units, tiles, &job);
    job.window = (uint32_t)LF_MINIMUM(
        LF_MAXIMUM(LF_MOST_MOVED_UNITS / 2 / job.form.by_units.value, 1), LF_TILE_RUNS);
    LF_TRY(lf_context_fault_word(context, &job.fault));
    if (tiles > LF_UNMEASURED_TILES)
        LF_TRY(measure(context, tiles, &job));
    if (by_items)
        return lf_sequence_launch(context, size, LF_DECODE_KERNEL,
                                  (lf_grid){shares, LF_SEQUENCE_BLOCK}, &job, sizeof job);
    return lf_launch(context, &runs_module, LF_DECODE_ANY_KERNEL,
                     (lf_grid){shares, LF_SEQUENCE_BLOCK}, &job, sizeof job);
}
