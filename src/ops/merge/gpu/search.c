/* Plans and launches a search. */
#include "core/error.h"
#include "ops/merge/gpu/launch.h"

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

/* So that the gap between samples fits 30 bits. */
static constexpr int64_t LONGEST_SAMPLED_LINE = (int64_t)LF_LEAST_TABLE_QUERIES << 29;

/* A sample costs a read, so there are no more of them than of the queries that they serve. */
static int choose_kernel(const lf_search_plan *plan, int64_t served, lf_search_job *job) {
    int64_t length = plan->count.capacity, slot = plan->key_size == 8 ? 8 : 4;
    if (served < LF_LEAST_TABLE_QUERIES || length > LONGEST_SAMPLED_LINE ||
        lf_magnitude(plan->keys.stride) > INT32_MAX)
        return LF_DIRECT_KERNEL;
    if (length <= LF_MINIMUM(served * LF_WHOLE_LINE_FACTOR, LF_WHOLE_TABLE_BYTES / slot)) {
        job->levels = (uint32_t)lf_log2_up(length);
        return LF_TABLE_KERNEL;
    }
    job->levels = (uint32_t)lf_log2_up(LF_MINIMUM(served, LF_SAMPLE_TABLE_BYTES / slot) / 2 + 1);
    return LF_SAMPLED_KERNEL;
}

/* Returns a thread's queries in a box. Lines that are read sparsely take much of the cache for each
 * query, so a box has fewer of those. */
static int32_t choose_reads(const lf_search_plan *plan, int kernel, int64_t together,
                            lf_search_job *job) {
    int64_t length = plan->count.capacity;
    bool sparse = length * plan->key_size / LF_SECTOR_BYTES > LF_MINIMUM(together, LF_SEARCH_BLOCK);
    job->dense = plan->keys.stride == plan->key_size;
    job->prefetched = lf_divisor_for(job->dense && !sparse ? (uint32_t)length : 1);
    if (kernel == LF_SAMPLED_KERNEL)
        return LF_SAMPLED_EACH;
    return kernel == LF_DIRECT_KERNEL && sparse ? 1 : LF_SEARCH_EACH;
}

lf_status lf_search_gpu(lf_context *context, const lf_search_plan *plan) {
    lf_search_job job = {.order = plan->order,
                         .ruler = ruler_for(&plan->order, plan->key_size, plan->upper),
                         .keys = plan->keys,
                         .count = plan->count,
                         .query_count = plan->query_count,
                         .queries = plan->queries,
                         .indices = plan->indices,
                         .upper = plan->upper,
                         .wide = plan->index_size == 8};
    lf_axes axes;
    int32_t extents[LF_MAX_RANK] = {};
    int64_t queries = plan->query_count.capacity, together = prepare_axes(plan, &axes);
    int64_t blocks = (int64_t)context->processor->info.units * LF_SEARCH_BLOCKS_PER_UNIT;
    int64_t share = LF_MAXIMUM(queries / blocks, LF_SEARCH_BLOCK);
    int kernel = choose_kernel(plan, LF_MINIMUM(share, together), &job);
    for (int32_t i = 0; i < axes.count && kernel != LF_DIRECT_KERNEL; i++)
        extents[i] = axes.axes[i].strides[LF_LINE_OF_KEYS] != 0;
    int32_t each = choose_reads(plan, kernel, together, &job);
    lf_tiling_choose(&axes, LF_SEARCH_BLOCK * (int32_t)LF_MINIMUM(share / LF_SEARCH_BLOCK, each),
                     extents);
    LF_TRY(lf_tiling_from(&axes, extents, axes.count - 1, &job.tiling));
    job.box_items = (uint32_t)extents[0];
    job.boxes = (uint32_t)lf_divide_up(job.tiling.boxes, blocks);
    job.narrows = axes.count == 1 && together == queries && job.boxes >= LF_LEAST_NARROWING_BOXES;
    lf_grid grid = {lf_divide_up(job.tiling.boxes, job.boxes), LF_SEARCH_BLOCK};
    grid.shared_bytes =
        kernel == LF_DIRECT_KERNEL ? 0 : (plan->key_size == 8 ? 8 : 4) << job.levels;
    LF_TRY(lf_context_fault_word(context, &job.fault));
    return lf_launch(context, lf_merge_module(plan->key_size), kernel, grid, &job, sizeof job);
}
