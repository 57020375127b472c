/* The driver table for NVIDIA GPUs. Work runs in the device's primary context, which the CUDA
 * runtime and PyTorch use too. */
#include "backend/backend.h"
#include "backend/cuda/api.h"
#include "backend/runtime.h"
#include "core/arithmetic.h"
#include "core/error.h"

#include <stdio.h>
#include <stdlib.h>

/* What to restore when a driver function returns. */
typedef struct visit {
    void *previous;
    int capture_mode;
    bool switched, relaxed;
} visit;

/* A failure here shows in the call that follows. `relax` permits allocation and loading while a
 * stream is being captured. */
static visit enter(const lf_processor *processor, bool relax) {
    visit state = {.capture_mode = CUDA_CAPTURE_MODE_RELAXED, .relaxed = relax};
    lf_cuda.cuCtxGetCurrent(&state.previous);
    if (state.previous != processor->handle) {
        lf_cuda.cuCtxSetCurrent(processor->handle);
        state.switched = state.previous != nullptr; /* as in the runtime, a first context stays */
    }
    if (relax)
        lf_cuda.cuThreadExchangeStreamCaptureMode(&state.capture_mode);
    return state;
}

static void leave(visit *state) {
    if (state->relaxed)
        lf_cuda.cuThreadExchangeStreamCaptureMode(&state->capture_mode);
    if (state->switched)
        lf_cuda.cuCtxSetCurrent(state->previous);
}

#define VISIT(processor, relax) [[gnu::cleanup(leave)]] visit visiting = enter(processor, relax)

static lf_status count_devices(int32_t *count) {
    LF_TRY(lf_cuda_start());
    return LF_CUDA(cuDeviceGetCount, count);
}

static lf_status choose_target(lf_processor *processor) {
    lf_device_info *info = &processor->info;
    snprintf(info->target, sizeof info->target, "sm_%d", processor->architecture);
    /* Native code needs a driver of its assembler's major version. Graphs take overlapped launches
     * from 12.3 on. */
    int version;
    LF_TRY(LF_CUDA(cuDriverGetVersion, &version));
    if (lf_images_have_target(info->target) && version / 1000 >= lf_image_assembler) {
        processor->portable_target = "ptx80";
        processor->overlaps = processor->architecture >= 90 && version >= 12030;
        return LF_OK;
    }
    if (processor->architecture < 80)
        return LF_FAIL(LF_ERROR_UNAVAILABLE, "%s is %s, and Lanefold needs sm_80 or later",
                       info->model, info->target);
    snprintf(info->target, sizeof info->target, "ptx80");
    if (lf_images_have_target(info->target))
        return LF_OK;
    return LF_FAIL(LF_ERROR_UNAVAILABLE,
                   "this build has no code for %s; add ptx80 to LANEFOLD_TARGETS", info->model);
}

static lf_status open_device(lf_processor *processor) {
    lf_device_info *info = &processor->info;
    int count, device, major, minor, index = processor->device.index;
    LF_TRY(count_devices(&count));
    LF_TRY(lf_runtime_check_index(processor->device, count));
    LF_TRY(LF_CUDA(cuDeviceGet, &device, index));
    LF_TRY(LF_CUDA(cuDeviceGetName, info->model, sizeof info->model, device));
    LF_TRY(LF_CUDA(cuDeviceTotalMem_v2, &info->memory_bytes, device));
    LF_TRY(LF_CUDA(cuDeviceGetAttribute, &info->units, CUDA_DEVICE_MULTIPROCESSORS, device));
    LF_TRY(LF_CUDA(cuDeviceGetAttribute, &major, CUDA_DEVICE_MAJOR, device));
    LF_TRY(LF_CUDA(cuDeviceGetAttribute, &minor, CUDA_DEVICE_MINOR, device));
    LF_TRY(LF_CUDA(cuDeviceGetAttribute, &processor->shared_bytes, CUDA_DEVICE_SHARED_BYTES_OPT_IN,
                   device));
    info->wave_size = 32;
    processor->architecture = major * 10 + minor;
    LF_TRY(choose_target(processor));
    return LF_CUDA(cuDevicePrimaryCtxRetain, &processor->handle, device);
}

static lf_status allocate(const lf_processor *processor, lf_memory_kind kind, size_t bytes,
                          void **memory) {
    VISIT(processor, true);
    lf_status status = kind == LF_PINNED_MEMORY
                           ? LF_CUDA(cuMemHostAlloc, memory, bytes, CUDA_HOST_PORTABLE_AND_MAPPED)
                           : LF_CUDA(cuMemAlloc_v2, memory, bytes);
    return lf_runtime_allocated(processor, bytes, status);
}

static lf_status release(const lf_processor *processor, void *stream, lf_memory_kind kind,
                         void *memory) {
    VISIT(processor, true);
    LF_TRY(LF_CUDA(cuStreamSynchronize, stream));
    return kind == LF_PINNED_MEMORY ? LF_CUDA(cuMemFreeHost, memory)
                                    : LF_CUDA(cuMemFree_v2, memory);
}

static lf_status copy(const lf_processor *processor, void *stream, void *to, const void *from,
                      size_t bytes) {
    VISIT(processor, false);
    return LF_CUDA(cuMemcpyAsync, to, from, bytes, stream);
}

static lf_status zero(const lf_processor *processor, void *stream, void *memory, size_t bytes) {
    VISIT(processor, false);
    return LF_CUDA(cuMemsetD8Async, memory, 0, bytes, stream);
}

static lf_status synchronize(const lf_processor *processor, void *stream) {
    VISIT(processor, true);
    return LF_CUDA(cuStreamSynchronize, stream);
}

static lf_status find_capture(const lf_processor *processor, void *stream, uint64_t *capture) {
    VISIT(processor, false);
    int status;
    uint64_t id = 0;
    LF_TRY(LF_CUDA(cuStreamGetCaptureInfo_v2, stream, &status, &id, nullptr, nullptr, nullptr));
    *capture = status == CUDA_CAPTURE_NONE ? 0 : id + 1;
    return LF_OK;
}

static lf_status load(const lf_processor *processor, const lf_image *image, void **module,
                      const char *kernel_name, lf_kernel *kernel) {
    VISIT(processor, true);
    if (!*module) {
        void *code, *loaded;
        size_t bytes;
        LF_TRY(lf_image_unpack(image, &code, &bytes));
        lf_status status = LF_CUDA(cuModuleLoadData, &loaded, code);
        free(code);
        LF_TRY(status);
        *module = loaded;
    }
    LF_TRY(LF_CUDA(cuModuleGetFunction, &kernel->handle, *module, kernel_name));
    LF_TRY(LF_CUDA(cuFuncGetAttribute, &kernel->static_shared_bytes,
                   CUDA_FUNCTION_STATIC_SHARED_BYTES, kernel->handle));
    return LF_CUDA(cuFuncSetAttribute, kernel->handle, CUDA_FUNCTION_DYNAMIC_SHARED_BYTES,
                   processor->shared_bytes - kernel->static_shared_bytes);
}

static lf_status launch(const lf_processor *processor, void *stream, void *kernel,
                        const lf_dispatch *dispatch, const void *arguments, size_t) {
    static const lf_cuda_launch_attribute overlapped = {CUDA_LAUNCH_OVERLAPPED, {1}};
    VISIT(processor, false);
    lf_cuda_launch how = {{dispatch->blocks[0], dispatch->blocks[1], dispatch->blocks[2]},
                          {dispatch->threads[0], dispatch->threads[1], dispatch->threads[2]},
                          dispatch->shared_bytes,
                          stream,
                          &overlapped,
                          dispatch->overlapped};
    return LF_CUDA(cuLaunchKernelEx, &how, kernel, &arguments, nullptr);
}

lf_device lf_cuda_locate(const void *pointer) {
    static const int attributes[] = {CUDA_POINTER_MEMORY_TYPE, CUDA_POINTER_IS_MANAGED,
                                     CUDA_POINTER_DEVICE_ORDINAL};
    int type = 0, managed = 0, ordinal = 0;
    if (lf_cuda_started())
        lf_cuda.cuPointerGetAttributes(LF_LENGTH(attributes), attributes,
                                       (void *[]){&type, &managed, &ordinal}, pointer);
    if (managed)
        return (lf_device){LF_DEVICE_CUDA_MANAGED, 0};
    if (type == CUDA_MEMORY_DEVICE)
        return (lf_device){LF_DEVICE_CUDA, ordinal};
    return (lf_device){type == CUDA_MEMORY_HOST ? LF_DEVICE_CUDA_HOST : LF_DEVICE_CPU, 0};
}

const lf_backend lf_cuda_backend = {
    .count = count_devices,
    .open = open_device,
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .zero = zero,
    .synchronize = synchronize,
    .capture = find_capture,
    .load = load,
    .launch = launch,
};
