/* A checked and normalised sort, as every back end receives it. */
#pragma once

#include "core/axes.h"
#include "ops/common/segments.h"
#include "ops/sort/order.h"

/* Which operand a stride belongs to. Indices take the place of the sorted values. */
enum { LF_KEYS, LF_SORTED_KEYS, LF_VALUES, LF_SORTED_VALUES };

/* What moves with each key. An index counts from the start of the line, in a segment too. */
typedef enum lf_payload { LF_PAYLOAD_NONE, LF_PAYLOAD_INDICES, LF_PAYLOAD_VALUES } lf_payload;

/* Strides are in bytes. An absent operand is null, and its strides are 0. An output is apart from
 * all other operands, or else has the pointer and strides of its own input. */
typedef struct lf_sort_plan {
    lf_sort_order order;
    lf_type type;      /* of the keys */
    uint32_t key_size; /* 1, 2, 4 or 8 */
    lf_payload payload;
    int64_t value_size; /* 0 with no payload; 4 or 8 for indices; else any positive number */
    /* The largest of 1, 2, 4, 8 and 16 that divides that size and the address of every value. */
    uint32_t value_alignment;
    const char *keys;
    const char *keys_low, *keys_high; /* the bytes that may be read */
    char *sorted_keys;                /* may be null if there is a payload */
    const char *values;
    char *sorted_values;
    /* Strides of any sign, and for inputs 0 too. They are 0 if the length is under 2. It is 0 only
     * with segments, whose offsets must still be checked. */
    lf_axis along;
    lf_axes lines;        /* the other axes; the keys' strides are not negative */
    int64_t line_count;   /* never 0 */
    lf_segments segments; /* of the one line; offsets cover it, and a count need not */
} lf_sort_plan;

/* Checks the keys' type and the bit range. An `end_bit` of 0 stands for the keys' width. */
lf_status lf_sort_order_from(lf_type type, bool descending, int32_t begin_bit, int32_t end_bit,
                             lf_sort_order *order);

/* Each of these honours a dry run. On the CPU they check the offsets first. */
lf_status lf_sort_reference(lf_context *context, const lf_sort_plan *plan);
lf_status lf_sort_cpu(lf_context *context, const lf_sort_plan *plan);
lf_status lf_sort_gpu(lf_context *context, const lf_sort_plan *plan);
