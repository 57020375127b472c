/* Quantisation in any layout whose operands have lines, whichever axes those run along.
 *
 * A box is staged by the lines of the input. Each thread then takes pieces of rows into registers,
 * and puts their codes in a second stage, which is stored by the lines of the values:
 *
 *     --------------->        0  1  2  3 ...        | | | | | |        --------------->
 *     --------------->        |  |  |  |            | | | | | |   or   --------------->
 *     --------------->        |  |  |  |            v v v v v v        --------------->
 *
 * The threads that hold the pieces of a longer block are a team. Values round to nearest. */
#pragma once

#include "ops/quantize/gpu/box/divide.h"
#include "ops/quantize/gpu/box/hold.h"

LF_DEVICE float staged_item(const lf_turn_arguments *self, const piece *piece, int32_t i) {
    return spaced_item(self->job.plan.wide_type,
                       (spaced_items){piece->items, self->stages.steps[LF_WIDE]}, i);
}

/* Finds or reads the piece's scale. `peaks` has a word for each thread. */
LF_DEVICE lf_scale scale_piece(const lf_turn_arguments *self, const piece *piece, uint32_t member,
                               uint32_t peak, uint32_t *peaks) {
    const lf_quantize_plan *plan = &self->job.plan;
    if (peak == LF_INFINITY_BITS) {
        peak = 0;
        LF_ROLLED
        for (int32_t i = 0; i < piece->count; i++)
            peak = lf_greater(peak, lf_peak_of(staged_item(self, piece, i)));
    }
    if (self->stages.members > 1 && plan->finds_scales) {
        uint32_t teams = self->stages.teams.value;
        peaks[lf_thread_index()] = peak;
        lf_block_barrier();
        LF_ROLLED
        for (uint32_t i = lf_thread_index() - member * teams; i < LF_BLOCK; i += teams)
            peak = lf_greater(peak, peaks[i]);
    }
    if (piece->count <= 0)
        return (lf_scale){};
    if (plan->scaling.type == LF_E8M0)
        return settle_scale(LF_E8M0, plan, piece->scale, peak, member == 0);
    if (plan->scaling.type == LF_F32)
        return settle_scale(LF_F32, plan, piece->scale, peak, member == 0);
    return settle_scale(LF_E4M3FN, plan, piece->scale, peak, member == 0);
}

LF_DEVICE void put_bytes(bool whole, int32_t most, const piece *piece, uint32_t step,
                         const codes *groups) {
    uint8_t *code = piece->codes;
    LF_KEEP_BRANCH(whole);
    LF_FORGET(step);
    LF_UNROLL
    for (int32_t i = 0; i < most; i++, code += step)
        if (whole || i < piece->count)
            *code = (uint8_t)(groups[i / LF_GROUP].words[i / 4 % 2] >> i % 4 * 8);
}

LF_DEVICE void encode_piece(const lf_turn_arguments *self, int32_t most, const piece *piece,
                            lf_scale scale, float *items) {
    codes groups[PIECE_GROUPS];
    divide_held(&self->job.plan, most, 1, &scale, items);
    encode_groups(&self->job, LF_TO_NEAREST, most / LF_GROUP, items, (indices){}, groups);
    if (self->stages.by_words) {
        LF_UNROLL
        for (int32_t i = 0; i < most / 4; i++)
            if (4 * i < piece->count)
                ((uint32_t *)piece->codes)[i] = groups[i / 2].words[i % 2];
    } else if (most > LF_GROUP && piece->count == most) {
        put_bytes(true, most, piece, self->stages.steps[LF_VALUES], groups);
    } else {
        put_bytes(false, most, piece, self->stages.steps[LF_VALUES], groups);
    }
}

LF_DEVICE void encode_piece_slowly(const lf_turn_arguments *self, const piece *piece, float scale) {
    LF_ROLLED
    for (int32_t i = 0; i < piece->count; i++)
        piece->codes[(uint32_t)i * self->stages.steps[LF_VALUES]] = (uint8_t)lf_value_code(
            self->job.plan.value_type, staged_item(self, piece, i) / scale, LF_NEAREST_EVEN, 0);
}

LF_DEVICE void quantize_pieces_of(const lf_turn_arguments *self, int32_t most, const box *box,
                                  uint32_t *peaks) {
    const lf_stages *stages = &self->stages;
    const lf_quantize_plan *plan = &self->job.plan;
    uint32_t teams = stages->teams.value, member = lf_divide(lf_thread_index(), &stages->teams);
    uint32_t team = lf_thread_index() - member * teams, side = 0;
    LF_ROLLED /* every thread makes every turn, since teams pass a barrier */
    for (uint32_t first = 0; first < stages->spans.total; first += teams, side ^= LF_BLOCK) {
        piece piece = piece_at(stages, plan, box, first + team, member);
        float items[LF_PIECE];
        if (piece.count <= 0 && stages->members == 1)
            continue;
        uint32_t greatest = piece.count > 0 ? hold(self, most, &piece, items) : 0;
        lf_scale scale = scale_piece(self, &piece, member, greatest, peaks + side);
        if (piece.count <= 0)
            continue;
        if (lf_f32_from_bits(greatest) * scale.reciprocal < 0x1p127F)
            encode_piece(self, most, &piece, scale, items);
        else
            encode_piece_slowly(self, &piece, scale.value);
    }
}

LF_KERNEL(quantize_turn, LF_BLOCK, lf_turn_arguments) {
    LF_SHARED(typeof(uint32_t[2 * LF_BLOCK]), peaks);
    const lf_stages *stages = &arguments.stages;
    const lf_quantize_plan *plan = &arguments.job.plan;
    box box = box_of(&arguments.grid, plan);
    lf_await_earlier_kernels();
    stage_items(stages, plan, &box);
    if (arguments.pads)
        pad_scales(plan);
    lf_copy_wait();
    lf_block_barrier();
    if (stages->piece_items == LF_PIECE)
        quantize_pieces_of(&arguments, LF_PIECE, &box, *peaks);
    else if (stages->piece_items == LF_PIECE / 2)
        quantize_pieces_of(&arguments, LF_PIECE / 2, &box, *peaks);
    else
        quantize_pieces_of(&arguments, LF_GROUP, &box, *peaks);
    lf_block_barrier();
    if (arguments.job.bits == 8)
        unstage_codes(stages, 8, plan->values, &box);
    else if (arguments.job.bits == 4)
        unstage_codes(stages, 4, plan->values, &box);
    else
        unstage_codes(stages, 6, plan->values, &box);
}
