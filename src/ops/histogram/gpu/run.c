/* Queues the launches of a histogram: one for each batch of channels, and one before it where there
 * are many counts; or three for each round of a channel whose samples are dealt. */
#include "backend/context.h"
#include "core/error.h"
#include "ops/histogram/gpu/layout.h"

static const char *const kernel_names[] = {
    [LF_HISTOGRAM_FEW] = "histogram_few",         [LF_HISTOGRAM_DEAL] = "histogram_deal",
    [LF_HISTOGRAM_PREPARE] = "histogram_prepare", [LF_HISTOGRAM_BUCKETS] = "histogram_buckets",
    [LF_HISTOGRAM_BYTES] = "histogram_bytes",
};

static lf_module modules[] = {
    {"histogram_words_u32", kernel_names},
    {"histogram_words_u64", kernel_names},
};

/* Takes the channels from `first` on that one launch has rules for. */
static void take_channels(const lf_histogram_plan *plan, int64_t first,
                          lf_histogram_arguments *job) {
    job->binning = lf_binning_of(plan, first, &job->rules[0]);
    job->walk.samples = plan->length ? plan->samples + first * plan->channel_stride : nullptr;
    job->counts.data += first * plan->counts.channel_stride;
    job->channels = plan->channels - first;
    job->each_rule = plan->range_count > 1;
    if (!job->each_rule)
        return;
    int64_t most = LF_MINIMUM(job->channels, LF_HISTOGRAM_RULES), taken = 1;
    while (taken < most &&
           lf_binning_of(plan, first + taken, &job->rules[taken]).method == job->binning.method)
        taken++;
    job->channels = taken;
}

static void plan_clearing(int kernel, lf_histogram_arguments *job) {
    bool few_counts = job->channels * job->binning.bins <= LF_HISTOGRAM_OWN_CLEARING;
    bool stores = kernel == LF_HISTOGRAM_FEW ||
                  (kernel == LF_HISTOGRAM_BYTES && job->binning.bins <= LF_BYTE_CODES);
    job->clearing = stores && job->shares == 1                  ? LF_NOT_CLEARED
                    : few_counts && kernel != LF_HISTOGRAM_DEAL ? LF_CLEARED_BY_FIRST
                                                                : LF_CLEARED_EARLIER;
    job->prepared = job->clearing == LF_CLEARED_EARLIER || (job->binning.edges.data && !few_counts);
}

static lf_status launch(lf_context *context, int kernel, lf_grid grid,
                        const lf_histogram_arguments *job) {
    lf_module *module = &modules[job->walk.size == 8 && kernel != LF_HISTOGRAM_BUCKETS];
    if (job->prepared && kernel != LF_HISTOGRAM_BUCKETS) {
        int64_t blocks = lf_divide_up(job->channels * job->binning.bins, LF_HISTOGRAM_THREADS);
        lf_grid all = {LF_MINIMUM(blocks, context->processor->info.units), LF_HISTOGRAM_THREADS};
        LF_TRY(lf_launch(context, module, LF_HISTOGRAM_PREPARE, all, job, sizeof *job));
    }
    return lf_launch(context, module, kernel, grid, job, sizeof *job);
}

/* Sets aside scratch for a round of tiles, and gives the most that one has. */
static lf_status provide_tiles(lf_context *context, const lf_histogram_plan *plan,
                               lf_histogram_arguments *job, int64_t *tiles) {
    lf_dealt_tiles *dealt = &job->dealt;
    dealt->bucket_levels = LF_HISTOGRAM_BUCKET_LEVELS;
    while (LF_BUCKET_SPARE_BYTES + (4 << dealt->bucket_levels) > context->processor->shared_bytes)
        dealt->bucket_levels--;
    dealt->buckets = (uint32_t)lf_divide_up(plan->bins, 1 << dealt->bucket_levels);
    dealt->column_levels =
        (uint32_t)LF_MINIMUM(lf_log2_up(LF_DEALING_COUNTERS) - lf_log2_up(dealt->buckets),
                             lf_log2_up(LF_HISTOGRAM_DEALING_COLUMNS));
    /* Tiles that are far from full take more rounds, and no more scratch. */
    int64_t tile_bytes = (dealt->tile_size + dealt->buckets) * 2LL;
    *tiles =
        LF_MINIMUM(lf_divide_up(job->walk.end_piece, job->walk.teams), LF_HISTOGRAM_ROUND_TILES);
    *tiles = LF_MINIMUM(*tiles, (3 * plan->length + (1 << 20)) / tile_bytes);
    int64_t ends = *tiles * dealt->tile_size * 2, totals = lf_round_up(*tiles * tile_bytes, 256);
    int64_t table = totals + LF_MOST_BUCKETS * 4LL;
    int64_t table_bytes = job->entries ? (plan->bins + 2LL) * LF_MAXIMUM(plan->size, 4) : 0;
    lf_scratch scratch;
    LF_TRY(lf_scratch_get(context, (size_t)(table + table_bytes), &scratch));
    char *body = scratch.body;
    dealt->bins = scratch.body;
    dealt->ends = (uint16_t *)(body + ends);
    dealt->totals = (uint32_t *)(body + totals);
    job->table = job->entries ? body + table : nullptr;
    return LF_OK;
}

/* Near the golden section, so that any stretch of steps is spread evenly. */
static uint32_t stride_for(uint32_t tiles) {
    for (uint32_t stride = tiles * 618 / 1000 + 1;; stride++) {
        uint32_t divisor = tiles;
        for (uint32_t rest = stride, next; rest; divisor = rest, rest = next)
            next = divisor % rest;
        if (divisor == 1)
            return stride;
    }
}

static lf_status deal_and_count(lf_context *context, const lf_histogram_plan *plan, lf_grid grid,
                                lf_histogram_arguments *job) {
    lf_sample_walk *walk = &job->walk;
    lf_dealt_tiles *dealt = &job->dealt;
    int64_t tiles, pieces = walk->end_piece, units = context->processor->info.units;
    LF_TRY(provide_tiles(context, plan, job, &tiles));
    for (; walk->first_piece < pieces; walk->first_piece = walk->end_piece) {
        walk->end_piece = LF_MINIMUM(walk->first_piece + tiles * walk->teams, pieces);
        dealt->tiles = (uint32_t)lf_divide_up(walk->end_piece - walk->first_piece, walk->teams);
        dealt->stride = stride_for(dealt->tiles);
        grid.blocks = job->shares = LF_MINIMUM(dealt->tiles, units);
        LF_TRY(launch(context, LF_HISTOGRAM_DEAL, grid, job));
        lf_histogram_arguments second = *job;
        second.counters.bytes = LF_BUCKET_SPARE_BYTES + (4U << dealt->bucket_levels);
        lf_grid all = {units, LF_HISTOGRAM_THREADS, (int32_t)second.counters.bytes};
        LF_TRY(launch(context, LF_HISTOGRAM_BUCKETS, all, &second));
    }
    return LF_OK;
}

lf_status lf_histogram_gpu(lf_context *context, const lf_histogram_plan *plan) {
    for (int64_t first = 0; first < plan->channels;) {
        lf_histogram_arguments job = {.count = plan->count, .counts = plan->counts};
        lf_grid grid;
        take_channels(plan, first, &job);
        int kernel = lf_histogram_lay_out(context->processor, plan, &job, &grid);
        plan_clearing(kernel, &job);
        LF_TRY(lf_context_fault_word(context, &job.fault));
        lf_scratch scratch = {};
        if (job.clearing == LF_CLEARED_BY_FIRST)
            LF_TRY(lf_scratch_get(context, 0, &scratch));
        job.header = scratch.header;
        LF_TRY(kernel == LF_HISTOGRAM_DEAL ? deal_and_count(context, plan, grid, &job)
                                           : launch(context, kernel, grid, &job));
        first += job.channels;
    }
    return LF_OK;
}
