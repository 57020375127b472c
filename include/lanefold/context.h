/* A context holds a device, a borrowed stream and scratch memory. One thread uses it at a time;
 * different contexts are independent. */
#ifndef LANEFOLD_CONTEXT_H
#define LANEFOLD_CONTEXT_H

#include "device.h"

#include <stdbool.h>

typedef struct lf_context lf_context;

/* Supplies scratch memory on the context's device, aligned to 256 bytes. Work queued on `stream`
 * may still use a block when it is released, so reuse it in stream order only. */
typedef struct lf_allocator {
    void *(*allocate)(void *user, size_t bytes, void *stream); /* null when there is none */
    void (*release)(void *user, void *memory, size_t bytes, void *stream);
    void *user;
} lf_allocator;

typedef struct lf_context_options {
    size_t size;  /* sizeof(lf_context_options) */
    void *stream; /* a hipStream_t, or a primary context's CUstream; default: null */
    const lf_allocator *allocator; /* copied; default: the driver's */
    int32_t threads;               /* CPU; default: LANEFOLD_THREADS, else the CPU affinity */
    int32_t reference;             /* CPU; not 0: run the slow scalar code that defines results */
    const char *isa;               /* CPU; default: LANEFOLD_ISA, else the best there is */
} lf_context_options;

LF_API lf_status lf_context_create(lf_device device, const lf_context_options *options,
                                   lf_context **context);

/* Waits for queued work and frees everything, the scratch of captured graphs too. Takes null. */
LF_API void lf_context_destroy(lf_context *context);

/* During a dry run, operations check their arguments, load their kernels and reserve their
 * scratch, and run nothing. A graph capture that follows then has nothing to allocate or load. */
LF_API lf_status lf_context_set_dry_run(lf_context *context, bool dry_run);

/* The scratch memory that the context holds now. */
LF_API size_t lf_context_scratch_bytes(const lf_context *context);

/* Waits for the stream, and reports any error that the device met. */
LF_API lf_status lf_synchronize(lf_context *context);

/* Checks a GPU's or emulator's shuffles, barriers, atomics and waits between blocks, and waits for
 * the verdict. An AMD GPU runs this when it is first opened, and is refused if it fails. */
LF_API lf_status lf_self_test(lf_context *context);

/* Memory on the context's device, for programs that have no GPU runtime of their own. */
LF_API lf_status lf_allocate(lf_context *context, size_t bytes, void **memory);

/* Frees what lf_allocate gave, after the work already queued. Takes null. */
LF_API lf_status lf_free(lf_context *context, void *memory);

/* Queues a copy; either side may be host memory. Call lf_synchronize before the host uses it. */
LF_API lf_status lf_copy(lf_context *context, void *to, const void *from, size_t bytes);

#endif
