/* lanefold.merge, merge_pairs and searchsorted */
#include "request.h"

#define MERGE_DOC                                                                                  \
    "descending    both runs, and the result, have the largest key first\n"                        \
    "first_count   merge so many keys of the first run, with this on their device; the rest of\n"  \
    "              out is left alone, and the rest of a new array is 0\n"                          \
    "second_count  the same for the second\n"

const char merge_doc[] =
    "merge($module, first, second, descending=False, *, first_count=None, second_count=None, "
    "out=None)\n--\n\n"
    "Merge two sorted 1-D arrays of one type. Of equal keys, those of the first come "
    "first.\n\n" MERGE_DOC "out           the array to write";

const char merge_pairs_doc[] =
    "merge_pairs($module, first_keys, first_values, second_keys, second_values, descending=False, "
    "*, first_count=None, second_count=None, out=None)\n--\n\n"
    "Merge keys as lanefold.merge does, and return (keys, values in the same order).\n\n" MERGE_DOC
    "out           a tuple of the two arrays to write";

const char searchsorted_doc[] =
    "searchsorted($module, keys, queries, side='left', *, axis=-1, descending=False, count=None, "
    "query_count=None, dtype=None, out=None)\n--\n\n"
    "Return, for each query, how many of the sorted keys come before it.\n\n"
    "keys         1-D, or of the queries' shape but for the axis: then each row has its own\n"
    "queries      an array of the keys' type, or a number or list, which is rounded to it\n"
    "side         'right' also counts the keys that equal the query\n"
    "descending   the keys have the largest first\n"
    "count        search keys[:count], with count on their device\n"
    "query_count  answer queries[:query_count]; the rest of a new array is 0\n"
    "dtype        'i32' or 'i64', which is the default\n"
    "out          the array to write";

static lf_merge_options read_options(request *self) {
    return (lf_merge_options){sizeof(lf_merge_options), flag(self, DESCENDING, false),
                              optional(self, FIRST_COUNT), optional(self, SECOND_COUNT)};
}

static const lf_tensor *merged(request *self, const array *first, const array *second) {
    layout wanted = rows_like(first, 1, leading_items(first, 1) + leading_items(second, 1));
    wanted.zeroed = has(self, FIRST_COUNT) || has(self, SECOND_COUNT);
    return result_like(self, first, wanted);
}

FUNCTION(merge) {
    const array *first = operand(self, FIRST), *second = operand(self, SECOND);
    lf_merge_options options = read_options(self);
    auto keys = merged(self, first, second);
    return RUN(self,
               lf_merge(self->context, &first->tensor, &second->tensor, keys, nullptr, &options));
}

FUNCTION(merge_pairs) {
    const array *first = operand(self, FIRST_KEYS), *first_values = operand(self, FIRST_VALUES);
    const array *second = operand(self, SECOND_KEYS), *second_values = operand(self, SECOND_VALUES);
    lf_merge_options options = read_options(self);
    auto keys = merged(self, first, second);
    auto values = merged(self, first_values, second_values);
    return RUN(self,
               lf_merge_pairs(self->context, &first->tensor, &first_values->tensor, &second->tensor,
                              &second_values->tensor, keys, values, nullptr, &options));
}

FUNCTION(searchsorted) {
    const array *keys = operand(self, KEYS), *queries = operand_or_number(self, QUERIES, keys);
    lf_search_options options = {sizeof options, axis_of(self, AXIS, -1),
                                 flag(self, DESCENDING, false), optional(self, COUNT),
                                 optional(self, QUERY_COUNT)};
    bool right = false;
    (void)STEP(self, read_either(self->values[SIDE], "side", "left", "right", &right));
    layout wanted = shaped_like(self, queries);
    wanted.zeroed = has(self, QUERY_COUNT);
    auto indices = result_of_type(self, LF_I64, wanted);
    return RUN(self, (right ? lf_upper_bound : lf_lower_bound)(
                         self->context, &keys->tensor, &queries->tensor, indices, &options));
}
