#include "backend/cuda/api.h"

#include "backend/runtime.h"
#include "core/arithmetic.h"
#include "core/error.h"

#include <dlfcn.h>

lf_cuda_api lf_cuda;

lf_status lf_cuda_failure(int result, const char *call, const char *file, int line) {
    const char *text = nullptr;
    lf_cuda.cuGetErrorString(result, &text);
    return LF_FAIL(result == CUDA_OUT_OF_MEMORY ? LF_ERROR_MEMORY : LF_ERROR_DRIVER,
                   "%s failed: %s (CUDA error %d, at %s:%d)", call, text ? text : "unknown error",
                   result, file, line);
}

static lf_status open_driver(void) {
    static const lf_symbol functions[] = {
#define LF_CUDA_ENTRY(name, ...) {#name, (void **)&lf_cuda.name},
        LF_CUDA_FUNCTIONS(LF_CUDA_ENTRY)
#undef LF_CUDA_ENTRY
    };
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return LF_FAIL(LF_ERROR_UNAVAILABLE, "no NVIDIA driver: %s", dlerror());
    const char *missing = lf_symbols_find(library, functions, LF_LENGTH(functions));
    if (missing)
        return LF_FAIL(LF_ERROR_UNAVAILABLE,
                       "the NVIDIA driver lacks %s; Lanefold needs one for CUDA 12.0 or later",
                       missing);
    return LF_CUDA(cuInit, 0);
}

static lf_runtime runtime = {open_driver, PTHREAD_MUTEX_INITIALIZER};

lf_status lf_cuda_start(void) { return lf_runtime_start(&runtime); }

bool lf_cuda_started(void) { return runtime.started; }
