/* Run-length encoding as one step of another operation, which has begun the call. */
#pragma once

#include <lanefold/context.h>

/* As lf_run_length_encode, with its option `count`. Checks, plans and runs, and asks for scratch.
 * Any output may be null. Of `offsets`, only the first run_count + 1 are written. */
lf_status lf_encode_runs(lf_context *context, const lf_tensor *keys, const lf_tensor *count,
                         const lf_tensor *unique, const lf_tensor *lengths,
                         const lf_tensor *offsets, const lf_tensor *run_count);
