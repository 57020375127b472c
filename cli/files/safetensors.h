/* The safetensors format. */
#pragma once

#include "files/input.h"

/* A tensor to be written. */
typedef struct planned_tensor {
    char *name;
    array items;                   /* as in the file */
    bool converted;                /* from the type in which it is handed over */
    const stored_tensor *original; /* if it is a copy, which may have a problem */
    size_t offset;                 /* in the file */
} planned_tensor;

size_t planned_bytes(const planned_tensor *tensor);

bool safetensors_recognise(const input_file *file);
void safetensors_read(input_file *file);

/* Whether the format and its loaders have the type, and take it in this shape. */
bool safetensors_holds(const array *items);

/* Sets each tensor's offset, and returns the `*size` bytes that start the file, to be freed. */
char *safetensors_make_header(planned_tensor *tensors, size_t count, json_t *metadata,
                              size_t *size);
