#include "run/trial.h"

#include "error.h"
#include "oracle/function.h"

#include <inttypes.h>
#include <string.h>

bool has_pairs(const trial *self) {
    for (size_t i = 0; i < self->count; i++)
        if (self->subjects[i].lanes == 2)
            return true;
    return false;
}

trial same_task(const trial *self, size_t first) {
    trial part = *self;
    part.subjects += first;
    part.reports += first;
    for (part.count = 1; first + part.count < self->count; part.count++)
        if (memcmp(&part.subjects[part.count].task, &part.subjects->task, sizeof(lf_check_task)) !=
            0)
            break;
    return part;
}

static lf_status launch_subject(lf_context *context, const lf_check_subject *subject,
                                const lf_check_batch *batch) {
    lf_kernel_info info = {.size = sizeof info};
    TRY(lf_module_describe(context, subject->module, subject->kernel, &info));
    int64_t threads = batch->count / MAX(subject->lanes, 1);
    lf_blocks blocks = {(threads + info.threads[0] - 1) / info.threads[0], 1, 1};
    return lf_module_launch(context, subject->module, subject->kernel, blocks, 0, batch,
                            sizeof *batch);
}

static lf_status run_subject(const trial *self, const lf_check_subject *subject, stretch batch) {
    const station *at = self->station;
    lf_check_batch arguments = {
        subject->task,     at->device,           {at->inputs[0], at->inputs[1], at->inputs[2]},
        at->got,           (int64_t)batch.count, self->options->seed,
        batch.first_index,
    };
    lf_status status = subject->run ? subject->run(at->context, &arguments, subject->user)
                                    : launch_subject(at->context, subject, &arguments);
    if (status == LF_OK)
        return LF_OK;
    return failure(status, "subject \"%.48s\" failed with status %d; the library's last error: %s",
                   subject->name, (int)status, *lf_last_error() ? lf_last_error() : "none");
}

/* Whether a failure at this position would be among the first. */
static bool wants_example(const lf_check_report *report, uint64_t position) {
    return report->example_count < LF_CHECK_EXAMPLES ||
           position < report->examples[LF_CHECK_EXAMPLES - 1].position;
}

/* Keeps them in order, and an input that is repeated once. */
static void add_example(lf_check_report *report, lf_check_example example) {
    lf_check_example *all = report->examples;
    for (int32_t i = 0; i < report->example_count; i++)
        if (all[i].lane == example.lane &&
            !memcmp(all[i].inputs, example.inputs, sizeof all->inputs))
            return;
    report->example_count += report->example_count < LF_CHECK_EXAMPLES;
    int32_t at = report->example_count - 1;
    for (; at > 0 && all[at - 1].position > example.position; at--)
        all[at] = all[at - 1];
    all[at] = example;
}

/* A part of a batch, on the host. */
enum { WINDOW_ITEMS = 1 << 12 };
typedef struct window {
    uint64_t inputs[3][WINDOW_ITEMS], got[WINDOW_ITEMS], expected[WINDOW_ITEMS];
} window;

static lf_status fetch_items(const trial *self, void *to, const void *from, uint32_t bits,
                             size_t first, size_t count) {
    return copy(self->station->context, to, (const char *)from + first * bits / 8,
                count * bits / 8);
}

static lf_status fetch_window(const trial *self, size_t first, size_t count, window *seen) {
    const station *at = self->station;
    for (int32_t i = 0; i < operands_of(&self->subjects->task); i++)
        TRY(fetch_items(self, seen->inputs[i], at->inputs[i], self->from.stored_bits, first,
                        count));
    TRY(fetch_items(self, seen->got, at->got, self->to.stored_bits, first, count));
    return fetch_items(self, seen->expected, at->expected, 8 * width_of(self->to.stored_bits),
                       first, count);
}

/* Looks through a batch until it has met its `failures`, or the report has the first. */
static lf_status find_examples(const trial *self, size_t which, const judging *job, stretch batch,
                               uint64_t failures) {
    lf_check_report *report = &self->reports[which];
    window seen;
    for (size_t i = 0; i < batch.count && failures && wants_example(report, batch.position + i);
         i++) {
        size_t at = i % WINDOW_ITEMS;
        if (at == 0)
            TRY(fetch_window(self, i, MIN(batch.count - i, WINDOW_ITEMS), &seen));
        lf_check_example example = {
            batch.position + i,
            .got = load_packed(seen.got, self->to.stored_bits, at),
            .expected = load_item(seen.expected, width_of(self->to.stored_bits), at),
            .lane = self->subjects[which].lanes == 2 && i % 2,
        };
        if (example.got == example.expected ||
            !judge_codes(self->to, job->validators[i % 2], example.got, example.expected).failed)
            continue;
        for (int32_t j = 0; j < operands_of(&self->subjects->task); j++)
            example.inputs[j] = load_packed(seen.inputs[j], self->from.stored_bits, at);
        add_example(report, example);
        failures--;
    }
    return LF_OK;
}

static lf_status try_subject(const trial *self, size_t which, stretch batch) {
    const lf_check_subject *subject = &self->subjects[which];
    const lf_check_validator *validators = self->options->validators;
    bool pairs = subject->lanes == 2;
    judging job = {.count = (uint32_t)batch.count, self->to, {validators[0], validators[pairs]}};
    lf_check_tally tallies[2] = {};
    TRY(poison_output(self->station, batch.count * self->to.stored_bits / 8));
    TRY(run_subject(self, subject, batch));
    TRY(judge_batch(self->station, job, tallies));
    if (tallies[0].different + tallies[1].different == 0)
        return LF_OK;

    pthread_mutex_lock(self->lock);
    merge_tally(&self->reports[which].lanes[0], tallies[0]);
    merge_tally(&self->reports[which].lanes[pairs], tallies[1]);
    lf_status status =
        find_examples(self, which, &job, batch, tallies[0].failed + tallies[1].failed);
    pthread_mutex_unlock(self->lock);
    return status;
}

lf_status try_batch(const trial *self, stretch batch) {
    for (size_t i = 0; i < self->count; i++)
        if (!batch.swapped || self->subjects[i].lanes == 2)
            TRY(try_subject(self, i, batch));
    return LF_OK;
}

void count_tried(const trial *self, uint64_t inputs) {
    pthread_mutex_lock(self->lock);
    for (size_t i = 0; i < self->count; i++)
        for (int32_t lane = 0; lane < MAX(self->subjects[i].lanes, 1); lane++)
            self->reports[i].lanes[lane].tried += inputs;
    pthread_mutex_unlock(self->lock);
}

lf_status confirm_binary(const trial *self, uint16_t a, uint16_t b, uint64_t result) {
    const lf_check_task *task = &self->subjects->task;
    uint16_t wanted = function_result(&self->from, task->function, (uint16_t[]){a, b, 0});
    if (result == wanted)
        return LF_OK;
    return failure(LF_ERROR_DATA,
                   "the checker is at fault: its %s of the %s 0x%04x and 0x%04x is 0x%04" PRIx64
                   ", but MPFR's is 0x%04x",
                   lf_function_describe(task->function)->name, lf_type_name(task->from), a, b,
                   result, wanted);
}
