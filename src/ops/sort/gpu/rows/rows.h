/* The GPU's sort of any plan: a kernel sorts tiles in shared memory, and passes of another merge
 * the lines that are longer than that. */
#pragma once

#include "backend/context.h"
#include "ops/sort/plan.h"

/* Asks for the call's scratch. */
lf_status lf_sort_rows(lf_context *context, const lf_sort_plan *plan);
