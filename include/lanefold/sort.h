/* Stable sorts along an axis or by segments. docs/sort.md defines every result.
 *
 * Keys may have any type but a packed one. NaNs of either sign come last (first when descending),
 * -0 equals +0, and every key keeps its bits. An output has the shape and type of its input, and
 * may be that input's own items (in place); other overlap is refused. */
#ifndef LANEFOLD_SORT_H
#define LANEFOLD_SORT_H

#include "context.h"
#include "tensor.h"

typedef struct lf_sort_options {
    size_t size;     /* sizeof(lf_sort_options) */
    int32_t axis;    /* of the keys; negative from the end; default: 0 */
    bool descending; /* equal keys still keep their order */
    /* Compares integer keys by the bits from begin_bit up to end_bit alone. An end_bit of 0 stands
     * for the key's width. A sign bit in the range still puts negative keys first. */
    int32_t begin_bit, end_bit;
    /* Sorts 1-D keys by segments: segment s is the keys from offsets[s] up to offsets[s + 1].
     * 1-D, i32 or i64, never falling, from 0 to the number of keys. */
    const lf_tensor *offsets;
    /* Sorts the first `count` of 1-D keys, and leaves the rest of each output alone. One i32 or
     * i64, which stays on the device. */
    const lf_tensor *count;
} lf_sort_options;

LF_API lf_status lf_sort(lf_context *context, const lf_tensor *keys, const lf_tensor *sorted,
                         const lf_sort_options *options);

/* Each value moves with its key. The values have the keys' shape, which further axes may follow if
 * they are dense and row-major: so a value has any width. `sorted_keys` may be null. */
LF_API lf_status lf_sort_pairs(lf_context *context, const lf_tensor *keys, const lf_tensor *values,
                               const lf_tensor *sorted_keys, const lf_tensor *sorted_values,
                               const lf_sort_options *options);

/* Gives the place that each sorted key had, as i32 or i64. Places count from the start of the axis,
 * in a segment too. `sorted_keys` may be null. */
LF_API lf_status lf_argsort(lf_context *context, const lf_tensor *keys,
                            const lf_tensor *sorted_keys, const lf_tensor *indices,
                            const lf_sort_options *options);

/* Orders by columns[0], its ties by columns[1], and so on. The columns have one shape, and any
 * types. `descending` has a flag for each, or is null to give all that of the options, which must
 * have no bit range. */
LF_API lf_status lf_argsort_columns(lf_context *context, const lf_tensor *columns,
                                    int32_t column_count, const bool *descending,
                                    const lf_tensor *indices, const lf_sort_options *options);

#endif
