/* Plans and runs a histogram on the CPU: see job.h. */
#include "core/error.h"
#include "ops/histogram/cpu/count.h"
#include "ops/histogram/cpu/job.h"

LF_ISA_DECLARE(lf_bin_kernels, lf_cpu_bins_u32);
LF_ISA_DECLARE(lf_bin_kernels, lf_cpu_bins_u64);

/* The documented bound on scratch has so many bytes for each bin, and a team's limit so many bytes
 * of input for each of scratch. */
enum { BIN_BYTES = 20, INPUT_BYTES = 64 };

static void plan_reading(lf_isa isa, lf_histogram_job *job) {
    static const lf_bin_kernels *const kernels[][LF_ISA_COUNT] = {LF_ISA_LIST(lf_cpu_bins_u32),
                                                                  LF_ISA_LIST(lf_cpu_bins_u64)};
    const lf_histogram_plan *plan = job->plan;
    job->kernels = kernels[plan->size == 8][isa];
    /* Only samples of two bytes are converted. */
    lf_lane lane = plan->size != 2           ? (lf_lane)lf_log2_up(plan->size)
                   : lf_is_float(plan->type) ? LF_LANE_f32
                                             : LF_LANE_u32;
    lf_type type = plan->size == 1   ? LF_U8
                   : plan->size == 2 ? plan->type
                                     : lf_sized_type(plan->type);
    lf_port_in(&job->port, isa, lane, (lf_reading){type}, plan->samples, plan->samples);
    job->pooled = plan->pooled;
    lf_axis *axes = job->pooled.axes, *last = &axes[job->pooled.count - 1], *walked = last;
    for (lf_axis *axis = last; axis > axes && walked->length < LF_HISTOGRAM_SHORT_RUN; axis--)
        walked = axis[-1].length > walked->length ? axis - 1 : walked;
    lf_axis chosen = *walked;
    *walked = *last;
    *last = chosen;
}

static bool needs_tables(const lf_histogram_plan *plan) {
    lf_bin_rule rule;
    for (int64_t channel = 0; plan->size > 1 && channel < LF_MAXIMUM(plan->range_count, 1);
         channel++)
        if (lf_binning_of(plan, channel, &rule).method == LF_BINS_TABLE)
            return true;
    return false;
}

static void plan_memory(lf_histogram_job *job) {
    const lf_histogram_plan *plan = job->plan;
    int64_t bins = job->slice_bins;
    if (needs_tables(plan)) {
        int64_t cells = LF_MINIMUM(LF_MINIMUM(plan->length, LF_HISTOGRAM_CELLS),
                                   bins * LF_HISTOGRAM_MOST_CELLS);
        job->cells = (uint32_t)LF_MAXIMUM(cells, bins * LF_HISTOGRAM_LEAST_CELLS + LF_FEWEST_CELLS);
        job->table_bytes =
            lf_round_up(lf_finder_bytes(bins, job->cells, job->port.lane_size), LF_CACHE_LINE);
    }
    job->own_tables = plan->range_count > 1 || plan->edges.channel_stride;
    /* An odd number of lines keeps the copies in different sets of the cache. */
    enum { LINE = LF_CACHE_LINE / sizeof(uint32_t) };
    job->pitch =
        (uint32_t)(lf_divide_up(plan->size == 1 ? LF_BYTE_VALUES : bins + 1, LINE) | 1) * LINE;
    int64_t copy_bytes = job->direct ? 0 : job->pitch * (int64_t)sizeof(uint32_t);
    bool interleaved = lf_magnitude(plan->channel_stride) <
                       lf_axis_spacing(&job->pooled.axes[job->pooled.count - 1]);
    int64_t fitting = LF_HISTOGRAM_GROUP_BYTES / (copy_bytes + job->table_bytes + 1);
    job->group_channels = !interleaved ? 1
                                       : LF_MINIMUM(LF_MINIMUM(plan->channels, LF_HISTOGRAM_GROUP),
                                                    LF_MAXIMUM(fitting, 1));
    job->copies = LF_HISTOGRAM_COPIES;
    while (job->copies > 1 &&
           (job->copies * copy_bytes * job->group_channels > LF_HISTOGRAM_COPIED_BYTES ||
            (int64_t)job->copies * job->pitch * LF_HISTOGRAM_COPY_USE > plan->length))
        job->copies /= 2;
    job->tally_bytes = job->copies * copy_bytes;
}

lf_status lf_histogram_cpu(lf_context *context, const lf_histogram_plan *plan) {
    lf_histogram_job job = {.plan = plan};
    plan_reading(context->cpu.isa, &job);
    int64_t items = plan->length * plan->channels, counts = plan->bins * plan->channels;
    lf_team team = lf_team_for(context, items * LF_HISTOGRAM_COST + counts * plan->counts.size);
    job.direct =
        plan->size > 1 && (plan->bins > LF_HISTOGRAM_PRIVATE_BINS || plan->bins > plan->length);
    int64_t slices = job.direct ? lf_divide_up(team.size, plan->channels) : 1;
    job.slice_bins = (uint32_t)lf_divide_up(plan->bins, slices);
    job.slices = (uint32_t)lf_divide_up(plan->bins, job.slice_bins);
    plan_memory(&job);
    int64_t bytes = job.group_channels * job.tally_bytes +
                    (job.own_tables ? job.group_channels : 1) * job.table_bytes;
    LF_TRY(lf_team_form(context, items * plan->size + (int64_t)plan->bins * BIN_BYTES * INPUT_BYTES,
                        bytes, 0, &team));
    if (context->dry_run)
        return LF_OK;
    LF_TRY(lf_histogram_check_data(plan, &job.length));

    int64_t parts = lf_divide_up(plan->channels, job.group_channels) * job.slices;
    bool whole = job.direct || ((team.size == 1 || parts >= team.size * LF_PARTS_PER_THREAD) &&
                                job.length <= INT32_MAX);
    job.task_length = whole
                          ? job.length + 1
                          : lf_round_up(LF_HISTOGRAM_TASK / job.group_channels, LF_HISTOGRAM_BATCH);
    job.part_tasks = LF_MAXIMUM(lf_divide_up(job.length, job.task_length), 1);
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    job.lock = job.part_tasks > 1 ? &lock : nullptr;
    for (int64_t channel = 0; job.lock && channel < plan->channels; channel++) {
        lf_counts row = lf_counts_from(&plan->counts, channel, 0);
        lf_write_counts(&row, nullptr, plan->bins, false);
    }
    lf_team_run(&team, parts * job.part_tasks, lf_histogram_work, &job);
    return LF_OK;
}
