/* Binding arguments by the signature that opens a function's docstring. */
#pragma once

#include "arguments.h"

typedef enum parameter {
#define PARAMETER(id, name) id,
#include "parameters.def"
#undef PARAMETER
    PARAMETERS
} parameter;

extern const char *const parameter_names[PARAMETERS];

/* All but `doc` is filled at first use. */
typedef struct parameter_list {
    const char *doc;
    char function[32];
    signature names;
    int count, required;
    parameter ids[MOST_PARAMETERS];
} parameter_list;

/* Sorts arguments into `values`, which starts as nulls. The references are borrowed. */
bool bind_parameters(parameter_list *self, PyObject *const *given, Py_ssize_t count,
                     PyObject *keywords, PyObject *values[PARAMETERS]);
