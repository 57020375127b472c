/* lanefold.sort, lanefold.argsort and lanefold.sort_pairs */
#include "call.h"
#include "names.h"
#include "storage.h"

#define SHARED_DOC                                                                                 \
    "descending   largest first; equal keys still keep their order\n"                              \
    "offsets      sort each segment [offsets[s]:offsets[s + 1]]; they run from 0 to the length\n"  \
    "count        sort [:count], with count on the keys' device; the rest of out is left alone,\n" \
    "             and the rest of a new array is 0\n"                                              \
    "bits         (begin, end): compare integer keys by that range of their bits alone\n"          \
    "source       the 8-bit format whose codes the uint8 keys hold\n"

const char sort_doc[] =
    "sort($module, x, axis=-1, descending=False, offsets=None, *, out=None, count=None, bits=None, "
    "source=None)\n--\n\n"
    "Sort x along an axis or by segments, and return the same kind of array.\n\n"
    "The sort is stable. NaNs come last, or first when descending, and -0 equals +0.\n\n" SHARED_DOC
    "out          the array to write, which may be x";

const char argsort_doc[] =
    "argsort($module, x, axis=-1, descending=False, offsets=None, *, out=None, count=None, "
    "bits=None, source=None, dtype=None, return_keys=False)\n--\n\n"
    "Return the indices that sort x as lanefold.sort does.\n\n"
    "They count from the start of the axis, in a segment too.\n\n" SHARED_DOC
    "dtype        'i32' or 'i64', which is the default\n"
    "return_keys  return (sorted keys, indices)\n"
    "out          the array to write, or with return_keys a tuple of two";

const char sort_pairs_doc[] =
    "sort_pairs($module, keys, values, axis=-1, descending=False, offsets=None, *, out=None, "
    "count=None, bits=None, source=None)\n--\n\n"
    "Sort keys as lanefold.sort does, and return (sorted keys, values in the same order).\n\n"
    "values       of the keys' shape, which dense row-major axes may follow\n"
    "axis         of the keys\n" SHARED_DOC
    "out          a tuple of the two arrays to write, which may be (keys, values)";

/* What follows the keys, and any values, in every signature. */
enum { AXIS, DESCENDING, OFFSETS, OUT, COUNT, BITS, SOURCE, DTYPE, RETURN_KEYS, ARGUMENTS };
#define SHARED_NAMES "axis", "descending", "offsets", "out", "count", "bits", "source"

typedef struct request {
    PyObject **arguments;
    lf_sort_options options;
    array keys, offsets, count;
} request;

static void request_release(request *self) {
    array_release(&self->keys);
    array_release(&self->offsets);
    array_release(&self->count);
}

#define REQUEST(name) [[gnu::cleanup(request_release)]] request name = {}

/* In C an end of 0 means the keys' width, but here it would read as an empty range. */
static bool read_bits(PyObject *value, lf_sort_options *options) {
    if (!is_given(value))
        return true;
    if (!PyTuple_Check(value) || Py_SIZE(value) != 2)
        return refuse_type(value, "bits", "a tuple (begin, end)");
    uint64_t begin, end;
    if (!read_unsigned(PyTuple_GetItem(value, 0), "bits[0]", &begin) ||
        !read_unsigned(PyTuple_GetItem(value, 1), "bits[1]", &end))
        return false;
    options->begin_bit = (int32_t)begin;
    options->end_bit = (int32_t)end;
    return (begin < end && end <= 64) ||
           RAISE(PyExc_ValueError, "bits is %.80R, which is no range of a key's bits", value);
}

static bool read_request(PyObject *keys, const char *name, PyObject **arguments, request *self) {
    lf_sort_options *options = &self->options;
    self->arguments = arguments;
    *options = (lf_sort_options){sizeof *options, .axis = -1};
    return read_axis(arguments[AXIS], &options->axis) &&
           read_flag(arguments[DESCENDING], "descending", &options->descending) &&
           read_bits(arguments[BITS], options) &&
           array_from_codes(keys, name, arguments[SOURCE], &self->keys) &&
           array_beside(&self->keys, arguments[OFFSETS], "offsets", &self->offsets,
                        &options->offsets) &&
           array_beside(&self->keys, arguments[COUNT], "count", &self->count, &options->count);
}

static bool split_out(PyObject *out, PyObject *outs[2]) {
    if (!is_given(out))
        return true;
    if (!PyTuple_Check(out) || Py_SIZE(out) != 2)
        return refuse_type(out, "out", "a tuple of two arrays");
    for (int i = 0; i < 2; i++)
        outs[i] = PyTuple_GetItem(out, i);
    return true;
}

static layout layout_for(const request *self, const array *like, lf_type type) {
    layout wanted = {type, .type_chosen = true, .zeroed = self->options.count != nullptr};
    layout_like(&wanted, like);
    return wanted;
}

static bool make_keys(const request *self, PyObject *out, array *sorted) {
    layout wanted = layout_for(self, &self->keys, self->keys.tensor.type);
    wanted.as_bytes = is_given(self->arguments[SOURCE]);
    return array_for_result(&self->keys, out, "out", &wanted, sorted);
}

static bool make_indices(const request *self, PyObject *out, array *indices) {
    layout wanted = layout_for(self, &self->keys, LF_I64);
    wanted.type_chosen = is_given(self->arguments[DTYPE]);
    return read_type(self->arguments[DTYPE], "dtype", &wanted.type) &&
           array_for_result(&self->keys, out, "out", &wanted, indices);
}

/* A value's own axes must be the innermost, whatever the order of the others. */
static bool make_values(const request *self, const array *values, PyObject *out, array *sorted) {
    layout wanted = layout_for(self, values, values->tensor.type);
    if (values->tensor.rank > self->keys.tensor.rank)
        layout_follow(&wanted, nullptr, 0);
    return array_for_result(values, out, "out", &wanted, sorted);
}

static PyObject *both_results(array *first, array *second) {
    OWNED PyObject *result = array_result(first);
    return result ? Py_BuildValue("ON", result, array_result(second)) : nullptr;
}

PyObject *module_sort(PyObject *, PyObject *const *given, Py_ssize_t count, PyObject *keywords) {
    static signature parameters = {"sort", .positional = 1 + OUT, {"x", SHARED_NAMES}};
    PyObject *bound[1 + ARGUMENTS] = {};
    REQUEST(self);
    ARRAY(sorted);
    call running;
    if (!bind_arguments(&parameters, given, count, keywords, bound) ||
        !read_request(bound[0], "x", bound + 1, &self) ||
        !make_keys(&self, self.arguments[OUT], &sorted) ||
        !call_begin(&self.keys, &sorted, &running) ||
        !call_end(&running,
                  lf_sort(running.context, &self.keys.tensor, &sorted.tensor, &self.options)))
        return nullptr;
    return array_result(&sorted);
}

PyObject *module_argsort(PyObject *, PyObject *const *given, Py_ssize_t count, PyObject *keywords) {
    static signature parameters = {
        "argsort", .positional = 1 + OUT, {"x", SHARED_NAMES, "dtype", "return_keys"}};
    PyObject *bound[1 + ARGUMENTS] = {};
    bool with_keys = false;
    REQUEST(self);
    ARRAY(sorted);
    ARRAY(indices);
    call running;
    if (!bind_arguments(&parameters, given, count, keywords, bound) ||
        !read_request(bound[0], "x", bound + 1, &self) ||
        !read_flag(self.arguments[RETURN_KEYS], "return_keys", &with_keys))
        return nullptr;
    PyObject *outs[2] = {nullptr, self.arguments[OUT]};
    if ((with_keys && !(split_out(outs[1], outs) && make_keys(&self, outs[0], &sorted))) ||
        !make_indices(&self, outs[1], &indices) || !call_begin(&self.keys, &indices, &running) ||
        !call_end(&running,
                  lf_argsort(running.context, &self.keys.tensor,
                             with_keys ? &sorted.tensor : nullptr, &indices.tensor, &self.options)))
        return nullptr;
    return with_keys ? both_results(&sorted, &indices) : array_result(&indices);
}

PyObject *module_sort_pairs(PyObject *, PyObject *const *given, Py_ssize_t count,
                            PyObject *keywords) {
    static signature parameters = {
        "sort_pairs", .positional = 2 + OUT, {"keys", "values", SHARED_NAMES}};
    PyObject *bound[2 + ARGUMENTS] = {}, *outs[2] = {};
    REQUEST(self);
    ARRAY(values);
    ARRAY(sorted);
    ARRAY(moved);
    call running;
    if (!bind_arguments(&parameters, given, count, keywords, bound) ||
        !(bound[1] || RAISE(PyExc_TypeError, "sort_pairs() needs values")) ||
        !read_request(bound[0], "keys", bound + 2, &self) ||
        !array_from(bound[1], "values", READ, &values) ||
        !check_same_stream(&self.keys, &values, "values") ||
        !split_out(self.arguments[OUT], outs) || !make_keys(&self, outs[0], &sorted) ||
        !make_values(&self, &values, outs[1], &moved) ||
        !call_begin(&self.keys, &moved, &running) ||
        !call_end(&running, lf_sort_pairs(running.context, &self.keys.tensor, &values.tensor,
                                          &sorted.tensor, &moved.tensor, &self.options)))
        return nullptr;
    return both_results(&sorted, &moved);
}
