/* Sorts segments: short ones in batches, long ones by a thread each, and giants as a team. */
#include "core/error.h"
#include "ops/common/cpu/partition.h"
#include "ops/sort/cpu/job.h"

typedef struct walk {
    const lf_sort_job *job;
    lf_partition partition;
} walk;

static lf_sort_span span_between(const lf_sort_job *job, int64_t first, int64_t end) {
    lf_sort_span line = lf_sort_line(job->plan, (lf_offsets){});
    return (lf_sort_span){lf_sort_side_from(line.from, first), lf_sort_side_from(line.to, first),
                          end - first, first};
}

static void sort_segment(const lf_sort_worker *worker, int64_t segment) {
    const lf_segments *segments = &worker->job->plan->segments;
    lf_sort_span span = span_between(worker->job, lf_segments_start(segments, segment),
                                     lf_segments_start(segments, segment + 1));
    lf_sort_one(worker, &span);
}

static void sort_batch(void *argument, int64_t segment, lf_runs runs) {
    const lf_sort_worker *worker = argument;
    const lf_sort_job *job = worker->job;
    if (runs.count == 0)
        return sort_segment(worker, segment);
    lf_sort_span span = span_between(job, runs.starts[0], runs.starts[runs.count]);
    if (span.count == 0)
        return;
    lf_sort_rows rows = {(int32_t)span.count, .lengths = runs.lengths};
    job->words32->number_places(&rows, lf_sort_at(worker, job->places.places));
    lf_sort_batch(worker, &span, &rows);
}

static void sort_shares(const void *argument, lf_member *member) {
    const walk *self = argument;
    lf_sort_worker worker = {self->job, member->memory};
    lf_batching batching = {&(lf_port){.mover = self->job->mover, .lane_size = 1},
                            LF_SORT_BATCH_ITEMS / 2, LF_SORT_BATCH_ITEMS,
                            lf_sort_at(&worker, self->job->places.list)};
    lf_partition_walk(&self->partition, member, &batching, sort_batch, &worker);
}

lf_status lf_sort_segments(const lf_sort_job *job, const lf_team *team) {
    const lf_segments *segments = &job->plan->segments;
    if (segments->count == 0)
        return LF_OK;
    walk self = {job};
    LF_TRY(lf_partition_make(team, job->mover, segments, &self.partition));
    self.partition.giant = LF_MAXIMUM(
        lf_segments_start(segments, segments->count) / (2 * team->size), LF_SORT_SHARED_ITEMS);
    lf_team_run(team, self.partition.shares, sort_shares, &self);
    lf_sort_worker leader = lf_sort_leader(job, team);
    for (int64_t segment = -1; lf_partition_next_giant(&self.partition, &segment);)
        sort_segment(&leader, segment);
    return LF_OK;
}
