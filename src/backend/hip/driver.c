/* The driver table for AMD GPUs. It has run against a test double, and never on AMD hardware. */
#include "backend/hip/api.h"
#include "backend/hip/hip.h"
#include "backend/runtime.h"
#include "backend/self_test/self_test.h"
#include "core/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* What lf_clock_ns assumes. A slower clock only makes deadlines later. */
enum { FASTEST_CLOCK_KILOHERTZ = 100000 };

/* What to restore when a driver function returns. Both settings belong to the calling thread. */
typedef struct visit {
    int previous, capture_mode;
    bool switched, relaxed;
} visit;

/* `relax` permits allocation and loading while a stream is being captured. */
static lf_status enter(const lf_processor *processor, bool relax, visit *state) {
    LF_TRY(LF_HIP(hipGetDevice, &state->previous));
    if (state->previous != processor->device.index) {
        LF_TRY(LF_HIP(hipSetDevice, processor->device.index));
        state->switched = true;
    }
    if (relax)
        LF_TRY(LF_HIP(hipThreadExchangeStreamCaptureMode, &state->capture_mode));
    state->relaxed = relax;
    return LF_OK;
}

static void leave(visit *state) {
    if (state->relaxed)
        lf_hip.hipThreadExchangeStreamCaptureMode(&state->capture_mode);
    if (state->switched)
        lf_hip.hipSetDevice(state->previous);
}

#define VISIT(processor, relax)                                                                    \
    [[gnu::cleanup(leave)]] visit visiting = {.capture_mode = HIP_CAPTURE_MODE_RELAXED};           \
    LF_TRY(enter(processor, relax, &visiting))

static lf_status count_devices(int32_t *count) {
    LF_TRY(lf_hip_start());
    return LF_HIP(hipGetDeviceCount, count);
}

static lf_status open_device(lf_processor *processor) {
    lf_device_info *info = &processor->info;
    lf_hip_properties properties;
    int count, kilohertz, index = processor->device.index;
    LF_TRY(count_devices(&count));
    LF_TRY(lf_runtime_check_index(processor->device, count));
    LF_TRY(LF_HIP(hipGetDevicePropertiesR0600, &properties, index));
    snprintf(info->model, sizeof info->model, "%s",
             *properties.model ? properties.model : properties.target_id);
    info->memory_bytes = properties.memory_bytes;
    info->units = properties.units;
    info->wave_size = properties.wave_size;
    processor->shared_bytes = (int32_t)properties.shared_bytes;
    LF_TRY(LF_HIP(hipDeviceGetAttribute, &kilohertz, HIP_DEVICE_WALL_CLOCK_KILOHERTZ, index));
    if (kilohertz > FASTEST_CLOCK_KILOHERTZ)
        return LF_FAIL(LF_ERROR_UNAVAILABLE,
                       "the clock of %s ticks at %d kHz, and Lanefold's deadlines need %d or less",
                       info->model, kilohertz, FASTEST_CLOCK_KILOHERTZ);
    return lf_hip_choose_target(processor, properties.target_id);
}

/* Pinned memory is coherent, so the host sees a kernel's store without waiting for the stream. */
static lf_status allocate(const lf_processor *processor, lf_memory_kind kind, size_t bytes,
                          void **memory) {
    VISIT(processor, true);
    lf_status status = kind == LF_PINNED_MEMORY ? LF_HIP(hipHostMalloc, memory, bytes,
                                                         HIP_HOST_PORTABLE_MAPPED_AND_COHERENT)
                                                : LF_HIP(hipMalloc, memory, bytes);
    return lf_runtime_allocated(processor, bytes, status);
}

/* Both functions wait for all of the device's streams. */
static lf_status release(const lf_processor *processor, void *, lf_memory_kind kind, void *memory) {
    VISIT(processor, true);
    return kind == LF_PINNED_MEMORY ? LF_HIP(hipHostFree, memory) : LF_HIP(hipFree, memory);
}

static lf_status copy(const lf_processor *processor, void *stream, void *to, const void *from,
                      size_t bytes) {
    VISIT(processor, false);
    return LF_HIP(hipMemcpyAsync, to, from, bytes, HIP_COPY_BY_ADDRESS, stream);
}

static lf_status zero(const lf_processor *processor, void *stream, void *memory, size_t bytes) {
    VISIT(processor, false);
    return LF_HIP(hipMemsetAsync, memory, 0, bytes, stream);
}

static lf_status synchronize(const lf_processor *processor, void *stream) {
    VISIT(processor, true);
    return LF_HIP(hipStreamSynchronize, stream);
}

static lf_status find_capture(const lf_processor *processor, void *stream, uint64_t *capture) {
    VISIT(processor, false);
    int status;
    unsigned long long id = 0;
    LF_TRY(LF_HIP(hipStreamGetCaptureInfo, stream, &status, &id));
    *capture = status == HIP_CAPTURE_NONE ? 0 : id + 1;
    return LF_OK;
}

/* A module belongs to the current device. The runtime goes on reading a bare code object where it
 * lies, so the code is kept as long as the module: for the life of the process. */
static lf_status load(const lf_processor *processor, const lf_image *image, void **module,
                      const char *kernel_name, lf_kernel *kernel) {
    VISIT(processor, true);
    if (!*module) {
        void *code, *loaded;
        size_t bytes;
        LF_TRY(lf_image_unpack(image, &code, &bytes));
        lf_status status = LF_HIP(hipModuleLoadData, &loaded, code);
        if (status != LF_OK) {
            free(code);
            return status;
        }
        *module = loaded;
    }
    LF_TRY(LF_HIP(hipModuleGetFunction, &kernel->handle, *module, kernel_name));
    return LF_HIP(hipFuncGetAttribute, &kernel->static_shared_bytes,
                  HIP_FUNCTION_STATIC_SHARED_BYTES, kernel->handle);
}

/* The arguments go in `extra`, which also tells the runtime their size. */
static lf_status launch(const lf_processor *processor, void *stream, void *kernel,
                        const lf_dispatch *dispatch, const void *arguments, size_t bytes) {
    const uint32_t *blocks = dispatch->blocks, *threads = dispatch->threads;
    for (int axis = 0; axis < 3; axis++)
        if ((uint64_t)blocks[axis] * threads[axis] > UINT32_MAX)
            return LF_FAIL(LF_ERROR_ARGUMENT,
                           "the launch has %" PRIu32 " blocks of %" PRIu32
                           " threads along %c, and HIP takes fewer than 2^32 threads",
                           blocks[axis], threads[axis], "xyz"[axis]);
    VISIT(processor, false);
    void *extra[] = {HIP_ARGUMENTS, (void *)arguments, HIP_ARGUMENT_BYTES, &bytes, HIP_END_OF_LIST};
    return LF_HIP(hipModuleLaunchKernel, kernel, blocks[0], blocks[1], blocks[2], threads[0],
                  threads[1], threads[2], dispatch->shared_bytes, stream, nullptr, extra);
}

/* On a stream of its own, since the caller's may be busy or in a capture. */
static lf_status run_self_test(const lf_processor *processor) {
    VISIT(processor, true);
    void *stream;
    LF_TRY(LF_HIP(hipStreamCreateWithFlags, &stream, HIP_STREAM_NON_BLOCKING));
    lf_status status = lf_self_test_on(processor, stream);
    lf_hip.hipStreamDestroy(stream);
    return status;
}

lf_status lf_hip_admit(const lf_processor *processor) {
    static struct {
        bool passed;
        char refusal[256];
    } verdicts[LF_PROCESSOR_SLOTS];
    auto verdict = &verdicts[processor->slot];
    if (verdict->passed)
        return LF_OK;
    if (*verdict->refusal)
        return LF_FAIL(LF_ERROR_DRIVER, "%s", verdict->refusal);
    lf_status status = run_self_test(processor);
    verdict->passed = status == LF_OK;
    if (status == LF_ERROR_DRIVER) /* a lack of memory may pass */
        snprintf(verdict->refusal, sizeof verdict->refusal, "%s", lf_last_error());
    return status;
}

/* Some versions call a pointer that they do not know unregistered, and others fail. */
lf_device lf_hip_locate(const void *pointer) {
    lf_hip_pointer place = {};
    if (lf_hip_started() && lf_hip.hipPointerGetAttributes(&place, pointer) != 0) {
        lf_hip.hipGetLastError();
        return (lf_device){LF_DEVICE_CPU, 0};
    }
    if (place.managed || place.type == HIP_MEMORY_MANAGED || place.type == HIP_MEMORY_HOST)
        return (lf_device){LF_DEVICE_HIP_HOST, 0};
    return place.type == HIP_MEMORY_DEVICE ? (lf_device){LF_DEVICE_HIP, place.device}
                                           : (lf_device){LF_DEVICE_CPU, 0};
}

const lf_backend lf_hip_backend = {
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
