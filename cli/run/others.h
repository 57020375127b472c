/* A command's inputs after its first, such as the B of A + B. */
#pragma once

#include "files/input.h"

typedef struct other_input {
    const char *number; /* or else a file, if it has a path */
    input_file file;
    stored_tensor constant;
    uint64_t bits;
} other_input;

/* Takes a number, FILE, FILE:NAME or null. `raw` describes a file that does not describe itself. */
other_input other_open(const char *argument, raw_format raw);
void other_close(other_input *self);

/* What goes with `first`: the number in its type, a file's one tensor, or else the tensor of its
 * name. Without an argument that has no type. It is valid until the next call. */
const stored_tensor *other_for(other_input *self, const stored_tensor *first);
