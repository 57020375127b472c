/* The choice of method for a span, and the sharing of its buckets among threads. */
#include "core/type.h"
#include "ops/sort/cpu/move.h"
#include "ops/sort/cpu/samples.h"

typedef struct sharing {
    const lf_sort_job *job;
    lf_sort_task *task;
    const void *argument;
} sharing;

static void run_tasks(const void *argument, lf_member *member) {
    const sharing *self = argument;
    lf_sort_worker worker = {self->job, member->memory, .seat = member->seat};
    for (lf_range tasks; lf_member_next(member, &tasks);)
        for (int64_t index = tasks.first; index < tasks.end; index++)
            self->task(self->argument, &worker, index);
}

void lf_sort_share(const lf_sort_worker *worker, int64_t tasks, lf_sort_task *task,
                   const void *argument) {
    if (worker->team)
        return lf_team_run(worker->team, tasks, run_tasks, &(sharing){worker->job, task, argument});
    for (int64_t index = 0; index < tasks; index++)
        task(argument, worker, index);
}

void *lf_sort_sample(const lf_sort_worker *worker, const lf_sort_span *span, int32_t count) {
    uint32_t size = worker->job->key_size;
    lf_sort_column from = span->from.keys,
                   to = {lf_sort_at(worker, worker->job->places.keys), size};
    int64_t stretch = span->count / count;
    for (int32_t i = 0; i < count; i++)
        lf_store_bits(
            to.data + i * to.stride, size,
            lf_load_bits(from.data + lf_sort_sample_place(i, stretch) * from.stride, size));
    return lf_sort_read_words(worker, to, count);
}

static void sort_long(const lf_sort_worker *worker, const lf_sort_span *span) {
    if (lf_sort_if_monotone(worker, span) || lf_sort_if_few(worker, span))
        return;
    if (worker->job->sampled && !span->wary)
        lf_sort_by_sample(worker, span);
    else
        lf_sort_by_radix(worker, span);
}

void lf_sort_one(const lf_sort_worker *worker, const lf_sort_span *span) {
    const lf_sort_job *job = worker->job;
    lf_sort_worker own = *worker;
    if (lf_sort_threads(worker) == 1 || span->count < LF_SORT_SHARED_ITEMS)
        own.team = nullptr;
    bool bare = job->sampled || (job->direct && !span->bucket);
    int32_t most = bare ? job->block : span->narrow ? LF_SORT_COUNTED_ITEMS : job->leaf;
    if (span->count > most || own.team)
        return sort_long(&own, span);
    if (job->bare && !job->direct && span->count >= LF_SORT_TALLIED_ITEMS &&
        lf_sort_if_tallied(&own, span))
        return;
    if (bare)
        lf_sort_bare(&own, span);
    else
        lf_sort_ranked(&own, span, nullptr);
}

void lf_sort_batch(const lf_sort_worker *worker, const lf_sort_span *span,
                   const lf_sort_rows *rows) {
    if (!worker->job->direct || !lf_sort_bare_rows(worker, span, rows))
        lf_sort_ranked(worker, span, rows);
}

typedef struct bucket_list {
    const lf_sort_span *span;
    const int64_t *starts;
    const bool *done;
    int64_t giant; /* the least items of a bucket that is left to the whole team */
    int64_t share; /* of the spare items, for each seat; 0 if one thread takes all */
} bucket_list;

static void sort_bucket(const bucket_list *list, const lf_sort_worker *worker, int64_t index) {
    const lf_sort_span *whole = list->span;
    int64_t first = list->starts[index], count = list->starts[index + 1] - first;
    if (count == 0 || (list->done && list->done[index]) ||
        (count >= list->giant) != (worker->team != nullptr))
        return;
    /* Spare memory that holds no buckets is used over and over, and so stays in the cache. */
    bool in_spare =
        whole->from.keys.data == lf_sort_column_from(worker->job->spare.keys, whole->place).data;
    int64_t place = whole->place + (in_spare ? first : worker->seat * list->share);
    lf_sort_one(worker, &(lf_sort_span){lf_sort_side_from(whole->from, first),
                                        lf_sort_side_from(whole->to, first), count, place, true,
                                        whole->wary || count > whole->count / LF_SORT_BAD_SPLIT,
                                        whole->narrow});
}

static void sort_alone(const void *list, const lf_sort_worker *worker, int64_t index) {
    sort_bucket(list, worker, index);
}

void lf_sort_buckets(const lf_sort_worker *worker, const lf_sort_span *span, const int64_t *starts,
                     const bool *done, int32_t count) {
    bucket_list list = {span, starts, done, INT64_MAX};
    if (worker->team) {
        list.share = span->count / worker->team->size;
        list.giant = LF_MAXIMUM(list.share / 2, worker->job->leaf + 1);
    }
    lf_sort_share(worker, count, sort_alone, &list);
    for (int32_t index = 0; worker->team && index < count; index++)
        sort_bucket(&list, worker, index);
}
