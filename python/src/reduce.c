/* lanefold.reduce */
#include "call.h"
#include "mask.h"
#include "names.h"
#include "storage.h"

const char reduce_doc[] =
    "reduce($module, x, op='sum', axes=None, keepdims=False, dtype=None, offsets=None, "
    "nan='propagate', *, out=None, count=None, ddof=0, alpha=1, beta=0, accumulator=None, "
    "source=None, valid=None)\n--\n\n"
    "Reduce x over axes or segments, and return the same kind of array.\n\n"
    "op           sum, prod, min, max, absmax, mean, norm1, norm2, var, std, argmin, argmax,\n"
    "             argabsmax, and, or, xor; or a pair such as ('mean', 'var'), for a tuple of\n"
    "             results from one pass\n"
    "axes         an axis or several; None is all\n"
    "keepdims     leave the reduced axes in, with length 1\n"
    "dtype        the result's type\n"
    "offsets      reduce x[offsets[s]:offsets[s + 1]] for each s\n"
    "nan          'propagate' or 'ignore'\n"
    "out          the array to write, or a tuple of two for a pair\n"
    "count        reduce x[:count], with count on x's device\n"
    "ddof         var and std divide by the number of items less this\n"
    "alpha, beta  out = alpha * result + beta * out\n"
    "accumulator  'f64' widens the arithmetic on narrower floats\n"
    "source       the fp8 format whose codes a uint8 x holds\n"
    "valid        bools in x's shape, or a Bitmap: an item whose flag is clear takes no part";

enum {
    X,
    OP,
    AXES,
    KEEPDIMS,
    DTYPE,
    OFFSETS,
    NAN_POLICY,
    OUT,
    COUNT,
    DDOF,
    ALPHA,
    BETA,
    ACCUMULATOR,
    SOURCE,
    VALID
};

static signature parameters = {"reduce",
                               .positional = OUT,
                               {"x", "op", "axes", "keepdims", "dtype", "offsets", "nan", "out",
                                "count", "ddof", "alpha", "beta", "accumulator", "source",
                                "valid"}};

/* The arguments that are not arrays. */
typedef struct request {
    int count; /* of results */
    lf_operator ops[2];
    PyObject *outs[2];
    lf_type type;
    bool keep_axes;
    lf_reduce_options options;
    lf_scale scale;
} request;

static bool is_tuple(PyObject *value) {
    return value && !PyUnicode_CheckExact(value) && PyTuple_Check(value);
}

static bool read_results(PyObject *op, PyObject *out, request *self) {
    self->count = is_tuple(op) ? 2 : 1;
    if (self->count == 1) {
        self->outs[0] = out;
        return read_operator(op, &self->ops[0]);
    }
    if (Py_SIZE(op) != 2)
        return RAISE(PyExc_ValueError, "op is %.80R, but a tuple must hold two operators", op);
    if (is_given(out) && (!is_tuple(out) || Py_SIZE(out) != 2))
        return RAISE(PyExc_TypeError, "out must be a tuple of two arrays, since op is a pair");
    for (int i = 0; i < 2; i++) {
        self->outs[i] = is_given(out) ? PyTuple_GetItem(out, i) : nullptr;
        if (!read_operator(PyTuple_GetItem(op, i), &self->ops[i]))
            return false;
    }
    return true;
}

static bool read_axes(PyObject *value, int32_t axes[LF_MAX_RANK], lf_reduce_options *options) {
    if (!is_given(value))
        return true;
    options->axes = axes;
    options->axis_count = 1;
    if (PyLong_CheckExact(value) || !PySequence_Check(value))
        return read_axis(value, axes);
    Py_ssize_t count = PySequence_Size(value);
    if (count < 0) { /* an array of rank 0 */
        PyErr_Clear();
        return read_axis(value, axes);
    }
    if (PyUnicode_Check(value) || PyBytes_Check(value))
        return refuse_type(value, "axes", "an integer or a sequence of integers");
    if (count > LF_MAX_RANK)
        return RAISE(PyExc_ValueError, "axes has %zd items; the limit is %d", count, LF_MAX_RANK);
    options->axis_count = (int32_t)count;
    for (Py_ssize_t i = 0; i < count; i++) {
        OWNED PyObject *item = PySequence_GetItem(value, i);
        if (!item || !read_axis(item, &axes[i]))
            return false;
    }
    return true;
}

static bool read_options(PyObject **values, int32_t axes[LF_MAX_RANK], request *self) {
    lf_reduce_options *options = &self->options;
    if (values[ALPHA] || values[BETA])
        options->scale = &self->scale;
    return read_axes(values[AXES], axes, options) &&
           read_flag(values[KEEPDIMS], "keepdims", &self->keep_axes) &&
           read_type(values[DTYPE], "dtype", &self->type) &&
           read_nan_policy(values[NAN_POLICY], &options->nan) &&
           read_real(values[DDOF], "ddof", &options->ddof) &&
           read_real(values[ALPHA], "alpha", &self->scale.alpha) &&
           read_real(values[BETA], "beta", &self->scale.beta) &&
           read_type(values[ACCUMULATOR], "accumulator", &options->accumulator);
}

static bool plan_shape(const request *self, const array *input, layout *wanted) {
    const lf_reduce_options *options = &self->options;
    wanted->zeroed = wanted->as_bytes = wanted->never_scalar = wanted->any_rank = false;
    wanted->rank = 0;
    if (!options->axes && !options->offsets && !self->keep_axes)
        return true;
    if (!succeeded(lf_reduce_shape(&input->tensor, options, self->keep_axes, &wanted->rank,
                                   wanted->shape)))
        return false;
    uint32_t dropped = 0;
    for (int32_t i = 0; options->axes && !self->keep_axes && i < options->axis_count; i++)
        dropped |= 1U << (options->axes[i] + (options->axes[i] < 0 ? input->tensor.rank : 0));
    layout_follow(wanted, input, dropped);
    return true;
}

/* In a pair, dtype is the type of the values and not of the indices. */
static bool make_output(const request *self, int index, const array *input, layout *wanted,
                        array *output) {
    lf_operator op = self->ops[index];
    bool is_position = op == LF_ARGMIN || op == LF_ARGMAX || op == LF_ARGABSMAX;
    if (self->scale.beta != 0 && !is_position && !is_given(self->outs[index]))
        return RAISE(PyExc_ValueError, "beta scales what is in out, but there is no out");
    wanted->type = self->type;
    wanted->type_chosen = self->type != LF_TYPE_DEFAULT && !(is_position && self->count == 2);
    if (!wanted->type_chosen && !succeeded(lf_result_type(op, input->tensor.type, &wanted->type)))
        return false;
    return array_for_result(input, self->outs[index], "out", wanted, output);
}

static PyObject *reduce_pair(const request *self, const array *input, layout *wanted) {
    ARRAY(first);
    ARRAY(second);
    call running;
    if (!make_output(self, 0, input, wanted, &first) ||
        !make_output(self, 1, input, wanted, &second) || !call_begin(input, &first, &running) ||
        !call_end(&running,
                  lf_reduce_pair(running.context, self->ops[0], self->ops[1], &input->tensor,
                                 &first.tensor, &second.tensor, &self->options)))
        return nullptr;
    OWNED PyObject *result = array_result(&first);
    return result ? Py_BuildValue("ON", result, array_result(&second)) : nullptr;
}

PyObject *module_reduce(PyObject *, PyObject *const *given, Py_ssize_t count, PyObject *keywords) {
    PyObject *values[VALID + 1] = {};
    int32_t axes[LF_MAX_RANK];
    request self = {.options = {sizeof self.options}, .scale = {1, 0}};
    bool has_options = count > AXES || keywords;
    layout wanted;
    ARRAY(input);
    ARRAY(offsets);
    ARRAY(item_count);
    ARRAY(flags);
    if (!bind_arguments(&parameters, given, count, keywords, values) ||
        !read_results(values[OP], values[OUT], &self) ||
        (has_options && !read_options(values, axes, &self)) ||
        !array_from_codes(values[X], "x", values[SOURCE], &input) ||
        !array_beside(&input, values[OFFSETS], "offsets", &offsets, &self.options.offsets) ||
        !array_beside(&input, values[COUNT], "count", &item_count, &self.options.count) ||
        (values[VALID] &&
         !read_mask(&input, values[VALID], "valid", &flags, &self.options.valid)) ||
        !plan_shape(&self, &input, &wanted))
        return nullptr;
    if (self.count == 2)
        return reduce_pair(&self, &input, &wanted);
    ARRAY(output);
    call running;
    if (!make_output(&self, 0, &input, &wanted, &output) ||
        !call_begin(&input, &output, &running) ||
        !call_end(&running, lf_reduce(running.context, self.ops[0], &input.tensor, &output.tensor,
                                      &self.options)))
        return nullptr;
    return array_result(&output);
}
