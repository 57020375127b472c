/* lanefold.select, partition, flatnonzero, argwhere and find_first */
#include "request.h"

#define MASK_DOC                                                                                   \
    "mask     bools or bytes, a Bitmap, or a comparison such as ('>', 0.5), whose number is\n"     \
    "         first rounded to the type of the items\n"
#define VALID_DOC "valid    a mask or Bitmap: an item whose flag is clear passes no test\n"
#define BY_DOC "by       the array that comparisons read in place of x; x's shape starts with its\n"
#define DTYPE_DOC "dtype    of the indices: 'i32' or 'i64', which is the default\n"

const char select_doc[] =
    "select($module, x, mask, *, by=None, return_index=False, valid=None, count=None, dtype=None, "
    "wait=True, out=None)\n--\n\n"
    "Return the items of x that pass, as x[mask] does.\n\n" MASK_DOC BY_DOC
    "return_index  return (items, their row-major indices)\n" VALID_DOC COUNT_DOC DTYPE_DOC
        WAIT_DOC;

const char partition_doc[] =
    "partition($module, x, mask, second=None, *, by=None, valid=None, count=None, wait=True, "
    "out=None)\n--\n\n"
    "Return (the items of x that pass, the rest), each in its order in x.\n\n" MASK_DOC
    "second   another test, which splits the rest in two, for three parts\n" BY_DOC
        VALID_DOC COUNT_DOC
    "wait     False returns at once: (the parts one after the other, an array of their lengths)\n"
    "out      the one array that the parts are views of, or without waiting a tuple of two";

const char flatnonzero_doc[] =
    "flatnonzero($module, x, *, valid=None, count=None, dtype=None, wait=True, out=None)\n--\n\n"
    "Return the row-major indices of the items that are not zero.\n\n" VALID_DOC COUNT_DOC DTYPE_DOC
        WAIT_DOC;

const char argwhere_doc[] =
    "argwhere($module, x, *, valid=None, count=None, dtype=None, wait=True, out=None)\n--\n\n"
    "Return the coordinates of the items that are not zero, a row for each.\n\n" VALID_DOC COUNT_DOC
        DTYPE_DOC WAIT_DOC;

const char find_first_doc[] =
    "find_first($module, x, mask=None, *, count=None, dtype=None, out=None)\n--\n\n"
    "Return the index of the first item of a 1-D x that passes, or its length if none "
    "does.\n\n" MASK_DOC "         None finds the first item that is not zero\n" COUNT_DOC DTYPE_DOC
    "out      the array of rank 0 to write";

static lf_select_options read_options(request *self) {
    return (lf_select_options){sizeof(lf_select_options), optional(self, BY), mask(self, VALID),
                               optional(self, COUNT)};
}

static lf_type compared_type(const array *items, const lf_select_options *options) {
    return options->compared ? options->compared->type : items->tensor.type;
}

/* Room for every item. An item has the axes that the flags or the compared array lack. */
static layout plan(const array *items, const lf_condition *conditions, int32_t count,
                   const lf_select_options *options) {
    int32_t axes = options->compared ? options->compared->rank : items->tensor.rank;
    for (int32_t i = 0; i < count; i++)
        if (conditions[i].mask.flags && !conditions[i].mask.bits)
            axes = conditions[i].mask.flags->rank;
    return rows_like(items, axes, leading_items(items, axes));
}

FUNCTION(select) {
    const array *items = operand(self, X);
    lf_select_options options = read_options(self);
    uint64_t bits;
    lf_condition test = condition(self, MASK, compared_type(items, &options), &bits);
    (void)STEP(self, !options.compared || test.comparison ||
                         RAISE(PyExc_ValueError, "by needs a comparison, not a mask of flags"));
    layout wanted = plan(items, &test, 1, &options);
    auto selected = counted_like(self, items, wanted);
    auto indices = flag(self, RETURN_INDEX, false)
                       ? counted_of_type(self, LF_I64, line_of(wanted.shape[0]), 0)
                       : nullptr;
    auto found = result_count(self, 1);
    return RUN(self,
               lf_select(self->context, &items->tensor, &test, selected, indices, found, &options));
}

FUNCTION(partition) {
    const array *items = operand(self, X);
    lf_select_options options = read_options(self);
    uint64_t bits[2];
    lf_condition tests[2];
    int32_t count = has(self, SECOND) ? 2 : 1;
    for (int32_t i = 0; i < count; i++)
        tests[i] = condition(self, i ? SECOND : MASK, compared_type(items, &options), &bits[i]);
    layout wanted = plan(items, tests, count, &options);
    wanted.zeroed = has(self, COUNT);
    const lf_tensor *whole = result_like(self, items, wanted), *parts[] = {whole, whole, whole};
    auto lengths = result_count(self, count + 1);
    return RUN(self,
               lf_partition(self->context, &items->tensor, tests, count, parts, lengths, &options));
}

static PyObject *find_nonzero(request *self, bool as_coordinates) {
    const array *items = operand(self, X);
    lf_select_options options = read_options(self);
    layout wanted = {.rank = 1 + as_coordinates, .shape = {array_items(items), items->tensor.rank}};
    layout_follow(&wanted, nullptr, 0);
    auto indices = counted_of_type(self, LF_I64, wanted, 0);
    auto found = result_count(self, 1);
    return RUN(self, lf_nonzero(self->context, &items->tensor, indices, found, &options));
}

FUNCTION(flatnonzero) { return find_nonzero(self, false); }

FUNCTION(argwhere) { return find_nonzero(self, true); }

FUNCTION(find_first) {
    const array *items = operand(self, X);
    lf_find_options options = {sizeof options, optional(self, COUNT)};
    uint64_t bits = 0;
    lf_condition test = {.comparison = LF_NOT_EQUAL, .value = &bits};
    if (has(self, MASK))
        test = condition(self, MASK, items->tensor.type, &bits);
    auto index = result_of_type(self, LF_I64, (layout){});
    return RUN(self, lf_find_first(self->context, &items->tensor, &test, index, &options));
}
