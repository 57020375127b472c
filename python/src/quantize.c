/* lanefold.quantize */
#include "call.h"
#include "names.h"
#include "quantized.h"

const char quantize_doc[] =
    "quantize($module, x, scheme, axis=-1, block=None, *, layout='row_major', scale_rule='floor', "
    "scales=None, tensor_scale=None, rounding='nearest_even', seed=0, first_index=0, packed=False, "
    "out=None)\n--\n\n"
    "Turn floats into narrow values that share scales, and return a lanefold.Quantized.\n\n"
    "scheme        mxfp8, mxfp8_e5m2, mxfp6, mxfp6_e3m2, mxfp4, nvfp4, fp8, fp8_e5m2,\n"
    "              fp8_e4m3fnuz, fp8_e5m2fnuz, int8, int4\n"
    "axis          along which blocks and rows run\n"
    "block         what shares a scale: a length, 'row' or 'tensor'; None is the scheme's own\n"
    "layout        of the scales: 'row_major', or 'tiled' as cuBLASLt takes them\n"
    "scale_rule    for MX: 'floor', which is OCP's, or 'up', which never clips\n"
    "scales        use these, and compute none\n"
    "tensor_scale  the same for NVFP4's second scale\n"
    "rounding, seed, first_index\n"
    "              of the values, as in cast\n"
    "packed        give storage formats as uint8, with narrow items packed along the last axis\n"
    "out           a Quantized with the same settings, whose arrays are written";

enum {
    X,
    SCHEME,
    AXIS,
    BLOCK,
    LAYOUT,
    SCALE_RULE,
    SCALES,
    TENSOR_SCALE,
    ROUNDING,
    SEED,
    FIRST_INDEX,
    PACKED,
    OUT
};

static signature parameters = {"quantize",
                               .positional = LAYOUT,
                               {"x", "scheme", "axis", "block", "layout", "scale_rule", "scales",
                                "tensor_scale", "rounding", "seed", "first_index", "packed",
                                "out"}};

static bool read_options(PyObject **values, settings *how) {
    lf_quantize_options *options = &how->options;
    if (!values[SCHEME])
        return RAISE(PyExc_TypeError, "quantize() needs scheme, such as 'mxfp4'");
    if (!read_settings(values[SCHEME], values[AXIS], values[BLOCK], values[LAYOUT], how))
        return false;
    options->given_scales = is_given(values[SCALES]);
    options->given_tensor_scale = is_given(values[TENSOR_SCALE]);
    if (options->given_tensor_scale && !how->scheme->has_tensor_scale)
        return RAISE(PyExc_ValueError, "tensor_scale is given, but %s has none", how->scheme->name);
    return read_scale_rule(values[SCALE_RULE], &options->scale_rule) &&
           read_rounding(values[ROUNDING], &options->rounding) &&
           read_unsigned(values[SEED], "seed", &options->seed) &&
           read_unsigned(values[FIRST_INDEX], "first_index", &options->first_index);
}

static bool is_same_axis(int32_t a, int32_t b, int32_t rank) {
    return (a < 0 ? a + rank : a) == (b < 0 ? b + rank : b);
}

/* `out` is returned as it is, so all that it says must be true of the result. */
static bool read_out(PyObject **values, const settings *how, const array *input, record *out) {
    settings its;
    if (!record_from(values[OUT], "out", out) || !record_settings(out, &its))
        return false;
    const char *differing = nullptr;
    if (its.scheme != how->scheme)
        differing = "scheme";
    else if (!is_same_axis(its.axis, how->axis, input->tensor.rank))
        differing = "axis";
    else if (its.options.block != how->options.block)
        differing = "block";
    else if (its.options.layout != how->options.layout)
        differing = "layout";
    if (differing)
        return RAISE(PyExc_ValueError, "out has another %s than this call", differing);
    if (!is_given(out->fields[Q_VALUES]) || !is_given(out->fields[Q_SCALES]) ||
        (how->scheme->has_tensor_scale && !is_given(out->fields[Q_TENSOR_SCALE])))
        return RAISE(PyExc_TypeError, "out lacks one of the arrays of %s", how->scheme->name);
    if (how->options.given_scales && values[SCALES] != out->fields[Q_SCALES])
        return RAISE(PyExc_ValueError, "scales are given with out, so they must be out.scales");
    if (how->options.given_tensor_scale && values[TENSOR_SCALE] != out->fields[Q_TENSOR_SCALE])
        return RAISE(PyExc_ValueError,
                     "tensor_scale is given with out, so it must be out.tensor_scale");
    return check_shape(out->fields[Q_SHAPE], "out.shape", input, "x");
}

static bool make_values(const settings *how, bool packed, const array *input, const record *out,
                        array *self) {
    layout wanted = {how->scheme->values, .type_chosen = true, .as_bytes = packed,
                     .never_scalar = true};
    layout_like(&wanted, input);
    return array_for_result(input, out->fields[Q_VALUES], "out.values", &wanted, self);
}

static bool make_scales(const settings *how, bool packed, const array *input, PyObject *given,
                        const record *out, array *self) {
    layout wanted;
    if (!plan_scales(how, input, &wanted))
        return false;
    wanted.as_bytes = packed;
    return is_given(given)
               ? read_scales(input, given, "scales", &wanted, self)
               : array_for_result(input, out->fields[Q_SCALES], "out.scales", &wanted, self);
}

static bool make_tensor_scale(settings *how, const array *input, PyObject *given, const record *out,
                              array *self) {
    if (!how->scheme->has_tensor_scale)
        return true;
    how->options.tensor_scale = &self->tensor;
    return is_given(given) ? read_scales(input, given, "tensor_scale", &ONE_SCALE, self)
                           : array_for_result(input, out->fields[Q_TENSOR_SCALE],
                                              "out.tensor_scale", &ONE_SCALE, self);
}

PyObject *module_quantize(PyObject *, PyObject *const *given, Py_ssize_t count,
                          PyObject *keywords) {
    PyObject *values[OUT + 1] = {};
    settings how;
    bool packed = false;
    RECORD(out);
    ARRAY(input);
    ARRAY(narrow);
    ARRAY(scales);
    ARRAY(tensor_scale);
    call running;
    if (!bind_arguments(&parameters, given, count, keywords, values) ||
        !read_options(values, &how) || !read_flag(values[PACKED], "packed", &packed) ||
        !array_from(values[X], "x", READ, &input) ||
        (is_given(values[OUT]) && !read_out(values, &how, &input, &out)) ||
        !make_scales(&how, packed, &input, values[SCALES], &out, &scales) ||
        !make_tensor_scale(&how, &input, values[TENSOR_SCALE], &out, &tensor_scale) ||
        !make_values(&how, packed, &input, &out, &narrow) ||
        !call_begin(&input, &narrow, &running) ||
        !call_end(&running, lf_quantize(running.context, &input.tensor, &narrow.tensor,
                                        &scales.tensor, &how.options)))
        return nullptr;
    return is_given(values[OUT]) ? Py_NewRef(values[OUT])
                                 : quantized_new(&how, &narrow, &scales, &tensor_scale);
}
