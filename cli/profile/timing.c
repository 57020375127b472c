#include "profile/timing.h"

#include "base/common.h"
#include "base/copy.h"
#include "base/fail.h"
#include "base/memory.h"
#include "base/threads.h"

#include <stdlib.h>
#include <string.h>

enum { BATCHES = 5, HOST_COPY_BYTES = 256 << 20, GPU_COPY_BYTES = 1 << 30 };
static const double BATCH_SECONDS = 0.01;

static double time_batch(const processor *on, void (*call)(void *), void *user, int calls) {
    double start = seconds_now();
    for (int i = 0; i < calls; i++)
        call(user);
    check(lf_synchronize(on->context));
    return seconds_now() - start;
}

static int compare_seconds(const void *first, const void *second) {
    double left = *(const double *)first, right = *(const double *)second;
    return (left > right) - (left < right);
}

timing time_calls(const processor *on, void (*call)(void *user), void *user) {
    time_batch(on, call, user, 1); /* loads kernels, and touches every page */
    int calls = 1;
    while (time_batch(on, call, user, calls) < BATCH_SECONDS)
        calls *= 2;
    double seconds[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++)
        seconds[batch] = time_batch(on, call, user, calls) / calls;
    qsort(seconds, BATCHES, sizeof *seconds, compare_seconds);
    return (timing){seconds[BATCHES / 2], seconds[0], seconds[BATCHES - 1]};
}

typedef struct copy {
    const processor *on;
    void *to, *from;
    size_t bytes;
} copy;

static void copy_on_device(void *user) {
    const copy *self = user;
    check(lf_copy(self->on->context, self->to, self->from, self->bytes));
}

static void copy_on_host(void *user) {
    const copy *self = user;
    copy_on_threads(self->to, self->from, self->bytes, 1);
}

static double host_copy_rate(void) {
    processor cpu = processor_open(HOST, nullptr);
    copy self = {&cpu, buffer_allocate(HOST_COPY_BYTES), buffer_allocate(HOST_COPY_BYTES),
                 HOST_COPY_BYTES};
    memset(self.from, 1, self.bytes); /* pages never written are all the one page of zeros */
    double seconds = time_calls(&cpu, copy_on_host, &self).fastest;
    buffer_free(self.to, self.bytes);
    buffer_free(self.from, self.bytes);
    processor_close(&cpu);
    return 2 * (double)self.bytes / seconds;
}

double measure_copy_rate(const processor *on) {
    if (on->device.kind == LF_DEVICE_CPU || on->device.kind == LF_DEVICE_EMULATOR)
        return host_copy_rate();
    copy self = {on, .bytes = MIN((size_t)GPU_COPY_BYTES, on->info.memory_bytes / 8)};
    check(lf_allocate(on->context, self.bytes, &self.to));
    check(lf_allocate(on->context, self.bytes, &self.from));
    double seconds = time_calls(on, copy_on_device, &self).fastest;
    check(lf_free(on->context, self.to));
    check(lf_free(on->context, self.from));
    return 2 * (double)self.bytes / seconds;
}
