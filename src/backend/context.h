/* The inside of a context, and what operations ask of it. */
#pragma once

#include "backend/backend.h"
#include "backend/cpu/cpu.h"
#include "backend/scratch.h"
#include "core/view.h"

#include <lanefold/context.h>
#include <lanefold/kernel/vendor/compiler.h>

struct lf_context {
    const lf_processor *processor;
    void *stream;
    lf_allocator allocator;
    lf_scratch_pool scratch;
    uint64_t *fault; /* see fault.h; null until a kernel needs it */
    lf_cpu cpu;
    bool reference;
    bool dry_run;
};

LF_INLINE bool lf_context_is_cpu(const lf_context *context) {
    return context->processor->device.kind == LF_DEVICE_CPU;
}

LF_INLINE bool lf_context_has_graphs(const lf_context *context) {
    lf_device_kind kind = context->processor->device.kind;
    return kind == LF_DEVICE_CUDA || kind == LF_DEVICE_HIP;
}

/* Starts any call. Returns, once, the fault that an earlier kernel left. */
lf_status lf_context_begin(lf_context *context);

/* Checks a tensor, and that its memory is the context's device's. */
lf_status lf_context_view(const lf_context *context, const lf_tensor *tensor, const char *name,
                          lf_view *view);

/* The word that kernels report faults to. */
lf_status lf_context_fault_word(lf_context *context, uint64_t **word);
