#include "quantized.h"

#include "names.h"
#include "storage.h"

#include <string.h>

static PyObject *quantized_class(void) {
    static PyObject *class;
    if (!class) {
        OWNED PyObject *module = PyImport_ImportModule("lanefold._quantized");
        class = module ? PyObject_GetAttrString(module, "Quantized") : nullptr;
    }
    return class;
}

void record_release(record *self) {
    for (int i = 0; i < Q_FIELDS; i++)
        Py_XDECREF(self->fields[i]);
}

bool record_from(PyObject *object, const char *name, record *self) {
    static const char *const names[Q_FIELDS] = {"values", "scales", "scheme", "shape",
                                                "axis",   "block",  "layout", "tensor_scale"};
    static PyObject *interned[Q_FIELDS];
    if (!quantized_class())
        return false;
    if (!PyObject_TypeCheck(object, (PyTypeObject *)quantized_class()))
        return refuse_type(object, name, "a lanefold.Quantized");
    for (int i = 0; i < Q_FIELDS; i++)
        if ((!interned[i] && !(interned[i] = PyUnicode_InternFromString(names[i]))) ||
            !(self->fields[i] = PyObject_GetAttr(object, interned[i])))
            return false;
    return true;
}

static bool read_block(PyObject *value, int64_t *block) {
    if (!is_given(value))
        return true;
    if (PyUnicode_Check(value)) {
        bool per_row = false;
        if (!read_either(value, "block", "tensor", "row", &per_row))
            return false;
        *block = per_row ? LF_PER_ROW : LF_PER_TENSOR;
        return true;
    }
    *block = PyNumber_AsSsize_t(value, nullptr);
    if (PyBool_Check(value) || (*block == -1 && PyErr_Occurred()))
        return refuse_type(value, "block", "a length, 'tensor' or 'row'");
    return *block > 0 || RAISE(PyExc_ValueError,
                               "block is %.80R, but must be 1 or more, 'tensor' or 'row'", value);
}

bool read_settings(PyObject *scheme, PyObject *axis, PyObject *block, PyObject *scale_layout,
                   settings *self) {
    *self = (settings){.axis = -1, .options = {sizeof self->options}};
    if (!read_scheme(scheme, &self->scheme) || !read_axis(axis, &self->axis))
        return false;
    self->options.axis = self->axis == -1 ? nullptr : &self->axis;
    self->options.block = self->scheme->block;
    return read_block(block, &self->options.block) &&
           read_scale_layout(scale_layout, &self->options.layout);
}

bool record_settings(const record *self, settings *found) {
    return read_settings(self->fields[Q_SCHEME], self->fields[Q_AXIS], self->fields[Q_BLOCK],
                         self->fields[Q_LAYOUT], found);
}

/* One of the library's constant names, as a string that is made once and so is quick to read. */
static PyObject *word(const char *text) {
    static struct {
        const char *text;
        PyObject *string;
    } made[32];
    size_t place = 0;
    while (place < LENGTH(made) && made[place].string && made[place].text != text)
        place++;
    if (place == LENGTH(made))
        return PyUnicode_FromString(text);
    if (!made[place].string) {
        made[place].text = text;
        made[place].string = PyUnicode_InternFromString(text);
    }
    return Py_XNewRef(made[place].string);
}

PyObject *quantized_new(const settings *how, const array *values, const array *scales,
                        const array *tensor_scale) {
    int64_t block = how->options.block;
    if (!quantized_class())
        return nullptr;
    return PyObject_CallFunction(
        quantized_class(), "OONNiNNO", values->object, scales->object, word(how->scheme->name),
        tuple_of(values->tensor.rank, values->shape), how->axis,
        block > 0 ? PyLong_FromLongLong(block) : word(block == LF_PER_ROW ? "row" : "tensor"),
        word(lf_scale_layout_name(how->options.layout)),
        tensor_scale->object ? tensor_scale->object : Py_None);
}

bool read_scales(const array *input, PyObject *object, const char *name, const layout *wanted,
                 array *self) {
    if (is_number(object))
        return array_of_number(input, object, name, wanted, self);
    return array_from(object, name, READ, self) && check_same_stream(input, self, name) &&
           array_as(self, wanted->type, name);
}

bool plan_scales(const settings *how, const array *items, layout *wanted) {
    *wanted = (layout){.type = how->scheme->scales, .type_chosen = true, .never_scalar = true};
    if (!succeeded(lf_scales_shape(&items->tensor, wanted->type, &how->options, &wanted->rank,
                                   wanted->shape)))
        return false;
    layout_follow(wanted, nullptr, 0);
    return true;
}

static bool read_shape(PyObject *value, const char *name, layout *found) {
    OWNED PyObject *lengths = PySequence_Tuple(value);
    if (!lengths)
        return refuse_type(value, name, "a sequence of lengths");
    if (Py_SIZE(lengths) > LF_MAX_RANK)
        return RAISE(PyExc_ValueError, "%s has rank %zd; the limit is %d", name, Py_SIZE(lengths),
                     LF_MAX_RANK);
    found->rank = (int32_t)Py_SIZE(lengths);
    for (int32_t axis = 0; axis < found->rank; axis++) {
        found->shape[axis] = PyNumber_AsSsize_t(PyTuple_GetItem(lengths, axis), nullptr);
        if (found->shape[axis] < 0) {
            PyErr_Clear();
            return RAISE(PyExc_ValueError, "%s is %.80R, which is no shape", name, value);
        }
    }
    return true;
}

static bool compare_shape(const layout *said, const char *name, const array *items,
                          const char *items_name) {
    if (said->rank == items->tensor.rank &&
        memcmp(said->shape, items->shape, (size_t)said->rank * sizeof *said->shape) == 0)
        return true;
    OWNED PyObject *shape = tuple_of(said->rank, said->shape);
    OWNED PyObject *actual = shape ? tuple_of(items->tensor.rank, items->shape) : nullptr;
    return actual && RAISE(PyExc_ValueError, "%s is %R, but %s holds items of shape %R", name,
                           shape, items_name, actual);
}

bool check_shape(PyObject *shape, const char *name, const array *items, const char *items_name) {
    layout said;
    return !is_given(shape) ||
           (read_shape(shape, name, &said) && compare_shape(&said, name, items, items_name));
}

bool read_values(const record *q, lf_type type, array *self) {
    layout said;
    if (!array_from(q->fields[Q_VALUES], "q.values", READ, self))
        return false;
    if (!is_given(q->fields[Q_SHAPE]))
        return array_as(self, type, "q.values");
    if (!read_shape(q->fields[Q_SHAPE], "q.shape", &said))
        return false;
    said.type = type;
    if (unpack_stream(self, &said))
        return true;
    if (!array_as(self, type, "q.values"))
        return false;
    array_trim(self, said.rank, said.shape);
    return compare_shape(&said, "q.shape", self, "q.values");
}
