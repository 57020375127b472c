/* Plans and launches a merge or a search. */
#include "backend/launch.h"
#include "core/error.h"
#include "ops/merge/gpu/arguments.h"

static const char *const kernel_names[] = {"merge_tiles", "search_directly", "search_table",
                                           "search_samples"};
static lf_module modules[] = {{"merge_keys_u8", kernel_names},
                              {"merge_keys_u16", kernel_names},
                              {"merge_keys_u32", kernel_names},
                              {"merge_keys_u64", kernel_names}};

/* Each step is the most that the one after can leave open. Those from `tile` up are multiples of
 * it.
 */
static void plan_steps(int64_t range, lf_merge_job *job) {
    int64_t ways = (1 << job->lane_bits) + 1, step = job->tile_items;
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

/* The blocks come in whole waves, each of which fills the device. */
lf_status lf_merge_gpu(lf_context *context, const lf_merge_plan *plan) {
    lf_merge_job job = {*plan, lf_value_form_of(plan->value_size, plan->value_alignment)};
    int64_t total = plan->counts[LF_MERGED].capacity, units = context->processor->info.units;
    int64_t tile = (int64_t)LF_MERGE_BLOCK * lf_merge_each(plan->key_size);
    int64_t shared =
        2 * (int64_t)lf_merge_stage_bytes(plan->key_size) + (plan->value_size > 0 ? 2 * tile : 0);
    int64_t wave = units * LF_MINIMUM(context->processor->shared_bytes /
                                          (shared + LF_MERGE_OTHER_SHARED_BYTES),
                                      LF_MERGE_BLOCKS_PER_UNIT);
    tile = LF_MINIMUM(tile, lf_round_up(total / units + 1, LF_MERGE_LEAST_TILE));
    if (plan->value_size > 0)
        tile = LF_MINIMUM(tile, lf_divide_up(LF_MERGE_TILE_VALUE_BYTES, plan->value_size));
    int64_t tiles = LF_MAXIMUM(lf_divide_up(total, tile), 1);
    job.tile_items = (uint32_t)tile;
    job.tiles =
        (uint32_t)lf_divide_up(tiles, lf_round_up(lf_divide_up(tiles, LF_MERGE_TILES), wave));
    int64_t lanes = tiles > 2 * units ? LF_FEW_PATH_LANES : LF_MANY_PATH_LANES;
    job.lane_bits =
        (uint32_t)lf_log2_up(LF_MINIMUM(lanes, LF_MERGE_BLOCK >> lf_log2_up(job.tiles + 1)));
    plan_steps(LF_MINIMUM(plan->counts[0].capacity, plan->counts[1].capacity), &job);
    choose_value_ways(&job);
    LF_TRY(lf_context_fault_word(context, &job.fault));
    return lf_launch(context, &modules[lf_log2_up(plan->key_size)], LF_MERGE_KERNEL,
                     (lf_grid){lf_divide_up(tiles, job.tiles), LF_MERGE_BLOCK, (int32_t)shared},
                     &job, sizeof job);
}

/* Negative floats have their magnitudes turned over, and a bias takes the negative NaNs round to
 * the positive ones. */
static lf_ruler ruler_for(const lf_sort_order *order, uint32_t size, bool upper) {
    uint32_t shift = size == 2 ? 16 : 0;
    uint64_t all = size == 8 ? UINT64_MAX : UINT32_MAX;
    if (size == 1 || !order->floating)
        return (lf_ruler){.flip = order->flip << shift};
    lf_ruler ruler = {order->magnitude << shift, order->descending ? all : 0};
    uint64_t least = lf_place_of(&ruler, order->sign | order->largest, size);
    ruler.bias = (order->descending ? all : 0) - least;
    uint64_t infinity = lf_place_of(&ruler, order->largest, size);
    uint64_t zero = lf_place_of(&ruler, 0, size),
             minus_zero = lf_place_of(&ruler, order->sign, size);
    const uint64_t ends[2][2] = {
        {LF_MINIMUM(zero, minus_zero), LF_MAXIMUM(zero, minus_zero)},
        {order->descending ? 0 : infinity + 1, order->descending ? infinity - 1 : all}};
    for (int i = 0; i < 2; i++)
        ruler.equals[i] =
            (struct lf_equal_places){ends[i][0], ends[i][1] - ends[i][0], ends[i][upper]};
    return ruler;
}

/* Counts strides in items. Returns how many queries lie together that have one line. */
static int64_t prepare_axes(const lf_search_plan *plan, lf_axes *axes) {
    int64_t together = 1;
    bool shared = true;
    *axes = plan->axes;
    for (int32_t i = axes->count - 1; i >= 0; i--) {
        int64_t *strides = axes->axes[i].strides;
        strides[LF_QUERIES] >>= lf_log2_up(plan->key_size);
        strides[LF_LINE_OF_KEYS] >>= lf_log2_up(plan->key_size);
        strides[LF_INDICES] >>= lf_log2_up(plan->index_size);
        shared &= strides[LF_LINE_OF_KEYS] == 0;
        together *= shared ? axes->axes[i].length : 1;
    }
    return together;
}

/* A sample costs a read, so there are no more of them than of the queries that they serve. */
static int choose_kernel(const lf_search_plan *plan, int64_t served, lf_search_job *job) {
    int64_t length = plan->count.capacity, slot = plan->key_size == 8 ? 8 : 4;
    if (served < LF_LEAST_TABLE_QUERIES)
        return LF_DIRECT_KERNEL;
    if (length <= LF_MINIMUM(served * LF_WHOLE_LINE_FACTOR, LF_WHOLE_TABLE_BYTES / slot)) {
        job->levels = (uint32_t)lf_log2_up(length);
        return LF_TABLE_KERNEL;
    }
    job->levels = (uint32_t)lf_log2_up(LF_MINIMUM(served, LF_SAMPLE_TABLE_BYTES / slot) / 2 + 1);
    return LF_SAMPLED_KERNEL;
}

lf_status lf_search_gpu(lf_context *context, const lf_search_plan *plan) {
    lf_search_job job = {plan->order,
                         ruler_for(&plan->order, plan->key_size, plan->upper),
                         plan->keys,
                         plan->count,
                         plan->query_count,
                         plan->queries,
                         plan->indices,
                         .upper = plan->upper,
                         .wide = plan->index_size == 8,
                         .guesses = plan->keys.stride == plan->key_size,
                         .least_gap = LF_LEAST_GUESSED_GAP,
                         .least_lanes = LF_LEAST_GUESSING_LANES};
    lf_axes axes;
    int32_t extents[LF_MAX_RANK] = {};
    int64_t queries = plan->query_count.capacity, together = prepare_axes(plan, &axes);
    int64_t blocks = (int64_t)context->processor->info.units * LF_SEARCH_BLOCKS_PER_UNIT;
    int64_t share = LF_MAXIMUM(queries / blocks, LF_SEARCH_BLOCK);
    int kernel = choose_kernel(plan, LF_MINIMUM(share, together), &job);
    for (int32_t i = 0; i < axes.count && kernel != LF_DIRECT_KERNEL; i++)
        extents[i] = axes.axes[i].strides[LF_LINE_OF_KEYS] != 0;
    int32_t each = kernel == LF_SAMPLED_KERNEL ? LF_SAMPLED_EACH : LF_SEARCH_EACH;
    lf_tiling_choose(&axes, LF_SEARCH_BLOCK * (int32_t)LF_MINIMUM(share / LF_SEARCH_BLOCK, each),
                     extents);
    LF_TRY(lf_tiling_from(&axes, extents, axes.count - 1, &job.tiling));
    job.box_items = (uint32_t)extents[0];
    job.boxes = (uint32_t)lf_divide_up(job.tiling.boxes, blocks);
    job.narrows = axes.count == 1 && together == queries && job.boxes >= LF_LEAST_NARROWING_BOXES;
    int32_t shared = kernel == LF_DIRECT_KERNEL ? 0 : (plan->key_size == 8 ? 8 : 4) << job.levels;
    LF_TRY(lf_context_fault_word(context, &job.fault));
    return lf_launch(context, &modules[lf_log2_up(plan->key_size)], kernel,
                     (lf_grid){lf_divide_up(job.tiling.boxes, job.boxes), LF_SEARCH_BLOCK, shared},
                     &job, sizeof job);
}
