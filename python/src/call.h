/* Choosing a context for a call, and running it without the GIL. */
#pragma once

#include "array.h"

typedef struct call {
    lf_context *context;
    PyThreadState *thread; /* null while the GIL is held */
    bool waits;            /* the framework has no stream to order the results on */
} call;

/* Whether a CPU is done with it too soon to be worth letting go of the GIL. */
bool is_tiny(const array *self);

/* Finds this thread's context for the input's device and current stream, and lets go of the GIL
 * unless the call is tiny. After it succeeds, touch no Python object until call_end. */
bool call_begin(const array *input, const array *output, call *self);

/* Takes the GIL back, and raises if `status` is a failure. */
bool call_end(call *self, lf_status status);
