#include "backend/runtime.h"

#include "core/error.h"

#include <dlfcn.h>
#include <stdio.h>

const char *lf_symbols_find(void *library, const lf_symbol *symbols, size_t count) {
    for (const lf_symbol *symbol = symbols; symbol < symbols + count; symbol++)
        if (!(*symbol->address = dlsym(library, symbol->name)))
            return symbol->name;
    return nullptr;
}

lf_status lf_runtime_start(lf_runtime *runtime) {
    pthread_mutex_lock(&runtime->lock);
    if (!runtime->started && !*runtime->why_not) {
        if (runtime->open() == LF_OK)
            runtime->started = true;
        else
            snprintf(runtime->why_not, sizeof runtime->why_not, "%s", lf_last_error());
    }
    pthread_mutex_unlock(&runtime->lock);
    return runtime->started ? LF_OK : LF_FAIL(LF_ERROR_UNAVAILABLE, "%s", runtime->why_not);
}

lf_status lf_runtime_check_index(lf_device device, int32_t count) {
    if (device.index >= 0 && device.index < count)
        return LF_OK;
    return LF_FAIL(LF_ERROR_UNAVAILABLE, "there is no %s; the driver sees %d device%s",
                   lf_device_to_text(device).text, count, count == 1 ? "" : "s");
}

lf_status lf_runtime_allocated(const lf_processor *processor, size_t bytes, lf_status status) {
    if (status != LF_OK)
        lf_set_error("cannot allocate %zu bytes on %s: %s", bytes, processor->info.name,
                     lf_last_error());
    return status;
}
