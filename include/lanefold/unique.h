/* Distinct keys, and runs of equal ones. docs/unique.md defines every result.
 *
 * Keys are equal as in a sort: all NaNs are one value, and -0 equals +0. The first of equal keys
 * stands for them all, and keeps its bits. Inputs and outputs follow the rules of select.h. */
#ifndef LANEFOLD_UNIQUE_H
#define LANEFOLD_UNIQUE_H

#include "context.h"
#include "tensor.h"

typedef struct lf_unique_options {
    size_t size;            /* sizeof(lf_unique_options) */
    const lf_tensor *count; /* takes only the first `count` of 1-D keys; one i32 or i64 */
} lf_unique_options;

/* Keeps the first key of each run of equal neighbours. */
LF_API lf_status lf_unique_neighbours(lf_context *context, const lf_tensor *keys,
                                      const lf_tensor *unique, const lf_tensor *unique_count,
                                      const lf_unique_options *options);

/* The same, with that key's value. The values have the keys' shape, which further axes may follow:
 * so a value has any width. */
LF_API lf_status lf_unique_by_key(lf_context *context, const lf_tensor *keys,
                                  const lf_tensor *values, const lf_tensor *unique_keys,
                                  const lf_tensor *unique_values, const lf_tensor *unique_count,
                                  const lf_unique_options *options);

/* Gives each run's key and length. Run r is the keys from offsets[r] up to offsets[r + 1], so there
 * is one more offset than there are runs. */
LF_API lf_status lf_run_length_encode(lf_context *context, const lf_tensor *keys,
                                      const lf_tensor *unique, const lf_tensor *lengths,
                                      const lf_tensor *offsets, const lf_tensor *run_count,
                                      const lf_unique_options *options);

/* Gives the distinct keys in rising order, as NumPy's unique does; the row-major index of each
 * one's first occurrence; and how often each occurs. `inverse` has the keys' shape, and gets the
 * place that each key has in `unique`. */
LF_API lf_status lf_unique(lf_context *context, const lf_tensor *keys, const lf_tensor *unique,
                           const lf_tensor *indices, const lf_tensor *inverse,
                           const lf_tensor *counts, const lf_tensor *unique_count,
                           const lf_unique_options *options);

#endif
