/* lanefold.cast */
#include "call.h"
#include "names.h"
#include "storage.h"

const char cast_doc[] =
    "cast($module, x, dtype=None, rounding='nearest_even', saturate=False, *, out=None, seed=0, "
    "first_index=0, packed=False, source=None)\n--\n\n"
    "Convert x to another type, rounding once, and return the same kind of array.\n\n"
    "dtype        the result's type, such as 'bf16', 'e4m3fn' or 'e2m1'; by default that of out\n"
    "rounding     'nearest_even', 'toward_zero', 'up', 'down' or 'stochastic'\n"
    "saturate     what is out of range, infinity too, gives the nearest finite value\n"
    "out          the array to write, which may be x's own memory if the types are as wide\n"
    "seed         of stochastic rounding\n"
    "first_index  where x starts in the row-major order of a whole that is cast in pieces\n"
    "packed       give a storage format as uint8, with narrow items packed along the last axis\n"
    "source       the storage format whose codes a uint8 x holds in that way";

enum { X, DTYPE, ROUNDING, SATURATE, OUT, SEED, FIRST_INDEX, PACKED, SOURCE };

static signature parameters = {
    "cast",
    .positional = OUT,
    {"x", "dtype", "rounding", "saturate", "out", "seed", "first_index", "packed", "source"}};

static bool read_options(PyObject **values, lf_cast_options *options) {
    bool saturate = false;
    if (!read_flag(values[SATURATE], "saturate", &saturate))
        return false;
    options->saturate = saturate;
    return read_rounding(values[ROUNDING], &options->rounding) &&
           read_unsigned(values[SEED], "seed", &options->seed) &&
           read_unsigned(values[FIRST_INDEX], "first_index", &options->first_index);
}

static bool make_output(PyObject **values, const array *input, array *output) {
    layout wanted = {.type_chosen = is_given(values[DTYPE])};
    if (!wanted.type_chosen && !is_given(values[OUT]))
        return RAISE(PyExc_TypeError, "cast() needs dtype or out");
    layout_like(&wanted, input);
    return read_type(values[DTYPE], "dtype", &wanted.type) &&
           read_flag(values[PACKED], "packed", &wanted.as_bytes) &&
           array_for_result(input, values[OUT], "out", &wanted, output);
}

PyObject *module_cast(PyObject *, PyObject *const *given, Py_ssize_t count, PyObject *keywords) {
    PyObject *values[SOURCE + 1] = {};
    lf_cast_options options = {sizeof options};
    ARRAY(input);
    ARRAY(output);
    call running;
    if (!bind_arguments(&parameters, given, count, keywords, values) ||
        !read_options(values, &options) ||
        !array_from_codes(values[X], "x", values[SOURCE], &input) ||
        !make_output(values, &input, &output) || !call_begin(&input, &output, &running) ||
        !call_end(&running, lf_cast(running.context, &input.tensor, &output.tensor, &options)))
        return nullptr;
    return array_result(&output);
}
