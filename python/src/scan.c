/* lanefold.scan */
#include "call.h"
#include "names.h"

const char scan_doc[] =
    "scan($module, x, op='sum', axis=-1, exclusive=False, reverse=False, offsets=None, *, "
    "out=None, dtype=None, initial=None, count=None)\n--\n\n"
    "Scan x along an axis or by segments, and return the same kind of array.\n\n"
    "op         sum, prod, min, max, and, or, xor\n"
    "exclusive  each result leaves out the item at its own index\n"
    "reverse    go from the last item to the first\n"
    "offsets    scan x[offsets[s]:offsets[s + 1]] for each s; they run from 0 to len(x)\n"
    "out        the array to write, which may be x\n"
    "dtype      the result's type\n"
    "initial    a number that comes before every row or segment\n"
    "count      scan x[:count], with count on x's device; the rest of out is left alone, and\n"
    "           the rest of a new array is 0";

enum { X, OP, AXIS, EXCLUSIVE, REVERSE, OFFSETS, OUT, DTYPE, INITIAL, COUNT };

static signature parameters = {
    "scan",
    .positional = OUT,
    {"x", "op", "axis", "exclusive", "reverse", "offsets", "out", "dtype", "initial", "count"}};

static bool make_output(PyObject **values, lf_operator op, const array *input, array *output) {
    layout wanted = {.type_chosen = is_given(values[DTYPE]), .zeroed = is_given(values[COUNT])};
    layout_like(&wanted, input);
    return succeeded(lf_result_type(op, input->tensor.type, &wanted.type)) &&
           read_type(values[DTYPE], "dtype", &wanted.type) &&
           array_for_result(input, values[OUT], "out", &wanted, output);
}

PyObject *module_scan(PyObject *, PyObject *const *given, Py_ssize_t count, PyObject *keywords) {
    PyObject *values[COUNT + 1] = {};
    lf_operator op = LF_SUM;
    lf_scan_options options = {sizeof options, .axis = -1};
    ARRAY(input);
    ARRAY(offsets);
    ARRAY(item_count);
    ARRAY(output);
    if (!bind_arguments(&parameters, given, count, keywords, values) ||
        !read_operator(values[OP], &op) || !read_axis(values[AXIS], &options.axis) ||
        !read_flag(values[EXCLUSIVE], "exclusive", &options.exclusive) ||
        !read_flag(values[REVERSE], "reverse", &options.reverse) ||
        !array_from(values[X], "x", READ, &input) ||
        !array_beside(&input, values[OFFSETS], "offsets", &offsets, &options.offsets) ||
        !array_beside(&input, values[COUNT], "count", &item_count, &options.count) ||
        !make_output(values, op, &input, &output))
        return nullptr;
    uint64_t initial;
    if (is_given(values[INITIAL])) {
        if (!read_item(values[INITIAL], "initial", output.tensor.type, &initial))
            return nullptr;
        options.initial = &initial;
    }
    call running;
    if (!call_begin(&input, &output, &running) ||
        !call_end(&running, lf_scan(running.context, op, &input.tensor, &output.tensor, &options)))
        return nullptr;
    return array_result(&output);
}
