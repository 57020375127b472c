/* How the examples stop on a failure. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <lanefold.h>

#include <stdio.h>
#include <stdlib.h>

static inline void check(lf_status status) {
    if (status == LF_OK)
        return;
    fprintf(stderr, "%s\n", lf_last_error());
    exit(EXIT_FAILURE);
}

#endif
