/* Checked operations by key, as every back end receives them. Strides are in bytes. */
#pragma once

#include "ops/common/mask.h"
#include "ops/common/segments.h"
#include "ops/reduce/rule.h"
#include "ops/scan/plan.h"
#include "ops/sort/order.h"

typedef struct lf_column {
    char *data; /* null for an output that is not wanted */
    int64_t stride;
} lf_column;

typedef struct lf_keyed_input {
    lf_sort_order order;
    uint32_t key_size;
    lf_column keys, values;
    const char *values_low, *values_high; /* the bytes that may be read */
    lf_flags valid;
    int64_t items;
    lf_segments count; /* its `offsets` are null if there is none */
} lf_keyed_input;

typedef struct lf_keyed_reduction {
    lf_keyed_input input;
    lf_reduce_rule rule;
    lf_variant variant;
    lf_column unique, output;
    int64_t capacity; /* of each of those */
    char *run_count;
    uint32_t run_count_size;
} lf_keyed_reduction;

typedef struct lf_keyed_scan {
    lf_keyed_input input;
    lf_scan_rule rule;
    lf_variant variant;
    lf_column output;
    uint64_t filler; /* the bits of a value that stands in for a null */
    bool reverse;
} lf_keyed_scan;

/* Each of these honours a dry run. */
lf_status lf_reduce_by_key_gpu(lf_context *context, const lf_keyed_reduction *keyed);
lf_status lf_scan_by_key_gpu(lf_context *context, const lf_keyed_scan *keyed);
