/* Applying an operation to each tensor of a file, and printing or saving the results. */
#pragma once

#include "run/operation.h"
#include "run/selection.h"

#include <lanefold/mask.h>

enum { VALID_FLAGS = MOST_OTHERS - 1 }; /* the other input that --valid names */

typedef struct file_settings {
    const char *input, *output, *offsets;
    const char *others[MOST_OTHERS];
    bool is_mask[MOST_OTHERS];
    const lf_mask *mask_form; /* of those */
    selection chosen;         /* the rest is copied to the output */
    raw_format raw;
    device_choice device;
    bool json, full;
} file_settings;

/* The last paragraph of what a command's help says about it. */
#define INPUT_HELP                                                                                 \
    "\n\nIN is a .npy file, a safetensors file (every tensor, or one as FILE:NAME), or raw\n"      \
    "bytes with --dtype and --shape."

/* The options that every command on files takes. */
void add_file_options(command_line *line, file_settings *settings, bool prints_arrays);

/* --valid, and the options that fill in `form`, a mask without flags. Check them after parsing. */
void add_mask_options(command_line *line, file_settings *settings, lf_mask *form);
void check_mask_options(const file_settings *settings);

/* `form` with these flags, or no mask if they have no type. */
static inline lf_mask mask_of(lf_mask form, const lf_tensor *flags) {
    form.flags = flags;
    return flags->type ? form : (lf_mask){};
}

/* What a raw file holds that is given as that other input. */
raw_format format_of_other(const file_settings *settings, int index);

/* Returns the exit status. */
int apply_to_file(const operation *op, const file_settings *settings);

/* The same for a file that is already open, which it closes. */
int apply_to_input(const operation *op, const file_settings *settings, input_file input);
