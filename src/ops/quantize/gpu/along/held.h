/* Short blocks, straight from global memory to registers, in the fewest instructions.
 *
 * Rows are cut into pieces, and a thread takes one: two blocks of 16, a block of 32, or a part of a
 * longer one, whose other parts its neighbours in a team have.
 *
 *     rows       |                          a |                          b |
 *     threads    |   0    |   1    |   2    |3|   4    |   5    |   6    |7|
 *
 * One kernel takes tensors whose pieces are all whole and aligned. In the other they are ragged.
 * runs.h takes what neither can, and rows that would leave many threads idle. */
#pragma once

#include "ops/quantize/gpu/along/hold.h"

/* Gives both halves their scale. `words` has the peak of each, or else the codes that are given. */
LF_DEVICE void scale_piece(bool ragged, lf_type type, const lf_held_arguments *self, piece own,
                           int64_t offset, const uint32_t *words, float tensor_scale,
                           lf_scale *scales) {
    LF_SHARED(typeof(uint32_t[LF_WARPS]), warp_peaks);
    const lf_quantize_plan *plan = &self->job.plan;
    uint32_t code = words[0], second = words[1];
    LF_KEEP_BRANCH(type);
    if (plan->finds_scales && type == LF_E4M3FN) {
        code = scale_code_as(type, plan, code, tensor_divisor(tensor_scale));
        second = scale_code_as(type, plan, second, tensor_divisor(tensor_scale));
        if (!ragged)
            *(uint16_t *)(plan->scales + offset) = (uint16_t)(code | second << 8);
        if (ragged && own.items > 0)
            store_scale_at(type, plan->scales, offset, code);
        if (ragged && own.items > HALF_PIECE)
            store_scale_at(type, plan->scales, offset + self->scale_step, second);
    } else if (plan->finds_scales) {
        uint32_t peak = neighbours_peak(lf_greater(code, second), self->team_level, *warp_peaks);
        code = scale_code_as(type, plan, peak, (lf_scale){});
        if ((lf_thread_index() & self->team_mask) == 0 && own.items > 0)
            store_scale_at(type, plan->scales, offset, code);
    }
    scales[0] = guarded_scale(type, plan, code, tensor_scale);
    scales[1] = type == LF_E4M3FN ? guarded_scale(type, plan, second, tensor_scale) : scales[0];
}

/* Reads the items again, and encodes them by the definition. */
LF_DEVICE void encode_piece_slowly(const lf_quantize_plan *plan, piece own, const lf_scale *scales,
                                   indices at, codes *groups) {
    float early = scales[0].value, late = scales[1].value;
    LF_ROLLED
    for (int32_t place = 0; place < LF_PIECE; place += LF_GROUP, at.first += LF_GROUP) {
        lf_scale scale = {place < HALF_PIECE ? early : late};
        spaced_items items = {own.first + (size_t)place * lf_item_size(plan->wide_type), 1};
        LF_UNROLL
        for (int i = 1; i < PIECE_GROUPS; i++)
            groups[i - 1] = groups[i];
        groups[PIECE_GROUPS - 1] = encode_slowly(
            plan, plan->rounding, items, (range){0, own.items - place}, (sharing){&scale}, at);
    }
}

LF_DEVICE void encode_piece(bool ragged, const lf_held_arguments *self, const uint32_t *peaks,
                            const lf_scale *scales, float *items, codes *groups) {
    const lf_quantize_job *job = &self->job;
    const lf_quantize_plan *plan = &job->plan;
    lf_manner manner = lf_manner_of(plan->rounding);
    float bound = lf_f32_from_bits(peaks[0]) * scales[0].reciprocal +
                  lf_f32_from_bits(peaks[1]) * scales[1].reciprocal;
    bool quick = bound < 0x1p127F;
    indices at = {0, 1};
    if (manner != LF_TO_NEAREST) {
        LF_KEEP_BRANCH(1);
        piece own = own_piece(ragged, self);
        at.first = plan->first_index + (uint64_t)(own.row * job->sheet.strides[LF_INDEX]) +
                   (uint64_t)own.number * LF_PIECE;
        quick &=
            fears_underflow(plan->scaling.type, plan) ? !has_tiny(items) : stay_low(at, LF_PIECE);
    }
    if (!quick)
        return encode_piece_slowly(plan, own_piece(ragged, self), scales, at, groups);
    lf_scale divisors[2];
    LF_UNROLL
    for (int i = 0; i < 2; i++)
        divisors[i] = !LF_NATIVE_FP8 ? scales[i]
                                     : (lf_scale){scales[i].value * self->raising,
                                                  scales[i].reciprocal * self->lowering};
    if (plan->scaling.type == LF_E8M0) {
        LF_KEEP_BRANCH(true);
        divide_items(true, HALF_PIECE, divisors[0], items);
        divide_items(true, HALF_PIECE, divisors[1], items + HALF_PIECE);
    } else {
        LF_KEEP_BRANCH(false);
        divide_items(false, HALF_PIECE, divisors[0], items);
        divide_items(false, HALF_PIECE, divisors[1], items + HALF_PIECE);
    }
    encode_groups_as(true, job, manner, PIECE_GROUPS, items, at, groups);
}

LF_DEVICE void quantize_held(bool ragged, const lf_held_arguments *self) {
    const lf_quantize_job *job = &self->job;
    const lf_quantize_plan *plan = &job->plan;
    lf_type type = plan->scaling.type;
    piece own = own_piece(ragged, self);
    int64_t offset = scale_offset_of(ragged, self, own);
    lf_await_earlier_kernels();
    if (self->pads)
        pad_scales(plan);

    /* Load. */
    float items[LF_PIECE], tensor_scale = 1;
    uint32_t peaks[2], words[2] = {0, 1}; /* a half with no items gets a scale that is not 0 */
    if (self->reads_scales) {
        LF_KEEP_BRANCH(0);
        tensor_scale = tensor_scale_of(plan);
        if (!plan->finds_scales && own.items > 0)
            words[0] = load_scale_at(type, plan->scales, offset);
        if (!plan->finds_scales && own.items > HALF_PIECE && self->paired)
            words[1] = load_scale_at(LF_E4M3FN, plan->scales, offset + self->scale_step);
    }
    if (self->item_bytes == 2)
        hold_piece(ragged, 2, self, own, items, peaks);
    else
        hold_piece(ragged, 4, self, own, items, peaks);

    /* Find the scales. */
    if (plan->finds_scales) {
        words[0] = peaks[0], words[1] = peaks[1];
        if (lf_greater(peaks[0], peaks[1]) >= LF_INFINITY_BITS)
            find_peaks_slowly(plan->wide_type, own, words);
    }
    lf_scale scales[2];
    if (type == LF_E8M0)
        scale_piece(ragged, LF_E8M0, self, own, offset, words, 1, scales);
    else if (type == LF_F32)
        scale_piece(ragged, LF_F32, self, own, offset, words, 1, scales);
    else
        scale_piece(ragged, LF_E4M3FN, self, own, offset, words, tensor_scale, scales);

    /* Encode and store. */
    codes groups[PIECE_GROUPS] = {};
    encode_piece(ragged, self, peaks, scales, items, groups);
    if (!ragged)
        return store_piece(plan->values + (uint64_t)own.number * (4 * job->bits), job->bits,
                           groups);
    own = own_piece(true, self);
    uint32_t byte = lf_lesser(own.number * (4 * job->bits), self->row_bytes);
    store_ragged(plan->values + (uint64_t)own.row * self->row_bytes + byte,
                 lf_lesser(self->row_bytes - byte, 4 * job->bits), job->bits, groups);
}

LF_KERNEL(quantize_dense, LF_BLOCK, lf_held_arguments) { quantize_held(false, &arguments); }
LF_KERNEL(quantize_ragged, LF_BLOCK, lf_held_arguments) { quantize_held(true, &arguments); }
