/* Contexts on several threads, and in a child process. */
#include "support/fixture.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 4, ROUNDS = 3, PATIENCE_SECONDS = 120 };

typedef struct task {
    const lf_tensor *input, *prefixes, *total;
    int value;
    bool right;
} task;

/* Enough items to wake the CPU's threads, or to need several blocks. */
static task make_task(int value) {
    int64_t items = on_emulator() ? 1 << 16 : 1 << 21;
    return (task){filled(LF_I32, SHAPE(items), value), blank(LF_I32, SHAPE(items)),
                  blank(LF_I64, SCALAR), value};
}

/* Makes no assertion, since cmocka's work on the main thread only. */
static bool perform(const task *self, lf_context *own) {
    int64_t items = items_of(self->input), total = 0;
    return lf_scan(own, LF_SUM, self->input, self->prefixes, nullptr) == LF_OK &&
           lf_reduce(own, LF_SUM, self->prefixes, self->total, nullptr) == LF_OK &&
           lf_copy(own, &total, self->total->data, sizeof total) == LF_OK &&
           lf_synchronize(own) == LF_OK && total == self->value * items * (items + 1) / 2;
}

static void *work(void *argument) {
    task *self = argument;
    lf_context *own = open_backend(tested);
    lf_reduce(own, (lf_operator)(100 + self->value), self->input, self->total, nullptr);
    self->right = true;
    for (int round = 0; round < ROUNDS; round++)
        self->right &= perform(self, own);
    const char *number = strstr(lf_last_error(), "op is ");
    self->right &= number && strtol(number + strlen("op is "), nullptr, 10) == 100 + self->value;
    lf_context_destroy(own);
    return nullptr;
}

static void threads_keep_their_own_results_and_errors(void **) {
    task tasks[WORKERS];
    pthread_t threads[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        tasks[i] = make_task(i + 1);
    for (int i = 0; i < WORKERS; i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, work, &tasks[i]), 0);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], nullptr);
    for (int i = 0; i < WORKERS; i++)
        assert_true(tasks[i].right);
}

static void parent_and_child_go_on_after_fork(void **) {
    if (is_gpu(tested)) /* whose driver does not survive a fork */
        skip();
    task job = make_task(3);
    assert_true(perform(&job, context));
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(!(perform(&job, context) && perform(&job, open_backend(tested))));
    }
    assert_true(perform(&job, context));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_keep_their_own_results_and_errors),
        cmocka_unit_test(parent_and_child_go_on_after_fork),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
