/* Masks and comparisons, as arguments. */
#pragma once

#include "array.h"

/* Reads an array of flags or a lanefold.Bitmap, which goes with `input`, into `flags` and `mask`.
 * Takes None. */
bool read_mask(const array *input, PyObject *value, const char *name, array *flags, lf_mask *mask);

/* Whether it is a tuple or list that starts with a string, such as (">", 5). */
bool is_comparison(PyObject *value);

/* `bits` keeps the number, as an item of `type`. */
bool read_comparison(PyObject *value, const char *name, lf_type type, uint64_t *bits,
                     lf_condition *condition);
