/* Shares lines or segments among threads, as runs. Lines that do not follow each other, as columns
 * do not, are first gathered into a panel where they do. */
#include "core/error.h"
#include "ops/common/boxes.h"
#include "ops/common/cpu/partition.h"
#include "ops/topk/cpu/job.h"

static void gather_panel(const lf_topk_job *job, char *panel, const char *keys, int64_t lines) {
    const lf_topk_plan *plan = job->plan;
    int64_t size = plan->key_size, length = plan->along.length, row = length * size;
    int64_t along = plan->along.strides[LF_TOPK_KEYS],
            across = lf_innermost(&job->lines)->strides[LF_TOPK_KEYS];
    const lf_mover *mover = job->sort.mover;
    if (along == size)
        return mover->move(panel, keys, &(lf_pieces){lines, row, row, across});
    if (size == job->word_size && across == size &&
        LF_MINIMUM(lines, length) >= job->sort.words->lanes)
        return job->sort.words->transpose(panel, row, keys, along, length, lines);
    for (int64_t place = 0; length < lines && place < length; place++)
        mover->move(panel + place * size, keys + place * along,
                    &(lf_pieces){lines, size, row, across});
    for (int64_t first = 0; length >= lines && first < length; first += LF_TOPK_LONG_ROW)
        for (int64_t line = 0; line < lines; line++)
            mover->move(
                panel + line * row + first * size, keys + line * across + first * along,
                &(lf_pieces){LF_MINIMUM(length - first, LF_TOPK_LONG_ROW), size, size, along});
}

static int64_t runs_in_row(const lf_topk_job *job) {
    return lf_divide_up(lf_innermost(&job->lines)->length, job->run_lines);
}

static int64_t run_count(const lf_topk_job *job) {
    return job->plan->line_count / lf_innermost(&job->lines)->length * runs_in_row(job);
}

static void take_lines(const lf_topk_worker *worker, int64_t index) {
    const lf_topk_job *job = worker->job;
    const lf_topk_plan *plan = job->plan;
    int64_t row = lf_innermost(&job->lines)->length,
            first = index % runs_in_row(job) * job->run_lines;
    lf_offsets start = lf_axes_locate(&job->lines, index / runs_in_row(job) * row + first);
    lf_topk_run run = {plan->keys + start.of[LF_TOPK_KEYS], plan->along.strides[LF_TOPK_KEYS], 0,
                       LF_MINIMUM(row - first, job->run_lines), start};
    if (job->across)
        return lf_topk_take_across(worker, &run);
    if (job->panel_lines) {
        gather_panel(job, worker->memory + job->at.panel, run.keys, run.lines);
        run.keys = worker->memory + job->at.panel;
        run.stride = plan->key_size;
    }
    lf_topk_take_run(worker, &run);
}

static lf_topk_worker leader_of(const lf_topk_job *job) {
    return (lf_topk_worker){job, job->workers.members + LF_CACHE_LINE, 0, true};
}

static void take_runs(const void *job, lf_member *member) {
    lf_topk_worker worker = {job, member->memory, member->seat};
    for (lf_range runs; lf_member_next(member, &runs);)
        for (int64_t index = runs.first; index < runs.end; index++)
            take_lines(&worker, index);
}

void lf_topk_lines(const lf_topk_job *job) {
    if (job->workers.size > 1)
        return lf_team_run(&job->workers, run_count(job), take_runs, job);
    lf_topk_worker leader = leader_of(job);
    for (int64_t index = 0; index < run_count(job); index++)
        take_lines(&leader, index);
}

typedef struct walk {
    const lf_topk_job *job;
    lf_partition partition;
} walk;

static void take_segments(void *worker, int64_t first, lf_runs runs) {
    const lf_topk_plan *plan = ((const lf_topk_worker *)worker)->job->plan;
    lf_topk_take_run(worker, &(lf_topk_run){plan->keys, plan->along.strides[LF_TOPK_KEYS], first,
                                            LF_MAXIMUM(runs.count, 1),
                                            lf_axes_locate(&plan->lines, first)});
}

static void take_shares(const void *argument, lf_member *member) {
    const walk *self = argument;
    const lf_topk_job *job = self->job;
    lf_topk_worker worker = {job, member->memory, member->seat};
    lf_batching batching = {&(lf_port){.mover = job->sort.mover, .lane_size = 1}, LF_TOPK_HELD_KEYS,
                            LF_TOPK_HELD_KEYS * LF_BATCH_RUNS,
                            (lf_segment_list *)(worker.memory + job->at.segments)};
    lf_partition_walk(&self->partition, member, &batching, take_segments, &worker);
}

lf_status lf_topk_segments(const lf_topk_job *job) {
    const lf_topk_plan *plan = job->plan;
    walk self = {job};
    LF_TRY(lf_partition_make(&job->workers, job->sort.mover, &plan->segments, &self.partition));
    if (plan->each_k)
        LF_TRY(lf_topk_check_data(plan));
    self.partition.giant =
        LF_MAXIMUM(plan->along.length / (2 * job->scanners.size), LF_TOPK_SHARED_KEYS);
    lf_team_run(&job->workers, self.partition.shares, take_shares, &self);
    lf_topk_worker leader = leader_of(job);
    for (int64_t segment = -1; lf_partition_next_giant(&self.partition, &segment);)
        take_segments(&leader, segment, (lf_runs){});
    return LF_OK;
}
