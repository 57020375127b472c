/* A GPU context is never destroyed: a graph may still replay into its scratch, and destroying
 * waits on a stream that may be gone. When its thread ends it is left for the next thread that
 * uses the same stream, so threads that come and go do not pile contexts up. */
#include "contexts.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct entry {
    struct entry *next;
    lf_device device;
    void *stream;
    lf_context *context;
} entry;

/* CU_STREAM_PER_THREAD and hipStreamPerThread, which mean another stream in each thread. */
static const uintptr_t PER_THREAD_STREAM = 2;

static thread_local entry *own; /* the latest used comes first */
static entry *orphans;
static pthread_mutex_t orphans_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t thread_end;

static bool is_on(const entry *self, lf_device device) {
    return self->device.kind == device.kind && self->device.index == device.index;
}

static entry *take(entry **list, lf_device device, void *stream) {
    while (*list && !(is_on(*list, device) && (*list)->stream == stream))
        list = &(*list)->next;
    entry *found = *list;
    if (found)
        *list = found->next;
    return found;
}

static void push(entry **list, entry *self) {
    self->next = *list;
    *list = self;
}

static void leave_contexts(void *) {
    while (own) {
        entry *self = take(&own, own->device, own->stream);
        if (self->device.kind == LF_DEVICE_CPU) {
            lf_context_destroy(self->context);
            free(self);
            continue;
        }
        pthread_mutex_lock(&orphans_lock);
        push(&orphans, self);
        pthread_mutex_unlock(&orphans_lock);
    }
}

[[gnu::constructor]] static void watch_threads(void) {
    pthread_key_create(&thread_end, leave_contexts);
}

static entry *adopt_or_allocate(lf_device device, void *stream) {
    entry *self = nullptr;
    if (device.kind != LF_DEVICE_CPU && (uintptr_t)stream != PER_THREAD_STREAM) {
        pthread_mutex_lock(&orphans_lock);
        self = take(&orphans, device, stream);
        pthread_mutex_unlock(&orphans_lock);
    }
    if (!self && (self = malloc(sizeof *self)))
        *self = (entry){.device = device, .stream = stream};
    pthread_setspecific(thread_end, &own);
    return self;
}

lf_status context_find(lf_device device, void *stream, lf_context **context) {
    entry *self = take(&own, device, stream);
    if (!self && !(self = adopt_or_allocate(device, stream)))
        return LF_ERROR_MEMORY;
    push(&own, self);
    lf_status status = LF_OK;
    if (!self->context)
        status = lf_context_create(
            device, &(lf_context_options){sizeof(lf_context_options), stream}, &self->context);
    *context = self->context;
    return status;
}

/* Any call returns a pending error, and a copy of nothing does not touch the stream. */
lf_status contexts_collect_error(lf_device device) {
    lf_status status = LF_OK;
    for (entry *self = own; self && status == LF_OK; self = self->next)
        if (self->context && is_on(self, device))
            status = lf_copy(self->context, nullptr, nullptr, 0);
    return status;
}
