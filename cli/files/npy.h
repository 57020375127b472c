/* NumPy's .npy format, versions 1 to 3. */
#pragma once

#include "files/input.h"

typedef struct npy_header {
    char bytes[512];
    size_t size;
} npy_header;

bool npy_recognise(const input_file *file);

/* NumPy saves types that it lacks, such as bf16, as untyped bytes; `opaque_type` names them.
 * Items of under 8 bits have a byte each. */
void npy_read(input_file *file, lf_type opaque_type);

/* Whether NumPy has the type. */
bool npy_names(lf_type type);

/* For a row-major array that is not packed. */
npy_header npy_make_header(const array *items);
