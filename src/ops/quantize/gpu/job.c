#include "ops/quantize/gpu/job.h"

static const char *const kernel_names[] = {

    [LF_QUANTIZE_PIECES] = "quantize_pieces",
    [LF_QUANTIZE_PEAKS] = "quantize_peaks",
    [LF_DEQUANTIZE_PIECES] = "dequantize_pieces",
};

static lf_module module = {"quantize_blocks_f32", kernel_names};

lf_status lf_quantize_launch(lf_context *context, lf_quantize_kernel kernel, int64_t blocks,
                             int64_t shared_bytes, const void *arguments, size_t bytes) {
    return lf_launch(context, &module, (int)kernel,
                     (lf_grid){blocks, LF_BLOCK, (int32_t)shared_bytes}, arguments, bytes);
}

lf_count lf_count_of(int64_t value) {
    return (lf_count){value, lf_divisor_for((uint32_t)LF_MINIMUM(value, 1LL << 31))};
}

void lf_quantize_job_start(const lf_quantize_plan *plan, lf_quantize_job *job) {
    lf_axes *rows = &job->plan.rows;
    job->plan = *plan;
    job->sheet = rows->axes[--rows->count];
    for (int32_t i = 0; i < rows->count; i++)
        job->lengths[i] = lf_count_of(rows->axes[i].length);
    job->bands = lf_count_of(job->sheet.length);
    job->teams = LF_BLOCK;
    job->bits = lf_stored_bits(plan->value_type);
    job->coder = lf_coder_for(lf_unpadded(plan->value_type), plan->rounding, true);
    lf_quantize_job_cut(job, 1, 1, plan->block);
}

void lf_quantize_job_cut(lf_quantize_job *job, int64_t blocks, int64_t parts, int64_t items) {
    job->unit_blocks = blocks;
    job->unit_items = items;
    job->parts = lf_count_of(parts);
    job->units = lf_count_of(lf_divide_up(job->plan.blocks, blocks) * parts);
    job->total = job->plan.row_count * job->units.value;
}

int64_t lf_row_strides(const lf_quantize_job *job, int operand) {
    int64_t all = job->sheet.strides[operand];
    for (int32_t i = 0; i < job->plan.rows.count; i++)
        all |= job->plan.rows.axes[i].strides[operand];
    return all;
}
