/* lanefold.gather, scatter, scatter_reduce and copy_ranges */
#include "request.h"

#define ALONG_DOC "along    each row along the axis has its own indices, as in take_along_axis\n"
#define SCATTER_DOC                                                                                \
    "values   in the shape of a gather from x, or one number; a list takes x's type\n" ALONG_DOC   \
    "skip     a bad index, whose values are always left out, is no error\n"                        \
    "count    use indices[:count], with count on their device\n"                                   \
    "out      the array to write; out=x works in place, and copies nothing"

const char gather_doc[] =
    "gather($module, x, indices, axis=0, *, along=False, fill=None, count=None, out=None)\n--\n\n"
    "Return the items of x at the indices along an axis, as numpy.take does.\n\n"
    "axis     None takes x as one row, in row-major order\n" ALONG_DOC
    "fill     what an index gives that is negative or past the axis; without it that is an error\n"
    "count    use indices[:count], with count on their device; the rest of a new array is 0\n"
    "out      the array to write";

const char scatter_doc[] =
    "scatter($module, x, indices, values, axis=0, *, along=False, skip=False, count=None, "
    "out=None)\n--\n\n"
    "Return x with the values put at the indices. The last of equal indices wins.\n\n" SCATTER_DOC;

const char scatter_reduce_doc[] =
    "scatter_reduce($module, x, indices, values, op='sum', axis=0, *, replace=False, along=False, "
    "skip=False, count=None, out=None)\n--\n\n"
    "Return x with the values combined into it at the indices, with the same bits on every run.\n\n"
    "op       sum, prod, min, max, mean, and, or, xor\n"
    "replace  an item of x that gets values takes no part in its own result\n" SCATTER_DOC;

const char copy_ranges_doc[] =
    "copy_ranges($module, x, starts, lengths, out_starts, *, length=None, count=None, "
    "out=None)\n--\n\n"
    "Copy x[starts[r]:][:lengths[r]] to out[out_starts[r]:] for each r, and return out.\n\n"
    "length   that of a new result, which is 0 outside the ranges\n"
    "count    copy the first so many ranges, with count on x's device\n"
    "out      the array to write, in place of length; ranges must not overlap in it";

FUNCTION(gather) {
    array *input = operand(self, X);
    const array *indices = operand(self, INDICES);
    uint64_t fill;
    lf_gather_options options = {sizeof options, axis_or_flatten(self, &input, 0),
                                 flag(self, ALONG, false), .count = optional(self, COUNT)};
    if (has(self, FILL) &&
        STEP(self, read_stored_item(self->values[FILL], "fill", input->tensor.type, &fill)))
        options.fill = &fill;
    layout wanted = {.zeroed = has(self, COUNT)};
    if (!STEP(self, succeeded(lf_gather_shape(&input->tensor, &indices->tensor, &options,
                                              &wanted.rank, wanted.shape))))
        return nullptr;
    layout_follow(&wanted, wanted.rank == input->tensor.rank ? input : nullptr, 0);
    auto output = result_like(self, input, wanted);
    return RUN(self, lf_gather(self->context, &input->tensor, &indices->tensor, output, &options));
}

typedef struct scattering {
    const lf_operator *op; /* null for a plain scatter */
    const lf_tensor *base, *values, *indices, *output;
    lf_scatter_options options;
} scattering;

static lf_status scatter(lf_context *context, const scattering *work) {
    if (work->op)
        return lf_scatter_reduce(context, *work->op, work->values, work->indices, work->output,
                                 &work->options);
    return lf_scatter(context, work->values, work->indices, work->output, &work->options);
}

/* A dry run comes before the copy, so that wrong arguments leave `out` as it was. */
static lf_status copy_and_scatter(lf_context *context, const scattering *work, bool rehearses) {
    lf_status status = LF_OK;
    if (rehearses) {
        lf_context_set_dry_run(context, true);
        status = scatter(context, work);
        lf_context_set_dry_run(context, false);
    }
    if (status == LF_OK)
        status = copy_items(context, work->base, work->output);
    return status == LF_OK ? scatter(context, work) : status;
}

static PyObject *scatter_into(request *self, const lf_operator *op) {
    const array *base = operand(self, X);
    layout wanted = {};
    layout_like(&wanted, base);
    scattering work = {op, &base->tensor, &operand_or_number(self, VALUES, base)->tensor,
                       &operand(self, INDICES)->tensor};
    work.options = (lf_scatter_options){sizeof work.options,        axis_of(self, AXIS, 0),
                                        flag(self, ALONG, false),   flag(self, SKIP, false),
                                        flag(self, REPLACE, false), optional(self, COUNT)};
    work.output = result_like(self, base, wanted);
    if (self->values[OUT] == self->values[X])
        return RUN(self, scatter(self->context, &work));
    return RUN(self, copy_and_scatter(self->context, &work, self->results->is_out));
}

FUNCTION(scatter) { return scatter_into(self, nullptr); }

FUNCTION(scatter_reduce) {
    lf_operator op = LF_SUM;
    return read_operator(self->values[OP], &op) ? scatter_into(self, &op) : nullptr;
}

FUNCTION(copy_ranges) {
    const array *input = operand(self, X), *starts = operand(self, STARTS);
    const array *lengths = operand(self, LENGTHS), *out_starts = operand(self, OUT_STARTS);
    lf_copy_options options = {sizeof options, optional(self, COUNT)};
    (void)STEP(self, has(self, NEW_LENGTH) != has_out(self) ||
                         RAISE(PyExc_TypeError, "copy_ranges() needs either length or out"));
    layout wanted = rows_like(input, 1, length_of(self, NEW_LENGTH));
    wanted.zeroed = true;
    auto output = result_like(self, input, wanted);
    return RUN(self, lf_copy_ranges(self->context, &input->tensor, &starts->tensor,
                                    &lengths->tensor, &out_starts->tensor, output, &options));
}
