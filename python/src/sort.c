/* lanefold.sort, lanefold.argsort and lanefold.sort_pairs */
#include "request.h"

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
    "The sort is stable. NaNs come last, or first when descending, and -0 equals +0.\n\n"
    "axis         None sorts all of x as one row, in row-major order\n" SHARED_DOC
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

static lf_sort_options read_options(request *self, array **keys) {
    lf_sort_options options = {sizeof options, axis_or_flatten(self, keys, -1),
                               flag(self, DESCENDING, false), .offsets = optional(self, OFFSETS),
                               .count = optional(self, COUNT)};
    (void)STEP(self, read_bits(self->values[BITS], &options));
    return options;
}

FUNCTION(sort) {
    array *keys = coded_operand(self, X);
    lf_sort_options options = read_options(self, &keys);
    auto sorted = result_like(self, keys, shaped_like(self, keys));
    return RUN(self, lf_sort(self->context, &keys->tensor, sorted, &options));
}

FUNCTION(argsort) {
    array *keys = coded_operand(self, X);
    lf_sort_options options = read_options(self, &keys);
    layout wanted = shaped_like(self, keys);
    auto sorted = flag(self, RETURN_KEYS, false) ? result_like(self, keys, wanted) : nullptr;
    auto indices = result_of_type(self, LF_I64, wanted);
    return RUN(self, lf_argsort(self->context, &keys->tensor, sorted, indices, &options));
}

FUNCTION(sort_pairs) {
    array *keys = coded_operand(self, KEYS), *values = operand(self, VALUES);
    if (self->values[AXIS] == Py_None) /* flattening would hide shapes that differ */
        (void)STEP(self, refuse_type(Py_None, "axis", "an integer"));
    lf_sort_options options = read_options(self, &keys);
    auto sorted = result_like(self, keys, shaped_like(self, keys));
    layout wanted = shaped_like(self, values);
    if (values->tensor.rank > keys->tensor.rank) /* a value's own axes must be the innermost */
        layout_follow(&wanted, nullptr, 0);
    auto moved = result_like(self, values, wanted);
    return RUN(self, lf_sort_pairs(self->context, &keys->tensor, &values->tensor, sorted, moved,
                                   &options));
}
