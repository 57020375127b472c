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

static inline bool is_signed(lf_type type) { return (type & 0xFF) == (LF_I8 & 0xFF); }

static inline bool is_float(lf_type type) {
    return (type & 0xFF) > (LF_U8 & 0xFF) && type != LF_BOOL;
}

/* The 8-bit floats, and all that is narrower. */
static inline bool is_storage_format(lf_type type) {
    return (type & 0xFF) >= (LF_E4M3FN & 0xFF) || (type >> 8 & 0xFF) < 8;
}

/* lanefold._frameworks, borrowed. It is imported at first use, and NumPy with it. */
PyObject *glue_module(void);

/* Each function is module_NAME, with the docstring NAME_doc. */
#define FUNCTION_NAME(name)                                                                        \
    PyObject *module_##name(PyObject *, PyObject *const *given, Py_ssize_t count,                  \
                            PyObject *keywords);                                                   \
    extern const char name##_doc[];
#include "functions.def"
#undef FUNCTION_NAME

PyObject *module_synchronize(PyObject *, PyObject *like);
extern const char synchronize_doc[];
