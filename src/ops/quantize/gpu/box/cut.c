/* Chooses the extents of boxes. */
#include "ops/quantize/gpu/box/cut.h"

#include "ops/quantize/tuning.h"

#include <string.h>

enum { MOST_SPAN = 1 << 30 }; /* items, along one axis of a box */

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

int64_t lf_box_run(const lf_box_cut *cut, int operand, int32_t *end) {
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

/* Of the box, were its extent along that axis 1. */
static int64_t items_beside(const lf_box_cut *cut, int32_t which) {
    int64_t items = 1;
    for (int32_t i = 0; i < cut->count; i++)
        items *= i == which ? 1 : cut->axes[i].extent;
    return items;
}

/* Multiplies an extent by up to `factor`, in a box of `most` items. Returns false if it stays. */
static bool grow(lf_box_cut *cut, int32_t which, int64_t factor, int64_t most) {
    lf_box_axis *axis = &cut->axes[which];
    int64_t others = items_beside(cut, which), deep = 1, widest = 1, block = cut->plan->block;
    for (int32_t i = 0; i < cut->count; i++)
        deep += i != LF_ALONG_AXIS && (i == which || cut->axes[i].extent > 1);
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
            int64_t run = wish.runs[i] ? lf_box_run(cut, i, &end) : 0;
            rivals += end >= 0;
            if (end >= 0 && (operand < 0 || run * wish.runs[operand] < shortest * wish.runs[i]))
                operand = i, which = end, shortest = run;
        }
        if (operand < 0)
            return;
        int64_t most = wish.items;
        if (wish.one_block && which == LF_ALONG_AXIS)
            most = LF_MINIMUM(most, items_beside(cut, which) * cut->plan->block);
        if (!grow(cut, which, rivals > 1 ? 2 : most, most))
            wish.runs[operand] = 0;
    }
}

/* Of the extents near this one, that with which the least is done twice. It is as aligned as the
 * axis' length, as far as that is cheap. */
static int64_t even_extent(int64_t length, int64_t extent, int64_t grain) {
    int64_t alignment = LF_MINIMUM(length & -length, LF_BOX_ALIGNMENT), best = extent;
    int64_t usual = lf_divide_up(length, extent), least = INT64_MAX;
    alignment = LF_MAXIMUM(LF_MINIMUM(alignment, 1LL << lf_log2_up(extent / 4)), grain);
    for (int64_t boxes = usual;
         boxes <= usual + 2 * (length % extent != 0 || extent % alignment != 0); boxes++) {
        int64_t each = lf_round_up(lf_divide_up(length, boxes), alignment);
        int64_t cost = lf_divide_up(length, each) * (each * LF_BOX_OVERHEAD_PARTS + extent);
        if (cost < least && each <= length)
            least = cost, best = each;
    }
    return best;
}

/* Returns false if a distance within a box needs over 32 bits. */
static bool find_steps(lf_box_cut *cut) {
    bool fits = true;
    for (int operand = 0; operand < LF_BOX_OPERANDS; operand++) {
        int64_t span = 0;
        for (lf_box_axis *axis = cut->axes; axis < cut->axes + cut->count; axis++) {
            span += (axis->extent - 1) * lf_magnitude(axis->strides[operand]);
            axis->step.memory[operand] = (uint32_t)axis->strides[operand];
        }
        fits &= span <= INT32_MAX;
    }
    cut->axes[LF_ALONG_AXIS].step.memory[LF_SCALES] = 0;
    cut->axes[LF_ALONG_AXIS].step.column = 1;
    return fits;
}

bool lf_cut_boxes(const lf_quantize_plan *plan, lf_box_wish wish, lf_box_cut *cut,
                  lf_box_grid *grid) {
    list_axes(plan, cut);
    grow(cut, LF_ALONG_AXIS, wish.columns, wish.columns);
    if (cut->axes[LF_ALONG_AXIS].extent < wish.columns)
        return false;
    fill_box(cut, wish);
    for (int32_t i = LF_ALONG_AXIS + 1; i < cut->count; i++) {
        lf_box_axis *axis = &cut->axes[i];
        if (axis->extent > 1)
            axis->extent =
                even_extent(axis->length, axis->extent, i == cut->count - 1 ? wish.grain : 0);
    }
    return lf_number_boxes(cut, grid) && find_steps(cut);
}
