#include "ops/quantize/gpu/job.h"

static const char *const kernel_names[] = {
    [LF_QUANTIZE_HELD] = "quantize_held",         [LF_QUANTIZE_RUNS] = "quantize_runs",
    [LF_QUANTIZE_PIECES] = "quantize_pieces",     [LF_QUANTIZE_PEAKS] = "quantize_peaks",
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

static float power_of_two(int32_t exponent) {
    return lf_f32_from_bits(exponent > -127 ? (uint32_t)(exponent + 127) << 23
                                            : 1U << (exponent + 149));
}

static lf_coder coder_for(lf_type values) {
    bool integer = lf_type_is_integer(values);
    /* With this bias, the subnormals are the integers up to 127. */
    lf_format format =
        integer ? (lf_format){.fraction_bits = 7, .bias = -6U} : lf_format_of(values);
    int32_t bias = (int32_t)format.bias;
    return (lf_coder){
        .format = format,
        .floor = 1.5F * power_of_two(1 - bias),
        .lift = power_of_two(23 - (int32_t)format.fraction_bits),
        .drop = power_of_two(bias - 127),
        .signs = format.nan == format.sign ? 0 : format.sign * 0x01010101,
        .sign_shift = 8 - lf_code_bits(values),
        .flip = integer ? (uint32_t)lf_code_mask(values) : format.sign,
        .add = integer,
    };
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
    job->coder = coder_for(plan->value_type);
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
