/* Where a sort on the CPU starts. */
#include "core/error.h"
#include "ops/sort/cpu/job.h"

lf_sort_span lf_sort_line(const lf_sort_plan *plan, lf_offsets at) {
    char *data[] = {[LF_KEYS] = (char *)plan->keys,
                    [LF_SORTED_KEYS] = plan->sorted_keys,
                    [LF_VALUES] = (char *)plan->values,
                    [LF_SORTED_VALUES] = plan->sorted_values};
    lf_sort_column columns[LF_MOST_OPERANDS];
    for (int i = 0; i < LF_MOST_OPERANDS; i++)
        columns[i] = (lf_sort_column){data[i] ? data[i] + at.of[i] : nullptr,
                                      plan->along.length == 1 ? plan->lines.axes[0].strides[i]
                                                              : plan->along.strides[i]};
    return (lf_sort_span){{columns[LF_KEYS], columns[LF_VALUES]},
                          {columns[LF_SORTED_KEYS], columns[LF_SORTED_VALUES]},
                          plan->along.length};
}

bool lf_sort_lines_follow(const lf_sort_plan *plan) {
    bool follow = plan->lines.count == 1;
    for (int i = 0; i < LF_MOST_OPERANDS && plan->along.length > 1; i++)
        follow &= plan->lines.axes[0].strides[i] == plan->along.length * plan->along.strides[i];
    return follow;
}

lf_status lf_sort_cpu(lf_context *context, const lf_sort_plan *plan) {
    lf_sort_job job;
    lf_team team;
    LF_TRY(lf_sort_job_make(context, plan, &job, &team));
    if (context->dry_run)
        return LF_OK;
    if (plan->segments.offsets)
        return lf_sort_segments(&job, &team);
    lf_sort_lines(&job, &team);
    return LF_OK;
}
