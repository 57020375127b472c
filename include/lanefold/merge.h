/* Merges and searches of sorted keys. docs/merge.md defines every result.
 *
 * Keys have the types and the order of sort.h. If they are not sorted, the results are unspecified,
 * but nothing is accessed out of bounds. No output may overlap another operand. */
#ifndef LANEFOLD_MERGE_H
#define LANEFOLD_MERGE_H

#include "context.h"
#include "tensor.h"

typedef struct lf_merge_options {
    size_t size;     /* sizeof(lf_merge_options) */
    bool descending; /* the order of both runs, and of the result */
    /* Merges only so many keys of that run, and leaves the rest of each output alone. Each is one
     * i32 or i64, which stays on the device. */
    const lf_tensor *first_count, *second_count;
} lf_merge_options;

/* Merges two 1-D runs of one type into `merged`, which is as long as both. Of equal keys, those of
 * `first` come first. `merged_count`, one i32 or i64, gets the number of keys; it may be null. */
LF_API lf_status lf_merge(lf_context *context, const lf_tensor *first, const lf_tensor *second,
                          const lf_tensor *merged, const lf_tensor *merged_count,
                          const lf_merge_options *options);

/* Each value moves with its key, and has any width, as in lf_sort_pairs. `merged_keys` may be null.
 */
LF_API lf_status lf_merge_pairs(lf_context *context, const lf_tensor *first_keys,
                                const lf_tensor *first_values, const lf_tensor *second_keys,
                                const lf_tensor *second_values, const lf_tensor *merged_keys,
                                const lf_tensor *merged_values, const lf_tensor *merged_count,
                                const lf_merge_options *options);

typedef struct lf_search_options {
    size_t size;     /* sizeof(lf_search_options) */
    int32_t axis;    /* along which the keys are sorted; negative from the end; default: 0 */
    bool descending; /* the order of the keys */
    /* Searches the first `count` of 1-D keys. One i32 or i64, which stays on the device. */
    const lf_tensor *count;
    /* Likewise for 1-D queries; leaves the rest of the indices alone. */
    const lf_tensor *query_count;
} lf_search_options;

/* Gives each query the number of keys that come before it, as i32 or i64 in the queries' shape.
 * 1-D keys serve queries of any shape. Otherwise both have one shape but for the axis, and each
 * line of keys serves its own line of queries. Both have one type. */
LF_API lf_status lf_lower_bound(lf_context *context, const lf_tensor *sorted,
                                const lf_tensor *queries, const lf_tensor *indices,
                                const lf_search_options *options);

/* The same, but counts the keys that equal the query too. */
LF_API lf_status lf_upper_bound(lf_context *context, const lf_tensor *sorted,
                                const lf_tensor *queries, const lf_tensor *indices,
                                const lf_search_options *options);

#endif
