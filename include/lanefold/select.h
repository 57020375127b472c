/* Selection and stable partition. docs/select.md defines every result.
 *
 * Inputs have any rank and strides, and are taken in row-major order. An output's first axis is its
 * capacity: what it does not need is left alone. Indices and counts are i32 or i64, and stay on the
 * device. Any output may be null, and none may overlap another operand. */
#ifndef LANEFOLD_SELECT_H
#define LANEFOLD_SELECT_H

#include "context.h"
#include "mask.h"

typedef struct lf_select_options {
    size_t size; /* sizeof(lf_select_options) */
    /* Comparisons read this in place of the items: "the rows where price > 5". */
    const lf_tensor *compared;
    lf_mask valid;          /* an item whose flag is clear is null, and passes no condition */
    const lf_tensor *count; /* takes only the first `count` of 1-D items; one i32 or i64 */
} lf_select_options;

/* Keeps the items that pass, and gives the row-major index that each had.
 *
 * The items' shape starts with that of a mask of bytes, or of `compared`. Any further axes belong
 * to one item, and follow the first axis of `selected`: so an item has any width. */
LF_API lf_status lf_select(lf_context *context, const lf_tensor *items,
                           const lf_condition *condition, const lf_tensor *selected,
                           const lf_tensor *indices, const lf_tensor *selected_count,
                           const lf_select_options *options);

/* An item goes to the part of the first of 1 or 2 conditions that it passes, or else to the last.
 * `parts` and `counts` have one entry more than there are conditions. If all the parts are one
 * tensor, they follow each other in it. */
LF_API lf_status lf_partition(lf_context *context, const lf_tensor *items,
                              const lf_condition *conditions, int32_t condition_count,
                              const lf_tensor *const *parts, const lf_tensor *counts,
                              const lf_select_options *options);

/* Finds the items that are not zero. 1-D `indices` get row-major indices, and those of shape
 * (capacity, rank) get coordinates, as from NumPy's argwhere. There is no option `compared`. */
LF_API lf_status lf_nonzero(lf_context *context, const lf_tensor *items, const lf_tensor *indices,
                            const lf_tensor *nonzero_count, const lf_select_options *options);

#endif
