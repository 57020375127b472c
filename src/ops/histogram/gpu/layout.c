#include "ops/histogram/gpu/layout.h"

enum { COUNTER = sizeof(uint32_t) };

/* Gives its bytes. */
static int64_t plan_table(const lf_histogram_plan *plan, uint32_t bins,
                          lf_histogram_arguments *job) {
    if (job->binning.method != LF_BINS_TABLE)
        return 0;
    uint32_t entries = job->entries = ((bins + 1) >> job->coarseness) + 1;
    job->cells = LF_MINIMUM(entries * LF_HISTOGRAM_MOST_CELLS,
                            LF_MAXIMUM(entries * LF_HISTOGRAM_LEAST_CELLS, LF_HISTOGRAM_CELLS));
    return lf_table_bytes(entries, job->cells, LF_MAXIMUM(plan->size, 4));
}

/* Whether an estimate in f32 finds the nearest edge, and there is room for those. */
static bool keeps_edges(int64_t room, const lf_histogram_plan *plan,
                        const lf_histogram_arguments *job) {
    const lf_bin_rule *rule = job->rules;
    return job->binning.floating && plan->size < 8 && !plan->edges.data && !job->each_rule &&
           plan->bins <= LF_HISTOGRAM_NEAREST_BINS && (plan->bins + 2LL) * 2 * COUNTER <= room &&
           rule->step > 0x1p-100 && rule->step < 0x1p100 &&
           lf_edge_error(plan->type, rule) + 4 * lf_edge_error(LF_F32, rule) < 0.49;
}

/* Chooses the kernel and the bins that a block counts, and gives the bytes of its table. */
static int plan_bins(int64_t room, const lf_histogram_plan *plan, lf_histogram_arguments *job,
                     int64_t *table_bytes) {
    job->slices = lf_divisor_for(1);
    job->slice_bins = plan->bins;
    *table_bytes = 0;
    if (plan->size == 1)
        return LF_HISTOGRAM_BYTES;
    if (keeps_edges(room, plan, job)) {
        job->binning.method = LF_BINS_NEAREST;
        job->entries = plan->bins + 2;
        *table_bytes = lf_table_bytes(job->entries, 0, 4);
        return LF_HISTOGRAM_FEW;
    }
    uint32_t most =
        job->binning.method == LF_BINS_TABLE ? LF_HISTOGRAM_TABLE_SLICES : LF_HISTOGRAM_SLICES;
    for (uint32_t slices = 1; slices <= most; slices++) {
        uint32_t bins = (uint32_t)lf_divide_up(plan->bins, slices);
        *table_bytes = plan_table(plan, bins, job);
        if ((bins + 1LL) * COUNTER + *table_bytes <= room) {
            job->slices = lf_divisor_for(slices);
            job->slice_bins = bins;
            return LF_HISTOGRAM_FEW;
        }
    }
    job->dealt.tile_size = LF_HISTOGRAM_THREADS * LF_HISTOGRAM_EACH(plan->size);
    job->counters.bytes = lf_dealing_bytes(job->dealt.tile_size);
    job->coarseness = (uint32_t)LF_MAXIMUM(lf_log2_up(plan->bins) - LF_HISTOGRAM_COARSE_LEVELS, 0);
    while ((*table_bytes = plan_table(plan, plan->bins, job)) + job->counters.bytes > room)
        job->coarseness++;
    return LF_HISTOGRAM_DEAL;
}

/* One wave of blocks, unless that would leave many multiprocessors idle. */
static int64_t plan_shares(int64_t units, int64_t samples, lf_histogram_arguments *job) {
    lf_sample_walk *walk = &job->walk;
    int64_t sharers = (int64_t)job->groups.value * job->slices.value,
            shares = LF_MAXIMUM(units / sharers, 1);
    int64_t spread = lf_divide_up(walk->end_piece * sharers, units);
    if (sharers < units) /* a small input leaves teams idle rather than multiprocessors */
        walk->teams = (uint32_t)LF_MINIMUM(spread, walk->teams);
    int64_t turns = lf_divide_up(walk->end_piece, walk->teams);
    if (job->slices.value == 1 && (sharers > units || 8 * shares * sharers < 7 * units))
        shares = LF_MAXIMUM(shares, LF_MINIMUM(lf_divide_up(LF_HISTOGRAM_WAVES * units, sharers),
                                               turns / LF_HISTOGRAM_WAVE_TURNS));
    /* No counter of 32 bits may overflow. */
    return LF_MINIMUM(LF_MAXIMUM(shares, lf_divide_up(samples, 1 << 30)), turns);
}

/* Gives each of `rows` bins or codes as many columns as fit in `room`, and are worth clearing. */
static void plan_counters(int64_t rows, int64_t room, int64_t samples,
                          lf_histogram_arguments *job) {
    const lf_sample_walk *walk = &job->walk;
    uint32_t channels = walk->period ?: job->group_channels, columns = LF_HISTOGRAM_COLUMNS;
    if (walk->interleaved) /* no more than put a warp's lanes in different banks */
        columns /= LF_MINIMUM(channels & -channels, columns);
    int64_t worth = samples / job->shares / LF_HISTOGRAM_COLUMN_SAMPLES;
    while (columns > 1 && (rows * channels * columns * COUNTER > room || rows * columns > worth))
        columns /= 2;
    uint32_t pitch = channels * columns * COUNTER;
    /* Lanes that share a column must not share its bank too. */
    if (!walk->interleaved && columns < LF_HISTOGRAM_COLUMNS && channels > 1 &&
        rows * (pitch | COUNTER) <= room)
        pitch |= COUNTER;
    job->counters = (lf_counter_layout){pitch, (walk->interleaved ? 1 : columns) * COUNTER,
                                        (walk->interleaved ? channels : 1) * COUNTER, columns,
                                        (uint32_t)lf_round_up(rows * pitch, LF_VECTOR_SIZE)};
}

int lf_histogram_lay_out(const lf_processor *processor, const lf_histogram_plan *plan,
                         lf_histogram_arguments *job, lf_grid *grid) {
    int64_t room = processor->shared_bytes - LF_VECTOR_SIZE, table_bytes;
    int kernel = plan_bins(room, plan, job, &table_bytes);
    bool bytes = kernel == LF_HISTOGRAM_BYTES, deals = kernel == LF_HISTOGRAM_DEAL;
    bool own_tables = job->entries && (job->each_rule || plan->edges.channel_stride);
    job->channels = deals ? 1 : job->channels;

    /* A channel of bytes has a row of sums besides. */
    int64_t rows = bytes ? LF_BYTE_CODES : job->slice_bins + 1;
    int64_t most = deals || own_tables ? 1 : (room - table_bytes) / (rows * COUNTER << bytes);
    job->group_channels = lf_histogram_plan_walk(plan, job->channels, most, &job->walk);
    job->channels = LF_MINIMUM(job->channels, (int64_t)job->group_channels << 24);
    job->groups = lf_divisor_for((uint32_t)lf_divide_up(job->channels, job->group_channels));
    if (!deals) {
        job->shares = (uint32_t)plan_shares(processor->info.units, plan->length, job);
        uint32_t sums = bytes ? job->group_channels * LF_BYTE_CODES * COUNTER : 0;
        plan_counters(rows, room - table_bytes - sums, plan->length, job);
        job->counters.bytes += sums;
    }
    *grid = (lf_grid){(int64_t)job->shares * job->groups.value * job->slices.value,
                      LF_HISTOGRAM_THREADS, (int32_t)(job->counters.bytes + table_bytes)};
    return kernel;
}
