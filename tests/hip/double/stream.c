/* Streams, captures and graphs. Each is a list of operations. */
#include "double.h"

#include "backend/emulator/shared.h"

#include <stdio.h>

struct ihipGraph {
    operation *first, *last;
    size_t count;
};

struct hipGraphExec {
    struct ihipGraph graph;
};

struct ihipStream_t {
    hipStream_t next;
    int device;
    struct ihipGraph queued;
    hipGraph_t captured;
    unsigned long long capture_id;
    hipError_t error;
};

static struct ihipStream_t null_streams[MOST_DEVICES];
static hipStream_t streams;
static int captures;
static thread_local hipStreamCaptureMode capture_mode = hipStreamCaptureModeGlobal;

static hipStream_t *place_of(hipStream_t stream) {
    hipStream_t *place = &streams;
    while (*place && *place != stream)
        place = &(*place)->next;
    RULE(*place, "%p is no stream", (void *)stream);
    return place;
}

static hipStream_t resolve(hipStream_t stream) {
    return stream ? *place_of(stream) : &null_streams[current_device];
}

static void append(hipGraph_t list, const operation *work) {
    operation *copy = malloc(sizeof *copy);
    *copy = *work;
    copy->next = nullptr;
    *(list->count++ ? &list->last->next : &list->first) = copy;
    list->last = copy;
}

static void clear(hipGraph_t list) {
    for (operation *next; list->first; list->first = next) {
        next = list->first->next;
        free(list->first);
    }
    list->count = 0;
}

void enqueue(hipStream_t stream, const operation *work) {
    hipStream_t self = resolve(stream);
    RULE(!stream || self->device == current_device, "the stream is not the current device's");
    append(self->captured ? self->captured : &self->queued, work);
}

bool is_capturing(hipStream_t stream) { return resolve(stream)->captured; }

static const char *launch(const model *device, const operation *work) {
    lf_emulator_shared_bytes = (int32_t)device->shared_bytes;
    const char *failure =
        lf_emulator_launch(work->kernel, work->blocks, work->bytes, work->arguments);
    lf_emulator_shared_bytes = 0;
    return failure;
}

static void run(hipStream_t self) {
    for (const operation *work = self->queued.first; work && !self->error; work = work->next) {
        const char *failure = nullptr;
        if (work->kernel)
            failure = launch(devices[self->device], work);
        else if (work->from)
            memmove(work->to, work->from, work->bytes);
        else
            memset(work->to, work->value, work->bytes);
        if (failure) {
            fprintf(stderr, "HIP double: %s\n", failure);
            self->error = hipErrorLaunchFailure;
        }
    }
    clear(&self->queued);
}

hipError_t finish_stream(hipStream_t stream) {
    hipStream_t self = resolve(stream);
    run(self);
    return self->error ? fail(self->error) : hipSuccess;
}

void finish_device(void) {
    run(&null_streams[current_device]);
    for (hipStream_t each = streams; each; each = each->next)
        if (each->device == current_device)
            run(each);
}

void require_no_strict_capture(const char *action) {
    RULE(!captures || capture_mode == hipStreamCaptureModeRelaxed, "%s spoils a capture", action);
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    ENTER;
    RULE(flags == hipStreamNonBlocking, "streams that wait for the null stream are not modelled");
    *stream = malloc(sizeof **stream);
    **stream = (struct ihipStream_t){streams, current_device};
    streams = *stream;
    return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
    ENTER;
    *place_of(stream) = stream->next;
    run(stream);
    free(stream);
    return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    ENTER;
    RULE(!is_capturing(stream), "a stream in a capture cannot be waited for");
    require_no_strict_capture("waiting");
    return finish_stream(stream);
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
    ENTER;
    hipStreamCaptureMode previous = capture_mode;
    capture_mode = *mode;
    *mode = previous;
    return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
    static unsigned long long ids;
    ENTER;
    RULE(stream && !is_capturing(stream) && mode == hipStreamCaptureModeGlobal, "cannot capture");
    stream->captured = calloc(1, sizeof *stream->captured);
    stream->capture_id = ++ids;
    captures++;
    return hipSuccess;
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status,
                                   unsigned long long *id) {
    ENTER;
    *status = is_capturing(stream) ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
    if (*status == hipStreamCaptureStatusActive)
        *id = resolve(stream)->capture_id;
    return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) {
    ENTER;
    RULE(stream && is_capturing(stream), "the stream is in no capture");
    *graph = stream->captured;
    stream->captured = nullptr;
    captures--;
    return hipSuccess;
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *, size_t *count) {
    *count = graph->count;
    return hipSuccess;
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph,
                                        unsigned long long) {
    *executable = calloc(1, sizeof **executable);
    for (const operation *work = graph->first; work; work = work->next)
        append(&(*executable)->graph, work);
    return hipSuccess;
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
    ENTER;
    for (const operation *work = executable->graph.first; work; work = work->next)
        append(&resolve(stream)->queued, work);
    return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
    clear(graph);
    free(graph);
    return hipSuccess;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
    return hipGraphDestroy(&executable->graph);
}
