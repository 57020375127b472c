/* The usual quantisations, straight from global memory to registers, in the fewest instructions.
 *
 * The items and the values are dense and aligned, and rows are whole pieces. A thread takes a
 * piece: two blocks of 16, a block of 32, or a part of a longer one, whose other parts its
 * neighbours in a team have.
 *
 *     | thread 0 | thread 1 | thread 2 | thread 3 |
 *     |       a team of two |       a team of two |
 *
 * runs.h has the general form of this kernel. */
#pragma once

#include "ops/quantize/gpu/along/piece.h"

enum { HALF_PIECE = LF_PIECE / 2 };

/* Gives the quick peaks of the two halves. */
LF_DEVICE void hold_piece(lf_type type, uint32_t size, const char *first, float *items,
                          uint32_t *peaks) {
    enum { MOST = LF_PIECE * 4 / CHUNK };
    chunk chunks[MOST];
    uint32_t count = LF_PIECE * size / CHUNK, greatest[2] = {};
    LF_UNROLL
    for (uint32_t i = 0; i < count; i++)
        chunks[i] = ((const chunk *)first)[i];
    LF_UNROLL
    for (uint32_t i = 0; i < count; i++)
        greatest[2 * i / count] = greatest_with(size, greatest[2 * i / count], chunks[i]);
    if (size == 4) {
        peaks[0] = greatest[0], peaks[1] = greatest[1];
        unpack_piece(LF_F32, chunks, items);
    } else if (type == LF_F16) {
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
LF_DEVICE void find_peaks_slowly(lf_type type, const char *first, uint32_t *peaks) {
    peaks[0] = peaks[1] = 0;
    LF_ROLLED
    for (int32_t i = 0; i < HALF_PIECE; i++) {
        spaced_items items = {first, 1};
        peaks[0] = lf_greater(peaks[0], lf_peak_of(spaced_item(type, items, i)));
        peaks[1] = lf_greater(peaks[1], lf_peak_of(spaced_item(type, items, HALF_PIECE + i)));
    }
}

/* Of the piece's first scale. */
LF_DEVICE int64_t piece_scale_offset(const lf_dense_arguments *self, uint32_t number) {
    if (self->dense_scales)
        return number >> self->team_level << self->paired;
    LF_KEEP_BRANCH(0);
    uint32_t row = lf_divide(number, &self->row_pieces);
    uint32_t block = lf_divide(number - row * self->row_pieces.value, &self->block_pieces);
    return lf_scale_offset(&self->job.plan, (int64_t)row * self->job.sheet.strides[LF_SCALES],
                           block << self->paired);
}

/* Gives both halves their scale. `words` has the peak of each, or else the codes that are given. */
LF_DEVICE void scale_piece(lf_type type, const lf_dense_arguments *self, int64_t offset,
                           const uint32_t *words, float tensor_scale, lf_scale *scales) {
    LF_SHARED(typeof(uint32_t[LF_WARPS]), warp_peaks);
    const lf_quantize_plan *plan = &self->job.plan;
    uint32_t both = words[0];
    LF_KEEP_BRANCH(type);
    if (plan->finds_scales && type == LF_E4M3FN) {
        lf_scale whole = tensor_divisor(tensor_scale);
        both = scale_code_as(type, plan, words[0], whole) |
               scale_code_as(type, plan, words[1], whole) << 8;
        *(uint16_t *)(plan->scales + offset) = (uint16_t)both;
    } else if (plan->finds_scales) {
        uint32_t peak = lf_greater(words[0], words[1]);
        both = scale_code_as(type, plan, neighbours_peak(peak, self->team_level, *warp_peaks),
                             (lf_scale){});
        if ((lf_thread_index() & self->team_mask) == 0)
            store_scale_at(type, plan->scales, offset, both);
    }
    scales[0] = guarded_scale(type, plan, both, tensor_scale);
    scales[1] = type == LF_E4M3FN ? guarded_scale(type, plan, both >> 8, tensor_scale) : scales[0];
}

LF_DEVICE void quantize_piece_slowly(const lf_quantize_job *job, const char *first, char *values,
                                     const lf_scale *scales, indices at) {
    const lf_quantize_plan *plan = &job->plan;
    LF_ROLLED
    for (uint32_t i = 0; i < PIECE_GROUPS; i++, at.first += LF_GROUP) {
        lf_scale scale = {i < PIECE_GROUPS / 2 ? scales[0].value : scales[1].value};
        spaced_items items = {first + (size_t)i * LF_GROUP * lf_item_size(plan->wide_type), 1};
        store_whole(values + (size_t)i * job->bits, job->bits,
                    encode_slowly(plan, plan->rounding, items, (range){0, LF_GROUP},
                                  (sharing){&scale}, at));
    }
}

LF_KERNEL(quantize_dense, LF_BLOCK, lf_dense_arguments) {
    const lf_quantize_job *job = &arguments.job;
    const lf_quantize_plan *plan = &job->plan;
    uint32_t wanted = arguments.first_piece + lf_block_index() * arguments.step + lf_thread_index();
    /* Threads past the end repeat the last team's work, since the others may wait for them. */
    uint32_t number =
        wanted < arguments.pieces ? wanted : (wanted & arguments.team_mask) + arguments.last_team;
    uint32_t peaks[2], words[2] = {};
    lf_await_earlier_kernels();
    if (arguments.pads)
        pad_scales(plan);

    /* Load. */
    const char *first = plan->wide + (uint64_t)number * arguments.piece_bytes;
    float items[LF_PIECE], tensor_scale = 1;
    int64_t offset = piece_scale_offset(&arguments, number);
    if (arguments.reads_scales) {
        LF_KEEP_BRANCH(0);
        tensor_scale = tensor_scale_of(plan);
        if (!plan->finds_scales)
            words[0] = arguments.paired ? *(const uint16_t *)(plan->scales + offset)
                                        : load_scale_at(plan->scaling.type, plan->scales, offset);
    }
    if (arguments.piece_bytes == 2 * LF_PIECE) {
        if (wanted + arguments.ahead < arguments.prefetched)
            lf_prefetch(plan->wide + (uint64_t)(wanted + arguments.ahead) * (2 * LF_PIECE));
        hold_piece(plan->wide_type, 2, first, items, peaks);
    } else {
        hold_piece(LF_F32, 4, first, items, peaks);
    }

    /* Find the scales. */
    if (plan->finds_scales) {
        words[0] = peaks[0], words[1] = peaks[1];
        if (lf_greater(peaks[0], peaks[1]) >= LF_INFINITY_BITS)
            find_peaks_slowly(plan->wide_type, first, words);
    }
    lf_scale scales[2];
    if (plan->scaling.type == LF_E8M0)
        scale_piece(LF_E8M0, &arguments, offset, words, 1, scales);
    else if (plan->scaling.type == LF_F32)
        scale_piece(LF_F32, &arguments, offset, words, 1, scales);
    else
        scale_piece(LF_E4M3FN, &arguments, offset, words, tensor_scale, scales);

    /* Divide, encode and store. */
    lf_manner manner = lf_manner_of(plan->rounding);
    char *values = plan->values + (uint64_t)number * (LF_PIECE / 8 * job->bits);
    indices at = {plan->first_index + (uint64_t)number * LF_PIECE, 1};
    bool quick = lf_f32_from_bits(peaks[0]) * scales[0].reciprocal +
                     lf_f32_from_bits(peaks[1]) * scales[1].reciprocal <
                 0x1p127F;
    if (manner != LF_TO_NEAREST) {
        LF_KEEP_BRANCH(1);
        quick &=
            fears_underflow(plan->scaling.type, plan) ? !has_tiny(items) : stay_low(at, LF_PIECE);
    }
    if (!quick)
        return quantize_piece_slowly(job, first, values, scales, at);
    if (plan->scaling.type == LF_E8M0) {
        LF_KEEP_BRANCH(true);
        divide_items(true, HALF_PIECE, scales[0], items);
        divide_items(true, HALF_PIECE, scales[1], items + HALF_PIECE);
    } else {
        LF_KEEP_BRANCH(false);
        divide_items(false, HALF_PIECE, scales[0], items);
        divide_items(false, HALF_PIECE, scales[1], items + HALF_PIECE);
    }
    codes groups[PIECE_GROUPS];
    encode_groups(job, manner, PIECE_GROUPS, items, at, groups);
    store_piece(values, job->bits, groups);
}
