/* A histogram on the CPU.
 *
 * A task is a stretch of the samples of one *part*: a group of channels, and a slice of their bins.
 * A thread counts in memory of its own while its tasks stay in one part, and then writes the
 * counts. Where bins are too many for that, each thread has a slice, reads all samples, and counts
 * in the output itself. */
#pragma once

#include "ops/common/cpu/port.h"
#include "ops/common/cpu/team.h"
#include "ops/histogram/cpu/kernels.h"
#include "ops/histogram/plan.h"

#include <pthread.h>

typedef struct lf_histogram_job {
    const lf_histogram_plan *plan;
    const lf_bin_kernels *kernels;
    lf_port port;
    lf_axes pooled; /* the last is walked first */
    int64_t length;
    int64_t group_channels;
    uint32_t slices, slice_bins;
    int64_t part_tasks, task_length;
    bool direct;            /* there are no counters but the output */
    bool own_tables;        /* a group's channels do not share one */
    uint32_t copies, pitch; /* of a channel's counters */
    uint32_t cells;
    int64_t table_bytes, tally_bytes; /* a member's memory has the tallies, and then the tables */
    pthread_mutex_t *lock; /* of the counts, which are cleared, if parts have many tasks */
} lf_histogram_job;

enum { LF_BYTE_VALUES = 256 };

void lf_histogram_work(const void *shared, lf_member *member);

LF_INLINE lf_counts lf_counts_from(const lf_counts *counts, int64_t channel, uint32_t bin) {
    return (lf_counts){lf_count_at(counts, channel, bin), counts->stride, 0, counts->size};
}
