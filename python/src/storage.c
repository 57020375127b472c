#include "storage.h"

#include "names.h"

#include <lanefold/formats.h>

const char *type_spelling(lf_type type) {
    return type == E2M1_PAIR ? "e2m1_x2" : lf_type_name(type);
}

/* What NumPy or PyTorch has said of a type. */
typedef struct answers {
    PyObject *dtype;
    lf_type carrier;
} answers;

static answers *answers_for(PyObject *framework, lf_type type) {
    static answers known[2][2][(LF_E2M1 & 0xFF) + 1][7]; /* the last by the width's low zeros */
    return &known[framework == torch_framework][lf_unpadded(type) != type][type & 0xFF]
                 [__builtin_ctz(lf_code_bits(type))];
}

PyObject *framework_dtype(PyObject *framework, lf_type type) {
    answers *known = answers_for(framework, type);
    if (!known->dtype)
        known->dtype = PyObject_CallMethod(framework, "dtype", "s", type_spelling(type));
    return known->dtype;
}

static bool ask_carrier(PyObject *framework, lf_type type, lf_type *carrier) {
    OWNED PyObject *name = PyObject_CallMethod(framework, "carrier", "s", lf_type_name(type));
    if (!name || PyUnicode_CompareWithASCIIString(name, type_spelling(E2M1_PAIR)) != 0)
        return name && read_type(name, "a carrier", carrier);
    *carrier = E2M1_PAIR;
    return true;
}

bool framework_carrier(PyObject *framework, lf_type type, lf_type *carrier) {
    if (framework != numpy_framework && framework != torch_framework)
        return ask_carrier(framework, type, carrier);
    answers *known = answers_for(framework, type);
    if (!known->carrier && !ask_carrier(framework, type, &known->carrier))
        return false;
    *carrier = known->carrier;
    return true;
}

/* The fewest items that fill whole bytes. */
typedef struct group {
    int64_t items, bytes;
} group;

static group group_of(lf_type type) {
    if (lf_unpadded(type) != type || lf_code_bits(type) >= 8)
        return (group){1, 1};
    return lf_code_bits(type) == 4 ? (group){2, 1} : (group){4, 3};
}

static int64_t groups_for(group unit, int64_t items) {
    return items / unit.items + (items % unit.items != 0);
}

void layout_in_bytes(layout *self) {
    group unit = group_of(self->type);
    self->never_scalar = true;
    if (unit.items == 1)
        return;
    int32_t last = self->rank - 1;
    self->zeroed |= last < 0 || self->shape[last] % unit.items != 0;
    if (last < 0)
        return;
    /* The last axis becomes the innermost, and the others keep their order. */
    array order;
    order.tensor.rank = self->rank;
    for (int32_t axis = 0; axis < last; axis++)
        order.strides[axis] = self->strides[axis];
    order.strides[last] = 1;
    self->shape[last] = groups_for(unit, self->shape[last]) * unit.bytes;
    layout_follow(self, &order, 0);
}

static bool is_empty(const array *self) {
    for (int32_t axis = 0; axis < self->tensor.rank; axis++)
        if (self->shape[axis] == 0)
            return true;
    return false;
}

bool unpack_bytes(array *self, lf_type type, const char *name) {
    group unit = group_of(type);
    int32_t last = self->tensor.rank - 1;
    self->tensor.type = type;
    if (unit.items == 1 || last < 0)
        return true;
    if (self->shape[last] % unit.bytes != 0)
        return RAISE(PyExc_ValueError, "%s has rows of %lld bytes, but %s comes in groups of %lld",
                     name, (long long)self->shape[last], lf_type_name(type), (long long)unit.bytes);
    bool empty = is_empty(self);
    if (!empty && self->shape[last] > 1 && self->strides[last] != 1)
        return RAISE(PyExc_ValueError,
                     "%s is packed along its last axis, whose stride must be 1, not %lld; "
                     "transpose the unpacked items, not their bytes",
                     name, (long long)self->strides[last]);
    for (int32_t axis = 0; axis < last; axis++) {
        if (!empty && self->shape[axis] > 1 && self->strides[axis] % unit.bytes != 0)
            return RAISE(PyExc_ValueError,
                         "%s has a stride of %lld bytes, but %s comes in groups of %lld", name,
                         (long long)self->strides[axis], lf_type_name(type), (long long)unit.bytes);
        self->strides[axis] = self->strides[axis] / unit.bytes * unit.items;
    }
    self->shape[last] = self->shape[last] / unit.bytes * unit.items;
    self->strides[last] = 1;
    return true;
}

bool unpack_stream(array *self, layout *items) {
    if (self->tensor.type != LF_U8 || self->tensor.rank != 1 || group_of(items->type).items == 1 ||
        (self->shape[0] > 1 && self->strides[0] != 1))
        return false;
    int64_t bits = lf_code_bits(items->type);
    for (int32_t axis = 0; axis < items->rank; axis++)
        if (__builtin_mul_overflow(bits, items->shape[axis], &bits))
            return false;
    if (self->shape[0] != bits / 8 + (bits % 8 != 0))
        return false;
    layout_follow(items, nullptr, 0);
    lf_tensor view = {
        self->tensor.data, self->tensor.device,     items->rank, items->type, items->shape,
        items->strides,    self->tensor.byte_offset};
    return array_describe(self, &view, 1, "");
}

bool array_as(array *self, lf_type type, const char *name) {
    if (lf_unpadded(self->tensor.type) == lf_unpadded(type))
        return true;
    if (self->tensor.type == LF_U8 && is_storage_format(type))
        return unpack_bytes(self, type, name);
    return RAISE(PyExc_TypeError, "%s has type %s, but must have %s%s", name,
                 lf_type_name(lf_unpadded(self->tensor.type)), lf_type_name(type),
                 is_storage_format(type) ? " or hold its codes as u8" : "");
}

bool array_from_codes(PyObject *x, const char *name, PyObject *source, array *self) {
    lf_type type = LF_TYPE_DEFAULT;
    return array_from(x, name, READ, self) &&
           (!is_given(source) ||
            (read_type(source, "source", &type) && array_as(self, type, name)));
}

void array_trim(array *self, int32_t rank, const int64_t *shape) {
    group unit = group_of(self->tensor.type);
    int32_t last = rank - 1;
    if (unit.items > 1 && last >= 0 && self->tensor.rank == rank &&
        self->shape[last] == groups_for(unit, shape[last]) * unit.items)
        self->shape[last] = shape[last];
}
