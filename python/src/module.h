/* What every file of the extension shares. A function that returns bool or a pointer has raised a
 * Python exception when it returns false or null, unless it says otherwise. */
#pragma once

#include <Python.h>

#include <lanefold.h>

#define LENGTH(list) (sizeof(list) / sizeof *(list))

/* Marks a variable that owns its reference, or is null. */
#define OWNED [[gnu::cleanup(drop_reference)]]

static inline void drop_reference(PyObject **object) { Py_XDECREF(*object); }

/* Raises, in the manner of PyErr_Format, and is false. */
#define RAISE(...) (PyErr_Format(__VA_ARGS__), false)

/* Raises the exception for a failure, with the library's message, and is false. */
bool raise_status(lf_status status);

static inline bool succeeded(lf_status status) { return status == LF_OK || raise_status(status); }

/* The 8-bit floats, and all that is narrower. */
static inline bool is_storage_format(lf_type type) {
    return (type & 0xFF) >= (LF_E4M3FN & 0xFF) || (type >> 8 & 0xFF) < 8;
}

/* lanefold._frameworks, borrowed. It is imported at first use, and NumPy with it. */
PyObject *glue_module(void);

typedef PyObject *module_function(PyObject *, PyObject *const *given, Py_ssize_t count,
                                  PyObject *keywords);
module_function module_reduce, module_scan, module_sort, module_argsort, module_argsort_columns,
    module_sort_pairs, module_cast, module_math, module_quantize, module_dequantize;
PyObject *module_synchronize(PyObject *, PyObject *like);
extern const char reduce_doc[], scan_doc[], sort_doc[], argsort_doc[], argsort_columns_doc[],
    sort_pairs_doc[], cast_doc[], math_doc[], quantize_doc[], dequantize_doc[], synchronize_doc[];
