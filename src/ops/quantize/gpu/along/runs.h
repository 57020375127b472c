/* Blocks that run along memory, of any length and in rows of any length.
 *
 * A block of threads takes a tile: some whole rows, or a unit of a long one. It stages the items,
 * and a team of threads finds each scale and puts it in a table. Then the threads take pieces in
 * turn. Pieces are aligned in memory, wherever the rows and the blocks start:
 *
 *     blocks      |    a    |    b    | c |    d    |    e    | f |
 *     pieces   |    0    |    1    |    2    |    3    |    4    |    5    |
 *
 * Rows that follow each other in memory are one line of the stage. Others are a line each, with
 * gaps that keep groups of values aligned. */
#pragma once

#include "ops/quantize/gpu/along/table.h"

LF_DEVICE chunk *staged_piece(const lf_runs_arguments *self, int32_t place) {
    return staged_chunk((uint32_t)place * staged_size(self->job.plan.wide_type) / CHUNK);
}

LF_DEVICE void take_piece(lf_type type, int32_t place, float *items) {
    chunk chunks[LF_PIECE * 4 / CHUNK];
    uint32_t count = LF_PIECE * lf_item_size(type) / CHUNK;
    const chunk *first = staged_chunk((uint32_t)place / LF_PIECE * count);
    LF_UNROLL
    for (uint32_t i = 0; i < count; i++)
        chunks[i] = first[i];
    unpack_piece(type, chunks, items);
}

/* Blocks start only at multiples of the `grain`. */
LF_DEVICE void divide_by_grains(bool by_power, int grain, piece_scales shared, float *items) {
    LF_KEEP_BRANCH(2 * grain + by_power);
    LF_FORGET(shared.starts); /* or the bits that grains share are tested first, and kept */
    LF_UNROLL
    for (int i = 0; i < LF_PIECE; i += grain) {
        if (i > 0 && shared.starts & 1U << i) {
            shared.first += sizeof(lf_scale);
            LF_FORGET(shared.first); /* these leave one predicated addition, and a plain load */
        }
        LF_FORGET(shared.first);
        divide_items(by_power, grain, *scale_at(shared.first), items + i);
    }
}

/* The whole warp calls this, and takes the coarsest grain that suits all its pieces. */
LF_DEVICE void divide_piece(bool by_power, piece_scales shared, float *items) {
    if (!lf_warp_any(shared.starts & ~0x10001U, LF_WARP))
        divide_by_grains(by_power, 16, shared, items);
    else if (!lf_warp_any(shared.starts & ~0x11111111U, LF_WARP))
        divide_by_grains(by_power, 4, shared, items);
    else
        divide_by_grains(by_power, 1, shared, items);
}

/* Stores any piece, a group at a time. Unless the groups are `encoded`, it does that too. */
LF_DEVICE void finish_groups(const lf_runs_arguments *self, const tile *tile, int32_t place,
                             bool encoded, codes *groups) {
    const lf_quantize_plan *plan = &self->job.plan;
    LF_ROLLED
    for (int32_t i = 0; i < LF_PIECE; i += LF_GROUP) {
        stretch at = stretch_at(self, tile, place + i, LF_GROUP);
        codes group = groups[0];
        LF_UNROLL
        for (int j = 1; j < PIECE_GROUPS; j++)
            groups[j - 1] = groups[j];
        if (at.wanted.from >= at.wanted.to)
            continue;
        if (!encoded) {
            piece_scales shared = scales_at(self, tile, place);
            uint32_t before = shared.starts & ((1U << (i + at.wanted.from)) - 1);
            uint32_t byte = (uint32_t)(place + i) * staged_size(plan->wide_type);
            group = encode_slowly(
                plan, plan->rounding, (spaced_items){staged_chunk(byte / CHUNK), 1}, at.wanted,
                (sharing){scale_at(shared.first) + LF_COUNT_ONES(before), shared.starts >> i},
                indices_at(plan, offset_of(self, tile, at, LF_INDEX)));
        }
        store_run(&self->job, offset_of(self, tile, at, LF_VALUES), at.wanted, group);
    }
}

/* In a plain tile, the warp stores a piece that an end cuts, a byte for each lane. Its thread has
 * packed it where its items were. */
LF_DEVICE void store_cut_piece(const lf_runs_arguments *self, const tile *tile, int32_t place) {
    const lf_quantize_job *job = &self->job;
    int32_t bits = (int32_t)job->bits, lane = (int32_t)(lf_thread_index() % LF_WARP);
    int32_t from = LF_MAXIMUM((tile->lead - place) * bits - 8 * lane, 0);
    int32_t to = LF_MINIMUM(LF_MINIMUM(tile->end - place, LF_PIECE) * bits - 8 * lane, 8);
    if (from < to)
        lf_merge_byte(job->plan.values + tile->values + (place / LF_GROUP * bits + lane),
                      (uint8_t)((1 << to) - (1 << from)),
                      ((const uint8_t *)staged_piece(self, place))[lane]);
}

/* The whole warp calls this. */
LF_DEVICE void store_staged(const lf_runs_arguments *self, const tile *tile, int32_t place,
                            bool encoded, codes *groups) {
    const lf_quantize_job *job = &self->job;
    bool inside = place < tile->end, packs = inside && encoded && self->plain;
    bool cut = place < tile->lead || place + LF_PIECE > tile->end;
    if (packs && !cut)
        store_piece(job->plan.values + tile->values + (uint32_t)place / LF_GROUP * job->bits,
                    job->bits, groups);
    else if (packs)
        store_piece((char *)staged_piece(self, place), job->bits, groups);
    else if (inside)
        finish_groups(self, tile, place, encoded, groups);
    LF_ROLLED
    for (uint64_t lanes = lf_warp_ballot(packs && cut, LF_WARP); lanes; lanes &= lanes - 1) {
        lf_warp_barrier(LF_WARP);
        store_cut_piece(self, tile,
                        (place & -(LF_WARP * LF_PIECE)) + (int32_t)lf_first_lane(lanes) * LF_PIECE);
    }
}

/* The whole warp calls this, though some pieces may lie past the tile's end. */
LF_DEVICE void quantize_staged(const lf_runs_arguments *self, const tile *tile, int32_t wanted) {
    const lf_quantize_job *job = &self->job;
    const lf_quantize_plan *plan = &job->plan;
    int32_t place = LF_MINIMUM(wanted, (tile->end - 1) & -LF_PIECE);
    float items[LF_PIECE];
    piece_scales shared = scales_at(self, tile, place);
    if (plan->wide_type == LF_BF16)
        take_piece(LF_BF16, place, items);
    else if (plan->wide_type == LF_F16)
        take_piece(LF_F16, place, items);
    else
        take_piece(LF_F32, place, items);
    bool quick = !fears_underflow(plan->scaling.type, plan) || !has_tiny(items);
    if (plan->scaling.type == LF_E8M0)
        divide_piece(true, shared, items);
    else
        divide_piece(false, shared, items);
    if (tile->doubt) {
        LF_KEEP_BRANCH(1);
        quick &= seem_finite(items, LF_PIECE);
    }
    codes groups[PIECE_GROUPS];
    if (plan->rounding == LF_STOCHASTIC) {
        stretch all = stretch_at(self, tile, wanted, LF_PIECE);
        indices at = indices_at(plan, offset_of(self, tile, all, LF_INDEX));
        quick &= stay_low(at, LF_PIECE);
        encode_groups(job, LF_AT_RANDOM, PIECE_GROUPS, items, at, groups);
    } else {
        lf_manner manner = plan->rounding == LF_NEAREST_EVEN ? LF_TO_NEAREST : LF_DIRECTED;
        encode_groups(job, manner, PIECE_GROUPS, items, (indices){}, groups);
    }
    lf_warp_barrier(LF_WARP); /* all have read the stage */
    store_staged(self, tile, wanted, quick, groups);
}

LF_KERNEL(quantize_runs, LF_BLOCK, lf_runs_arguments) {
    LF_SHARED(struct tile, tile);
    LF_SHARED(mask_table, masks);
    uint32_t thread = lf_thread_index();
    if (thread == 0)
        *tile = tile_of(&arguments);
    fill_masks(LF_BLOCK - 1 - thread, *masks);
    lf_await_earlier_kernels();
    lf_block_barrier();
    stage_tile(&arguments, tile);
    fill_table(&arguments, tile, *masks);
    LF_ROLLED
    for (int32_t place = (int32_t)thread * LF_PIECE; (place & -(LF_WARP * LF_PIECE)) < tile->end;
         place += LF_BLOCK * LF_PIECE)
        quantize_staged(&arguments, tile, place);
}
