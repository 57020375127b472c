/* What the planners of the kernels on boxes share. */
#include "ops/quantize/gpu/box/cut.h"
#include "ops/quantize/tuning.h"

int64_t lf_box_items(const lf_context *context, const lf_quantize_plan *plan, int64_t usual) {
    int64_t share = plan->row_count * plan->along.length / lf_busy_blocks(context->processor);
    return LF_MINIMUM(usual, lf_round_up(share + 1, LF_LEAST_BOX_ITEMS));
}

void lf_nest_add(lf_nest *nest, int64_t extent, lf_spot step) {
    nest->total = LF_MAXIMUM(nest->total, 1);
    if (extent == 1)
        return;
    lf_level *level = &nest->levels[nest->depth];
    level->step = step;
    if (nest->depth++ > 0) {
        level->reciprocal = UINT32_MAX / nest->extent + 1;
        lf_take_steps(&level->step, &nest->step, -nest->extent);
    }
    nest->extent = (uint32_t)extent;
    nest->step = step;
    nest->total *= (uint32_t)extent;
}

lf_spot lf_span_step(const lf_box_cut *cut, const lf_box_grid *grid, int64_t columns) {
    lf_spot step = {};
    lf_take_steps(&step, &cut->axes[LF_ALONG_AXIS].step, (uint32_t)columns);
    step.stage[LF_SCALES] = grid->unit_blocks > 1;
    step.memory[LF_SCALES] = (uint32_t)grid->block_stride * step.stage[LF_SCALES];
    return step;
}

void lf_choose_teams(lf_lines *lines, int64_t group) {
    int64_t share = LF_BLOCK >> lf_log2_up(LF_MINIMUM(lines->starts.total, LF_BLOCK));
    int64_t groups = lf_divide_up(lines->items, group);
    lines->team_level = (uint32_t)lf_log2_up(LF_MAXIMUM(share, LF_MINIMUM(groups, LF_LINE_TEAM)));
}

static const char *const kernel_names[] = {
    [LF_DEQUANTIZE_SPREAD] = "dequantize_spread",
    [LF_DEQUANTIZE_TURN] = "dequantize_turn",
    [LF_QUANTIZE_COLUMNS] = "quantize_columns",
    [LF_QUANTIZE_TURN] = "quantize_turn",
};

static lf_module module = {"boxes_scaled_f32", kernel_names};

lf_status lf_box_launch(lf_context *context, lf_box_kernel kernel, const lf_box_cut *cut,
                        int64_t shared_bytes, const void *arguments, size_t bytes) {
    return lf_launch(context, &module, (int)kernel,
                     (lf_grid){cut->boxes, LF_BLOCK, (int32_t)shared_bytes}, arguments, bytes);
}
