/* Launching kernels of your own. See docs/kernels.md. */
#ifndef LANEFOLD_MODULE_H
#define LANEFOLD_MODULE_H

#include "context.h"

/* One kernel file, compiled for every target. CMake's lanefold_add_module(name file.c) defines it,
 * and a program declares it as `extern lf_module name;`. Any threads may use it at once. */
typedef struct lf_module lf_module;

/* A grid: 1 to 2^31 - 1 blocks along x, and 1 to 65,535 along y and z. */
typedef struct lf_blocks {
    int64_t x, y, z;
} lf_blocks;

/* Queues a kernel on a GPU, or runs it on the emulator; a CPU context refuses. The block's shape is
 * the one in its LF_KERNEL. `shared_bytes` is the size of its lf_shared_memory(). The arguments are
 * copied before the call returns. A dry run checks and loads. */
LF_API lf_status lf_module_launch(lf_context *context, lf_module *module, const char *kernel,
                                  lf_blocks blocks, size_t shared_bytes, const void *arguments,
                                  size_t argument_bytes);

typedef struct lf_kernel_info {
    size_t size; /* set by the caller to sizeof(lf_kernel_info) */
    size_t argument_bytes;
    size_t most_shared_bytes; /* what a launch may ask for, beside the kernel's LF_SHARED */
    int32_t threads[3];       /* of a block, along x, y and z */
} lf_kernel_info;

/* Loads a kernel, and says what it is on the context's device. */
LF_API lf_status lf_module_describe(lf_context *context, lf_module *module, const char *kernel,
                                    lf_kernel_info *info);

#endif
