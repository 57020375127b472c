#include "ops/quantize/gpu/along/launch.h"

static const char *const kernel_names[] = {
    [LF_ALONG_DENSE] = "quantize_dense",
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

int32_t lf_bytes_ahead(const lf_processor *processor, bool backwards) {
    return processor->info.units * LF_PREFETCH_AHEAD_BYTES * (backwards ? -1 : 1);
}
