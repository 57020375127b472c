/* Cuts lines of one length into tiles. */
#include "ops/sort/gpu/rows/launch.h"

/* A box takes the two innermost axes of lines. */
static void choose_axes(lf_rows_job *rows, const lf_axes *lines) {
    rows->rest = *lines;
    rows->box[LF_BOX_ALONG] = rows->job.along;
    for (int axis = LF_BOX_INNER; axis >= 0; axis--)
        rows->box[axis] =
            rows->rest.count > 0 ? rows->rest.axes[--rows->rest.count] : (lf_axis){.length = 1};
}

/* Into equal parts of `most` at most, if `even`. */
static void cut_axis(lf_rows_job *rows, int axis, int64_t most, bool even) {
    int64_t length = rows->box[axis].length, cuts = lf_divide_up(length, most);
    rows->extents[axis] = (uint32_t)(even ? lf_divide_up(length, cuts) : LF_MINIMUM(most, length));
    rows->cuts[axis] = (uint32_t)cuts;
}

/* Whether each line of a box starts one step after the end of the one before, in every operand. */
static bool has_rows(const lf_rows_job *rows) {
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++) {
        int64_t step = rows->box[LF_BOX_ALONG].strides[operand];
        for (int axis = LF_BOX_INNER; axis >= 0; axis--) {
            step *= rows->extents[axis + 1];
            if (rows->extents[axis] > 1 && rows->box[axis].strides[operand] != step)
                return false;
        }
    }
    return true;
}

static lf_box_walk walk_for(const lf_rows_job *rows, int operand, uint32_t level) {
    uint32_t slot_steps[] = {rows->extents[LF_BOX_INNER] << level, 1U << level, 1};
    lf_box_walk walk;
    for (uint32_t axis = 0; axis < LF_SORT_BOX_AXES; axis++) {
        int64_t spacing = lf_spacing(rows->box[axis].strides[operand]);
        int nearer = 0;
        for (uint32_t other = 0; other < LF_SORT_BOX_AXES; other++) {
            int64_t rival = lf_spacing(rows->box[other].strides[operand]);
            nearer += rival < spacing || (rival == spacing && other > axis);
        }
        walk.axes[nearer] = axis;
        walk.slot_steps[nearer] = slot_steps[axis];
        walk.strides[nearer] = rows->box[axis].strides[operand];
        if (nearer + 1 < LF_SORT_BOX_AXES)
            walk.extents[nearer] = lf_divisor_for(rows->extents[axis]);
    }
    return walk;
}

lf_status lf_sort_tiles(lf_context *context, const lf_sort_job *job, const lf_axes *lines) {
    lf_rows_job rows = {*job};
    choose_axes(&rows, lines);
    cut_axis(&rows, LF_BOX_ALONG, 1 << job->levels, false);
    uint32_t length = rows.extents[LF_BOX_ALONG], level = (uint32_t)lf_log2_up(length);
    int64_t blocks = 1;
    for (int32_t axis = 0; axis < rows.rest.count; axis++)
        blocks *= rows.rest.axes[axis].length;
    /* A small input is spread over the processor. */
    int64_t count = blocks * rows.box[LF_BOX_OUTER].length * rows.box[LF_BOX_INNER].length;
    int64_t most = LF_MAXIMUM(lf_divide_up(count, context->processor->info.units),
                              LF_WARP * LF_ROW_SLOTS >> level);
    most = LF_MINIMUM(most, 1 << (job->levels - level));
    cut_axis(&rows, LF_BOX_INNER, most, rows.box[LF_BOX_INNER].length < 4 * most);
    cut_axis(&rows, LF_BOX_OUTER, most / rows.extents[LF_BOX_INNER], false);
    for (int axis = 0; axis < LF_SORT_BOX_AXES; axis++)
        blocks *= lf_divide_up(rows.box[axis].length, rows.extents[axis]);

    lf_sort_kernel kernel = has_rows(&rows) ? LF_SORT_ROWS : LF_SORT_BOXES;
    rows.scale = job->levels + level;
    rows.reciprocal = (uint32_t)lf_divide_up(1 << rows.scale, length);
    rows.gap = (1U << level) - length;
    for (int operand = 0; kernel == LF_SORT_BOXES && operand < LF_MOST_OPERANDS; operand++)
        rows.walks[operand] = walk_for(&rows, operand, level);
    uint32_t slots = rows.extents[LF_BOX_OUTER] * rows.extents[LF_BOX_INNER] << level;
    int32_t bytes =
        lf_sort_lay_out(&rows.job, kernel, (uint32_t)lf_round_up(slots, LF_ROW_SLOTS), level);
    return lf_launch(context, lf_sort_module(job), (int)kernel, (lf_grid){blocks, LF_BLOCK, bytes},
                     &rows, sizeof rows);
}
