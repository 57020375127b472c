#include "run/schedule.h"

#include "error.h"
#include "run/trial.h"

#include <mpfr.h>
#include <stdio.h>
#include <stdlib.h>

/* On a GPU, threads only share the host's work on lists, and each takes memory. */
enum { MOST_THREADS = 256, MOST_GPU_THREADS = 4 };

/* What a list and a part of a sweep count for, for each subject, in the share that is done. */
enum { LIST_WEIGHT = 1, PART_WEIGHT = 64 };

/* A thread takes a piece at a time: a list, or a part of a sweep. */
typedef struct piece {
    trial trial;
    bool sweeps;
    uint32_t part;
} piece;

typedef struct schedule {
    lf_device device;
    trial all;
    pthread_mutex_t lock; /* of all below */
    piece next;           /* which has no subjects at the end */
    uint64_t done, weight;
    lf_status status;
    char message[MESSAGE_BYTES];
} schedule;

static bool shares_list(const lf_check_task *a, const lf_check_task *b) {
    return a->from == b->from && a->to == b->to && a->function == b->function;
}

static piece piece_at(const trial *all, size_t first) {
    if (first == all->count)
        return (piece){};
    const lf_check_task *task = &all->subjects[first].task;
    piece made = {same_task(all, first),
                  all->options->full && (task->from == LF_F32 || operands_of(task) == 2)};
    while (!made.sweeps && first + made.trial.count < all->count &&
           shares_list(task, &made.trial.subjects[made.trial.count].task))
        made.trial.count++;
    made.trial.from = format_of(task->from);
    made.trial.to = format_of(task->to);
    return made;
}

static piece piece_after(const trial *all, piece last) {
    if (last.sweeps && ++last.part < SWEEP_PARTS)
        return last;
    return piece_at(all, (size_t)(last.trial.subjects - all->subjects) + last.trial.count);
}

static uint64_t weight_of(piece work) {
    return work.trial.count * (work.sweeps ? PART_WEIGHT : LIST_WEIGHT);
}

/* Records how the last piece went, and takes another unless all is over. */
static bool take_piece(schedule *self, lf_status status, piece *work, double *done) {
    pthread_mutex_lock(&self->lock);
    if (status != LF_OK && self->status == LF_OK) {
        self->status = status;
        snprintf(self->message, sizeof self->message, "%s", lf_check_last_error());
    }
    self->done += weight_of(*work);
    *done = (double)self->done / (double)self->weight;
    *work = self->status == LF_OK ? self->next : (piece){};
    if (work->trial.count > 0)
        self->next = piece_after(&self->all, *work);
    pthread_mutex_unlock(&self->lock);
    return work->trial.count > 0;
}

static void work_through(schedule *self, bool reports_progress) {
    const lf_check_options *options = self->all.options;
    station own;
    lf_status status = open_station(&own, self->device, options);
    double done;
    for (piece work = {}; take_piece(self, status, &work, &done);) {
        if (reports_progress)
            options->progress(done, options->user);
        work.trial.station = &own;
        status = work.sweeps ? run_sweep(&work.trial, work.part) : run_list(&work.trial);
    }
    close_station(&own);
}

static void *help(void *shared) {
    work_through(shared, false);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    return nullptr;
}

static lf_status count_threads(const schedule *self, size_t pieces, size_t *threads) {
    lf_device_info host = {.size = sizeof host};
    TRY(relayed(lf_device_describe((lf_device){LF_DEVICE_CPU}, &host)));
    bool gpu = self->device.kind == LF_DEVICE_CUDA || self->device.kind == LF_DEVICE_HIP;
    int32_t wanted = self->all.options->threads ? self->all.options->threads : host.units;
    *threads = MIN((size_t)MIN(wanted, gpu ? MOST_GPU_THREADS : MOST_THREADS), pieces);
    for (size_t i = 0; i < self->all.count; i++)
        if (self->all.subjects[i].run && !self->all.subjects[i].concurrent)
            *threads = 1;
    if (!mpfr_buildopt_tls_p())
        *threads = 1;
    return LF_OK;
}

lf_status run_all(lf_device device, const lf_check_subject *subjects, size_t count,
                  const lf_check_options *options, lf_check_report *reports) {
    pthread_mutex_t report_lock = PTHREAD_MUTEX_INITIALIZER;
    schedule self = {device,
                     {nullptr, options, subjects, reports, count, &report_lock},
                     PTHREAD_MUTEX_INITIALIZER};
    self.next = piece_at(&self.all, 0);
    size_t pieces = 0, threads, helpers = 0;
    for (piece each = self.next; each.trial.count; each = piece_after(&self.all, each), pieces++)
        self.weight += weight_of(each);
    TRY(count_threads(&self, pieces, &threads));

    /* A thread that cannot be started leaves more to the others. */
    pthread_t started[MOST_THREADS];
    while (helpers + 1 < threads && pthread_create(&started[helpers], nullptr, help, &self) == 0)
        helpers++;
    work_through(&self, options->progress);
    while (helpers > 0)
        pthread_join(started[--helpers], nullptr);
    if (self.status != LF_OK)
        return failure(self.status, "%s", self.message);
    if (options->progress)
        options->progress(1, options->user);
    return LF_OK;
}
