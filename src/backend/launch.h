/* Launching the library's kernels. Users' go through lf_module_launch. */
#pragma once

#include "backend/module.h"

typedef struct lf_grid {
    int64_t blocks;
    int32_t threads;
    int32_t shared_bytes;
} lf_grid;

/* Loads one of the module's kernels, and queues it unless this is a dry run. */
lf_status lf_launch(lf_context *context, lf_module *module, int number, lf_grid grid,
                    const void *arguments, size_t bytes);

/* The same for a kernel that is loaded, and calls lf_await_earlier_kernels. */
lf_status lf_launch_loaded(lf_context *context, const char *name, lf_kernel kernel, lf_grid grid,
                           const void *arguments, size_t bytes);

/* Queues the zeroing of device memory, unless this is a dry run. */
lf_status lf_zero(lf_context *context, void *memory, size_t bytes);
