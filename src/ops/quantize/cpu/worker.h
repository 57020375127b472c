/* A thread at work on a tile. See job.h. */
#pragma once

#include "ops/quantize/cpu/job.h"
#include "ops/quantize/tuning.h"

typedef struct lf_worker {
    const lf_quantize_task *task;
    char *memory;
    lf_tile tile;
    lf_offsets ahead; /* from this tile to the next, or 0 for no prefetching */
    bool moderate;    /* the tile's scales */
} lf_worker;

/* A batch, and where it starts in its tile. */
typedef struct lf_cursor {
    lf_rectangle batch;
    int32_t first[LF_SIDES];
} lf_cursor;

/* Moves a zeroed cursor to the tile's first batch, and any other to the next. */
LF_INLINE bool lf_next_batch(const lf_worker *self, lf_cursor *at) {
    const lf_quantize_task *task = self->task;
    const lf_rectangle *tile = &self->tile.items;
    at->first[LF_ALONG_LINES] += at->batch.lengths[LF_ALONG_LINES];
    if (at->first[LF_ALONG_LINES] == tile->lengths[LF_ALONG_LINES]) {
        at->first[LF_ALONG_LINES] = 0;
        at->first[LF_DOWN_LINES] += at->batch.lengths[LF_DOWN_LINES];
    }
    at->batch.at = tile->at;
    at->batch.places = tile->places + at->first[!task->along] % LF_LISTED_ROWS;
    for (int side = 0; side < LF_SIDES; side++) {
        at->batch.lengths[side] =
            LF_MINIMUM(tile->lengths[side] - at->first[side], task->batch[side]);
        for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
            at->batch.at.of[operand] += at->first[side] * task->sides[side].strides[operand];
    }
    return lf_area(&at->batch) > 0;
}

/* scales.c. The first raises the task's peaks by the tile's. The second finds or reads the tile's
 * scales, and writes those that it found. */
void lf_share_peaks(lf_worker *self);
void lf_prepare_scales(lf_worker *self);
lf_item_scales lf_scales_of_items(const lf_worker *self, const lf_cursor *at);
