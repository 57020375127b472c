/* A sort as one step of another operation, which has begun the call. */
#pragma once

#include "ops/sort/plan.h"

#include <lanefold/sort.h>

/* Checks, plans and runs. The operands are numbered as in the plan; one with no name is absent. */
lf_status lf_sort_operands(lf_context *context, lf_payload payload,
                           const lf_tensor *const tensors[LF_MOST_OPERANDS],
                           const char *const names[LF_MOST_OPERANDS],
                           const lf_sort_options *wanted);
