#include "ops/quantize/gpu/along/launch.h"

static const char *const kernel_names[] = {
    [LF_ALONG_DENSE] = "quantize_dense",
    [LF_ALONG_RAGGED] = "quantize_ragged",
    [LF_ALONG_RUNS] = "quantize_runs",
};

static lf_module module = {"quantize_along_scaled_f32", kernel_names};

lf_status lf_along_launch(lf_context *context, lf_along_kernel kernel, int64_t blocks,
                          int64_t shared_bytes, const void *arguments, size_t bytes) {
    return lf_launch(context, &module, (int)kernel,
                     (lf_grid){blocks, LF_BLOCK, (int32_t)shared_bytes}, arguments, bytes);
}

bool lf_has_dense_scales(const lf_quantize_plan *plan) {
    bool dense = plan->blocks == 1 || plan->along.strides[LF_SCALES] == 1;
    int64_t span = plan->blocks;
    for (const lf_axis *axis = plan->rows.axes + plan->rows.count; axis-- > plan->rows.axes;) {
        dense &= axis->length == 1 || axis->strides[LF_SCALES] == span;
        span *= axis->length;
    }
    return dense && !plan->padded_columns;
}

bool lf_pads_scales(const lf_quantize_plan *plan) {
    return plan->finds_scales && lf_tiled_bytes(plan) > plan->row_count * plan->blocks;
}

bool lf_continues(const lf_axis *outer, const lf_axis *inner) {
    bool flat = true;
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        flat &= operand == LF_SCALES ||
                outer->strides[operand] == inner->length * inner->strides[operand];
    return flat;
}

void lf_start_nest(const lf_quantize_plan *plan, lf_quantize_job *job, lf_sheet_axes *nest) {
    lf_quantize_job_start(plan, job);
    lf_axes *rows = &job->plan.rows;
    int64_t length = job->sheet.length;
    for (nest->count = 0; rows->count > 0; nest->count++, rows->count--) {
        const lf_axis *outer = &rows->axes[rows->count - 1];
        if (!lf_continues(outer, &job->sheet) || outer->length * job->sheet.length > INT32_MAX)
            break;
        nest->axes[nest->count].length = lf_divisor_for((uint32_t)length);
        nest->axes[nest->count].stride = job->sheet.strides[LF_SCALES];
        length = outer->length;
        job->sheet.length *= length;
        job->sheet.strides[LF_SCALES] = outer->strides[LF_SCALES];
    }
}
