/* Bins that fit in shared memory, or in a few slices that do. Where there is room each lane has a
 * column of counters to itself, so no data causes a bank conflict:
 *
 *     bank      0    1    2   ...  31
 *     bin 0     t0   t1   t2       t31       and t32, t64, ... in the same columns
 *     bin 1     t0   t1   t2       t31
 */
#pragma once

#include "ops/histogram/gpu/finder.h"
#include "ops/histogram/gpu/frame.h"

/* `tabled` is a constant. */
LF_DEVICE void count_in_columns(const lf_histogram_arguments *job, const task *work, bool tabled) {
    const lf_counter_layout *layout = &job->counters;
    finder found = {};
    if (tabled)
        found = build_finder(job, work);
    else
        lf_block_barrier();
    clear_counts_if_first(job);
    seat own = seat_of(job, work);
    if (found.table.empty || !own.samples)
        return;
    lf_bin_rule rule = *rule_of(job, work->first_channel + own.channel);
    uint32_t *column = (uint32_t *)lf_shared_memory() + own.channel * layout->channel_step +
                       (own.rank & (layout->columns - 1)) * layout->column_step;
    FOR_EACH_TURN(turn, job, work) {
        word samples[EACH];
        uint32_t bins[EACH], count = load_words(job, work, &own, turn, samples);
        if (count == 0)
            continue;
        if (tabled)
            look_up_bins(job, &found, false, samples, bins);
        else
            compute_bins(&job->binning, &rule, samples, bins);
        keep_first(count, bins);
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++) {
            uint32_t bin = bins[i] - (tabled ? 0 : work->first_bin);
            if (bin < work->bins)
                lf_shared_add(column + bin * layout->pitch, 1);
        }
    }
}

LF_KERNEL(histogram_few, THREADS, lf_histogram_arguments) {
    const lf_histogram_arguments *job = &arguments;
    task work = task_of(job, begin(job));
    if (work.length < 0)
        return;
    if (job->binning.method == LF_BINS_TABLE)
        count_in_columns(job, &work, true);
    else
        count_in_columns(job, &work, false);
    await_counts(job);
    write_counts(job, &work, &job->counters, lf_shared_memory());
}
