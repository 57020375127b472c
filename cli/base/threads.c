#include "base/threads.h"

#include "base/fail.h"
#include "base/memory.h"

#include <lanefold/device.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct call {
    void (*task)(size_t index, void *user);
    size_t index;
    void *user;
    pthread_t thread;
} call;

size_t thread_count(void) {
    lf_device_info cpu = {.size = sizeof cpu};
    check(lf_device_describe((lf_device){LF_DEVICE_CPU, 0}, &cpu));
    return (size_t)cpu.units;
}

static void *make_call(void *user) {
    const call *self = user;
    self->task(self->index, self->user);
    return nullptr;
}

void run_on_threads(size_t count, void (*task)(size_t index, void *user), void *user) {
    call *calls = allocated(calloc(count, sizeof *calls));
    for (size_t i = 1; i < count; i++) {
        calls[i] = (call){task, i, user};
        int error = pthread_create(&calls[i].thread, nullptr, make_call, &calls[i]);
        if (error)
            fail("cannot start a thread: %s", strerror(error));
    }
    task(0, user);
    for (size_t i = 1; i < count; i++)
        pthread_join(calls[i].thread, nullptr);
    free(calls);
}

double seconds_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}
