#include "mask.h"

#include "arguments.h"

#include <string.h>

/* A Bitmap is a named tuple, so arrays need no look at its class. */
static bool is_bitmap(PyObject *value) {
    static PyObject *class;
    if (!PyTuple_Check(value))
        return false;
    if (!class) {
        OWNED PyObject *module = PyImport_ImportModule("lanefold._bitmap");
        class = module ? PyObject_GetAttrString(module, "Bitmap") : nullptr;
    }
    return class && PyObject_TypeCheck(value, (PyTypeObject *)class);
}

bool read_mask(const array *input, PyObject *value, const char *name, array *flags, lf_mask *mask) {
    if (!is_bitmap(value))
        return !PyErr_Occurred() && array_beside(input, value, name, flags, &mask->flags);
    PyObject *data = PyTuple_GetItem(value, 0);
    if (data == Py_None) /* Arrow has no bitmap where there are no nulls */
        return true;
    OWNED PyObject *bytes = PyBytes_Check(data) ? PyMemoryView_FromObject(data) : Py_NewRef(data);
    if (!bytes || !array_beside(input, bytes, name, flags, &mask->flags))
        return false;
    mask->bits = true;
    if (flags->tensor.type == LF_I8) /* as Arrow's buffers call themselves */
        flags->tensor.type = LF_U8;
    return read_integer(PyTuple_GetItem(value, 1), "a bitmap's offset", &mask->first_bit);
}

bool is_comparison(PyObject *value) {
    if (PyTuple_Check(value))
        return Py_SIZE(value) > 0 && PyUnicode_Check(PyTuple_GetItem(value, 0));
    return PyList_Check(value) && Py_SIZE(value) > 0 && PyUnicode_Check(PyList_GetItem(value, 0));
}

bool read_comparison(PyObject *value, const char *name, lf_type type, uint64_t *bits,
                     lf_condition *condition) {
    static const char *const signs[] = {
        [LF_LESS] = "<",           [LF_LESS_EQUAL] = "<=", [LF_GREATER] = ">",
        [LF_GREATER_EQUAL] = ">=", [LF_EQUAL] = "==",      [LF_NOT_EQUAL] = "!="};
    OWNED PyObject *pair = PySequence_Tuple(value);
    const char *sign;
    if (!pair || !read_text(PyTuple_GetItem(pair, 0), name, &sign))
        return false;
    for (lf_comparison each = LF_LESS; each < LENGTH(signs) && Py_SIZE(pair) == 2; each++)
        if (strcmp(sign, signs[each]) == 0) {
            *condition = (lf_condition){.comparison = each, .value = bits};
            return read_stored_item(PyTuple_GetItem(pair, 1), "the compared value", type, bits);
        }
    return RAISE(PyExc_ValueError,
                 "%s is %.80R, but a comparison is one of < <= > >= == != and a number", name,
                 value);
}
