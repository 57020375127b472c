#include "error.h"

#include <lanefold/check.h>

#include <stdarg.h>
#include <stdio.h>

static thread_local char message[MESSAGE_BYTES];

lf_status failure(lf_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    return status;
}

lf_status relayed(lf_status status) {
    return status == LF_OK ? LF_OK : failure(status, "%s", lf_last_error());
}

const char *lf_check_last_error(void) { return message; }
