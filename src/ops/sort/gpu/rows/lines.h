/* The kernels for lines of one length. A block sorts a box of whole lines, or one tile's worth of a
 * longer line, which merge.h then takes as a run. */
#pragma once

#include "ops/sort/gpu/rows/rounds.h"

/* A thread for each operand. */
LF_DEVICE void describe_lines(const work *self, uint32_t operand) {
    const lf_rows_job *rows = self->rows;
    tile *to = self->tile;
    uint32_t block = lf_block_index(), limits[LF_SORT_BOX_AXES];
    int64_t offset = 0, first = 0;
    LF_UNROLL
    for (int axis = LF_BOX_ALONG; axis >= 0; axis--) {
        int64_t start = (int64_t)(block % rows->cuts[axis]) * rows->extents[axis];
        block /= rows->cuts[axis];
        limits[axis] = (uint32_t)LF_MINIMUM(rows->box[axis].length - start, rows->extents[axis]);
        offset += start * rows->box[axis].strides[operand];
        first = axis == LF_BOX_ALONG ? start : first;
    }
    offset += offset_of(lf_axes_locate(&rows->rest, block), operand);
    char *data = rows->job.data[operand];
    to->data[operand] = data ? data + offset : nullptr;
    to->strides[operand] = rows->job.along.strides[operand];
    if (operand != LF_KEYS)
        return;
    const uint32_t *extents = self->kind == BOX ? rows->extents : limits;
    uint32_t lines = extents[LF_BOX_OUTER] * extents[LF_BOX_INNER];
    LF_UNROLL
    for (int axis = 0; axis < LF_SORT_BOX_AXES; axis++)
        to->limits[axis] = limits[axis];
    to->first = first;
    to->items = lines * limits[LF_BOX_ALONG];
    to->level = (uint32_t)lf_log2_up(limits[LF_BOX_ALONG]);
    to->slots = ((lines << to->level) + LAST_SLOT) & ~(uint32_t)LAST_SLOT;
    to->lossy = rows->job.partial;
    to->failed = 0;
    to->rises = to->falls = false;
}

LF_DEVICE void sort_lines(const lf_rows_job *rows, tile_kind kind, tile *own) {
    work self = {kind, &rows->job, own, rows};
    if (lf_thread_index() < LF_MOST_OPERANDS)
        describe_lines(&self, lf_thread_index());
    lf_await_earlier_kernels();
    lf_block_barrier();
    prefetch_operand(&self, LF_KEYS);
    if (kind == BOX || own->items != own->slots) {
        pad_stage(&self);
        lf_block_barrier();
    }
    sort_tile(&self, lf_thread_index() * LF_ROW_SLOTS < own->slots ? own->level : 0);
}

LF_KERNEL(sort_rows, LF_BLOCK, lf_rows_job) {
    LF_SHARED(tile, own);
    sort_lines(&arguments, ROWS, own);
}

LF_KERNEL(sort_boxes, LF_BLOCK, lf_rows_job) {
    LF_SHARED(tile, own);
    sort_lines(&arguments, BOX, own);
}
