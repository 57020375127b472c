#include "ranges.h"

#include "arguments.h"
#include "array.h"

static bool fits(PyObject *ends, lf_type type, lf_bin_range *range) {
    range->type = type;
    for (int i = 0; i < 2; i++) {
        PyObject *end = PyTuple_GetItem(ends, i);
        if (PyFloat_Check(end) ||
            !read_item(end, "", type, i ? &range->high.u64 : &range->low.u64)) {
            PyErr_Clear();
            return false;
        }
    }
    return true;
}

/* Whole ends stay integers, since a double would round them. */
static bool read_range(PyObject *value, lf_bin_range *range) {
    OWNED PyObject *ends = PyUnicode_Check(value) ? nullptr : PySequence_Tuple(value);
    if (!ends)
        return refuse_type(value, "range", "a pair (low, high)");
    if (Py_SIZE(ends) != 2)
        return RAISE(PyExc_ValueError, "range is %.80R, but must be a pair (low, high)", value);
    if (fits(ends, LF_I64, range) || fits(ends, LF_U64, range))
        return true;
    range->type = LF_F64;
    return read_real(PyTuple_GetItem(ends, 0), "range[0]", &range->low.f64) &&
           read_real(PyTuple_GetItem(ends, 1), "range[1]", &range->high.f64);
}

Py_ssize_t entries_in(PyObject *value) {
    Py_ssize_t length = is_number(value) || PyUnicode_Check(value) ? -1 : PyObject_Size(value);
    PyErr_Clear();
    return length;
}

bool read_ranges(PyObject *value, range_list *self) {
    OWNED PyObject *entries = entries_in(value) > 0 ? PySequence_Tuple(value) : nullptr;
    if (!entries || Py_SIZE(entries) == 0 || entries_in(PyTuple_GetItem(entries, 0)) < 0)
        return !PyErr_Occurred() && read_range(value, &self->only);
    self->count = Py_SIZE(entries);
    if (!(self->each = PyMem_Calloc((size_t)self->count, sizeof *self->each)))
        return RAISE(PyExc_MemoryError, "no memory for %lld ranges", (long long)self->count);
    for (int64_t i = 0; i < self->count; i++)
        if (!read_range(PyTuple_GetItem(entries, i), &self->each[i]))
            return false;
    return true;
}
