/* Queues the launches of a histogram: one for each batch of channels, and one before it where there
 * are many counts. */
#include "backend/context.h"
#include "core/error.h"
#include "ops/histogram/gpu/layout.h"

static const char *const kernel_names[] = {
    [LF_HISTOGRAM_PREPARE] = "histogram_prepare",
    [LF_HISTOGRAM_FEW] = "histogram_few",
    [LF_HISTOGRAM_MANY] = "histogram_many",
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
    job->clearing = stores && job->shares == 1                 ? LF_NOT_CLEARED
                    : few_counts && kernel != LF_HISTOGRAM_MANY ? LF_CLEARED_BY_FIRST
                                                                : LF_CLEARED_EARLIER;
    job->prepared =
        job->clearing == LF_CLEARED_EARLIER || (job->binning.edges.data && !few_counts);
}

lf_status lf_histogram_gpu(lf_context *context, const lf_histogram_plan *plan) {
    const lf_processor *processor = context->processor;
    lf_module *module = &modules[plan->size == 8];
    lf_scratch scratch = {};
    size_t held = 0;
    for (int64_t first = 0; first < plan->channels;) {
        lf_histogram_arguments job = {.count = plan->count, .counts = plan->counts};
        lf_grid grid;
        take_channels(plan, first, &job);
        int kernel = lf_histogram_lay_out(processor, plan, &job, &grid);
        plan_clearing(kernel, &job);
        bool tabled = kernel == LF_HISTOGRAM_MANY && job.entries;
        size_t bytes = tabled ? (plan->bins + 1ULL) * LF_MAXIMUM(plan->size, 4) : 0;
        if (!scratch.header || bytes > held)
            LF_TRY(lf_scratch_get(context, held = bytes, &scratch));
        job.header = scratch.header;
        job.thresholds = tabled ? scratch.body : nullptr;
        LF_TRY(lf_context_fault_word(context, &job.fault));
        if (job.prepared) {
            int64_t blocks = lf_divide_up(job.channels * plan->bins, LF_HISTOGRAM_THREADS);
            lf_grid all = {LF_MINIMUM(blocks, processor->info.units), LF_HISTOGRAM_THREADS};
            LF_TRY(lf_launch(context, module, LF_HISTOGRAM_PREPARE, all, &job, sizeof job));
        }
        LF_TRY(lf_launch(context, module, kernel, grid, &job, sizeof job));
        first += job.channels;
    }
    return LF_OK;
}
