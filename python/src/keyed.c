/* lanefold.reduce_by_key and lanefold.scan_by_key */
#include "request.h"

#define VALID_DOC "valid    a mask or Bitmap: a value whose flag is clear takes no part\n"

const char reduce_by_key_doc[] =
    "reduce_by_key($module, keys, values, op='sum', *, dtype=None, nan='propagate', ddof=0, "
    "accumulator=None, valid=None, count=None, wait=True, out=None)\n--\n\n"
    "Reduce the values of each run of equal keys, and return (its key, its result).\n\n"
    "Keys and values are 1-D. After a sort by the keys this is a group-by. op, dtype, nan, ddof\n"
    "and accumulator are those of lanefold.reduce.\n\n" VALID_DOC COUNT_DOC WAIT_DOC;

const char scan_by_key_doc[] =
    "scan_by_key($module, keys, values, op='sum', exclusive=False, reverse=False, *, dtype=None, "
    "initial=None, valid=None, count=None, out=None)\n--\n\n"
    "Scan the values of each run of equal keys.\n\n"
    "Keys and values are 1-D. The other arguments are those of "
    "lanefold.scan.\n\n" VALID_DOC COUNT_DOC "out      the array to write, which may be values";

/* Gives the type that the operator's result has by default. */
static lf_type read_op(request *self, const array *values, lf_operator *op) {
    lf_type type = LF_TYPE_DEFAULT;
    *op = LF_SUM;
    (void)STEP(self, read_operator(self->values[OP], op) &&
                         succeeded(lf_result_type(*op, values->tensor.type, &type)));
    return type;
}

FUNCTION(reduce_by_key) {
    const array *keys = operand(self, KEYS), *values = operand(self, VALUES);
    lf_reduce_by_key_options options = {sizeof options, optional(self, COUNT), mask(self, VALID)};
    (void)STEP(self,
               read_nan_policy(self->values[NAN_POLICY], &options.nan) &&
                   read_type(self->values[ACCUMULATOR], "accumulator", &options.accumulator) &&
                   read_real(self->values[DDOF], "ddof", &options.ddof));
    lf_operator op;
    lf_type type = read_op(self, values, &op);
    /* The two results have one capacity, which either entry of `out` may set. */
    auto firsts = counted_like(self, keys, line_of(out_length(self, 1, array_items(keys))));
    auto results = counted_of_type(self, type, line_of(firsts->rank ? firsts->shape[0] : 0), 0);
    auto runs = result_count(self, 1);
    return RUN(self, lf_reduce_by_key(self->context, op, &keys->tensor, &values->tensor, firsts,
                                      results, runs, &options));
}

FUNCTION(scan_by_key) {
    const array *keys = operand(self, KEYS), *values = operand(self, VALUES);
    lf_scan_by_key_options options = {sizeof options, optional(self, COUNT), mask(self, VALID),
                                      .exclusive = flag(self, EXCLUSIVE, false),
                                      .reverse = flag(self, REVERSE, false)};
    lf_operator op;
    lf_type type = read_op(self, values, &op);
    auto output = result_of_type(self, type, shaped_like(self, values));
    uint64_t initial;
    options.initial = item(self, INITIAL, output->type, &initial);
    return RUN(self,
               lf_scan_by_key(self->context, op, &keys->tensor, &values->tensor, output, &options));
}
