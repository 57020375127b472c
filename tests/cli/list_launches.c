/* Stands in for the emulator's library, passes each call on to the one that REAL_EMULATOR names,
 * and prints every kernel that it has and every launch. */
#include <lanefold/kernel/emulator.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static __typeof__(lf_emulator_launch) *real_launch;
static __typeof__(lf_emulator_kernels) *real_kernels;

__attribute__((constructor)) static void open_real_emulator(void) {
    void *library = dlopen(getenv("REAL_EMULATOR"), RTLD_NOW);
    real_launch = dlsym(library, "lf_emulator_launch");
    real_kernels = dlsym(library, "lf_emulator_kernels");
}

__attribute__((destructor)) static void list_kernels(void) {
    for (const lf_emulator_kernel *kernel = real_kernels(); kernel; kernel = kernel->next)
        fprintf(stderr, "has %s %s\n", kernel->module, kernel->name);
}

const lf_emulator_kernel *lf_emulator_kernels(void) { return real_kernels(); }

const char *lf_emulator_launch(const lf_emulator_kernel *kernel, const uint32_t blocks[3],
                               size_t shared_bytes, const void *arguments) {
    fprintf(stderr, "ran %s %s\n", kernel->module, kernel->name);
    return real_launch(kernel, blocks, shared_bytes, arguments);
}
