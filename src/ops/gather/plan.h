/* A checked and normalised gather or scatter, as every back end receives it.
 *
 * Both move items between a *table*, which the indices point into, and a *list*, which has an item
 * for each index. A gather reads the table and a scatter writes it. */
#pragma once

#include "core/axes.h"
#include "ops/gather/count.h"

#include <lanefold/operator.h>

/* Which operand a stride belongs to. An index's place is its row-major number among the indices. */
enum { LF_LIST, LF_TABLE, LF_INDICES, LF_PLACE };

/* Terms of a float fold. Part of the order of float operations, and so never tuned. */
enum { LF_FOLD_LEVELS = 8, LF_FOLD_TERMS = 1 << LF_FOLD_LEVELS };

typedef enum lf_index_kind { LF_GATHER, LF_SCATTER, LF_SCATTER_REDUCE } lf_index_kind;

/* Strides are in bytes. The list has at least one item. */
typedef struct lf_index_plan {
    lf_index_kind kind;
    lf_operator op; /* for bool, one of and, or and xor */
    lf_type type;
    uint32_t item_size;
    bool wide;    /* the indices are i64 */
    bool lenient; /* a bad index is no error */
    bool replace;
    uint64_t fill; /* the item that a bad index gathers, repeated */
    char *list, *table;
    const char *indices;
    const char *low, *high; /* the bytes that may be read: of the table or else of the list */
    int64_t length, step;   /* of the table's indexed axis; the length may be 0 */
    /* The list's axes. Lines have indices of their own, and the items of a slice share one. */
    lf_axis along; /* the table's stride is 0 */
    lf_axes lines, slice;
    int64_t line_count, slice_items;
    lf_segments count; /* of the steps along the one line */
} lf_index_plan;

/* The plan of checked operands, but for its kind and options. The indices' axes stand for the
 * list's from `first` on, and those of them up to `end` for the table's `axis`. */
typedef struct lf_index_operands {
    lf_view list, table, indices;
    int32_t axis, first, end;
} lf_index_operands;
void lf_index_lay_out(const lf_index_operands *given, lf_index_plan *plan);

/* Loops are nested by this, the least innermost. */
LF_INLINE int64_t lf_index_spacing(const lf_axis *axis) {
    const int64_t *strides = axis->strides;
    return strides[LF_LIST]
               ? lf_spacing(strides[LF_LIST])
               : LF_MINIMUM(lf_spacing(strides[LF_INDICES]), lf_spacing(strides[LF_TABLE]));
}

/* The innermost of the lines' axes and the slice's first `slice_axes`. Gives the rest too. */
lf_axis lf_index_across(const lf_index_plan *plan, int32_t slice_axes, lf_axes *others);

/* Whether `along` is nested inside such an axis. */
bool lf_index_is_inner(const lf_index_plan *plan, const lf_axis *across);

/* The bytes of a slice's innermost axis if it is dense in the list and the table, or else of one
 * item; and the largest power of two up to `most` that divides them and each such row's address. */
typedef struct lf_index_row {
    int64_t bytes;
    uint32_t unit;
} lf_index_row;
lf_index_row lf_index_row_of(const lf_index_plan *plan, uint32_t most);

/* Counts that row in `count` pieces, which are `size` bytes apart. */
void lf_index_cut_row(lf_index_plan *plan, int64_t count, int64_t size);

/* Operators share code. An item's bits are flipped going in and coming out, and then min is max,
 * and is or, and signed integers are unsigned. A mean is a sum, and a plain scatter is LF_LAST. */
typedef struct lf_index_rule {
    lf_operator op;
    lf_type type; /* a float type or bool in arithmetic, and else an unsigned one */
    uint64_t flip;
    uint64_t identity; /* as an item */
    bool replace, mean;
} lf_index_rule;
#define LF_LAST LF_ARGMAX
lf_index_rule lf_index_rule_of(const lf_index_plan *plan);

/* Finds the first bad index among those that the host can read, and fails with its message. */
lf_status lf_index_explain(const lf_index_plan *plan);

/* Each of these honours a dry run. On the CPU the count has been checked, and is the length of
 * `along`. */
lf_status lf_index_reference(lf_context *context, const lf_index_plan *plan);
lf_status lf_index_cpu(lf_context *context, const lf_index_plan *plan);
lf_status lf_index_gpu(lf_context *context, const lf_index_plan *plan);
