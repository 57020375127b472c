/* What a request returns: its results, cut to the counts that the device gave. */
#include "request.h"

#include <string.h>

/* A view keeps all of its array alive. So a part is copied if it is a small share of a new array
 * that is large enough to matter. */
enum { LEAST_SHARE_FOR_VIEW = 4, SMALL_BYTES = 16 << 10 };

static PyObject *copy_draft(const array *draft, int64_t length) {
    layout wanted = rows_like(draft, 1, length);
    wanted.type = draft->tensor.type;
    ARRAY(made);
    if (!numpy_create(&wanted, &made))
        return nullptr;
    memcpy(made.tensor.data, draft->tensor.data,
           (size_t)(array_items(&made) * item_size(wanted.type)));
    return Py_NewRef(made.object);
}

static PyObject *part_of(const result *whole, int64_t start, int64_t stop, bool may_copy) {
    const array *items = whole->items;
    if (!items->object)
        return copy_draft(items, stop);
    if (stop - start == items->shape[0])
        return Py_NewRef(items->object);
    bool copy = may_copy && !whole->is_out &&
                stop - start < items->shape[0] / LEAST_SHARE_FOR_VIEW &&
                array_items(items) * item_size(items->tensor.type) > SMALL_BYTES;
    if (!copy && (items->framework == numpy_framework || items->framework == torch_framework))
        return PySequence_GetSlice(items->object, start, stop);
    return PyObject_CallMethod(items->framework, "part", "OLLO", items->object, (long long)start,
                               (long long)stop, copy ? Py_True : Py_False);
}

/* `start` is where the next part of a split result begins. */
static PyObject *finish_result(const request *self, int index, int64_t *start) {
    const result *each = &self->results[index];
    if (self->awaited && self->awaited->shape[0] > 1) {
        *start += self->words[index];
        return part_of(self->results, *start - self->words[index], *start, false);
    }
    return self->awaited && each->counted ? part_of(each, 0, self->words[0] + each->extra, true)
                                          : array_result(each->items);
}

PyObject *request_results(request *self) {
    int count = self->result_count;
    if (self->awaited && self->awaited->shape[0] > 1)
        count = (int)self->awaited->shape[0];
    int64_t start = 0;
    if (count == 1)
        return finish_result(self, 0, &start);
    OWNED PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *each = finish_result(self, i, &start);
        if (!each || PyTuple_SetItem(tuple, i, each) < 0)
            return nullptr;
    }
    return Py_XNewRef(tuple);
}
