/* A cast as one step of another operation, which has begun the call. So a fault that a kernel
 * reports meanwhile cannot stop that operation halfway. */
#pragma once

#include <lanefold/cast.h>

lf_status lf_cast_operands(lf_context *context, const lf_tensor *input_tensor,
                           const lf_tensor *output_tensor, const lf_cast_options *given);
