/* Preloaded into the command, makes lf_cast truncate where it should round to nearest. */
#include <lanefold.h>

#include <dlfcn.h>

lf_status lf_cast(lf_context *context, const lf_tensor *input, const lf_tensor *output,
                  const lf_cast_options *options) {
    __typeof__(lf_cast) *real = dlsym(RTLD_NEXT, "lf_cast");
    lf_cast_options wrong = *options;
    if (wrong.rounding == LF_NEAREST_EVEN)
        wrong.rounding = LF_TOWARD_ZERO;
    return real(context, input, output, &wrong);
}
