/* Getting at the items of an input file: a whole tensor, or a part of one. */
#pragma once

#include "files/input.h"

/* The items, aligned and in the machine's byte order: a copy only where the file's are not. */
array input_load(const stored_tensor *tensor);
void input_unload(const stored_tensor *tensor, array *loaded);

/* Replaces big-endian or column-major items with a plain copy, which closing the file frees. */
void input_make_plain(stored_tensor *tensor);

/* Copies bytes of a plain tensor. That maps no page of the file, so the memory in use does not grow
 * with it. Several threads may call this at once. */
void input_read(const input_file *file, const stored_tensor *tensor, size_t offset, size_t bytes,
                void *to);
