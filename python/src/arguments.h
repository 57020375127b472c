/* Reading the arguments of a vectorcall. Each reader leaves its result alone when the argument is
 * null, which stands for the default. */
#pragma once

#include "module.h"

enum { MOST_PARAMETERS = 16 };

/* The first parameter is required. */
typedef struct signature {
    const char *function;
    int positional; /* how many may be given without their names */
    const char *names[MOST_PARAMETERS];
    PyObject *interned[MOST_PARAMETERS]; /* filled at first use */
} signature;

/* Sorts arguments into `values`, which starts as nulls. The references are borrowed. */
bool bind_arguments(signature *self, PyObject *const *given, Py_ssize_t count, PyObject *keywords,
                    PyObject **values);

static inline bool is_given(PyObject *value) { return value && value != Py_None; }

/* Raises TypeError, and is false. */
bool refuse_type(PyObject *value, const char *name, const char *wanted);

bool read_text(PyObject *value, const char *name, const char **text);
bool read_flag(PyObject *value, const char *name, bool *flag);
bool read_real(PyObject *value, const char *name, double *real);
bool read_axis(PyObject *value, int32_t *axis);
bool read_integer(PyObject *value, const char *name, int64_t *number);
bool read_unsigned(PyObject *value, const char *name, uint64_t *number);

/* Stores a number as an item of `type`, in the low bytes of `bits`. */
bool read_item(PyObject *value, const char *name, lf_type type, uint64_t *bits);

/* The same, for a number that takes part in no arithmetic: so the narrow floats are taken too. */
bool read_stored_item(PyObject *value, const char *name, lf_type type, uint64_t *bits);
