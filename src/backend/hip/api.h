/* The part of the HIP runtime that Lanefold calls, declared here so that building needs no SDK.
 * Handles are void pointers and enums are ints. All of it is the same in ROCm 6 and 7. */
#pragma once

#include <lanefold/status.h>

#include <stddef.h>
#include <stdint.h>

/* A version is major * 10,000,000 + minor * 100,000 + patch. */
enum {
    HIP_MAJOR_STEP = 10000000,
    HIP_MINOR_STEP = 100000,
    HIP_OLDEST_VERSION = 6 * HIP_MAJOR_STEP + 3 * HIP_MINOR_STEP,  /* for code object v6 */
    HIP_GENERIC_VERSION = 6 * HIP_MAJOR_STEP + 4 * HIP_MINOR_STEP, /* for generic targets */
};

enum {
    HIP_OUT_OF_MEMORY = 2,
    HIP_DEVICE_WALL_CLOCK_KILOHERTZ = 10017,
    HIP_FUNCTION_STATIC_SHARED_BYTES = 1,
    HIP_MEMORY_HOST = 1,
    HIP_MEMORY_DEVICE = 2,
    HIP_MEMORY_MANAGED = 3,
    HIP_HOST_PORTABLE_MAPPED_AND_COHERENT = 0x40000003,
    HIP_COPY_BY_ADDRESS = 4,
    HIP_STREAM_NON_BLOCKING = 1,
    HIP_CAPTURE_NONE = 0,
    HIP_CAPTURE_MODE_RELAXED = 2,
};

/* The keys of a launch's `extra` list. */
#define HIP_ARGUMENTS ((void *)1)
#define HIP_ARGUMENT_BYTES ((void *)2)
#define HIP_END_OF_LIST ((void *)3)

/* hipDeviceProp_tR0600. The suffix names the layout, here and on the function that fills it. */
typedef struct lf_hip_properties {
    char model[256];
    char unused_1[32];
    size_t memory_bytes, shared_bytes;
    int unused_2, wave_size;
    char unused_3[76];
    int units;
    char unused_4[768];
    char target_id[256]; /* "gfx942:sramecc+:xnack-" */
    char unused_5[56];
} lf_hip_properties;

typedef struct lf_hip_pointer {
    int type, device;
    void *on_device, *on_host;
    int managed;
    unsigned flags;
} lf_hip_pointer;

#define LF_HIP_FUNCTIONS(F)                                                                        \
    F(hipRuntimeGetVersion, int *version)                                                          \
    F(hipInit, unsigned flags)                                                                     \
    F(hipDrvGetErrorString, int error, const char **text)                                          \
    F(hipGetLastError, void)                                                                       \
    F(hipGetDeviceCount, int *count)                                                               \
    F(hipGetDevicePropertiesR0600, lf_hip_properties *properties, int device)                      \
    F(hipDeviceGetAttribute, int *value, int attribute, int device)                                \
    F(hipGetDevice, int *device)                                                                   \
    F(hipSetDevice, int device)                                                                    \
    F(hipMalloc, void **memory, size_t bytes)                                                      \
    F(hipFree, void *memory)                                                                       \
    F(hipHostMalloc, void **memory, size_t bytes, unsigned flags)                                  \
    F(hipHostFree, void *memory)                                                                   \
    F(hipMemcpyAsync, void *to, const void *from, size_t bytes, int kind, void *stream)            \
    F(hipMemsetAsync, void *memory, int value, size_t bytes, void *stream)                         \
    F(hipPointerGetAttributes, lf_hip_pointer *attributes, const void *pointer)                    \
    F(hipStreamCreateWithFlags, void **stream, unsigned flags)                                     \
    F(hipStreamDestroy, void *stream)                                                              \
    F(hipStreamSynchronize, void *stream)                                                          \
    F(hipStreamGetCaptureInfo, void *stream, int *status, unsigned long long *id)                  \
    F(hipThreadExchangeStreamCaptureMode, int *mode)                                               \
    F(hipModuleLoadData, void **module, const void *image)                                         \
    F(hipModuleGetFunction, void **function, void *module, const char *name)                       \
    F(hipFuncGetAttribute, int *value, int attribute, void *function)                              \
    F(hipModuleLaunchKernel, void *function, unsigned blocks_x, unsigned blocks_y,                 \
      unsigned blocks_z, unsigned threads_x, unsigned threads_y, unsigned threads_z,               \
      unsigned shared_bytes, void *stream, void **parameters, void **extra)

typedef struct lf_hip_api {
    int version;
#define LF_HIP_MEMBER(name, ...) int (*(name))(__VA_ARGS__);
    LF_HIP_FUNCTIONS(LF_HIP_MEMBER)
#undef LF_HIP_MEMBER
} lf_hip_api;

extern lf_hip_api lf_hip;

/* Opens and starts the runtime, once. */
lf_status lf_hip_start(void);
bool lf_hip_started(void);

lf_status lf_hip_failure(int result, const char *call, const char *file, int line);

/* Calls the runtime, and yields a status. */
#define LF_HIP(name, ...)                                                                          \
    ({                                                                                             \
        int hip_result = lf_hip.name(__VA_ARGS__);                                                 \
        hip_result ? lf_hip_failure(hip_result, #name, __FILE__, __LINE__) : LF_OK;                \
    })
