/* The launch that comes first where there are many counts: it clears them, checks any edges, and
 * writes a table that shared memory has no room for. */
#pragma once

#include "ops/histogram/gpu/finder.h"
#include "ops/histogram/gpu/frame.h"

LF_KERNEL(histogram_prepare, THREADS, lf_histogram_arguments) {
    const lf_histogram_arguments *job = &arguments;
    uint32_t rank = lf_block_index() * THREADS + lf_thread_index();
    uint32_t threads = lf_block_count(0) * THREADS;
    lf_await_earlier_kernels();
    if (read_length(job) < 0)
        return;
    if (job->dealt.totals && rank < job->dealt.buckets)
        job->dealt.totals[rank] = 0;
    if (job->walk.first_piece > 0)
        return;
    if (job->clearing == LF_CLEARED_EARLIER)
        clear_counts(job, rank, threads);
    check_edges(job, rank, threads);
    if (job->table)
        write_table(job, &(task){.bins = job->binning.bins}, 0, job->table, rank, threads);
}
