/* A stand-in for libamdhip64, compiled against ROCm's headers. It runs kernels in the emulator, and
 * does queued work only when something waits for it. A call that breaks a rule of the interface
 * ends the program. docs/amd.md lists its settings. */
#pragma once

#include <hip/hip_runtime_api.h>
#include <lanefold/kernel/emulator.h>

#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 8 };

typedef struct model {
    const char *processor;
    unsigned machine, generic_machine; /* EF_AMDGPU_MACH */
    unsigned wave_size, shared_bytes;
} model;

extern const model *devices[MOST_DEVICES];
extern thread_local int current_device;

[[noreturn, gnu::format(printf, 1, 2)]] void broken_rule(const char *format, ...);
#define RULE(condition, ...) ((condition) ? (void)0 : broken_rule(__VA_ARGS__))

/* Opens a function of the interface: takes the one lock, and fails if asked to. */
#define ENTER                                                                                      \
    [[gnu::cleanup(unlock)]] hipError_t injected = lock(__func__);                                 \
    if (injected)                                                                                  \
    return injected
hipError_t lock(const char *function);
void unlock(hipError_t *injected);

/* Notes an error for hipGetLastError, and returns it. */
hipError_t fail(hipError_t error);

int runtime_version(void);
bool has_fault(const char *name);

/* For calls that would spoil a capture, unless the thread has relaxed its mode. */
void require_no_strict_capture(const char *action);

/* A fill, a copy or a launch. */
typedef struct operation {
    struct operation *next;
    void *to;
    const void *from;
    int value;
    size_t bytes; /* for a launch, of shared memory */
    const lf_emulator_kernel *kernel;
    uint32_t blocks[3];
    alignas(max_align_t) char arguments[4096];
} operation;

void enqueue(hipStream_t stream, const operation *work);
bool is_capturing(hipStream_t stream);
hipError_t finish_stream(hipStream_t stream);
void finish_device(void);

bool has_allocations(void);
