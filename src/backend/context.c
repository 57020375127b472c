#include "backend/context.h"

#include "backend/fault.h"
#include "backend/hip/hip.h"
#include "core/error.h"
#include "core/options.h"

#include <inttypes.h>
#include <stdlib.h>

lf_status lf_context_create(lf_device device, const lf_context_options *given,
                            lf_context **context) {
    lf_context_options options;
    LF_REQUIRE(context);
    *context = nullptr;
    LF_TRY(lf_options_read(given, &options, sizeof options));
    lf_context made = {.stream = options.stream, .reference = options.reference != 0};
    if (options.allocator) {
        LF_REQUIRE(options.allocator->allocate);
        LF_REQUIRE(options.allocator->release);
        made.allocator = *options.allocator;
    }
    if (device.kind == LF_DEVICE_CPU)
        LF_TRY(lf_cpu_configure(options.threads, options.isa, &made.cpu));
    else if (made.reference)
        return LF_FAIL(LF_ERROR_ARGUMENT, "the reference runs on the CPU, not on %s",
                       lf_device_to_text(device).text);
    LF_TRY(lf_processor_open(device, &made.processor));
    *context = malloc(sizeof made);
    if (!*context)
        return LF_FAIL(LF_ERROR_MEMORY, "no memory for a context");
    **context = made;
    return LF_OK;
}

void lf_context_destroy(lf_context *context) {
    if (!context)
        return;
    const lf_processor *processor = context->processor;
    processor->backend->synchronize(processor, context->stream);
    lf_scratch_release_all(context);
    if (context->fault)
        processor->backend->release(processor, context->stream, LF_PINNED_MEMORY, context->fault);
    free(context);
}

lf_status lf_context_begin(lf_context *context) {
    LF_REQUIRE(context);
    if (!context->fault || __atomic_load_n(context->fault, __ATOMIC_RELAXED) == 0)
        return LF_OK;
    uint64_t word = __atomic_exchange_n(context->fault, 0, __ATOMIC_RELAXED);
    uint64_t number = word & ((1ULL << LF_FAULT_SHIFT) - 1);
    switch (word >> LF_FAULT_SHIFT) {
    case LF_FAULT_OFFSETS:
        return LF_FAIL(LF_ERROR_DATA,
                       "in an earlier call, offsets[%" PRIu64 "] and offsets[%" PRIu64
                       "] fall, leave the input, or (in a scan or sort) do not cover it",
                       number, number + 1);
    case LF_FAULT_COUNT:
        return LF_FAIL(LF_ERROR_DATA,
                       "in an earlier call, the count was negative or past the input");
    case LF_FAULT_INDEX:
        return LF_FAIL(LF_ERROR_DATA,
                       "item %" PRIu64 " of an earlier call's indices was out of range", number);
    case LF_FAULT_K:
        return LF_FAIL(LF_ERROR_DATA, "an earlier call's k was out of range in line %" PRIu64,
                       number);
    case LF_FAULT_EDGES:
        return LF_FAIL(LF_ERROR_DATA,
                       "an earlier call's edges[%" PRIu64 "] and edges[%" PRIu64
                       "] were out of order",
                       number, number + 1);
    case LF_FAULT_LENGTH:
        return LF_FAIL(LF_ERROR_DATA,
                       "run or copy %" PRIu64
                       " of an earlier call had a negative length, or left its tensor",
                       number);
    case LF_FAULT_CAPACITY:
        return LF_FAIL(LF_ERROR_DATA,
                       "an earlier call's output was too small: it needed %" PRIu64 " items",
                       number);
    default:
        lf_scratch_discard(context);
        return LF_FAIL(LF_ERROR_TIMEOUT,
                       "block %" PRIu64 " of an earlier call waited %d s for another and gave up",
                       number, LF_DEADLINE_SECONDS);
    }
}

lf_status lf_context_fault_word(lf_context *context, uint64_t **word) {
    if (!context->fault) {
        const lf_processor *processor = context->processor;
        void *memory;
        LF_TRY(processor->backend->allocate(processor, LF_PINNED_MEMORY, sizeof **word, &memory));
        context->fault = memory;
        *context->fault = 0;
    }
    *word = context->fault;
    return LF_OK;
}

static bool can_reach(lf_device device, lf_device memory) {
    if (memory.kind == LF_DEVICE_CUDA_HOST || memory.kind == LF_DEVICE_CUDA_MANAGED)
        return device.kind != LF_DEVICE_HIP;
    if (memory.kind == LF_DEVICE_HIP_HOST)
        return device.kind != LF_DEVICE_CUDA;
    if (device.kind == LF_DEVICE_CPU || device.kind == LF_DEVICE_EMULATOR)
        return memory.kind == LF_DEVICE_CPU || memory.kind == LF_DEVICE_EMULATOR;
    return memory.kind == device.kind && memory.index == device.index;
}

/* Each vendor's driver knows its own memory, and takes the rest for the CPU's. */
static lf_device locate(lf_device device, const void *pointer) {
    bool hip_first = device.kind == LF_DEVICE_HIP;
    lf_device place = hip_first ? lf_hip_locate(pointer) : lf_cuda_locate(pointer);
    if (place.kind != LF_DEVICE_CPU)
        return place;
    return hip_first ? lf_cuda_locate(pointer) : lf_hip_locate(pointer);
}

lf_status lf_context_view(const lf_context *context, const lf_tensor *tensor, const char *name,
                          lf_view *view) {
    LF_TRY(lf_view_from(tensor, name, view));
    lf_device device = context->processor->device;
    if (!can_reach(device, view->device))
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s is on %s, but the context is on %s", name,
                       lf_device_to_text(view->device).text, lf_device_to_text(device).text);
    if (view->items == 0)
        return LF_OK;
    lf_device actual = locate(device, view->data);
    if (!can_reach(device, actual))
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s is marked as on %s, but its pointer %p is on %s",
                       name, lf_device_to_text(view->device).text, (void *)view->data,
                       lf_device_to_text(actual).text);
    return LF_OK;
}

lf_status lf_context_set_dry_run(lf_context *context, bool dry_run) {
    LF_REQUIRE(context);
    context->dry_run = dry_run;
    return LF_OK;
}

lf_status lf_synchronize(lf_context *context) {
    LF_REQUIRE(context);
    LF_TRY(context->processor->backend->synchronize(context->processor, context->stream));
    return lf_context_begin(context);
}

lf_status lf_allocate(lf_context *context, size_t bytes, void **memory) {
    LF_REQUIRE(memory);
    *memory = nullptr;
    LF_TRY(lf_context_begin(context));
    const lf_processor *processor = context->processor;
    return processor->backend->allocate(processor, LF_DEVICE_MEMORY, bytes ? bytes : 1, memory);
}

/* Leaves a fault for the next call: the caller could not tell whether the memory was freed. */
lf_status lf_free(lf_context *context, void *memory) {
    LF_REQUIRE(context);
    if (!memory)
        return LF_OK;
    const lf_processor *processor = context->processor;
    uint64_t capture;
    LF_TRY(processor->backend->capture(processor, context->stream, &capture));
    if (capture)
        return LF_FAIL(LF_ERROR_ARGUMENT, "cannot free %p while the stream is being captured",
                       memory);
    return processor->backend->release(processor, context->stream, LF_DEVICE_MEMORY, memory);
}

lf_status lf_copy(lf_context *context, void *to, const void *from, size_t bytes) {
    LF_TRY(lf_context_begin(context));
    if (bytes == 0 || context->dry_run)
        return LF_OK;
    LF_REQUIRE(to);
    LF_REQUIRE(from);
    return context->processor->backend->copy(context->processor, context->stream, to, from, bytes);
}
