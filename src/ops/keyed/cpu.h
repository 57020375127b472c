/* Operations by key on the CPU, and in its reference: the runs become offsets for a reduction or a
 * scan by segments. The arguments have been checked, and a dry run is honoured. */
#pragma once

#include "ops/keyed/plan.h"

#include <lanefold/keyed.h>

lf_status lf_reduce_by_key_cpu(lf_context *context, const lf_keyed_reduction *plan, lf_operator op,
                               const lf_tensor *keys, const lf_tensor *values,
                               const lf_tensor *unique, const lf_tensor *output,
                               const lf_reduce_by_key_options *options);

lf_status lf_scan_by_key_cpu(lf_context *context, const lf_keyed_scan *plan, lf_operator op,
                             const lf_tensor *keys, const lf_tensor *values,
                             const lf_tensor *output, const lf_scan_by_key_options *options);
