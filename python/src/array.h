/* Arrays of any framework, seen as lf_tensor.
 *
 * The rules of each framework are written in lanefold/_frameworks. numpy.c and torch.c are
 * short cuts past that code for plain arrays, and leave anything unusual to it. */
#pragma once

#include "module.h"

/* The shape and strides are copies, which other threads cannot change during a call. */
typedef struct array {
    PyObject *object;    /* what the user gave or will get; null for a NumPy scalar to be */
    PyObject *owner;     /* keeps the memory alive, where `object` does not */
    PyObject *framework; /* a _frameworks.Framework, which lives for ever */
    lf_tensor tensor;
    int64_t shape[LF_MAX_RANK], strides[LF_MAX_RANK];
    uint64_t scalar; /* the memory of that NumPy scalar, or of a number */
} array;

/* Declares an array that holds nothing yet, and lets go of what it holds at the end of the scope.
 */
#define ARRAY(name)                                                                                \
    [[gnu::cleanup(array_release)]] array name;                                                    \
    (name).object = (name).owner = nullptr

static inline void array_release(array *self) {
    Py_XDECREF(self->object);
    Py_XDECREF(self->owner);
}

/* The product of the lengths of its first `axes` axes. */
static inline int64_t leading_items(const array *self, int32_t axes) {
    int64_t items = 1;
    for (int32_t axis = 0; axis < axes && axis < self->tensor.rank; axis++)
        items *= self->shape[axis];
    return items;
}

static inline int64_t array_items(const array *self) { return leading_items(self, LF_MAX_RANK); }

typedef enum access_mode { READ, WRITE } access_mode;

bool array_from(PyObject *object, const char *name, access_mode mode, array *self);

/* Reads an optional argument that goes with `input`. `*tensor` is left alone if there is none. */
bool array_beside(const array *input, PyObject *object, const char *name, array *self,
                  const lf_tensor **tensor);

bool check_same_stream(const array *input, const array *other, const char *name);

/* What a call will write. */
typedef struct layout {
    lf_type type;
    bool type_chosen; /* by the user, so an `out` must have it */
    bool zeroed;
    bool as_bytes;     /* a storage format goes into uint8, whatever types the framework has */
    bool never_scalar; /* NumPy gives an array at rank 0 too */
    bool any_rank;     /* of an `out`, as for a count */
    int32_t rank;
    int64_t shape[LF_MAX_RANK], strides[LF_MAX_RANK];
} layout;

/* Gives `self`, whose shape is set, dense strides in the order of the input's, or row-major ones if
 * that is null. It has the input's axes apart from those whose bits are set in `dropped`. */
void layout_follow(layout *self, const array *input, uint32_t dropped);

/* Gives `self` the input's shape too. */
void layout_like(layout *self, const array *input);

/* Takes `out` if it is given, or else makes an array of the input's kind on the input's device. */
bool array_for_result(const array *input, PyObject *out, const char *name, const layout *wanted,
                      array *self);

/* Whether it is one of Python's own numbers, which have no type of items. */
static inline bool is_number(PyObject *value) {
    return PyFloat_Check(value) || PyLong_Check(value);
}

/* Makes an array beside the input, of which each is `number`, rounded once. */
bool array_of_number(const array *input, PyObject *number, const char *name, const layout *wanted,
                     array *self);

/* Makes a NumPy array of a list of numbers, which must fit an integer type. */
bool array_of_list(PyObject *list, const char *name, lf_type type, array *self);

/* A new reference to what the user gets. */
PyObject *array_result(array *self);

/* For the short cuts. */

typedef enum outcome { FAILED, DONE, UNUSUAL } outcome;

/* Of a type that is not packed. */
static inline int64_t item_size(lf_type type) { return ((type >> 8 & 0xFF) + 7) / 8; }

/* Copies a view. A `stride_unit` is a power of two that divides the strides into items. */
bool array_describe(array *self, const lf_tensor *view, int64_t stride_unit, const char *name);

PyObject *tuple_of(int32_t count, const int64_t *numbers);

/* Each is null until its short cut is ready. */
extern PyObject *numpy_framework, *torch_framework;
extern PyTypeObject *numpy_class, *torch_class;

bool numpy_prepare(PyObject *framework);
outcome numpy_view(PyObject *object, const char *name, access_mode mode, bool vetted, array *self);
bool numpy_create(const layout *wanted, array *self);
PyObject *numpy_scalar(array *self);

bool torch_prepare(PyObject *framework);
outcome torch_view(PyObject *object, const char *name, access_mode mode, array *self);
outcome torch_create(const array *input, const layout *wanted, array *self);
bool torch_stream(lf_device device, void **stream);
