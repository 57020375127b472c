/* Arguments that name something: an operator, a type, a rounding. As with the other readers, a null
 * argument leaves the result alone. */
#pragma once

#include "arguments.h"

/* What the latest few objects stood for. Parsing a name again would cost as much as a small call.
 * The objects must be immutable, and are kept alive. */
typedef struct memo {
    PyObject *objects[16];
    intptr_t meanings[16];
    unsigned kept;
} memo;

/* False, with nothing raised, if the object is not there. */
bool memo_recall(const memo *self, PyObject *object, intptr_t *meaning);
void memo_keep(memo *self, PyObject *object, intptr_t meaning);

bool read_operator(PyObject *value, lf_operator *op);
bool read_nan_policy(PyObject *value, lf_nan_policy *policy);
bool read_rounding(PyObject *value, lf_rounding *rounding);
bool read_function(PyObject *value, lf_function *function);
bool read_scheme(PyObject *value, const lf_scheme **scheme);
bool read_scale_rule(PyObject *value, lf_scale_rule *rule);
bool read_scale_layout(PyObject *value, lf_scale_layout *layout);

/* Takes None too. */
bool read_type(PyObject *value, const char *name, lf_type *type);

/* One of two words, in any case. */
bool read_either(PyObject *value, const char *name, const char *first, const char *second,
                 bool *is_second);
