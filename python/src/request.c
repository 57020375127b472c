/* A request's arguments, and its calls. */
#include "request.h"

#include "mask.h"
#include "storage.h"

#include <stddef.h>
#include <string.h>

void request_open(request *self, parameter_list *list, PyObject *const *given, Py_ssize_t count,
                  PyObject *keywords) {
    memset(self, 0, offsetof(request, running));
    self->failed = !bind_parameters(list, given, count, keywords, self->values);
}

void request_close(request *self) {
    for (int i = 0; i < self->held; i++)
        array_release(&self->arrays[i]);
}

array *hold(request *self) {
    array *next = &self->arrays[self->held++];
    next->object = next->owner = next->framework = nullptr;
    next->tensor = (lf_tensor){.type = LF_U8, .shape = next->shape, .strides = next->strides};
    next->shape[0] = 0;
    return next;
}

array *operand(request *self, parameter id) {
    const char *name = parameter_names[id];
    array *items = hold(self);
    if (!STEP(self, array_from(self->values[id], name, READ, items) &&
                        check_same_stream(self->arrays, items, name)))
        items->tensor.rank = 0;
    return items;
}

const lf_tensor *optional(request *self, parameter id) {
    return has(self, id) ? &operand(self, id)->tensor : nullptr;
}

array *coded_operand(request *self, parameter id) {
    array *items = operand(self, id);
    lf_type type = LF_TYPE_DEFAULT;
    if (has(self, SOURCE))
        (void)STEP(self, read_type(self->values[SOURCE], "source", &type) &&
                             array_as(items, type, parameter_names[id]));
    return items;
}

/* On the CPU a number needs no array. */
array *operand_or_number(request *self, parameter id, const array *like) {
    PyObject *value = self->values[id];
    lf_type type = like->tensor.type;
    if (!is_number(value) && !PyList_Check(value))
        return operand(self, id);
    array *number = hold(self);
    if (PyList_Check(value))
        (void)STEP(self, array_of_list(value, parameter_names[id], type, number));
    else if (like->tensor.device.kind != LF_DEVICE_CPU)
        (void)STEP(self,
                   array_of_number(like, value, parameter_names[id], &(layout){type}, number));
    else if (item(self, id, type, &number->scalar))
        number->tensor = (lf_tensor){&number->scalar, {LF_DEVICE_CPU}, .type = type};
    return number;
}

/* Whether one stride steps through all the items in row-major order, and which. */
static bool steps_as_line(const array *items, int64_t *stride) {
    int64_t inner = 1;
    for (int32_t axis = items->tensor.rank - 1; axis >= 0; axis--) {
        if (inner == 1)
            *stride = items->strides[axis];
        else if (items->shape[axis] != 1 && items->strides[axis] != *stride * inner)
            return false;
        inner *= items->shape[axis];
    }
    return true;
}

int32_t axis_or_flatten(request *self, array **items, int32_t usual) {
    if (self->values[AXIS] != Py_None)
        return axis_of(self, AXIS, usual);
    array *given = *items;
    int64_t stride = 1, length = array_items(given);
    if (!steps_as_line(given, &stride)) {
        layout dense = shaped_like(self, given);
        layout_follow(&dense, nullptr, 0);
        dense.type = given->tensor.type;
        dense.as_bytes = has(self, SOURCE);
        *items = hold(self);
        stride = 1;
        if (STEP(self, array_for_result(given, nullptr, "", &dense, *items)))
            (void)AWAIT(self, nullptr,
                        copy_items(self->context, &given->tensor, &(*items)->tensor));
    }
    (*items)->tensor.rank = 1;
    (*items)->shape[0] = length;
    (*items)->strides[0] = stride;
    return 0;
}

int32_t axis_of(request *self, parameter id, int32_t usual) {
    (void)STEP(self, read_axis(self->values[id], &usual));
    return usual;
}

bool flag(request *self, parameter id, bool usual) {
    (void)STEP(self, read_flag(self->values[id], parameter_names[id], &usual));
    return usual;
}

int64_t integer(request *self, parameter id, int64_t usual) {
    (void)STEP(self, read_integer(self->values[id], parameter_names[id], &usual));
    return usual;
}

int64_t length_of(request *self, parameter id) {
    int64_t length = has(self, id) ? integer(self, id, 0) : 0;
    return STEP(self, length >= 0 || RAISE(PyExc_ValueError, "%s is %lld, but must not be negative",
                                           parameter_names[id], (long long)length))
               ? length
               : 0;
}

const void *item(request *self, parameter id, lf_type type, uint64_t *bits) {
    return has(self, id) && STEP(self, read_item(self->values[id], parameter_names[id], type, bits))
               ? bits
               : nullptr;
}

lf_mask mask(request *self, parameter id) {
    lf_mask found = {};
    if (has(self, id))
        (void)STEP(self, read_mask(self->arrays, self->values[id], parameter_names[id], hold(self),
                                   &found));
    return found;
}

lf_condition condition(request *self, parameter id, lf_type type, uint64_t *bits) {
    PyObject *value = self->values[id];
    lf_condition found = {};
    if (value == Py_None)
        (void)STEP(self, refuse_type(value, parameter_names[id], "an array or a comparison"));
    else if (is_comparison(value))
        (void)STEP(self, read_comparison(value, parameter_names[id], type, bits, &found));
    else
        found.mask = mask(self, id);
    return found;
}

const array *device_words(request *self, lf_type type, int64_t count) {
    array *words = hold(self);
    layout wanted = line_of(count);
    wanted.type = type;
    if (self->arrays->tensor.device.kind != LF_DEVICE_CPU) {
        (void)STEP(self, array_for_result(self->arrays, nullptr, "", &wanted, words));
        return words;
    }
    words->tensor = (lf_tensor){self->words, {LF_DEVICE_CPU}, 1, type, words->shape};
    words->shape[0] = count;
    return words;
}

/* A cast between floats would make every NaN the canonical one. */
lf_status copy_items(lf_context *context, const lf_tensor *from, const lf_tensor *to) {
    static const lf_type by_size[] = {[1] = LF_U8, [2] = LF_U16, [4] = LF_U32, [8] = LF_U64};
    lf_tensor input = *from, output = *to;
    if (lf_type_size(from->type) > 0)
        input.type = output.type = by_size[lf_type_size(from->type)];
    return lf_cast(context, &input, &output, nullptr);
}

bool request_begin(request *self) {
    const array *large = self->arrays;
    while (large + 1 < self->arrays + self->held && is_tiny(large))
        large++;
    if (!call_begin(self->arrays, large, &self->running))
        return false;
    self->context = self->running.context;
    return true;
}

bool request_await(request *self, lf_status status, const array *words) {
    if (status == LF_OK && words && words->tensor.data != self->words) {
        self->running.waits = true;
        status = lf_copy(self->context, self->words,
                         (char *)words->tensor.data + words->tensor.byte_offset,
                         (size_t)words->shape[0] * sizeof *self->words);
    }
    return call_end(&self->running, status);
}
