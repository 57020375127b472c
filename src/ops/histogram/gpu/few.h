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

LF_KERNEL(histogram_few, THREADS, lf_histogram_arguments) {
    const lf_histogram_arguments *job = &arguments;
    task work = task_of(job, begin(job));
    if (work.length < 0)
        return;
    finder found = build_finder(job, &work);
    lf_block_barrier();
    await_counts(job);

    seat own = seat_of(job, &work);
    char *column = column_of(&job->counters, &own);
    LF_ROLLED
    for (int64_t turn = first_turn(job, &work); own.samples && turn < job->walk.end_piece;
         turn = next_turn(job, turn)) {
        word samples[EACH];
        uint32_t bins[EACH], count = load_samples(&job->walk, &work, &own, turn, samples);
        if (count == 0)
            continue;
        find_bins(job, &work, &own, &found, false, count, samples, bins);
        LF_UNROLL
        for (uint32_t i = 0; i < EACH; i++)
            lf_shared_add((uint32_t *)(column + bins[i] * job->counters.pitch), 1);
    }
    lf_block_barrier();
    leave(job);
    write_counts(job, &work, &job->counters, lf_shared_memory());
}
