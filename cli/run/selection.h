/* Choosing tensors by name, with --include and --exclude. */
#pragma once

#include "files/input.h"

enum { MOST_PATTERNS = 256 };

typedef struct pattern_list {
    size_t count;
    const char *arguments[MOST_PATTERNS]; /* each is a name, or a list of patterns */
} pattern_list;

typedef struct selection {
    pattern_list include, exclude;
} selection;

void add_selection_options(command_line *line, selection *self);

/* Fails if a pattern matches no tensor, since it is then most likely a slip. */
void selection_check(const selection *self, const input_file *file);

/* Why the tensor is left as it is, or null. */
const char *selection_refuses(const selection *self, const stored_tensor *tensor);
