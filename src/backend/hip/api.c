#include "backend/hip/api.h"

#include "backend/runtime.h"
#include "core/arithmetic.h"
#include "core/error.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

lf_hip_api lf_hip;

lf_status lf_hip_failure(int result, const char *call, const char *file, int line) {
    const char *text = nullptr;
    lf_hip.hipDrvGetErrorString(result, &text);
    lf_hip.hipGetLastError(); /* or PyTorch would blame its own next launch */
    return LF_FAIL(result == HIP_OUT_OF_MEMORY ? LF_ERROR_MEMORY : LF_ERROR_DRIVER,
                   "%s failed: %s (HIP error %d, at %s:%d)", call, text ? text : "unknown error",
                   result, file, line);
}

static int note_runtime(struct dl_phdr_info *object, size_t, void *path) {
    static const char stem[] = "libamdhip64";
    if (strncmp(basename(object->dlpi_name), stem, strlen(stem)) != 0)
        return 0;
    *(const char **)path = object->dlpi_name;
    return 1;
}

/* Streams and memory belong to one copy of the runtime, and frameworks bring their own under any
 * file name. So a copy that the process has loaded comes first. */
static lf_status open_library(void **library) {
    const char *paths[] = {nullptr, "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so",
                           "/opt/rocm/lib/libamdhip64.so"};
    dl_iterate_phdr(note_runtime, &paths[0]);
    for (size_t i = !paths[0]; i < LF_LENGTH(paths); i++) {
        if ((*library = dlopen(paths[i], RTLD_NOW | RTLD_LOCAL)))
            return LF_OK;
        const char *cause = dlerror();
        if (strncmp(cause, paths[i], strlen(paths[i])) != 0) /* it is about another file */
            return LF_FAIL(LF_ERROR_UNAVAILABLE, "%s does not load: %s", paths[i], cause);
    }
    return LF_FAIL(LF_ERROR_UNAVAILABLE,
                   "no AMD driver: libamdhip64 is on neither the library path nor /opt/rocm/lib");
}

static lf_status open_runtime(void) {
    static const lf_symbol functions[] = {
#define LF_HIP_ENTRY(name, ...) {#name, (void **)&lf_hip.name},
        LF_HIP_FUNCTIONS(LF_HIP_ENTRY)
#undef LF_HIP_ENTRY
    };
    void *library;
    LF_TRY(open_library(&library));
    const char *missing = lf_symbols_find(library, functions, LF_LENGTH(functions));
    if (missing)
        return LF_FAIL(LF_ERROR_UNAVAILABLE,
                       "the HIP runtime lacks %s; Lanefold needs ROCm 6.3 or later", missing);
    LF_TRY(LF_HIP(hipRuntimeGetVersion, &lf_hip.version));
    if (lf_hip.version < HIP_OLDEST_VERSION)
        return LF_FAIL(
            LF_ERROR_UNAVAILABLE, "the HIP runtime is %d.%d; Lanefold needs ROCm 6.3 or later",
            lf_hip.version / HIP_MAJOR_STEP, lf_hip.version % HIP_MAJOR_STEP / HIP_MINOR_STEP);
    return LF_HIP(hipInit, 0);
}

static lf_runtime runtime = {open_runtime, PTHREAD_MUTEX_INITIALIZER};

lf_status lf_hip_start(void) { return lf_runtime_start(&runtime); }

bool lf_hip_started(void) { return runtime.started; }
