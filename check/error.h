/* Reporting failure inside the checker, which cannot set the library's message. */
#pragma once

#include <lanefold/status.h>

enum { MESSAGE_BYTES = 640 };

/* Sets the message that lf_check_last_error gives, and returns `status`. */
[[gnu::format(printf, 2, 3), gnu::cold]] lf_status failure(lf_status status, const char *format,
                                                           ...);

/* Passes on a status of the library, with its message. */
lf_status relayed(lf_status status);

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        lf_status tried = (call);                                                                  \
        if (tried != LF_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

#define NO_MEMORY() failure(LF_ERROR_MEMORY, "the checker ran out of host memory")
