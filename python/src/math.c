/* lanefold.math */
#include "call.h"
#include "names.h"

#include <string.h>

const char math_doc[] =
    "math($module, function, a, b=None, c=None, *, out=None)\n--\n\n"
    "Apply a correctly rounded function to float16 or bfloat16 arrays, which broadcast.\n\n"
    "function  of a: neg, abs, ceil, floor, trunc, rint, rcp, sqrt, rsqrt, exp, exp2, exp10, log,\n"
    "          log2, log10, sin, cos, tanh, isnan, isinf\n"
    "          of a and b: add, sub, mul, div, add_sat, sub_sat, mul_sat, min, max, fmin, fmax;\n"
    "          eq, ne, lt, le, gt, ge; and equ, neu, ltu, leu, gtu, geu, which are true of NaN\n"
    "          of a, b and c: fma, fma_sat, fma_relu\n"
    "a, b, c   arrays of one type; all but one may be numbers, which are first rounded to it\n"
    "out       the array to write, which may be an input";

enum { FUNCTION, A, B, C, OUT, MOST_INPUTS = OUT - A };

static signature parameters = {"math", .positional = OUT, {"function", "a", "b", "c", "out"}};

/* On the CPU a number needs no array. */
static bool read_operand(const array *model, PyObject *value, const char *name, array *self) {
    const lf_tensor *unused;
    lf_type type = model->tensor.type;
    if (!is_number(value))
        return array_beside(model, value, name, self, &unused);
    if (model->tensor.device.kind != LF_DEVICE_CPU || (type != LF_F16 && type != LF_BF16))
        return array_of_number(model, value, name, &(layout){type}, self);
    self->tensor = (lf_tensor){&self->scalar, {LF_DEVICE_CPU}, .type = type};
    return read_item(value, name, type, &self->scalar);
}

/* The first input that is an array says the framework, the device and the type. */
static const array *read_inputs(PyObject **values, int32_t count, array *const *inputs) {
    const char *const *names = &parameters.names[A];
    int32_t first = 0;
    while (first < count - 1 && is_number(values[first]))
        first++;
    const array *model = inputs[first];
    if (!array_from(values[first], names[first], READ, inputs[first]))
        return nullptr;
    for (int32_t i = 0; i < count; i++)
        if (i != first && !read_operand(model, values[i], names[i], inputs[i]))
            return nullptr;
    return model;
}

static bool check_count(PyObject **values, const lf_function_info *info) {
    static const char *const wanted[] = {"a alone", "a and b", "a, b and c"};
    for (int32_t i = 0; i < MOST_INPUTS; i++)
        if (is_given(values[i]) != (i < info->inputs))
            return RAISE(PyExc_TypeError, "%s takes %s, but %s is %s", info->name,
                         wanted[info->inputs - 1], parameters.names[A + i],
                         is_given(values[i]) ? "given" : "missing");
    return true;
}

/* The result follows the order of the first input that is not broadcast. */
static bool plan_layout(array *const *inputs, const lf_tensor *tensors, int32_t count,
                        layout *wanted) {
    if (!succeeded(lf_math_shape(tensors, count, &wanted->rank, wanted->shape)))
        return false;
    const array *whole = nullptr;
    for (int32_t i = 0; i < count && !whole; i++)
        if (tensors[i].rank == wanted->rank &&
            memcmp(inputs[i]->shape, wanted->shape, (size_t)wanted->rank * sizeof *wanted->shape) ==
                0)
            whole = inputs[i];
    layout_follow(wanted, whole, 0);
    return true;
}

PyObject *module_math(PyObject *, PyObject *const *given, Py_ssize_t count, PyObject *keywords) {
    PyObject *values[OUT + 1] = {};
    lf_function function = LF_FUNCTION_ADD;
    if (!bind_arguments(&parameters, given, count, keywords, values) ||
        !read_function(values[FUNCTION], &function))
        return nullptr;
    const lf_function_info *info = lf_function_describe(function);
    ARRAY(a);
    ARRAY(b);
    ARRAY(c);
    ARRAY(output);
    array *const inputs[MOST_INPUTS] = {&a, &b, &c};
    const array *model;
    if (!check_count(&values[A], info) || !(model = read_inputs(&values[A], info->inputs, inputs)))
        return nullptr;
    lf_tensor tensors[MOST_INPUTS];
    for (int32_t i = 0; i < info->inputs; i++)
        tensors[i] = inputs[i]->tensor;
    layout wanted = {.type = info->compares ? LF_BOOL : model->tensor.type};
    call running;
    if (!plan_layout(inputs, tensors, info->inputs, &wanted) ||
        !array_for_result(model, values[OUT], "out", &wanted, &output) ||
        !call_begin(model, &output, &running) ||
        !call_end(&running,
                  lf_math(running.context, function, tensors, info->inputs, &output.tensor)))
        return nullptr;
    return array_result(&output);
}
