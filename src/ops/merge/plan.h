/* Checked merges and searches, as every back end receives them. For host and device code. */
#pragma once

#include "core/axes.h"
#include "ops/common/operands.h"
#include "ops/sort/order.h"

enum { LF_FIRST_RUN, LF_SECOND_RUN, LF_MERGED, LF_MERGE_LINES };

typedef struct lf_merge_plan {
    lf_sort_order order;
    uint32_t key_size; /* 1, 2, 4 or 8 */
    /* The largest of 1, 2, 4, 8 and 16 that divides the size and the address of every value. */
    uint32_t value_alignment;
    int64_t value_size;           /* 0 with no values */
    lf_line keys[LF_MERGE_LINES]; /* the merged ones may be null */
    lf_line values[LF_MERGE_LINES];
    lf_count counts[LF_MERGE_LINES];
} lf_merge_plan;

/* Which operand a stride belongs to. */
enum { LF_QUERIES, LF_INDICES, LF_LINE_OF_KEYS };

typedef struct lf_search_plan {
    lf_sort_order order;
    uint32_t key_size, index_size;
    bool upper;
    lf_line keys; /* the line of the first query */
    lf_count count;
    const char *queries;
    char *indices;
    lf_count query_count; /* of all of them; one on the device goes with a single axis */
    lf_axes axes;         /* of the queries */
} lf_search_plan;

/* Each of these honours a dry run. Those for the CPU get settled counts, and write none. */
lf_status lf_merge_reference(lf_context *context, const lf_merge_plan *plan);
lf_status lf_merge_cpu(lf_context *context, const lf_merge_plan *plan);
lf_status lf_merge_gpu(lf_context *context, const lf_merge_plan *plan);
lf_status lf_search_reference(lf_context *context, const lf_search_plan *plan);
lf_status lf_search_cpu(lf_context *context, const lf_search_plan *plan);
lf_status lf_search_gpu(lf_context *context, const lf_search_plan *plan);
