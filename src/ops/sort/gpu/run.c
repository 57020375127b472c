/* Chooses the GPU's sort of a plan. */
#include "core/error.h"
#include "ops/sort/gpu/radix/radix.h"
#include "ops/sort/gpu/rows/rows.h"
#include "ops/sort/gpu/short/short.h"

static lf_sort_plan line_of(const lf_sort_plan *plan, int64_t index) {
    lf_offsets start = lf_axes_locate(&plan->lines, index);
    lf_sort_plan line = *plan;
    line.lines = (lf_axes){1, {{.length = 1}}};
    line.line_count = 1;
    /* An absent operand's offset is 0. */
    line.keys += start.of[LF_KEYS];
    line.sorted_keys += start.of[LF_SORTED_KEYS];
    line.values += start.of[LF_VALUES];
    line.sorted_values += start.of[LF_SORTED_VALUES];
    return line;
}

lf_status lf_sort_gpu(lf_context *context, const lf_sort_plan *plan) {
    if (lf_short_takes(context->processor, plan))
        return lf_short_sort(context, plan);
    lf_sort_plan line = line_of(plan, 0);
    if (!lf_radix_takes(&line) || (plan->line_count > 1 && !lf_radix_suits_rows(plan)))
        return lf_sort_rows(context, plan);
    for (int64_t index = 0; index < plan->line_count; index++) {
        line = line_of(plan, index);
        LF_TRY(lf_radix_sort(context, &line));
    }
    return LF_OK;
}
