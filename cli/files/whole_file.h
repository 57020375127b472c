/* Writing a file so that it appears whole or not at all: the bytes go to a temporary file beside
 * it, which is renamed at the end. Two may be open at a time. A failure ends the program. */
#pragma once

#include <stddef.h>

typedef struct whole_file {
    const char *path; /* as the user gave it */
    char *target;     /* the same, with links followed */
    char *temporary;  /* null for a pipe or device, which is written directly */
    int descriptor;
    bool shares_standard_output; /* and that is a file or a pipe */
    size_t position;             /* of a pipe or device */
    _Atomic size_t written;      /* in all */
} whole_file;

void whole_file_begin(whole_file *file, const char *path);

/* Takes room on the disk for the final size, so that a lack of it shows before any work is done. */
void whole_file_reserve(whole_file *file, size_t size);

/* Several threads may write to a temporary file at once. */
void whole_file_write(whole_file *file, size_t offset, const void *bytes, size_t size);

/* Whether two that are begun would replace the same file. */
bool whole_files_clash(const whole_file *first, const whole_file *second);

void whole_file_commit(whole_file *file);
