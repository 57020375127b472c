#include "ops/histogram/gpu/layout.h"

enum { WORD = sizeof(uint32_t) };

static void plan_table(uint32_t entries, lf_histogram_arguments *job) {
    if (job->binning.method != LF_BINS_TABLE)
        return;
    job->entries = entries;
    job->cells = LF_MINIMUM(entries * LF_HISTOGRAM_MOST_CELLS,
                            LF_MAXIMUM(entries * LF_HISTOGRAM_LEAST_CELLS, LF_HISTOGRAM_CELLS));
}

static int64_t table_bytes(const lf_histogram_plan *plan, const lf_histogram_arguments *job) {
    return lf_table_bytes(job->entries, job->cells, LF_MAXIMUM(plan->size, WORD));
}

/* Chooses the kernel, and the bins that a block counts. */
static int plan_bins(int64_t room, const lf_histogram_plan *plan, lf_histogram_arguments *job) {
    job->slices = 1;
    job->slice_bins = plan->bins;
    if (plan->size == 1)
        return LF_HISTOGRAM_BYTES;
    for (uint32_t slices = 1; slices <= LF_HISTOGRAM_SLICES; slices++) {
        uint32_t bins = (uint32_t)lf_divide_up(plan->bins, slices);
        plan_table(bins, job);
        if (slices > 1 && plan->length < plan->bins)
            break;
        if (bins * WORD + table_bytes(plan, job) <= room) {
            job->slices = slices;
            job->slice_bins = bins;
            return LF_HISTOGRAM_FEW;
        }
    }
    job->coarseness = (uint32_t)LF_MAXIMUM(lf_log2_up(plan->bins) - LF_HISTOGRAM_COARSE_LEVELS, 0);
    plan_table((uint32_t)lf_divide_up(plan->bins, 1 << job->coarseness), job);
    return LF_HISTOGRAM_MANY;
}

/* One wave of blocks, unless that would leave many multiprocessors idle. */
static int64_t plan_shares(int64_t units, int64_t samples, const lf_histogram_arguments *job) {
    int64_t sharers = (int64_t)job->groups * job->slices, shares = LF_MAXIMUM(units / sharers, 1);
    int64_t turns = lf_divide_up(job->walk.rows * job->walk.row_pieces, job->walk.teams);
    if (job->slices == 1 && (sharers > units || 8 * shares * sharers < 7 * units))
        shares = LF_MAXIMUM(shares, LF_MINIMUM(lf_divide_up(LF_HISTOGRAM_WAVES * units, sharers),
                                               turns / LF_HISTOGRAM_WAVE_TURNS));
    /* No counter of 32 bits may overflow. */
    return LF_MINIMUM(LF_MAXIMUM(shares, lf_divide_up(samples, 1 << 30)), turns);
}

/* Gives each of `rows` bins or codes as many columns as fit in `words`, and are worth clearing. */
static void plan_counters(int64_t rows, int64_t words, int64_t samples,
                          lf_histogram_arguments *job) {
    const lf_sample_walk *walk = &job->walk;
    uint32_t channels = walk->period ?: job->group_channels, columns = LF_HISTOGRAM_COLUMNS;
    if (walk->interleaved) /* no more than put a warp's lanes in different banks */
        columns /= LF_MINIMUM(channels & -channels, columns);
    int64_t worth = samples / job->shares / LF_HISTOGRAM_COLUMN_SAMPLES;
    while (columns > 1 && (rows * channels * columns > words || rows * columns > worth))
        columns /= 2;
    uint32_t pitch = channels * columns;
    /* Lanes that share a column must not share its bank too. */
    if (!walk->interleaved && columns < LF_HISTOGRAM_COLUMNS && channels > 1 &&
        rows * (pitch | 1) <= words)
        pitch |= 1;
    job->counters = (lf_counter_layout){pitch, walk->interleaved ? 1 : columns,
                                        walk->interleaved ? channels : 1, columns,
                                        (uint32_t)lf_round_up(rows * pitch, 4)};
}

int lf_histogram_lay_out(const lf_processor *processor, const lf_histogram_plan *plan,
                         lf_histogram_arguments *job, lf_grid *grid) {
    int64_t room = processor->shared_bytes - LF_VECTOR_SIZE;
    int kernel = plan_bins(room, plan, job);
    bool bytes = kernel == LF_HISTOGRAM_BYTES, many = kernel == LF_HISTOGRAM_MANY;
    bool own_tables = job->entries && (job->each_rule || plan->edges.channel_stride);
    job->channels = many && own_tables ? 1 : job->channels;

    /* A channel of bytes has a row of sums besides. */
    int64_t rows = bytes ? LF_BYTE_CODES : job->slice_bins;
    int64_t words = (room - table_bytes(plan, job)) / WORD;
    int64_t most = many || own_tables ? 1 : words / (rows << bytes);
    job->group_channels = lf_histogram_plan_walk(plan, job->channels, most, &job->walk);
    job->channels = LF_MINIMUM(job->channels, (int64_t)job->group_channels << 24);
    job->groups = (uint32_t)lf_divide_up(job->channels, job->group_channels);
    job->shares = (uint32_t)plan_shares(processor->info.units, plan->length, job);
    if (many) {
        job->counters.words = 2 << LF_HISTOGRAM_SLOT_LEVELS;
    } else {
        uint32_t sums = bytes ? job->group_channels * LF_BYTE_CODES : 0;
        plan_counters(rows, words - sums, plan->length, job);
        job->counters.words += sums;
    }
    *grid = (lf_grid){(int64_t)job->shares * job->groups * job->slices, LF_HISTOGRAM_THREADS,
                      (int32_t)(job->counters.words * WORD + table_bytes(plan, job))};
    return kernel;
}
