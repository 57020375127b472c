/* The files that lanefold quantize writes: a quantised safetensors file, or bare values, and
 * maybe bare scales. Plan every tensor, begin, write, and commit. */
#pragma once

#include "files/output.h"
#include "quantized/recipe.h"

typedef struct writer {
    const input_file *input;
    output_file values, scales; /* either may have no path */
    const char *name;           /* of the one tensor, if -o gives it */
    json_t *record, *taken;     /* the manifest, and the set of names in use */
} writer;

/* Either path may be null. Fails as wrong usage if they cannot hold the results, or would destroy
 * the input or `given`, the file of given scales. */
void writer_open(writer *self, const char *output, const char *scales_output,
                 const input_file *input, const input_file *given);

/* Returns the index of the values in their file. */
size_t writer_plan(writer *self, const stored_tensor *tensor, const recipe *how,
                   const array parts[PARTS]);

void writer_begin(writer *self);
void writer_write_scales(writer *self, size_t index, const array *scales,
                         const float *tensor_scale /* or null */);
void writer_commit(writer *self);
