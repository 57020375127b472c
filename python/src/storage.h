/* Which arrays hold which types, and arrays of bytes seen as a storage format.
 *
 * Packed items run along the last axis of such an array. Each row has whole groups: two items in a
 * byte, or four in three bytes. So what the bytes mean never depends on their strides. */
#pragma once

#include "array.h"

/* torch.float4_e2m1fn_x2, as DLPack has it. */
constexpr lf_type E2M1_PAIR = (lf_type)(LF_E2M1 + 0x10000);

/* As lf_type_name, but it knows that pair too. */
const char *type_spelling(lf_type type);

/* The dtype object of NumPy or PyTorch for one of those types, borrowed. */
PyObject *framework_dtype(PyObject *framework, lf_type type);

/* The type of the framework's arrays for results in a storage format. */
bool framework_carrier(PyObject *framework, lf_type type, lf_type *carrier);

/* Changes a layout of items into that of the bytes that hold them. */
void layout_in_bytes(layout *self);

/* Sees an array of bytes as the items of a storage format that fill them. */
bool unpack_bytes(array *self, lf_type type, const char *name);

/* Sees a line of bytes as row-major packed items with nothing between rows, if it has just the
 * length for that. Otherwise it is false, with nothing raised. */
bool unpack_stream(array *self, layout *items);

/* Checks that an array has `type`, packed or not, or else sees its uint8 as that storage format. */
bool array_as(array *self, lf_type type, const char *name);

/* Reads an argument, as the type that `source` names if that is given. */
bool array_from_codes(PyObject *x, const char *name, PyObject *source, array *self);

/* Drops the items that only fill the last group of each packed row, if `shape` is without them. */
void array_trim(array *self, int32_t rank, const int64_t *shape);
