/* The ways in which a GPU carries out a plan. Each honours a dry run. */
#pragma once

#include "ops/gather/plan.h"

/* A gather. With `winners`, a bad index leaves its slice of the list alone. */
lf_status lf_gpu_move(lf_context *context, const lf_index_plan *given, bool winners);

/* Whether the operator and type of a scatter have atomics whose order does not show. */
bool lf_gpu_can_combine(const lf_index_plan *plan);
lf_status lf_gpu_combine(lf_context *context, const lf_index_plan *plan);

/* Sets each item of a dense table of i32 or i64 to the last step that names it, or to -1. */
lf_status lf_gpu_find_winners(lf_context *context, const lf_index_plan *plan);

/* A plain scatter of single items whose lines fit shared memory, and are many or short. Else
 * `taken` stays false. */
lf_status lf_gpu_stage_winners(lf_context *context, const lf_index_plan *plan, bool *taken);

/* Any operator, where lines fit shared memory, and are many or short. Else `taken` stays false. */
lf_status lf_gpu_tally(lf_context *context, const lf_index_plan *plan, bool *taken);

/* Any scatter, by a sort of its indices. */
lf_status lf_gpu_fold(lf_context *context, const lf_index_plan *plan);
