#include "ops/quantize/plan.h"

void lf_plan_per_tensor(lf_quantize_plan *plan, int64_t items) {
    if (items == 0)
        plan->rows = (lf_axes){.count = 1};
    plan->along = plan->rows.axes[--plan->rows.count];
    lf_axes_normalise(&plan->rows);
    plan->per_tensor = true;
    plan->padded_columns = 0;
    plan->block = LF_MAXIMUM(plan->along.length, 1);
    plan->blocks = 1;
    plan->row_count = LF_MAXIMUM(items / plan->block, 1);
}

lf_quantize_plan lf_whole_input(const lf_quantize_plan *plan) {
    lf_quantize_plan whole = *plan;
    lf_axes *axes = &whole.rows;
    axes->axes[axes->count++] = plan->along;
    for (lf_axis *axis = axes->axes; axis < axes->axes + axes->count; axis++)
        *axis = (lf_axis){axis->length, {[LF_WIDE] = axis->strides[LF_WIDE]}};
    int64_t items = plan->row_count * plan->along.length;
    if (items > 0)
        whole.wide += lf_axes_make_forward(axes).of[LF_WIDE] * lf_item_size(plan->wide_type);
    lf_axes_normalise(axes);
    lf_plan_per_tensor(&whole, items);
    return whole;
}

bool lf_runs_along_memory(const lf_quantize_plan *plan) {
    return lf_axis_spacing(&plan->along) <= lf_axis_spacing(&plan->rows.axes[plan->rows.count - 1]);
}
