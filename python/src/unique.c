/* lanefold.unique, unique_neighbours, unique_by_key, run_length_encode and run_length_decode */
#include "request.h"

#define EQUALITY_DOC "Items are taken in row-major order. All NaNs are equal, and -0 equals +0.\n\n"
#define DTYPE_DOC "dtype    of indices and counts: 'i32' or 'i64', which is the default\n"

const char unique_doc[] =
    "unique($module, x, return_index=False, return_inverse=False, return_counts=False, *, "
    "count=None, dtype=None, wait=True, out=None)\n--\n\n"
    "Return the distinct items of x in rising order, as numpy.unique does.\n\n" EQUALITY_DOC
    "return_index    also return where each first occurs\n"
    "return_inverse  also return, in x's shape, the place of each item in the result\n"
    "return_counts   also return how often each occurs\n" COUNT_DOC DTYPE_DOC WAIT_DOC;

const char unique_neighbours_doc[] =
    "unique_neighbours($module, x, *, count=None, wait=True, out=None)\n--\n\n"
    "Return the first item of each run of equal neighbours.\n\n" EQUALITY_DOC COUNT_DOC WAIT_DOC;

const char unique_by_key_doc[] =
    "unique_by_key($module, keys, values, *, count=None, wait=True, out=None)\n--\n\n"
    "Return (keys, values) of the first item of each run of equal keys.\n\n" EQUALITY_DOC
    "values   of the keys' shape, which further axes may follow\n" COUNT_DOC WAIT_DOC;

const char run_length_encode_doc[] =
    "run_length_encode($module, x, *, return_offsets=False, count=None, dtype=None, wait=True, "
    "out=None)\n--\n\n"
    "Return (items, lengths) of the runs of equal neighbours.\n\n" EQUALITY_DOC
    "return_offsets  also return where each run starts, and then where the last ends\n" COUNT_DOC
        DTYPE_DOC WAIT_DOC;

const char run_length_decode_doc[] =
    "run_length_decode($module, values, lengths, *, length=None, count=None, wait=True, "
    "out=None)\n--\n\n"
    "Return each of the values so many times, as numpy.repeat does along axis 0.\n\n"
    "length   the capacity of a new result; a call that does not wait needs this or out\n" COUNT_DOC
        WAIT_DOC;

static lf_unique_options read_options(request *self) {
    return (lf_unique_options){sizeof(lf_unique_options), optional(self, COUNT)};
}

/* Null unless the flag asks for it. */
static const lf_tensor *indices_if(request *self, parameter id, int64_t runs, int64_t extra) {
    return flag(self, id, false) ? counted_of_type(self, LF_I64, line_of(runs + extra), extra)
                                 : nullptr;
}

FUNCTION(unique) {
    const array *keys = operand(self, X);
    lf_unique_options options = read_options(self);
    int64_t items = array_items(keys);
    auto distinct = counted_like(self, keys, line_of(items));
    auto indices = indices_if(self, RETURN_INDEX, items, 0);
    auto inverse = flag(self, RETURN_INVERSE, false)
                       ? result_of_type(self, LF_I64, shaped_like(self, keys))
                       : nullptr;
    auto counts = indices_if(self, RETURN_COUNTS, items, 0);
    auto found = result_count(self, 1);
    return RUN(self, lf_unique(self->context, &keys->tensor, distinct, indices, inverse, counts,
                               found, &options));
}

FUNCTION(unique_neighbours) {
    const array *keys = operand(self, X);
    lf_unique_options options = read_options(self);
    auto firsts = counted_like(self, keys, line_of(array_items(keys)));
    auto runs = result_count(self, 1);
    return RUN(self, lf_unique_neighbours(self->context, &keys->tensor, firsts, runs, &options));
}

FUNCTION(unique_by_key) {
    const array *keys = operand(self, KEYS), *values = operand(self, VALUES);
    lf_unique_options options = read_options(self);
    int64_t items = array_items(keys);
    auto firsts = counted_like(self, keys, line_of(items));
    auto kept = counted_like(self, values, rows_like(values, keys->tensor.rank, items));
    auto runs = result_count(self, 1);
    return RUN(self, lf_unique_by_key(self->context, &keys->tensor, &values->tensor, firsts, kept,
                                      runs, &options));
}

FUNCTION(run_length_encode) {
    const array *keys = operand(self, X);
    lf_unique_options options = read_options(self);
    int64_t items = array_items(keys);
    auto firsts = counted_like(self, keys, line_of(items));
    auto lengths = counted_of_type(self, LF_I64, line_of(items), 0);
    auto offsets = indices_if(self, RETURN_OFFSETS, items, 1);
    auto runs = result_count(self, 1);
    return RUN(self, lf_run_length_encode(self->context, &keys->tensor, firsts, lengths, offsets,
                                          runs, &options));
}

/* Without a capacity, a first call finds the total, and then the second need not wait. */
FUNCTION(run_length_decode) {
    const array *values = operand(self, VALUES), *lengths = operand(self, LENGTHS);
    lf_decode_options options = {sizeof options, optional(self, COUNT)};
    int64_t length = length_of(self, NEW_LENGTH);
    bool measures = !has(self, NEW_LENGTH) && !has_out(self);
    if (measures && !flag(self, WAIT, true))
        (void)STEP(self, RAISE(PyExc_TypeError, "wait=False needs length or out"));
    if (measures) {
        const array *sum = device_words(self, LF_I64, 1);
        if (AWAIT(self, sum,
                  lf_run_length_decode(self->context, &values->tensor, &lengths->tensor, nullptr,
                                       &sum->tensor, &options)))
            length = self->words[0];
    }
    auto output =
        (measures ? result_like : counted_like)(self, values, rows_like(values, 1, length));
    auto total = measures ? nullptr : result_count(self, 1);
    return RUN(self, lf_run_length_decode(self->context, &values->tensor, &lengths->tensor, output,
                                          total, &options));
}
