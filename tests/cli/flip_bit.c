/* Preloaded into the command, spoils one bit of each CPU scan that is not the reference's: in the
 * byte that FLIP_SCAN_AT counts from the output's start. If that is "fail" or "abort", it does so.
 * FLIP_CAST_AT spoils a byte of each cast. */
#include <lanefold.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CONTEXTS = 256 };

static struct {
    lf_context *_Atomic context;
    _Atomic bool reference;
} made[MOST_CONTEXTS];
static _Atomic int count;

lf_status lf_context_create(lf_device device, const lf_context_options *options,
                            lf_context **context) {
    __typeof__(lf_context_create) *real = dlsym(RTLD_NEXT, "lf_context_create");
    lf_status status = real(device, options, context);
    int index = count++;
    made[index].context = *context;
    made[index].reference = options && options->reference;
    return status;
}

/* An address may have been used before, so the newest entry counts. */
static bool is_reference(const lf_context *context) {
    int index = count - 1;
    while (made[index].context != context)
        index--;
    return made[index].reference;
}

static void flip(const lf_tensor *output, const char *at) {
    ((unsigned char *)output->data + output->byte_offset)[strtol(at, NULL, 10)] ^= 1;
}

lf_status lf_cast(lf_context *context, const lf_tensor *input, const lf_tensor *output,
                  const lf_cast_options *options) {
    __typeof__(lf_cast) *real = dlsym(RTLD_NEXT, "lf_cast");
    lf_status status = real(context, input, output, options);
    const char *at = getenv("FLIP_CAST_AT");
    if (at && !is_reference(context))
        flip(output, at);
    return status;
}

lf_status lf_scan(lf_context *context, lf_operator op, const lf_tensor *input,
                  const lf_tensor *output, const lf_scan_options *options) {
    __typeof__(lf_scan) *real = dlsym(RTLD_NEXT, "lf_scan");
    const char *at = getenv("FLIP_SCAN_AT");
    if (!at || is_reference(context))
        return real(context, op, input, output, options);
    if (strcmp(at, "abort") == 0)
        abort();
    lf_status status = real(context, op, strcmp(at, "fail") == 0 ? NULL : input, output, options);
    flip(output, at);
    return status;
}
