/* A vendor's library, opened at run time and at most once, and the errors that drivers share. */
#pragma once

#include "backend/backend.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

typedef struct lf_symbol {
    const char *name;
    void **address;
} lf_symbol;

/* Stores each symbol's address. Returns the name of the first that the library lacks, or null. */
const char *lf_symbols_find(void *library, const lf_symbol *symbols, size_t count);

/* Define it static, with `open` and the lock alone. */
typedef struct lf_runtime {
    lf_status (*open)(void);
    pthread_mutex_t lock;
    atomic_bool started;
    char why_not[512];
} lf_runtime;

/* Calls `open` the first time. If that failed, the runtime is unavailable for that reason. */
lf_status lf_runtime_start(lf_runtime *runtime);

/* Refuses a device that is not among the `count` that its driver sees. */
lf_status lf_runtime_check_index(lf_device device, int32_t count);

/* Returns `status`. The message of a failed allocation gains its size and device. */
lf_status lf_runtime_allocated(const lf_processor *processor, size_t bytes, lf_status status);
