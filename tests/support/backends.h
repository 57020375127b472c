/* The back ends that tests run on.
 *
 * LANEFOLD_TEST_BACKENDS lists the beginnings of their names: "emu,cpu/avx2", "cuda". Each entry
 * must then match one that works. Unset, it means all that this machine and build have. */
#pragma once

#include "cases/backend.h"

#include <lanefold.h>

/* Those chosen that work here, in a list that ends with null. Exits if a request cannot be met. */
const backend *const *chosen_backends(void);

static inline bool is_gpu(const backend *self) {
    return self->device.kind == LF_DEVICE_CUDA || self->device.kind == LF_DEVICE_HIP;
}

/* Exits on failure. */
lf_context *open_backend(const backend *self);

/* A whole number from the environment. Exits if it is something else. */
int64_t setting(const char *name, int64_t fallback);

/* Prints a line and exits, for a test that cannot start. */
[[noreturn, gnu::format(printf, 1, 2)]] void give_up(const char *format, ...);
