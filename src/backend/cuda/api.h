/* The part of the CUDA driver interface that Lanefold calls, declared here so that building needs
 * no SDK. Handles and device pointers are void pointers. Needs a driver for CUDA 12.0 or later. */
#pragma once

#include <lanefold/status.h>

#include <stddef.h>
#include <stdint.h>

enum {
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_DEVICE_MULTIPROCESSORS = 16,
    CUDA_DEVICE_MAJOR = 75,
    CUDA_DEVICE_MINOR = 76,
    CUDA_DEVICE_SHARED_BYTES_OPT_IN = 97,
    CUDA_FUNCTION_STATIC_SHARED_BYTES = 1,
    CUDA_FUNCTION_DYNAMIC_SHARED_BYTES = 8,
    CUDA_POINTER_MEMORY_TYPE = 2,
    CUDA_POINTER_IS_MANAGED = 8,
    CUDA_POINTER_DEVICE_ORDINAL = 9,
    CUDA_MEMORY_HOST = 1,
    CUDA_MEMORY_DEVICE = 2,
    CUDA_HOST_PORTABLE_AND_MAPPED = 3,
    CUDA_CAPTURE_NONE = 0,
    CUDA_CAPTURE_MODE_RELAXED = 2,
    CUDA_LAUNCH_OVERLAPPED = 6,
};

typedef struct lf_cuda_launch_attribute {
    int id;
    alignas(8) int value[16];
} lf_cuda_launch_attribute;

typedef struct lf_cuda_launch {
    unsigned blocks[3], threads[3], shared_bytes;
    void *stream;
    const lf_cuda_launch_attribute *attributes;
    unsigned attribute_count;
} lf_cuda_launch;

#define LF_CUDA_FUNCTIONS(F)                                                                       \
    F(cuInit, unsigned flags)                                                                      \
    F(cuDriverGetVersion, int *version)                                                            \
    F(cuGetErrorString, int error, const char **text)                                              \
    F(cuDeviceGetCount, int *count)                                                                \
    F(cuDeviceGet, int *device, int ordinal)                                                       \
    F(cuDeviceGetName, char *name, int size, int device)                                           \
    F(cuDeviceGetAttribute, int *value, int attribute, int device)                                 \
    F(cuDeviceTotalMem_v2, size_t *bytes, int device)                                              \
    F(cuDevicePrimaryCtxRetain, void **context, int device)                                        \
    F(cuCtxGetCurrent, void **context)                                                             \
    F(cuCtxSetCurrent, void *context)                                                              \
    F(cuMemAlloc_v2, void **memory, size_t bytes)                                                  \
    F(cuMemFree_v2, void *memory)                                                                  \
    F(cuMemHostAlloc, void **memory, size_t bytes, unsigned flags)                                 \
    F(cuMemFreeHost, void *memory)                                                                 \
    F(cuMemcpyAsync, void *to, const void *from, size_t bytes, void *stream)                       \
    F(cuMemsetD8Async, void *memory, unsigned char value, size_t bytes, void *stream)              \
    F(cuPointerGetAttributes, unsigned count, const int *attributes, void **values,                \
      const void *pointer)                                                                         \
    F(cuStreamSynchronize, void *stream)                                                           \
    F(cuStreamGetCaptureInfo_v2, void *stream, int *status, uint64_t *id, void *graph,             \
      void *nodes, size_t *node_count)                                                             \
    F(cuThreadExchangeStreamCaptureMode, int *mode)                                                \
    F(cuModuleLoadData, void **module, const void *image)                                          \
    F(cuModuleGetFunction, void **function, void *module, const char *name)                        \
    F(cuFuncGetAttribute, int *value, int attribute, void *function)                               \
    F(cuFuncSetAttribute, void *function, int attribute, int value)                                \
    F(cuLaunchKernelEx, const lf_cuda_launch *launch, void *function, const void **parameters,     \
      void **extra)

typedef struct lf_cuda_api {
#define LF_CUDA_MEMBER(name, ...) int (*(name))(__VA_ARGS__);
    LF_CUDA_FUNCTIONS(LF_CUDA_MEMBER)
#undef LF_CUDA_MEMBER
} lf_cuda_api;

extern lf_cuda_api lf_cuda;

/* Opens and starts the driver, once. */
lf_status lf_cuda_start(void);
bool lf_cuda_started(void);

lf_status lf_cuda_failure(int result, const char *call, const char *file, int line);

/* Calls the driver, and yields a status. */
#define LF_CUDA(name, ...)                                                                         \
    ({                                                                                             \
        int cuda_result = lf_cuda.name(__VA_ARGS__);                                               \
        cuda_result ? lf_cuda_failure(cuda_result, #name, __FILE__, __LINE__) : LF_OK;             \
    })
