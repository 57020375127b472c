/* Output files. Plan every tensor, begin, write each in any order, and commit. */
#pragma once

#include "files/safetensors.h"
#include "files/whole_file.h"

typedef enum output_format { OUTPUT_RAW, OUTPUT_NPY, OUTPUT_SAFETENSORS } output_format;

typedef struct output_file {
    char *path;
    const char *name; /* from FILE.safetensors:NAME, or null */
    output_format format;
    bool keeps_bf16; /* as untyped bytes in .npy, where it is otherwise widened */
    bool noted;      /* a change of type has been mentioned */
    planned_tensor *tensors;
    size_t count;
    whole_file file;
} output_file;

/* The suffix picks the format. Fails as wrong usage if that cannot hold `capacity` tensors, or if
 * writing would destroy tensors of `input` (which may be null) that were not read. */
output_file output_prepare(const char *argument, size_t capacity, const input_file *input);

/* Whether that argument names a format for several tensors. */
bool output_holds_several(const char *argument);

/* Fails as wrong usage if `input` is the same file. */
void output_spare(const output_file *output, const input_file *input);

/* Looks at the type and shape only. The name is NAME, NAME.LABEL or LABEL, as they are given. A
 * type that the format lacks is stored as one that has all its values. Returns the index. */
size_t output_plan(output_file *output, const char *name, const char *label, const array *items);

/* For a tensor that passes through as it is, which only a safetensors file can take. */
size_t output_plan_copy(output_file *output, const stored_tensor *tensor);

void output_begin(output_file *output, json_t *metadata);
void output_write(output_file *output, size_t index, const array *items);

/* Writes items from the row-major index `first`, which starts a byte. */
void output_write_part(output_file *output, size_t index, size_t first, const array *items);

/* Writes bytes of a tensor that passes through. */
void output_write_copy(output_file *output, size_t index, size_t offset, const void *bytes,
                       size_t size);

void output_commit(output_file *output);

/* All of the above, for one array. */
void save_array(const char *path, const array *items);
