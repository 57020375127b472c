/* A request's results: the user's `out`, or new arrays. */
#include "request.h"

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

static PyObject *out_at(const request *self, int32_t index) {
    PyObject *out = self->values[OUT];
    if (!out || !PyTuple_Check(out))
        return index == 0 ? out : nullptr;
    return index < Py_SIZE(out) ? PyTuple_GetItem(out, index) : nullptr;
}

static PyObject *next_out(const request *self) { return out_at(self, self->result_count); }

bool has_out(const request *self) { return is_given(next_out(self)); }

int64_t out_length(const request *self, int32_t index, int64_t usual) {
    PyObject *out = out_at(self, index);
    if (!is_given(out) || PyErr_Occurred())
        return usual;
    Py_ssize_t length = PyObject_Length(out);
    PyErr_Clear();
    return length < 0 ? usual : length;
}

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

/* False, with nothing raised, if the result must be an array from the start. */
static bool make_draft(request *self, const array *model, const layout *wanted, array *draft) {
    if (model->framework != numpy_framework || wanted->zeroed || is_storage_format(wanted->type))
        return false;
    int64_t bytes = item_size(wanted->type);
    for (int32_t axis = 0; axis < wanted->rank; axis++)
        if (__builtin_mul_overflow(bytes, wanted->shape[axis], &bytes))
            return false;
    if (bytes > DRAFT_BYTES - self->drafted)
        return false;
    lf_tensor view = {
        self->drafts + self->drafted, {LF_DEVICE_CPU}, wanted->rank, wanted->type, wanted->shape};
    self->drafted += __builtin_align_up(bytes, alignof(request));
    return array_describe(draft, &view, 1, "");
}

static const lf_tensor *add_result(request *self, const array *model, layout *wanted, result made) {
    PyObject *out = next_out(self);
    made.items = hold(self);
    made.is_out = is_given(out);
    self->results[self->result_count++] = made;
    wanted->zeroed |= made.counted && !flag(self, WAIT, true);
    (void)STEP(self,
               (made.counted && !made.is_out && make_draft(self, model, wanted, made.items)) ||
                   array_for_result(model, out, "out", wanted, made.items));
    return &made.items->tensor;
}

static const lf_tensor *add_like(request *self, const array *model, layout *wanted, result made) {
    wanted->type = model->tensor.type;
    wanted->type_chosen = true;
    wanted->as_bytes = has(self, SOURCE) && self->result_count == 0; /* keys come first */
    return add_result(self, model, wanted, made);
}

static const lf_tensor *add_of_type(request *self, lf_type usual, layout *wanted, result made) {
    wanted->type = usual;
    wanted->type_chosen = has(self, DTYPE);
    (void)STEP(self, read_type(self->values[DTYPE], "dtype", &wanted->type));
    return add_result(self, self->arrays, wanted, made);
}

const lf_tensor *result_like(request *self, const array *model, layout wanted) {
    return add_like(self, model, &wanted, (result){});
}

const lf_tensor *result_of_type(request *self, lf_type usual, layout wanted) {
    return add_of_type(self, usual, &wanted, (result){});
}

const lf_tensor *counted_like(request *self, const array *model, layout wanted) {
    return add_like(self, model, &wanted, (result){.counted = true});
}

const lf_tensor *counted_of_type(request *self, lf_type usual, layout wanted, int64_t extra) {
    return add_of_type(self, usual, &wanted, (result){.counted = true, .extra = extra});
}

const lf_tensor *result_count(request *self, int64_t parts) {
    if (flag(self, WAIT, true)) {
        self->awaited = device_words(self, LF_I64, parts);
        return &self->awaited->tensor;
    }
    layout wanted = parts > 1 ? line_of(parts) : (layout){};
    wanted.type = LF_I64;
    wanted.never_scalar = wanted.any_rank = true;
    return add_result(self, self->arrays, &wanted, (result){});
}
