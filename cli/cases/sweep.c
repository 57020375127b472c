#include "cases/sweep.h"

#include "base/fail.h"
#include "base/memory.h"
#include "base/text.h"
#include "cases/crash.h"
#include "cases/place.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static const size_t HUGE_WORKER_BYTES = 16ULL << 30;

/* The cases of one class, numbered through all the families. */
typedef struct batch {
    sweep *sweep;
    size_class size;
    int64_t counts[MOST_FAMILIES], total;
    _Atomic int64_t next;
    const backend *backends[MOST_BACKENDS + 1]; /* the reference first */
} batch;

typedef struct worker {
    batch *batch;
    int index;
    pthread_t thread;
    lf_context *contexts[MOST_BACKENDS];
    char note[4 * sizeof(case_text)];
} worker;

/* Calls that use the CPU's thread pool take turns, so that each gets the threads it asks for. */
static lf_status run_on(const backend *target, const test_case *self, lf_context *context,
                        placement *placed, void *const *results) {
    static pthread_mutex_t pool = PTHREAD_MUTEX_INITIALIZER;
    const lf_context_options *options = &target->options;
    lf_status status = place_case(self, context, target->device, placed);
    if (status != LF_OK)
        return status;
    if (target->device.kind != LF_DEVICE_CPU || options->reference || options->threads == 1)
        return run_case(self, context, placed, results);
    pthread_mutex_lock(&pool);
    status = run_case(self, context, placed, results);
    pthread_mutex_unlock(&pool);
    return status;
}

static lf_status open_context(worker *self, int index) {
    const backend *target = self->batch->backends[index];
    lf_context_destroy(self->contexts[index]);
    return lf_context_create(target->device, &target->options, &self->contexts[index]);
}

/* Returns the index of the first back end that fails, or -1. */
static int find_failure(worker *self, const test_case *drawn, failure *found) {
    const batch *work = self->batch;
    case_text name = case_name_text(drawn->name);
    placement placed = {};
    void *expected[OPERANDS] = {}, *actual[OPERANDS] = {};
    for (operand i = OUTPUT; i < OPERANDS; i++) {
        expected[i] = allocated(malloc(allocation_bytes(&drawn->layouts[i]) + 1));
        actual[i] = allocated(malloc(allocation_bytes(&drawn->layouts[i]) + 1));
    }
    int failed = -1;
    for (int i = 0; work->backends[i] && failed < 0; i++) {
        const backend *target = work->backends[i];
        found->repeat = work->sweep->repeat(work->sweep, target, name.text);
        snprintf(self->note, sizeof self->note, "%s on %s\n  %s\n  %s\n", name.text, target->name,
                 found->call.text, found->repeat.text);
        set_crash_note(self->index, self->note);
        if (run_on(target, drawn, self->contexts[i], &placed, i ? actual : expected) != LF_OK)
            snprintf(found->problem.text, sizeof found->problem.text, "%s", lf_last_error());
        else if (i == 0 || !results_differ(drawn, expected, actual, &found->problem))
            continue;
        failed = i;
    }
    release_placement(&placed);
    set_crash_note(self->index, nullptr);
    for (operand i = OUTPUT; i < OPERANDS; i++) {
        free(expected[i]);
        free(actual[i]);
    }
    return failed;
}

/* Returns false for a failure that came too late to be kept. */
static bool record_failure(worker *self, int failed, const failure *found) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    sweep *all = self->batch->sweep;
    pthread_mutex_lock(&lock);
    bool kept = all->failure_count < MOST_FAILURES;
    if (kept) {
        all->failures[all->failure_count++] = *found;
        fprintf(stderr, "lanefold: %s\n  in %s", found->problem.text, self->note);
    }
    pthread_mutex_unlock(&lock);
    /* A failed call may have left its scratch in any state, or have lost the device. */
    if (open_context(self, failed) != LF_OK || all->failure_count == MOST_FAILURES)
        all->stopped = true;
    return kept;
}

static void check_case(worker *self, const test_case *drawn, tally *row) {
    sweep *all = self->batch->sweep;
    failure found = {drawn->name, describe_case(drawn)};
    if (all->match && !strstr(found.call.text, all->match))
        return;
    if (all->verbose)
        fprintf(stderr, "%s %s\n", case_name_text(drawn->name).text, found.call.text);
    int failed = find_failure(self, drawn, &found);
    if (failed >= 0 && !record_failure(self, failed, &found))
        return;
    all->cases++;
    row->cases++;
    row->failures += failed >= 0;
    for (int i = 0; i < TYPE_COUNT; i++)
        if (all_types[i] == drawn->type)
            row->types |= 1U << i;
}

static void *work_through(void *argument) {
    worker *self = argument;
    batch *work = self->batch;
    sweep *all = work->sweep;
    for (int64_t number; !all->stopped && (number = work->next++) < work->total;) {
        int owner = 0;
        while (number >= work->counts[owner])
            number -= work->counts[owner++];
        test_case drawn;
        case_name name = {families[owner], work->size, number};
        draw_case(all->seed, all->only.family ? all->only : name, &drawn);
        check_case(self, &drawn, &all->tallies[owner][drawn.operation]);
        free_case(&drawn);
    }
    return nullptr;
}

static int count_workers(const batch *work) {
    cpu_set_t cpus;
    int64_t count = work->sweep->workers;
    if (count == 0)
        count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : MOST_WORKERS;
    if (work->size == HUGE_SIZE)
        count = MIN(count, MAX((int64_t)(memory_limit() / HUGE_WORKER_BYTES), 1));
    return (int)MIN(MIN(count, work->total), MOST_WORKERS);
}

/* A description starts with its family's name and a space. If the text to match does so too, other
 * families' cases need not even be drawn. */
static bool may_match(const char *match, const family *owner) {
    for (const family *const *each = families; match && *each; each++) {
        size_t length = strlen((*each)->name);
        if (strncmp(match, (*each)->name, length) == 0 && match[length] == ' ')
            return has_suffix(owner->name, (*each)->name);
    }
    return true;
}

void sweep_class(sweep *self, size_class size) {
    batch work = {self, size, .backends = {&reference_backend}};
    memcpy(work.backends + 1, self->backends, sizeof self->backends);
    for (int i = 0; families[i] && !self->stopped; i++) {
        if (self->left_out[i] || !may_match(self->match, families[i]))
            continue;
        work.counts[i] = self->only.family
                             ? self->only.family == families[i] && self->only.size == size
                             : case_count(families[i], size, self->small_cases);
        work.total += work.counts[i];
    }
    int count = count_workers(&work);
    worker *workers = allocated(calloc(MOST_WORKERS, sizeof *workers));
    for (int i = 0; i < count; i++) {
        workers[i] = (worker){&work, i};
        for (int target = 0; work.backends[target]; target++)
            check(open_context(&workers[i], target));
    }
    watch_for_crashes(); /* after the drivers have started, since they may set handlers */
    for (int i = 0; i < count; i++) {
        int error = pthread_create(&workers[i].thread, nullptr, work_through, &workers[i]);
        if (error)
            fail("cannot start a thread: %s", strerror(error));
    }
    for (int i = 0; i < count; i++) {
        pthread_join(workers[i].thread, nullptr);
        for (int target = 0; work.backends[target]; target++)
            lf_context_destroy(workers[i].contexts[target]);
    }
    free(workers);
}
