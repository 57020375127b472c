/* Applying an operation to each tensor of a file, and printing or saving the results. */
#pragma once

#include "run/operation.h"
#include "run/selection.h"

typedef struct file_settings {
    const char *input, *output, *offsets;
    const char *others[MOST_OTHERS];
    selection chosen; /* the rest is copied to the output */
    raw_format raw;
    device_choice device;
    bool json, full;
} file_settings;

/* The options that every command on files takes. */
void add_file_options(command_line *line, file_settings *settings, bool prints_arrays);

/* Returns the exit status. */
int apply_to_file(const operation *op, const file_settings *settings);

/* The same for a file that is already open, which it closes. */
int apply_to_input(const operation *op, const file_settings *settings, input_file input);
