/* The names of devices, and the list of those that are open. */
#include "backend/backend.h"

#include "backend/hip/hip.h"
#include "core/arithmetic.h"
#include "core/error.h"
#include "core/words.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static lf_status find_backend(lf_device_kind kind, const lf_backend **backend) {
    switch (kind) {
    case LF_DEVICE_CPU: *backend = &lf_cpu_backend; return LF_OK;
    case LF_DEVICE_CUDA: *backend = &lf_cuda_backend; return LF_OK;
    case LF_DEVICE_HIP: *backend = &lf_hip_backend; return LF_OK;
    case LF_DEVICE_EMULATOR: *backend = &lf_emulator_backend; return LF_OK;
    default: return LF_FAIL(LF_ERROR_ARGUMENT, "device kind %d cannot run anything", (int)kind);
    }
}

lf_device_text lf_device_to_text(lf_device device) {
    lf_device_text result;
    size_t size = sizeof result.text;
    switch (device.kind) {
    case LF_DEVICE_CPU: snprintf(result.text, size, "cpu"); break;
    case LF_DEVICE_CUDA: snprintf(result.text, size, "cuda:%d", device.index); break;
    case LF_DEVICE_HIP: snprintf(result.text, size, "hip:%d", device.index); break;
    case LF_DEVICE_EMULATOR: snprintf(result.text, size, "emu%d", device.index); break;
    case LF_DEVICE_CUDA_HOST: snprintf(result.text, size, "the host, pinned by CUDA"); break;
    case LF_DEVICE_HIP_HOST: snprintf(result.text, size, "the host, mapped by HIP"); break;
    default: snprintf(result.text, size, "device kind %d", (int)device.kind);
    }
    return result;
}

lf_status lf_device_parse(const char *text, lf_device *device) {
    LF_REQUIRE(text);
    LF_REQUIRE(device);
    int32_t index = 0;
    const char *digits = text + strcspn(text, "0123456789");
    for (; *digits >= '0' && *digits <= '9' && index < 1000000; digits++)
        index = index * 10 + (*digits - '0');
    const struct {
        lf_device device;
        const char *short_name;
    } choices[] = {
        {{LF_DEVICE_CPU, 0}, nullptr},       {{LF_DEVICE_CUDA, index}, "cuda"},
        {{LF_DEVICE_HIP, index}, "hip"},     {{LF_DEVICE_EMULATOR, 32}, nullptr},
        {{LF_DEVICE_EMULATOR, 64}, nullptr},
    };
    for (size_t i = 0; i < LF_LENGTH(choices); i++)
        if (lf_word_matches(text, lf_device_to_text(choices[i].device).text) ||
            lf_word_matches(text, choices[i].short_name)) {
            *device = choices[i].device;
            return LF_OK;
        }
    return LF_FAIL(LF_ERROR_ARGUMENT,
                   "\"%.64s\" is not a device; the devices are cpu, cuda:N, hip:N, emu32 and emu64",
                   text);
}

lf_status lf_device_count(lf_device_kind kind, int32_t *count) {
    const lf_backend *backend;
    LF_REQUIRE(count);
    *count = 0;
    LF_TRY(find_backend(kind, &backend));
    return backend->count(count);
}

static lf_status open_locked(lf_device device, const lf_processor **result) {
    static lf_processor processors[LF_PROCESSOR_SLOTS];
    lf_processor *processor = processors;
    for (; processor->backend; processor++) {
        *result = processor;
        if (processor->device.kind == device.kind && processor->device.index == device.index)
            return LF_OK;
        if (processor == &processors[LF_PROCESSOR_SLOTS - 1])
            return LF_FAIL(LF_ERROR_UNAVAILABLE, "%d devices are open already", LF_PROCESSOR_SLOTS);
    }
    lf_processor opened = {.device = device, .slot = (int32_t)(processor - processors)};
    LF_TRY(find_backend(device.kind, &opened.backend));
    LF_TRY(opened.backend->open(&opened));
    snprintf(opened.info.name, sizeof opened.info.name, "%s", lf_device_to_text(device).text);
    *processor = opened;
    *result = processor;
    return LF_OK;
}

lf_status lf_processor_open(lf_device device, const lf_processor **processor) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    lf_status status = open_locked(device, processor);
    if (status == LF_OK && device.kind == LF_DEVICE_HIP)
        status = lf_hip_admit(*processor);
    pthread_mutex_unlock(&lock);
    return status;
}

lf_status lf_device_describe(lf_device device, lf_device_info *info) {
    const lf_processor *processor;
    LF_REQUIRE(info);
    size_t size = info->size;
    if (size < sizeof *info)
        return LF_FAIL(LF_ERROR_ARGUMENT, "info->size is %zu; set it to the struct's sizeof", size);
    LF_TRY(lf_processor_open(device, &processor));
    *info = processor->info;
    info->size = size;
    return LF_OK;
}
