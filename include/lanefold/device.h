/* Naming and describing devices. */
#ifndef LANEFOLD_DEVICE_H
#define LANEFOLD_DEVICE_H

#include "status.h"

#include <stddef.h>
#include <stdint.h>

/* The values are DLPack's. */
typedef enum lf_device_kind {
    LF_DEVICE_CPU = 1,
    LF_DEVICE_CUDA = 2,
    LF_DEVICE_CUDA_HOST = 3, /* tensors only: pinned memory, for a CPU or CUDA context */
    LF_DEVICE_HIP = 10,
    LF_DEVICE_HIP_HOST = 11,    /* tensors only: pinned or managed, for a CPU or HIP context */
    LF_DEVICE_EMULATOR = 12,    /* the index is the wave size; works on CPU tensors */
    LF_DEVICE_CUDA_MANAGED = 13 /* tensors only: managed memory, for a CPU or CUDA context */
} lf_device_kind;

typedef struct lf_device {
    lf_device_kind kind;
    int32_t index;
} lf_device;

typedef struct lf_device_info {
    size_t size;         /* set by the caller to sizeof(lf_device_info) */
    char name[32];       /* "cuda:0" */
    char model[128];     /* "NVIDIA H200" */
    char target[32];     /* the code that runs there: "avx2", "sm_90", "ptx80", "gfx942" */
    int32_t units;       /* CPU threads, multiprocessors or compute units */
    int32_t wave_size;   /* 0 on the CPU */
    size_t memory_bytes; /* in all */
} lf_device_info;

/* Reads "cpu", "cuda", "cuda:N", "hip:N", "emu32" or "emu64", in any case. Opens no driver. */
LF_API lf_status lf_device_parse(const char *text, lf_device *device);

/* Counts the CPU (1) or the GPUs of one kind. With no driver it stores 0 and fails with why. */
LF_API lf_status lf_device_count(lf_device_kind kind, int32_t *count);

/* Opens the device, as lf_context_create does, and fails for the same reasons. */
LF_API lf_status lf_device_describe(lf_device device, lf_device_info *info);

/* The GPU targets that this build holds code for, with spaces between them. */
LF_API const char *lf_embedded_targets(void);

#endif
