/* Devices, errors and settings. */
#include "double.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

static const model models[] = {
    {"gfx90a", 0x3F, 0, 64, 64 << 10},     {"gfx942", 0x4C, 0x5F, 64, 64 << 10},
    {"gfx950", 0x4F, 0x5F, 64, 160 << 10}, {"gfx1030", 0x36, 0x53, 32, 64 << 10},
    {"gfx1100", 0x41, 0x54, 32, 64 << 10}, {"gfx1151", 0x4A, 0x54, 32, 64 << 10},
    {"gfx1201", 0x4E, 0x59, 32, 64 << 10}, {"gfx1250", 0x49, 0, 32, 320 << 10},
};

const model *devices[MOST_DEVICES];
static char target_ids[MOST_DEVICES][64];
static int device_count;

/* Threads start on the last device, as if the program had chosen it. */
thread_local int current_device = -1;
static thread_local hipError_t last_error;
static pthread_mutex_t the_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void broken_rule(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("HIP double: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    abort();
}

static const char *setting(const char *name, const char *fallback) {
    const char *text = getenv(name);
    return text ? text : fallback;
}

static int number(const char *text) { return (int)strtol(text, nullptr, 10); }

int runtime_version(void) { return number(setting("HIP_DOUBLE_VERSION", "70125424")); }

bool has_fault(const char *name) { return strcmp(setting("HIP_DOUBLE_FAULT", ""), name) == 0; }

[[gnu::constructor]] static void read_devices(void) {
    const char *list = setting("HIP_DOUBLE_DEVICES", "gfx942:sramecc+:xnack-");
    for (; *list && device_count < MOST_DEVICES; list += strspn(list, ","), device_count++) {
        int length = (int)strcspn(list, ",");
        snprintf(target_ids[device_count], sizeof *target_ids, "%.*s", length, list);
        for (const model *each = models; each < models + sizeof models / sizeof *models; each++)
            if (strncmp(each->processor, list, strlen(each->processor)) == 0)
                devices[device_count] = each;
        RULE(devices[device_count], "there is no model of %.*s", length, list);
        list += length;
    }
}

[[gnu::destructor]] static void check_what_is_left(void) {
    hipStreamCaptureMode mode = hipStreamCaptureModeGlobal;
    RULE(last_error == hipSuccess, "error %d was left for another caller to find", last_error);
    RULE(current_device == -1 || current_device == device_count - 1, "the device was left changed");
    if (hipThreadExchangeStreamCaptureMode(&mode) == hipSuccess)
        RULE(mode == hipStreamCaptureModeGlobal, "the capture mode was left changed");
    RULE(!getenv("HIP_DOUBLE_LEAKS") || !has_allocations(), "memory was left allocated");
}

hipError_t fail(hipError_t error) { return last_error = error; }

/* HIP_DOUBLE_FAIL is FUNCTION:N, and fails that function's Nth call. */
hipError_t lock(const char *function) {
    static int calls;
    pthread_mutex_lock(&the_lock);
    if (current_device < 0)
        current_device = device_count - 1;
    const char *wanted = setting("HIP_DOUBLE_FAIL", "");
    size_t length = strlen(function);
    if (strncmp(wanted, function, length) != 0 || wanted[length] != ':' ||
        ++calls != number(wanted + length + 1))
        return hipSuccess;
    return fail(strstr(function, "Malloc") ? hipErrorOutOfMemory : hipErrorUnknown);
}

void unlock(hipError_t *) { pthread_mutex_unlock(&the_lock); }

hipError_t hipGetLastError(void) {
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

hipError_t hipDrvGetErrorString(hipError_t error, const char **text) {
    *text = error == hipErrorOutOfMemory ? "out of memory"
            : error == hipErrorNoDevice  ? "no device"
                                         : "trouble";
    return hipSuccess;
}

hipError_t hipRuntimeGetVersion(int *version) {
    ENTER;
    *version = runtime_version();
    return hipSuccess;
}

hipError_t hipInit(unsigned flags) {
    ENTER;
    RULE(flags == 0, "hipInit takes no flags");
    return device_count ? hipSuccess : fail(hipErrorNoDevice);
}

hipError_t hipGetDeviceCount(int *count) {
    ENTER;
    *count = device_count;
    return hipSuccess;
}

static const model *model_of(int device) {
    RULE(device >= 0 && device < device_count, "there is no device %d", device);
    return devices[device];
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
    ENTER;
    const model *self = model_of(device);
    memset(properties, 0xEE, sizeof *properties);
    snprintf(properties->name, sizeof properties->name, "Double of %s", self->processor);
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s", target_ids[device]);
    properties->totalGlobalMem = 4ULL << 30;
    properties->sharedMemPerBlock = self->shared_bytes;
    properties->warpSize = (int)self->wave_size;
    properties->multiProcessorCount = 4; /* the emulator keeps four blocks resident */
    return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
    ENTER;
    model_of(device);
    RULE(attribute == hipDeviceAttributeWallClockRate, "attribute %d is not modelled", attribute);
    *value = has_fault("fast_clock") ? 1000000 : 100000;
    return hipSuccess;
}

hipError_t hipGetDevice(int *device) {
    ENTER;
    *device = current_device;
    return hipSuccess;
}

hipError_t hipSetDevice(int device) {
    ENTER;
    model_of(device);
    current_device = device;
    return hipSuccess;
}
