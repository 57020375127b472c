/* The GPU's bucket sort, which crosses memory three times. It takes long lines of 4-byte keys, and
 * may give one up on the device, for the radix sort that is queued after it. */
#pragma once

#include "backend/scratch.h"
#include "ops/sort/plan.h"

/* The bytes of its tables, for a plan that the radix sort takes; or 0 if this sort does not. */
int64_t lf_bucket_table_bytes(const lf_processor *processor, const lf_sort_plan *plan);

typedef struct lf_bucket_memory {
    lf_scratch tables;
    uintptr_t sorted_keys; /* scratch, if the plan has none */
    uintptr_t spare_keys, spare_values;
} lf_bucket_memory;

/* The first word of the tables ends as 0 if the line is sorted. If not, the inputs still have their
 * items, with equal keys in their first order. */
lf_status lf_bucket_sort(lf_context *context, const lf_sort_plan *plan, lf_bucket_memory memory);
