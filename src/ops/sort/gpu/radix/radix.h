/* The GPU's radix sort of one long, dense line. */
#pragma once

#include "ops/sort/plan.h"

bool lf_radix_takes(const lf_sort_plan *plan);

/* Whether lines are so long that, if dense, they had better go one at a time. */
bool lf_radix_suits_rows(const lf_sort_plan *plan);

/* Asks for the call's scratch. */
lf_status lf_radix_sort(lf_context *context, const lf_sort_plan *plan);
