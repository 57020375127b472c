/* The driver table for the emulator, which is a library that lies beside this one. So does the
 * library of Lanefold's own emulated kernels. A user's image is a shared library too. Each is
 * opened when it is first needed, and its kernels then add themselves to the emulator's list. */
#include "backend/emulator/shared.h"
#include "backend/host.h"
#include "core/error.h"

#include <lanefold/kernel/emulator.h>

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { UNITS = 4 };

/* Set by the first open; opens take turns. */
static typeof(lf_emulator_launch) *launch_kernel;
static typeof(lf_emulator_kernels) *list_kernels;

static void *open_beside(const char *name) {
    Dl_info self;
    char path[PATH_MAX];
    dladdr(&lf_emulator_backend, &self);
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(self.dli_fname) - self.dli_fname),
             self.dli_fname, name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static lf_status open_library(void) {
    if (launch_kernel)
        return LF_OK;
    void *library = open_beside("liblanefold_emulator.so");
    if (!library)
        return LF_FAIL(LF_ERROR_UNAVAILABLE,
                       "this build has no emulator; add it to LANEFOLD_TARGETS (%s)", dlerror());
    list_kernels = (typeof(list_kernels))dlsym(library, "lf_emulator_kernels");
    launch_kernel = (typeof(launch_kernel))dlsym(library, "lf_emulator_launch");
    return LF_OK;
}

static lf_status count_emulators(int32_t *) {
    return LF_FAIL(LF_ERROR_ARGUMENT, "emulators have no count; they are emu32 and emu64");
}

static lf_status open_emulator(lf_processor *processor) {
    lf_device_info *info = &processor->info;
    int32_t wave_size = processor->device.index;
    if (wave_size != 32 && wave_size != 64)
        return LF_FAIL(LF_ERROR_UNAVAILABLE, "there is no emu%d; the wave sizes are 32 and 64",
                       wave_size);
    LF_TRY(open_library());
    snprintf(info->model, sizeof info->model, "GPU emulator with %d lanes", wave_size);
    snprintf(info->target, sizeof info->target, "emulator");
    info->units = UNITS;
    info->wave_size = wave_size;
    info->memory_bytes = lf_host_memory_bytes();
    processor->shared_bytes = shared_limit((uint32_t)wave_size);
    return LF_OK;
}

/* The file stays open, and is named by this process's number, so that debuggers can read it. */
static lf_status open_image(const lf_image *image) {
    void *code;
    size_t bytes;
    LF_TRY(lf_image_unpack(image, &code, &bytes));
    int file = memfd_create("lanefold", MFD_CLOEXEC);
    bool written = file >= 0 && write(file, code, bytes) == (ssize_t)bytes;
    free(code);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), file);
    if (written && dlopen(path, RTLD_NOW | RTLD_LOCAL))
        return LF_OK;
    lf_set_error("the emulator cannot load module %s: %s", image->module,
                 written ? dlerror() : strerror(errno));
    if (file >= 0)
        close(file);
    return LF_ERROR_DRIVER;
}

/* A module's handle is the list as it stood once the module had joined it. */
static lf_status load(const lf_processor *processor, const lf_image *image, void **module,
                      const char *kernel_name, lf_kernel *found) {
    if (!*module) {
        if (image->data)
            LF_TRY(open_image(image));
        else if (!open_beside("liblanefold_emulator_kernels.so"))
            return LF_FAIL(LF_ERROR_UNAVAILABLE, "the emulator lacks Lanefold's own kernels: %s",
                           dlerror());
        *module = (void *)list_kernels();
    }
    for (const lf_emulator_kernel *kernel = *module; kernel; kernel = kernel->next)
        if (kernel->wave_size == (uint32_t)processor->info.wave_size &&
            strcmp(kernel->module, image->module) == 0 && strcmp(kernel->name, kernel_name) == 0) {
            found->handle = (void *)kernel;
            return LF_OK;
        }
    return LF_FAIL(LF_ERROR_UNAVAILABLE, "the emulator has no kernel %s in module %s", kernel_name,
                   image->module);
}

static lf_status launch(const lf_processor *, void *, void *handle, const lf_dispatch *dispatch,
                        const void *arguments, size_t bytes) {
    const lf_emulator_kernel *kernel = handle;
    if (dispatch->threads[0] != LF_EXTENT(kernel->block, 0) || bytes != kernel->argument_bytes)
        return LF_FAIL(LF_ERROR_DRIVER,
                       "%s takes %u threads and %zu bytes of arguments, but was given %u and %zu",
                       kernel->name, LF_EXTENT(kernel->block, 0), kernel->argument_bytes,
                       dispatch->threads[0], bytes);
    const char *failure =
        launch_kernel(kernel, dispatch->blocks, dispatch->shared_bytes, arguments);
    return failure ? LF_FAIL(LF_ERROR_DRIVER, "%s", failure) : LF_OK;
}

const lf_backend lf_emulator_backend = {
    .count = count_emulators,
    .open = open_emulator,
    .load = load,
    .launch = launch,
    LF_HOST_ENTRIES,
};
