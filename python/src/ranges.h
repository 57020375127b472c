/* The `range` of a histogram. */
#pragma once

#include "module.h"

typedef struct range_list {
    int64_t count;
    lf_bin_range only, *each; /* the latter for several */
} range_list;

static inline void range_list_release(range_list *self) { PyMem_Free(self->each); }

/* Reads a pair (low, high), or a sequence of pairs. `self` starts with a count of 1. */
bool read_ranges(PyObject *value, range_list *self);

/* The length of a sequence, or -1 for a number, a string or an array of rank 0. Raises nothing. */
Py_ssize_t entries_in(PyObject *value);
