/* The GPU's sort of a few short lines, which would each leave all but a warp or two idle. */
#pragma once

#include "backend/context.h"
#include "ops/sort/plan.h"

bool lf_short_takes(const lf_processor *processor, const lf_sort_plan *plan);
lf_status lf_short_sort(lf_context *context, const lf_sort_plan *plan);
