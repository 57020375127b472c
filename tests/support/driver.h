/* The parts of a vendor's driver that tests call themselves. */
#pragma once

#include "support/fixture.h"

/* CUDA's name, HIP's, and the parameters of both. */
#define DRIVER_FUNCTIONS(F)                                                                        \
    F(cuStreamCreate, hipStreamCreateWithFlags, void **stream, unsigned flags)                     \
    F(cuStreamBeginCapture_v2, hipStreamBeginCapture, void *stream, int mode)                      \
    F(cuStreamEndCapture, hipStreamEndCapture, void *stream, void **graph)                         \
    F(cuGraphGetNodes, hipGraphGetNodes, void *graph, void **nodes, size_t *count)                 \
    F(cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags, void **executable, void *graph,   \
      unsigned long long flags)                                                                    \
    F(cuGraphLaunch, hipGraphLaunch, void *executable, void *stream)                               \
    F(cuGraphDestroy, hipGraphDestroy, void *graph)                                                \
    F(cuGraphExecDestroy, hipGraphExecDestroy, void *executable)                                   \
    F(cuMemHostAlloc, hipHostMalloc, void **memory, size_t bytes, unsigned flags)                  \
    F(cuMemFreeHost, hipHostFree, void *memory)                                                    \
    F(cuMemAllocManaged, hipMallocManaged, void **memory, size_t bytes, unsigned flags)            \
    F(cuMemFree_v2, hipFree, void *memory)

#define DECLARE_DRIVER_FUNCTION(name, hip_name, ...) extern int (*(name))(__VA_ARGS__);
DRIVER_FUNCTIONS(DECLARE_DRIVER_FUNCTION)

#define DRIVER(call) assert_int_equal(call, 0)

extern void *own_stream;

static inline bool on_hip(void) { return tested->device.kind == LF_DEVICE_HIP; }

/* Finds the functions, and gives the test's context a stream that can be captured. */
void use_own_stream(void);

void begin_capture(void);

/* Returns the graph, ready to launch. */
void *end_capture(size_t *nodes);
