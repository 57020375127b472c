/* Which piece a thread of held.h takes, and how it loads it. Device code. */
#pragma once

#include "ops/quantize/gpu/along/ragged.h"

enum { HALF_PIECE = LF_PIECE / 2 };

typedef struct piece {
    const char *first;
    int32_t items;
    uint32_t row, number; /* in the row; or, unless it is ragged, among all */
} piece;

/* The others may wait for threads past the end. So these have no items, or else do the work of the
 * last team again. */
LF_DEVICE piece own_piece(bool ragged, const lf_held_arguments *self) {
    const lf_quantize_plan *plan = &self->job.plan;
    uint32_t wanted = self->first_piece + lf_block_index() * self->step + lf_thread_index();
    LF_FORGET(wanted); /* later calls work it out again, which costs less than keeping it */
    uint32_t last = self->pieces - 1, size = self->item_bytes;
    if (!ragged) {
        uint32_t number = wanted <= last ? wanted : last - (~wanted & self->team_mask);
        return (piece){plan->wide + (uint64_t)number * (LF_PIECE * size), LF_PIECE, 0, number};
    }
    uint32_t row = lf_divide(lf_lesser(wanted, last), &self->row_pieces);
    uint32_t number = wanted - row * self->row_pieces.value;
    int32_t left = (int32_t)plan->along.length - (int32_t)(number * LF_PIECE);
    int64_t offset = row * self->job.sheet.strides[LF_WIDE] + (left > 0 ? number * LF_PIECE : 0);
    return (piece){plan->wide + offset * size, LF_MINIMUM(LF_MAXIMUM(left, 0), LF_PIECE), row,
                   number};
}

/* Of the piece's first scale. */
LF_DEVICE int64_t scale_offset_of(bool ragged, const lf_held_arguments *self, piece own) {
    if (self->dense_scales)
        return own.row * (uint32_t)self->job.plan.blocks +
               (own.number >> self->team_level << self->paired);
    LF_KEEP_BRANCH(0);
    uint32_t row = ragged ? own.row : lf_divide(own.number, &self->row_pieces);
    uint32_t number = ragged ? own.number : own.number - row * self->row_pieces.value;
    return lf_scale_offset(&self->job.plan, nested_row(&self->job, &self->nest, row),
                           lf_divide(number, &self->block_pieces) << self->paired);
}

/* Also gives the quick peaks of the two halves. */
LF_DEVICE void hold_piece(bool ragged, uint32_t size, const lf_held_arguments *self, piece own,
                          float *items, uint32_t *peaks) {
    const lf_quantize_plan *plan = &self->job.plan;
    chunk chunks[LF_PIECE * 4 / CHUNK];
    uint32_t count = LF_PIECE * size / CHUNK, greatest[2] = {};
    if (size == 2 && (uintptr_t)own.first - self->prefetch_origin < self->span)
        lf_prefetch(own.first + self->ahead);
    if (ragged)
        load_ragged(size, self, own.first, own.items, chunks);
    LF_UNROLL
    for (uint32_t i = 0; i < count && !ragged; i++)
        chunks[i] = ((const chunk *)own.first)[i];
    LF_UNROLL
    for (uint32_t i = 0; i < count; i++)
        greatest[2 * i / count] = greatest_with(size, greatest[2 * i / count], chunks[i]);
    if (own.items == 0)
        greatest[0] = greatest[1] = 0;
    if (size == 4) {
        peaks[0] = greatest[0], peaks[1] = greatest[1];
        unpack_piece(LF_F32, chunks, items);
    } else if (plan->wide_type == LF_F16) {
        peaks[0] = peak_from_greatest(LF_F16, 2, greatest[0]);
        peaks[1] = peak_from_greatest(LF_F16, 2, greatest[1]);
        unpack_piece(LF_F16, chunks, items);
    } else {
        peaks[0] = peak_from_greatest(LF_BF16, 2, greatest[0]);
        peaks[1] = peak_from_greatest(LF_BF16, 2, greatest[1]);
        unpack_piece(LF_BF16, chunks, items);
    }
}

/* Reads the items again, and finds their peaks by the definition. */
LF_DEVICE void find_peaks_slowly(lf_type type, piece own, uint32_t *peaks) {
    peaks[0] = peaks[1] = 0;
    LF_ROLLED
    for (int32_t i = 0; i < own.items; i++) {
        uint32_t peak = lf_peak_of(spaced_item(type, (spaced_items){own.first, 1}, i));
        peaks[0] = lf_greater(peaks[0], i < HALF_PIECE ? peak : 0);
        peaks[1] = lf_greater(peaks[1], i < HALF_PIECE ? 0 : peak);
    }
}
