/* The table that every driver fills, and what the library knows of an open device. */
#pragma once

#include "backend/images.h"

#include <lanefold/device.h>

typedef struct lf_backend lf_backend;

/* Opened once, and kept for the life of the process. */
typedef struct lf_processor {
    const lf_backend *backend;
    void *handle;        /* the driver's own */
    lf_device_info info; /* the driver fills all but the size and the name */
    lf_device device;
    int32_t slot;                /* below LF_PROCESSOR_SLOTS, and no other processor's */
    int32_t architecture;        /* 90 for sm_90 */
    int32_t shared_bytes;        /* the most shared memory that one block can have */
    bool overlaps;               /* the library's kernels may start early */
    const char *portable_target; /* null, or what runs here when a module lacks `info.target` */
} lf_processor;

enum { LF_PROCESSOR_SLOTS = 64 };

/* A kernel that a driver has loaded. */
typedef struct lf_kernel {
    void *handle;
    int32_t static_shared_bytes;
} lf_kernel;

typedef struct lf_dispatch {
    uint32_t blocks[3], threads[3];
    uint32_t shared_bytes; /* besides the kernel's static shared memory */
    bool overlapped;       /* only where the processor overlaps; see lf_await_earlier_kernels */
} lf_dispatch;

typedef enum lf_memory_kind { LF_DEVICE_MEMORY, LF_PINNED_MEMORY } lf_memory_kind;

/* Any function may be called from any thread, and while a stream is being captured; but `release`
 * and `synchronize` wait for their stream, which must not be. */
struct lf_backend {
    lf_status (*count)(int32_t *count);
    lf_status (*open)(lf_processor *processor);
    lf_status (*allocate)(const lf_processor *processor, lf_memory_kind kind, size_t bytes,
                          void **memory);
    lf_status (*release)(const lf_processor *processor, void *stream, lf_memory_kind kind,
                         void *memory);
    lf_status (*copy)(const lf_processor *processor, void *stream, void *to, const void *from,
                      size_t bytes);
    lf_status (*zero)(const lf_processor *processor, void *stream, void *memory, size_t bytes);
    lf_status (*synchronize)(const lf_processor *processor, void *stream);
    /* The number of the capture that the stream is in, or 0. */
    lf_status (*capture)(const lf_processor *processor, void *stream, uint64_t *capture);

    /* These two are null on the CPU. Loads take turns. `*module` is null the first time for each
     * image, and the driver may keep a handle there. */
    lf_status (*load)(const lf_processor *processor, const lf_image *image, void **module,
                      const char *kernel_name, lf_kernel *kernel);
    /* The caller has checked that the shared memory fits, and that there are 1 to 2^31 - 1 blocks
     * along x and 1 to 65,535 along y and z. */
    lf_status (*launch)(const lf_processor *processor, void *stream, void *kernel,
                        const lf_dispatch *dispatch, const void *arguments, size_t bytes);
};

extern const lf_backend lf_cpu_backend, lf_cuda_backend, lf_emulator_backend;

lf_status lf_processor_open(lf_device device, const lf_processor **processor);

/* "cuda:0", for messages. */
typedef struct lf_device_text {
    char text[32];
} lf_device_text;
lf_device_text lf_device_to_text(lf_device device);

/* Where the CUDA driver says that `pointer` lies. It is the CPU for ordinary host memory, and for
 * any pointer until the driver has been opened. */
lf_device lf_cuda_locate(const void *pointer);
