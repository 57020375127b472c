/* The file behind --offsets. */
#pragma once

#include "files/input.h"

typedef struct offsets_file {
    input_file file;
    array items; /* without a type if there is no file */
} offsets_file;

void add_offsets_option(command_line *line, const char **argument);

/* Takes null. */
offsets_file offsets_open(const char *argument);
void offsets_close(offsets_file *self);
