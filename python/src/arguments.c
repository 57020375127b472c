#include "arguments.h"

#include <lanefold/formats.h>

#include <string.h>

/* Names that are written in source code are interned, so their addresses nearly always match. */
static int find_parameter(signature *self, PyObject *keyword) {
    for (int i = 0; self->names[i]; i++)
        if (self->interned[i] == keyword)
            return i;
    for (int i = 0; self->names[i]; i++)
        if (PyUnicode_CompareWithASCIIString(keyword, self->names[i]) == 0) {
            if (!self->interned[i]) {
                self->interned[i] = Py_NewRef(keyword);
                PyUnicode_InternInPlace(&self->interned[i]);
            }
            return i;
        }
    return -1;
}

bool bind_arguments(signature *self, PyObject *const *given, Py_ssize_t count, PyObject *keywords,
                    PyObject **values) {
    if (count > self->positional)
        return RAISE(PyExc_TypeError, "%s() takes at most %d positional arguments, not %zd",
                     self->function, self->positional, count);
    for (Py_ssize_t i = 0; i < count; i++)
        values[i] = given[i];
    for (Py_ssize_t i = 0; keywords && i < Py_SIZE(keywords); i++) {
        PyObject *keyword = PyTuple_GetItem(keywords, i);
        int place = find_parameter(self, keyword);
        if (place < 0)
            return RAISE(PyExc_TypeError, "%s() has no parameter %R; see help(lanefold.%s)",
                         self->function, keyword, self->function);
        if (values[place])
            return RAISE(PyExc_TypeError, "%s() got %R twice", self->function, keyword);
        values[place] = given[count + i];
    }
    return values[0] || RAISE(PyExc_TypeError, "%s() needs %s", self->function, self->names[0]);
}

bool refuse_type(PyObject *value, const char *name, const char *wanted) {
    PyErr_Clear();
    OWNED PyObject *type = PyType_GetName(Py_TYPE(value));
    return type && RAISE(PyExc_TypeError, "%s must be %s, not %U", name, wanted, type);
}

bool read_text(PyObject *value, const char *name, const char **text) {
    if (!value)
        return true;
    if (!PyUnicode_Check(value))
        return refuse_type(value, name, "a string");
    Py_ssize_t size;
    *text = PyUnicode_AsUTF8AndSize(value, &size);
    return *text && (strlen(*text) == (size_t)size ||
                     RAISE(PyExc_ValueError, "%s is %.80R, which holds a null", name, value));
}

/* Any string would be true, "false" too. */
bool read_flag(PyObject *value, const char *name, bool *flag) {
    if (!value)
        return true;
    if (!PyBool_Check(value) && PyUnicode_Check(value))
        return refuse_type(value, name, "a bool");
    int truth = PyObject_IsTrue(value);
    *flag = truth > 0;
    return truth >= 0;
}

bool read_real(PyObject *value, const char *name, double *real) {
    if (!value)
        return true;
    *real = PyFloat_AsDouble(value);
    if (*real != -1 || !PyErr_Occurred())
        return true;
    if (PyErr_ExceptionMatches(PyExc_OverflowError))
        return RAISE(PyExc_ValueError, "%s is too large for a float", name);
    return refuse_type(value, name, "a real number");
}

bool read_axis(PyObject *value, int32_t *axis) {
    if (!value)
        return true;
    Py_ssize_t number = PyNumber_AsSsize_t(value, nullptr);
    if (PyBool_Check(value) || (number == -1 && PyErr_Occurred()))
        return refuse_type(value, "an axis", "an integer");
    *axis = (int32_t)number;
    return *axis == number || RAISE(PyExc_ValueError, "axis %.80R is out of range", value);
}

static bool read_whole(PyObject *value, const char *name, lf_type type, uint64_t *bits) {
    OWNED PyObject *whole = PyBool_Check(value) ? nullptr : PyNumber_Index(value);
    return whole ? read_item(whole, name, type, bits) : refuse_type(value, name, "an integer");
}

bool read_integer(PyObject *value, const char *name, int64_t *number) {
    return !value || read_whole(value, name, LF_I64, (uint64_t *)number);
}

bool read_unsigned(PyObject *value, const char *name, uint64_t *number) {
    return !value || read_whole(value, name, LF_U64, number);
}

static bool read_integer_item(PyObject *value, const char *name, lf_type type, uint64_t *bits) {
    OWNED PyObject *whole = PyNumber_Check(value) ? PyNumber_Long(value) : nullptr;
    if (!whole || PyObject_RichCompareBool(whole, value, Py_EQ) != 1) {
        PyErr_Clear();
        return RAISE(PyExc_TypeError, "%s is %.80R, but must be a whole number for %s", name, value,
                     lf_type_name(type));
    }
    int width = type == LF_BOOL ? 1 : 8 * (int)lf_type_size(type);
    *bits = is_signed(type) ? (uint64_t)PyLong_AsLongLong(whole) : PyLong_AsUnsignedLongLong(whole);
    uint64_t above_lowest = *bits + (is_signed(type) ? 1ULL << (width - 1) : 0);
    if (!PyErr_Occurred() && above_lowest >> (width - 1) <= 1)
        return true;
    PyErr_Clear();
    return RAISE(PyExc_ValueError, "%s is %.80R, which does not fit %s", name, value,
                 lf_type_name(type));
}

bool read_item(PyObject *value, const char *name, lf_type type, uint64_t *bits) {
    if (is_storage_format(type))
        return RAISE(PyExc_TypeError, "%s is a number, but %s is only a storage format", name,
                     lf_type_name(type));
    if (!is_float(type))
        return read_integer_item(value, name, type, bits);
    double real = 0;
    if (!read_real(value, name, &real))
        return false;
    switch (type) {
    case LF_F16: *bits = lf_f64_to_f16(real); break;
    case LF_BF16: *bits = lf_f64_to_bf16(real); break;
    case LF_F32: *bits = lf_f32_bits((float)real); break;
    default: *bits = lf_f64_bits(real);
    }
    return true;
}

bool read_stored_item(PyObject *value, const char *name, lf_type type, uint64_t *bits) {
    if (!is_storage_format(type) || !is_float(type))
        return read_item(value, name, type, bits);
    double real = 0;
    if (!read_real(value, name, &real))
        return false;
    *bits = lf_convert_f64(type, real, (lf_rule){});
    return true;
}
