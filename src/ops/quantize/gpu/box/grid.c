/* Cuts rows into units, and puts the boxes in order. */
#include "ops/quantize/gpu/box/cut.h"
#include "ops/quantize/tuning.h"

#include <string.h>

enum { MOST_COUNT = 1 << 30 }; /* of anything that the grid numbers */

/* Gives the number of units in a row. */
static int64_t cut_rows(lf_box_cut *cut, lf_box_grid *grid) {
    const lf_quantize_plan *plan = cut->plan;
    lf_box_axis *axis = &cut->axes[LF_ALONG_AXIS];
    int64_t blocks = 1, parts = 1;
    if (axis->extent < plan->block) {
        int64_t even = lf_divide_up(plan->block, lf_divide_up(plan->block, axis->extent));
        axis->extent = LF_MINIMUM(lf_round_up(even, LF_BOX_ALIGNMENT), axis->extent);
        parts = lf_divide_up(plan->block, axis->extent);
    } else {
        blocks = lf_divide_up(axis->extent, plan->block);
        blocks = lf_divide_up(plan->blocks, lf_divide_up(plan->blocks, blocks));
        axis->extent = LF_MINIMUM(blocks * plan->block, axis->length);
    }
    int64_t span = LF_MINIMUM(blocks * plan->block, axis->length);
    int64_t spans = lf_divide_up(axis->length, span), last = axis->length - (spans - 1) * span;
    int64_t units = (spans - 1) * parts + lf_divide_up(last, axis->extent);
    *grid = (lf_box_grid){
        .parts = lf_divisor_for((uint32_t)LF_MINIMUM(parts, MOST_COUNT)),
        .unit_blocks = (uint32_t)blocks,
        .last_unit = (uint32_t)units - 1,
        .unit_items = (int32_t)axis->extent,
        .last_items = {(int32_t)((span - 1) % axis->extent + 1),
                       (int32_t)((last - 1) % axis->extent + 1)},
        .unit_columns = span,
        .block_stride = plan->padded_columns ? 0 : axis->strides[LF_SCALES],
    };
    return units;
}

static bool add_to_grid(lf_box_cut *cut, int32_t which, int64_t boxes, lf_box_grid *grid) {
    const lf_box_axis *axis = &cut->axes[which];
    bool along = which == LF_ALONG_AXIS;
    cut->boxes *= boxes;
    if (grid->depth == LF_GRID_DEPTH || cut->boxes > MOST_COUNT ||
        (!along && axis->length > MOST_COUNT))
        return false;
    lf_cut_axis *entry = &grid->axes[grid->depth++];
    *entry = (lf_cut_axis){lf_divisor_for((uint32_t)boxes), 1, UINT32_MAX, .units = along};
    if (!along) {
        entry->extent = (uint32_t)axis->extent;
        entry->last = (uint32_t)(axis->length - axis->extent);
        memcpy(entry->strides, axis->strides, sizeof entry->strides);
    }
    return true;
}

/* Boxes that share cache lines follow each other soon. Of the axes that end the lines of the wide
 * operand and of the values, that with fewer boxes comes first. Then comes the one that ends short
 * lines of scales, or before those if they have many. */
static bool order_boxes(lf_box_cut *cut, int64_t *boxes, lf_box_grid *grid) {
    int32_t order[LF_MAX_RANK + 1 + LF_BOX_OPERANDS], count = 0;
    for (int operand = 0; operand < LF_BOX_OPERANDS; operand++) {
        int32_t end, place = count;
        int64_t run = lf_box_run(cut, operand, &end);
        if (end < 0 || (operand == LF_SCALES && (run >= LF_SECTOR || cut->plan->per_tensor)))
            continue;
        int64_t most = LF_MAXIMUM(boxes[end], operand == LF_SCALES ? LF_CACHED_BOXES : 0);
        for (count++; place > 0 && boxes[order[place - 1]] > most; place--)
            order[place] = order[place - 1];
        order[place] = end;
    }
    memcpy(order + count, cut->orders[LF_WIDE], (size_t)cut->count * sizeof *order);
    cut->boxes = 1;
    for (const int32_t *which = order; which < order + cut->count + count; which++) {
        if (boxes[*which] == 1)
            continue;
        if (!add_to_grid(cut, *which, boxes[*which], grid))
            return false;
        boxes[*which] = 1;
    }
    return true;
}

bool lf_number_boxes(lf_box_cut *cut, lf_box_grid *grid) {
    int64_t boxes[LF_MAX_RANK + 1] = {[LF_ALONG_AXIS] = cut_rows(cut, grid)};
    for (int32_t i = LF_ALONG_AXIS + 1; i < cut->count; i++)
        boxes[i] = lf_divide_up(cut->axes[i].length, cut->axes[i].extent);
    return cut->plan->blocks <= MOST_COUNT && order_boxes(cut, boxes, grid);
}
