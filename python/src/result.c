/* The arrays that calls write: the user's `out`, or new ones. */
#include "arguments.h"
#include "storage.h"

#include <lanefold/formats.h>

#include <stdlib.h>
#include <string.h>

/* A broadcast axis counts as the outermost. */
static uint64_t stride_order(int64_t stride) { return (uint64_t)llabs(stride) - 1; }

void layout_follow(layout *self, const array *input, uint32_t dropped) {
    self->strides[0] = 1;
    if (self->rank <= 1)
        return;
    uint64_t order[LF_MAX_RANK] = {};
    for (int32_t axis = 0, kept = 0; input && axis < input->tensor.rank; axis++)
        if (!(dropped >> axis & 1))
            order[kept++] = stride_order(input->strides[axis]);
    for (int32_t axis = 0; axis < self->rank; axis++) {
        self->strides[axis] = 1;
        for (int32_t other = 0; other < self->rank; other++) {
            bool inside = order[other] != order[axis] ? order[other] < order[axis] : other > axis;
            if (inside && self->shape[other] > 0)
                self->strides[axis] *= self->shape[other];
        }
    }
}

void layout_like(layout *self, const array *input) {
    self->rank = input->tensor.rank;
    memcpy(self->shape, input->shape, sizeof self->shape);
    layout_follow(self, input, 0);
}

static bool take_out(const array *input, PyObject *out, const char *name, const layout *wanted,
                     array *self) {
    if (!array_from(out, name, WRITE, self) || !check_same_stream(input, self, name))
        return false;
    if (!lf_type_name(self->tensor.type))
        return RAISE(PyExc_TypeError, "%s has a type that Lanefold does not take", name);
    if (wanted->type_chosen && !array_as(self, wanted->type, name))
        return false;
    array_trim(self, wanted->rank, wanted->shape);
    if (self->tensor.rank == wanted->rank || wanted->any_rank) /* the library checks the lengths */
        return true;
    OWNED PyObject *shape = tuple_of(wanted->rank, wanted->shape);
    return shape && RAISE(PyExc_ValueError, "%s has rank %d, but the result has shape %R", name,
                          self->tensor.rank, shape);
}

static bool create_through_glue(const array *input, const layout *wanted, array *self) {
    OWNED PyObject *made = PyObject_CallMethod(
        input->framework, "create", "ONNsO", input->object, tuple_of(wanted->rank, wanted->shape),
        tuple_of(wanted->rank, wanted->strides), type_spelling(wanted->type),
        wanted->zeroed ? Py_True : Py_False);
    return made && array_from(made, "the result", READ, self);
}

/* numpy.zeros gets large arrays as fresh pages, with nothing to clear. */
static bool is_quick_to_clear(const layout *wanted) {
    static const double MOST_ITEMS = 16 << 10;
    double items = 1;
    for (int32_t axis = 0; axis < wanted->rank; axis++)
        items *= (double)wanted->shape[axis];
    return items <= MOST_ITEMS && wanted->rank > 0;
}

static bool create(const array *input, const layout *wanted, array *self) {
    if (input->framework == numpy_framework && (!wanted->zeroed || is_quick_to_clear(wanted)))
        return numpy_create(wanted, self);
    outcome result = UNUSUAL;
    if (Py_TYPE(input->object) == torch_class && !wanted->zeroed)
        result = torch_create(input, wanted, self);
    return result == UNUSUAL ? create_through_glue(input, wanted, self) : result == DONE;
}

static bool create_storage(const array *input, const layout *wanted, array *self) {
    lf_type carrier = LF_U8;
    if (!wanted->as_bytes && !framework_carrier(input->framework, wanted->type, &carrier))
        return false;
    layout stored = *wanted;
    if (carrier == LF_U8 || carrier == E2M1_PAIR)
        layout_in_bytes(&stored);
    stored.type = carrier;
    if (!create(input, &stored, self) || !array_as(self, wanted->type, "the result"))
        return false;
    array_trim(self, wanted->rank, wanted->shape);
    return true;
}

bool array_for_result(const array *input, PyObject *out, const char *name, const layout *wanted,
                      array *self) {
    if (is_given(out))
        return take_out(input, out, name, wanted, self);
    return is_storage_format(wanted->type) ? create_storage(input, wanted, self)
                                           : create(input, wanted, self);
}

/* A signed integer's bits are extended, as read_item gives them. */
static PyObject *number_of(lf_type type, uint64_t bits) {
    if (is_float(type))
        return PyFloat_FromDouble(type == LF_F64 ? lf_f64_from_bits(bits)
                                                 : lf_decode(type, (uint32_t)bits));
    return is_signed(type) ? PyLong_FromLongLong((int64_t)bits) : PyLong_FromUnsignedLongLong(bits);
}

bool array_of_number(const array *input, PyObject *number, const char *name, const layout *wanted,
                     array *self) {
    uint64_t bits;
    if (!read_item(number, name, wanted->type, &bits))
        return false;
    OWNED PyObject *made = PyObject_CallMethod(
        input->framework, "full", "ONsN", input->object, tuple_of(wanted->rank, wanted->shape),
        lf_type_name(wanted->type), number_of(wanted->type, bits));
    return made && array_from(made, name, READ, self);
}

bool array_of_list(PyObject *list, const char *name, lf_type type, array *self) {
    OWNED PyObject *made =
        PyObject_CallMethod(glue_module(), "from_list", "Oss", list, name, lf_type_name(type));
    return made && array_from(made, name, READ, self);
}

PyObject *array_result(array *self) {
    return self->object ? Py_NewRef(self->object) : numpy_scalar(self);
}
