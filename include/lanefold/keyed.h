/* Reductions and scans by key. docs/keyed.md defines every result.
 *
 * Keys and values are 1-D, and of one length. A run of equal neighbouring keys is a segment. Keys
 * are equal as in a sort: all NaNs are, and -0 equals +0. */
#ifndef LANEFOLD_KEYED_H
#define LANEFOLD_KEYED_H

#include "context.h"
#include "mask.h"
#include "reduce.h"

/* Each field is as in lf_reduce_options. */
typedef struct lf_reduce_by_key_options {
    size_t size;            /* sizeof(lf_reduce_by_key_options) */
    const lf_tensor *count; /* takes the first `count` items alone; it stays on the device */
    lf_mask valid;          /* of the values; a null's key still counts */
    lf_nan_policy nan;
    lf_type accumulator;
    double ddof;
} lf_reduce_by_key_options;

/* Gives each run's first key and its reduction, and the number of runs: one i32 or i64 on the
 * device. `unique` and `run_count` may be null. `unique` and `output` have one length, which may be
 * less than the input's, and keep their items past the last run. No output may overlap anything. */
LF_API lf_status lf_reduce_by_key(lf_context *context, lf_operator op, const lf_tensor *keys,
                                  const lf_tensor *values, const lf_tensor *unique,
                                  const lf_tensor *output, const lf_tensor *run_count,
                                  const lf_reduce_by_key_options *options);

/* Each field but `valid` is as in lf_scan_options. */
typedef struct lf_scan_by_key_options {
    size_t size;            /* sizeof(lf_scan_by_key_options) */
    const lf_tensor *count; /* takes the first `count` items alone; it stays on the device */
    lf_mask valid;          /* a null adds nothing, and still gets an output */
    const void *initial;
    bool exclusive;
    bool reverse;
} lf_scan_by_key_options;

/* Scans each run. The output may be the values' own items (in place); other overlap is refused. */
LF_API lf_status lf_scan_by_key(lf_context *context, lf_operator op, const lf_tensor *keys,
                                const lf_tensor *values, const lf_tensor *output,
                                const lf_scan_by_key_options *options);

#endif
