/* Chooses the extents of boxes, and their order. */
#include "ops/quantize/gpu/box/cut.h"

#include "ops/quantize/tuning.h"

#include <string.h>

enum {
    MOST_ALIGNMENT = 32, /* items, which fill a sector of any operand */
    MOST_SPAN = 1 << 28, /* items, along one axis of a box: their sum has 32 bits */
    MOST_COUNT = 1 << 30,
};

static void sort_axes(lf_box_cut *cut, int operand) {
    int32_t *order = cut->orders[operand];
    for (int32_t i = 0; i < cut->count; i++) {
        int64_t spacing = lf_spacing(cut->axes[i].strides[operand]);
        int32_t place = i;
        for (; place > 0 && lf_spacing(cut->axes[order[place - 1]].strides[operand]) > spacing;
             place--)
            order[place] = order[place - 1];
        order[place] = i;
    }
}

static void list_axes(const lf_quantize_plan *plan, lf_box_cut *cut) {
    cut->plan = plan;
    cut->count = plan->rows.count + 1;
    for (int32_t i = 0; i < cut->count; i++) {
        const lf_axis *axis = i == LF_ALONG_AXIS ? &plan->along : &plan->rows.axes[i - 1];
        cut->axes[i] = (lf_box_axis){axis->length, 1};
        memcpy(cut->axes[i].strides, axis->strides, sizeof cut->axes[i].strides);
    }
    for (int operand = 0; operand < LF_BOX_OPERANDS; operand++)
        sort_axes(cut, operand);
}

/* The items of the operand's lines, and the axis that ends them: -1 if the box has it all. */
static int64_t run_of(const lf_box_cut *cut, int operand, int32_t *end) {
    int64_t run = 1;
    for (int32_t i = 0; i < cut->count; i++) {
        *end = cut->orders[operand][i];
        const lf_box_axis *axis = &cut->axes[*end];
        bool blocks = operand == LF_SCALES && *end == LF_ALONG_AXIS;
        run *= blocks ? lf_divide_up(axis->extent, cut->plan->block) : axis->extent;
        if (axis->extent < axis->length)
            return run;
    }
    *end = -1;
    return run;
}

/* Multiplies an extent by up to `factor`, in a box of `most` items. Returns false if it stays. */
static bool grow(lf_box_cut *cut, int32_t which, int64_t factor, int64_t most) {
    lf_box_axis *axis = &cut->axes[which];
    int64_t others = 1, deep = 1, widest = 1, block = cut->plan->block;
    for (int32_t i = 0; i < cut->count; i++) {
        others *= i == which ? 1 : cut->axes[i].extent;
        deep += i != LF_ALONG_AXIS && (i == which || cut->axes[i].extent > 1);
    }
    for (int operand = 0; operand < LF_BOX_OPERANDS; operand++)
        widest = LF_MAXIMUM(widest, lf_magnitude(axis->strides[operand]));
    int64_t room = LF_MINIMUM(most / others, MOST_SPAN / widest), extent = factor * axis->extent;
    extent = LF_MINIMUM(axis->length < 2 * extent ? axis->length : extent, room);
    if (which == LF_ALONG_AXIS && extent > block && extent < axis->length)
        extent -= extent % block;
    if (extent <= axis->extent || deep > LF_NEST_DEPTH)
        return false;
    axis->extent = extent;
    return true;
}

/* Lengthens the lines that fall shortest of the wish, until the box is full. */
static void fill_box(lf_box_cut *cut, lf_box_wish wish) {
    for (;;) {
        int operand = -1, rivals = 0;
        int32_t which = -1;
        int64_t shortest = 0;
        for (int i = 0; i < LF_BOX_OPERANDS; i++) {
            int32_t end = -1;
            int64_t run = wish.runs[i] ? run_of(cut, i, &end) : 0;
            rivals += end >= 0;
            if (end >= 0 && (operand < 0 || run * wish.runs[operand] < shortest * wish.runs[i]))
                operand = i, which = end, shortest = run;
        }
        if (operand < 0)
            return;
        if (!grow(cut, which, rivals > 1 ? 2 : wish.items, wish.items))
            wish.runs[operand] = 0;
    }
}

/* Of the extents near this one, that with which the least is done twice. It is as aligned as the
 * axis' length, as far as that is cheap. */
static int64_t even_extent(int64_t length, int64_t extent) {
    int64_t alignment = LF_MINIMUM(length & -length, MOST_ALIGNMENT), best = extent;
    int64_t usual = lf_divide_up(length, extent), least = INT64_MAX;
    alignment = LF_MINIMUM(alignment, 1LL << lf_log2_up(extent / 4));
    for (int64_t boxes = usual; boxes <= usual + 2 * (length % extent != 0); boxes++) {
        int64_t each = lf_round_up(lf_divide_up(length, boxes), alignment);
        int64_t cost = lf_divide_up(length, each) * (each * LF_BOX_OVERHEAD_PARTS + extent);
        if (cost < least)
            least = cost, best = each;
    }
    return best;
}

/* Gives the number of units in a row. */
static int64_t cut_rows(lf_box_cut *cut, lf_box_grid *grid) {
    const lf_quantize_plan *plan = cut->plan;
    lf_box_axis *axis = &cut->axes[LF_ALONG_AXIS];
    int64_t blocks = 1, parts = 1;
    if (axis->extent < plan->block) {
        int64_t even = lf_divide_up(plan->block, lf_divide_up(plan->block, axis->extent));
        axis->extent = LF_MINIMUM(lf_round_up(even, MOST_ALIGNMENT), axis->extent);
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

/* Boxes that share cache lines follow each other soon. Of the two axes that end the lines of the
 * wide operand and the values, the one with fewer boxes comes first. */
static bool order_boxes(lf_box_cut *cut, int64_t *boxes, lf_box_grid *grid) {
    int32_t order[LF_MAX_RANK + 3];
    run_of(cut, LF_WIDE, &order[0]);
    run_of(cut, LF_VALUES, &order[1]);
    memcpy(order + 2, cut->orders[LF_WIDE], (size_t)cut->count * sizeof *order);
    if (order[0] >= 0 && boxes[order[1]] < boxes[order[0]]) {
        int32_t first = order[1];
        order[1] = order[0];
        order[0] = first;
    }
    cut->boxes = 1;
    for (const int32_t *which = order; which < order + cut->count + 2; which++) {
        if (*which < 0 || boxes[*which] == 1)
            continue;
        if (!add_to_grid(cut, *which, boxes[*which], grid))
            return false;
        boxes[*which] = 1;
    }
    return true;
}

bool lf_cut_boxes(const lf_quantize_plan *plan, lf_box_wish wish, lf_box_cut *cut,
                  lf_box_grid *grid) {
    int64_t boxes[LF_MAX_RANK + 1];
    if (plan->blocks > MOST_COUNT)
        return false;
    list_axes(plan, cut);
    grow(cut, LF_ALONG_AXIS, wish.columns, wish.columns);
    if (cut->axes[LF_ALONG_AXIS].extent < wish.columns)
        return false;
    fill_box(cut, wish);
    for (int32_t i = 0; i < cut->count; i++) {
        lf_box_axis *axis = &cut->axes[i];
        if (i != LF_ALONG_AXIS && axis->extent > 1)
            axis->extent = even_extent(axis->length, axis->extent);
        boxes[i] =
            i == LF_ALONG_AXIS ? cut_rows(cut, grid) : lf_divide_up(axis->length, axis->extent);
        axis->step.column = i == LF_ALONG_AXIS;
        for (int operand = 0; operand < LF_BOX_OPERANDS && axis->extent > 1; operand++)
            axis->step.memory[operand] = (uint32_t)axis->strides[operand];
    }
    cut->axes[LF_ALONG_AXIS].step.memory[LF_SCALES] = 0;
    return order_boxes(cut, boxes, grid);
}
