/* Plans and launches a merge. */
#include "core/error.h"
#include "ops/merge/gpu/launch.h"

lf_module *lf_merge_module(uint32_t key_size) {
    static const char *const names[] = {"merge_paths", "merge_tiles", "search_directly",
                                        "search_table", "search_samples"};
    static lf_module modules[] = {{"merge_keys_u8", names},
                                  {"merge_keys_u16", names},
                                  {"merge_keys_u32", names},
                                  {"merge_keys_u64", names}};
    return &modules[lf_log2_up(key_size)];
}

/* Each step leaves open no more than the next can settle. The long ones are multiples of a tile. */
static void plan_steps(int64_t lanes, lf_merge_job *job) {
    int64_t range = LF_MINIMUM(job->plan.counts[0].capacity, job->plan.counts[1].capacity);
    int64_t ways = lanes + 1, step = job->tile_items;
    job->lane_bits = (uint32_t)lf_log2_up(lanes);
    while (step * ways <= range)
        step *= ways;
    while (step > 1 && lf_divide_up(step, ways) * ways > range)
        step = lf_divide_up(step, ways);
    for (;; step = lf_divide_up(step, ways)) {
        job->steps[job->step_count++] = step;
        if (step == 1)
            break;
    }
}

static void choose_value_ways(lf_merge_job *job) {
    const lf_line *values = job->plan.values;
    int64_t size = job->plan.value_size;
    bool dense = true;
    for (int run = LF_FIRST_RUN; run <= LF_SECOND_RUN; run++)
        dense &= values[run].stride == size || job->plan.counts[run].capacity < 2;
    job->prefetched_size = dense && size <= LF_PREFETCHED_VALUE_BYTES ? (uint32_t)size : 0;
    if (dense && values[LF_MERGED].stride == size && size == job->plan.value_alignment)
        job->dense_size = (uint32_t)size;
}

static lf_status find_paths(lf_context *context, int64_t tiles, lf_merge_job *job) {
    enum { TEAMS = LF_MERGE_BLOCK / LF_FEW_PATH_LANES };
    lf_scratch scratch;
    int64_t blocks = lf_divide_up(tiles + 1, TEAMS);
    LF_TRY(lf_scratch_get(context, (size_t)blocks * TEAMS * sizeof *job->starts, &scratch));
    job->starts = scratch.body;
    plan_steps(LF_FEW_PATH_LANES, job);
    return lf_launch(context, lf_merge_module(job->plan.key_size), LF_PATHS_KERNEL,
                     (lf_grid){blocks, LF_MERGE_BLOCK}, job, sizeof *job);
}

/* One wave of blocks, which find their own paths, takes all but a large merge. There, blocks that
 * are brief keep the reads and writes close together, which memory is quicker at. */
lf_status lf_merge_gpu(lf_context *context, const lf_merge_plan *plan) {
    lf_merge_job job = {*plan, lf_value_form_of(plan->value_size, plan->value_alignment)};
    int64_t total = plan->counts[LF_MERGED].capacity, units = context->processor->info.units;
    int64_t tile = (int64_t)LF_MERGE_BLOCK * LF_MERGE_EACH(plan->key_size);
    int64_t shared =
        2 * (int64_t)lf_merge_stage_bytes(plan->key_size) + (plan->value_size > 0 ? 2 * tile : 0);
    int64_t fitting = context->processor->shared_bytes / (shared + LF_MERGE_OTHER_SHARED_BYTES);
    int64_t wave = units * LF_MINIMUM(fitting, LF_MERGE_BLOCKS_PER_UNIT);
    tile = LF_MINIMUM(tile, lf_round_up(total / units + 1, LF_MERGE_LEAST_TILE));
    if (plan->value_size > 0)
        tile = LF_MINIMUM(tile, lf_divide_up(LF_MERGE_TILE_VALUE_BYTES, plan->value_size));
    int64_t tiles = LF_MAXIMUM(lf_divide_up(total, tile), 1);
    job.tile_items = (uint32_t)tile;
    choose_value_ways(&job);
    LF_TRY(lf_context_fault_word(context, &job.fault));
    if (tiles <= wave * LF_MERGE_TILES) {
        static_assert((LF_MERGE_TILES + 1) * LF_MANY_PATH_LANES <= LF_MERGE_BLOCK);
        job.tiles = (uint32_t)lf_divide_up(tiles, wave);
        plan_steps(tiles > 2 * units ? LF_SOME_PATH_LANES : LF_MANY_PATH_LANES, &job);
    } else {
        int64_t bytes = tile * (plan->key_size + plan->value_size);
        job.tiles = (uint32_t)LF_MINIMUM(lf_divide_up(LF_MERGE_BLOCK_BYTES, bytes), LF_MERGE_TILES);
        LF_TRY(find_paths(context, tiles, &job));
    }
    lf_grid grid = {lf_divide_up(tiles, job.tiles), LF_MERGE_BLOCK, (int32_t)shared};
    return lf_launch(context, lf_merge_module(plan->key_size), LF_MERGE_KERNEL, grid, &job,
                     sizeof job);
}
