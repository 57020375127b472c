/* A request's results: making them, and cutting them to the counts that the device gave. */
#include "request.h"

/* A view keeps all of its array alive. So a part is copied if it is a small share of a new array
 * that is large enough to matter. */
enum { LEAST_SHARE_FOR_VIEW = 4, SMALL_BYTES = 16 << 10 };

layout shaped_like(const request *self, const array *model) {
    layout wanted = {.zeroed = has(self, COUNT)};
    layout_like(&wanted, model);
    return wanted;
}

layout rows_like(const array *model, int32_t first_axis, int64_t length) {
    layout wanted = line_of(length);
    for (int32_t axis = first_axis; axis < model->tensor.rank && wanted.rank < LF_MAX_RANK; axis++)
        wanted.shape[wanted.rank++] = model->shape[axis];
    layout_follow(&wanted, nullptr, 0);
    return wanted;
}

static PyObject *next_out(const request *self) {
    PyObject *out = self->values[OUT];
    if (!out || !PyTuple_Check(out))
        return self->result_count == 0 ? out : nullptr;
    return self->result_count < Py_SIZE(out) ? PyTuple_GetItem(out, self->result_count) : nullptr;
}

bool has_out(const request *self) { return is_given(next_out(self)); }

bool check_length(const lf_tensor *output, int32_t axis, int64_t length) {
    return output->shape[axis] == length ||
           RAISE(PyExc_ValueError, "out has length %lld on axis %d, but the result has %lld",
                 (long long)output->shape[axis], axis, (long long)length);
}

bool check_out(const request *self) {
    static const char *const wanted[MOST_RESULTS + 1] = {[1] = "an array",
                                                         "a tuple of two arrays",
                                                         "a tuple of three arrays",
                                                         "a tuple of four arrays",
                                                         "a tuple of five arrays"};
    PyObject *out = self->values[OUT];
    if (!is_given(out) || (PyTuple_Check(out) ? Py_SIZE(out) : 1) == self->result_count)
        return true;
    if (!PyTuple_Check(out))
        return refuse_type(out, "out", wanted[self->result_count]);
    return RAISE(PyExc_TypeError, "out must be %s, not a tuple of %zd", wanted[self->result_count],
                 Py_SIZE(out));
}

static const lf_tensor *add_result(request *self, const array *model, const layout *wanted) {
    array *items = hold(self);
    PyObject *out = next_out(self);
    self->results[self->result_count++] = (result){items, .is_out = is_given(out)};
    (void)STEP(self, array_for_result(model, out, "out", wanted, items));
    return &items->tensor;
}

const lf_tensor *result_like(request *self, const array *model, layout wanted) {
    wanted.type = model->tensor.type;
    wanted.type_chosen = true;
    wanted.as_bytes = has(self, SOURCE) && self->result_count == 0; /* keys come first */
    return add_result(self, model, &wanted);
}

const lf_tensor *result_of_type(request *self, lf_type usual, layout wanted) {
    wanted.type = usual;
    wanted.type_chosen = has(self, DTYPE);
    (void)STEP(self, read_type(self->values[DTYPE], "dtype", &wanted.type));
    return add_result(self, self->arrays, &wanted);
}

static const lf_tensor *mark_counted(request *self, const lf_tensor *latest, int64_t extra) {
    self->results[self->result_count - 1].counted = true;
    self->results[self->result_count - 1].extra = extra;
    return latest;
}

const lf_tensor *counted_like(request *self, const array *model, layout wanted) {
    wanted.zeroed = !flag(self, WAIT, true);
    return mark_counted(self, result_like(self, model, wanted), 0);
}

const lf_tensor *counted_of_type(request *self, lf_type usual, layout wanted, int64_t extra) {
    wanted.zeroed = !flag(self, WAIT, true);
    return mark_counted(self, result_of_type(self, usual, wanted), extra);
}

const lf_tensor *result_count(request *self, int64_t parts) {
    if (flag(self, WAIT, true)) {
        self->awaited = device_words(self, LF_I64, parts);
        return &self->awaited->tensor;
    }
    layout wanted = parts > 1 ? line_of(parts) : (layout){};
    wanted.type = LF_I64;
    return add_result(self, self->arrays, &wanted);
}

static PyObject *part_of(const result *whole, int64_t start, int64_t stop, bool may_copy) {
    const array *items = whole->items;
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
