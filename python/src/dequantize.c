/* lanefold.dequantize */
#include "call.h"
#include "names.h"
#include "quantized.h"

const char dequantize_doc[] =
    "dequantize($module, q, dtype=None, *, out=None)\n--\n\n"
    "Multiply out a lanefold.Quantized, and return the kind of array that its values are.\n\n"
    "dtype  the result's type; by default that of out, or float32\n"
    "out    the array to write";

enum { Q, DTYPE, OUT };

static signature parameters = {"dequantize", .positional = OUT, {"q", "dtype", "out"}};

/* A forgotten one would give results of the wrong size, so none is not taken for 1. */
static bool read_tensor_scale(const record *q, settings *how, const array *values, array *self) {
    PyObject *given = q->fields[Q_TENSOR_SCALE];
    if (is_given(given) != how->scheme->has_tensor_scale)
        return RAISE(PyExc_ValueError,
                     is_given(given) ? "q.tensor_scale is given, but %s has none"
                                     : "q.tensor_scale is None, but %s has one; 1.0 has no effect",
                     how->scheme->name);
    if (!is_given(given))
        return true;
    how->options.tensor_scale = &self->tensor;
    return read_scales(values, given, "q.tensor_scale", &ONE_SCALE, self);
}

static bool make_output(PyObject **values, const array *narrow, array *output) {
    layout wanted = {LF_F32, .type_chosen = is_given(values[DTYPE])};
    layout_like(&wanted, narrow);
    return read_type(values[DTYPE], "dtype", &wanted.type) &&
           array_for_result(narrow, values[OUT], "out", &wanted, output);
}

PyObject *module_dequantize(PyObject *, PyObject *const *given, Py_ssize_t count,
                            PyObject *keywords) {
    PyObject *values[OUT + 1] = {};
    settings how;
    layout of_scales;
    RECORD(q);
    ARRAY(narrow);
    ARRAY(scales);
    ARRAY(tensor_scale);
    ARRAY(output);
    call running;
    if (!bind_arguments(&parameters, given, count, keywords, values) ||
        !record_from(values[Q], "q", &q) || !record_settings(&q, &how) ||
        !read_values(&q, how.scheme->values, &narrow) || !plan_scales(&how, &narrow, &of_scales) ||
        !read_scales(&narrow, q.fields[Q_SCALES], "q.scales", &of_scales, &scales) ||
        !read_tensor_scale(&q, &how, &narrow, &tensor_scale) ||
        !make_output(values, &narrow, &output) || !call_begin(&narrow, &output, &running) ||
        !call_end(&running, lf_dequantize(running.context, &narrow.tensor, &scales.tensor,
                                          &output.tensor, &how.options)))
        return nullptr;
    return array_result(&output);
}
