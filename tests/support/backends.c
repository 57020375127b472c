#include "support/backends.h"

#include "core/arithmetic.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 5 };

void give_up(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

int64_t setting(const char *name, int64_t fallback) {
    const char *text = getenv(name);
    if (!text || !*text)
        return fallback;
    char *end;
    int64_t value = strtoll(text, &end, 10);
    if (*end || value < 0)
        give_up("%s is \"%s\", which is not a whole number", name, text);
    return value;
}

lf_context *open_backend(const backend *self) {
    lf_context *context;
    if (lf_context_create(self->device, &self->options, &context) != LF_OK)
        give_up("cannot open %s: %s", self->name, lf_last_error());
    return context;
}

static int list_all(backend *all) {
    static const char *const isas[] = {"baseline", "avx2", "avx512", "neon"};
    lf_context_options options = {sizeof options};
    int count = 0;
    all[count++] = reference_backend;
    for (size_t isa = 0; isa < LF_LENGTH(isas); isa++)
        for (int threads = 1; threads <= MOST_THREADS; threads++, count++) {
            all[count] = (backend){
                "", {LF_DEVICE_CPU}, {sizeof options, .threads = threads, .isa = isas[isa]}};
            snprintf(all[count].name, sizeof all[count].name, "cpu/%s/%d", isas[isa], threads);
        }
    all[count++] = (backend){"emu32", {LF_DEVICE_EMULATOR, 32}, options};
    all[count++] = (backend){"emu64", {LF_DEVICE_EMULATOR, 64}, options};
    all[count++] = (backend){"cuda:0", {LF_DEVICE_CUDA, 0}, options};
    all[count++] = (backend){"hip:0", {LF_DEVICE_HIP, 0}, options};
    return count;
}

static bool works(const backend *self) {
    lf_context *context;
    lf_status status = lf_context_create(self->device, &self->options, &context);
    lf_context_destroy(context);
    if (status != LF_OK && status != LF_ERROR_UNAVAILABLE)
        give_up("cannot open %s: %s", self->name, lf_last_error());
    return status == LF_OK;
}

const backend *const *chosen_backends(void) {
    static backend all[MOST_BACKENDS];
    static const backend *chosen[MOST_BACKENDS];
    if (chosen[0])
        return chosen;
    const char *entry = getenv("LANEFOLD_TEST_BACKENDS");
    bool wanted[MOST_BACKENDS] = {};
    int count = list_all(all);
    entry = entry ? entry : "";
    do {
        size_t length = strcspn(entry, ", ");
        bool found = false;
        for (int i = 0; i < count; i++)
            if (strncmp(all[i].name, entry, length) == 0 && works(&all[i]))
                found = wanted[i] = true;
        if (!found)
            give_up("LANEFOLD_TEST_BACKENDS has \"%.*s\", but no such back end works here. %s",
                    (int)length, entry, lf_last_error());
        entry += length + strspn(entry + length, ", ");
    } while (*entry);
    for (int i = 0, used = 0; i < count; i++)
        if (wanted[i])
            chosen[used++] = &all[i];
    return chosen;
}
