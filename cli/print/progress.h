/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include <stddef.h>

typedef struct progress {
    const char *verb; /* null if nothing is shown */
    size_t total;     /* bytes */
    double start;
    _Atomic size_t done;
    _Atomic double drawn; /* when */
    bool sizeless;        /* the total is no size, and is not shown */
} progress;

void progress_begin(progress *self, const char *verb, size_t total);
void progress_advance(progress *self, size_t bytes); /* from any thread */

/* For work that has no size in bytes, of which a share from 0 to 1 is done. */
void progress_begin_share(progress *self, const char *verb);
void progress_reach(progress *self, double share);

void progress_end(progress *self);

typedef struct size_text {
    char text[16];
} size_text;

/* "12.3 MB" */
size_text size_to_text(double bytes);
