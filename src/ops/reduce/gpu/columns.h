/* Reduces long, wide columns, straight from global memory to registers. A box of whole tiles would
 * be too narrow there to use all of each cache line. Each lane has a tile, and the lanes of a warp
 * read neighbouring items. A tile's stripes go to the warps, in up to four rounds:
 *
 *     item     0  1 .. 7   8  9 .. 15   16 .. 23   24 .. 31   32 ..
 *     warp     0  1 .. 7   0  1 ..  7    0 ..  7    0 ..  7    0
 *     round    0           1             2          3          0
 *
 * The stripes' folds are then folded in halves, which is the tile's own order. norm2 takes both its
 * passes at once, on the guess that no tile has to be scaled, and reads the tile again if one has.
 * Variance always needs two reads, which was slower than a narrow box, and does not come here. */
#pragma once

#include "ops/reduce/gpu/box.h"

/* Loads the first `used` slots, and a few more. A stripe is over half full, unless its tile is very
 * short. All the loads start before any item is looked at. */
LF_DEVICE void load_stripe_bits(uint32_t size, const char *tile, const int64_t *offsets,
                                uint32_t used, lane_bits *bits) {
    enum { AT_ONCE = 4 };
    LF_UNROLL
    for (uint32_t first = 0; first < LF_MOST_SLOTS; first += AT_ONCE) {
        if (first > LF_MOST_SLOTS / 2 && first >= used)
            continue;
        LF_UNROLL
        for (uint32_t i = first; i < first + AT_ONCE; i++)
            bits[i] = (lane_bits)lf_load_bits(tile + offsets[i], size);
    }
}

LF_DEVICE void load_fp8_stripe(lf_widening format, const char *tile, const int64_t *offsets,
                               uint32_t used, lane *items) {
    lane_bits bits[LF_MOST_SLOTS] = {};
    uint32_t words[LF_MOST_SLOTS / 4] = {};
    load_stripe_bits(1, tile, offsets, used, bits);
    LF_UNROLL
    for (int i = 0; i < LF_MOST_SLOTS; i++) {
        uint32_t code = (uint32_t)bits[i];
        LF_FORGET(code);
        words[i / 4] |= code << i % 4 * 8;
    }
    widen_slots(format, words, items);
}

LF_DEVICE void load_stripe(lf_type type, const char *tile, const int64_t *offsets, uint32_t used,
                           lane *items) {
    lane_bits bits[LF_MOST_SLOTS] = {};
    load_stripe_bits(lf_item_size(type), tile, offsets, used, bits);
    LF_UNROLL
    for (int i = 0; i < LF_MOST_SLOTS; i++) {
        if (LANE_WIDTH == 32)
            LF_FORGET(*(uint32_t *)&bits[i]);
        items[i] = lane_decode(type, bits[i]);
    }
}

/* Lists the offsets of a tile's items stripe by stripe, and again for a short last tile. Slots past
 * the end repeat the first item: a load with a condition would be waited for at once. */
LF_DEVICE void write_stripes(const lf_reduce_box_arguments *arguments, uint32_t levels,
                             int64_t *table) {
    uint32_t slots = (uint32_t)LF_MOST_SLOTS << levels;
    LF_ROLLED
    for (uint32_t position = lf_thread_index(); position < slots; position += LF_BLOCK) {
        uint32_t slot = (position & ((1U << levels) - 1)) * LF_MOST_SLOTS + (position >> levels);
        int64_t offset =
            lf_walk_to(&arguments->box, &arguments->tile, position, 0).offsets[LF_INPUT];
        table[slot] = position < arguments->length ? offset : 0;
        table[slots + slot] = position < arguments->last_length ? offset : 0;
    }
}

typedef struct column {
    const lf_reduce_box_arguments *arguments;
    const char *input;
    const int64_t *table;
    state *found; /* this lane's, for each stripe, LF_WARP apart */
    uint32_t levels, length;
    uint32_t used; /* slots, in the block's longest tile */
} column;

/* Leaves each stripe's state in `found`. In a class of two passes, that holds what each pass
 * folded.
 */
LF_DEVICE void sweep_stripes(const column *self, [[maybe_unused]] state tile) {
    const lf_reduce_box_arguments *arguments = self->arguments;
    const lf_reduce_rule *rule = &arguments->ends.rule;
    uint32_t stripes = 1U << self->levels;
    LF_ROLLED
    for (uint32_t stripe = warp_index(); stripe < stripes; stripe += LF_WARPS) {
        team one = {.slots = LF_MOST_SLOTS,
                    .levels = self->levels,
                    .rank = stripe,
                    .box = &arguments->box,
                    .order = &arguments->tile,
                    .permuted = arguments->permuted};
        lane items[LF_MOST_SLOTS];
        const int64_t *offsets = self->table + (size_t)stripe * LF_MOST_SLOTS;
        if (__builtin_expect(widens(&arguments->ends), false))
            load_fp8_stripe(arguments->ends.widening, self->input, offsets, self->used, items);
        else
            WITH_TYPE(rule->reading.type, load_stripe, self->input, offsets, self->used, items);
        prepare_items(rule->reading, LF_MOST_SLOTS, items);
        state *found = &self->found[(size_t)stripe * LF_WARP];
#if BUILDS_ON_FIRST_PASS
        uint32_t present = present_slots(rule, &one, items, self->length);
        lane *folds = (lane *)found;
        LF_UNROLL
        for (int pass = 0; pass < PASSES; pass++)
            folds[pass] = fold_pass(rule, pass, &one, tile, items, present);
#else

        *found = state_indexed(arguments, tile_state(rule, &one, items, self->length));
#endif
    }
}

#if BUILDS_ON_FIRST_PASS
/* Every warp gets the result. */
LF_DEVICE lane fold_stripes(const column *self, int pass) {
    const lf_reduce_rule *rule = &self->arguments->ends.rule;
    lane values[LF_WARP];
    LF_UNROLL
    for (uint32_t stripe = 0; stripe < LF_WARP; stripe++)
        values[stripe] = stripe >> self->levels
                             ? 0
                             : ((const lane *)&self->found[(size_t)stripe * LF_WARP])[pass];
    LF_UNROLL
    for (uint32_t half = LF_WARP / 2; half > 0; half /= 2) {
        LF_UNROLL
        for (uint32_t i = 0; i < half; i++)
            values[i] = half >> self->levels ? values[i]
                                             : fold_pair(rule, pass, values[i], values[i + half]);
    }
    return values[0];
}

LF_DEVICE state column_state(const column *self) {
    state tile = {};
    pass_absorb(0, &tile, 1, 0);
    LF_ROLLED
    for (bool guessing = true;; guessing = false) {
        sweep_stripes(self, tile);
        lf_block_barrier();
        lane largest = fold_stripes(self, 0), guess = pass_term(1, tile, 1);
        pass_absorb(0, &tile, largest, 0);
        /* Every warp holds the same tiles, and so decides alike. */
        if (!lf_warp_any(guessing && largest != 0 && pass_term(1, tile, 1) != guess, LF_WARP))
            break;
        lf_block_barrier();
    }
    pass_absorb(1, &tile, fold_stripes(self, 1), 0);
    return tile;
}
#else
/* States merge as items combine. A warp merges its own stripes, and then the first warp those. */
LF_DEVICE state column_state(const column *self) {
    sweep_stripes(self, (state){});
    LF_ROLLED
    for (uint32_t half = 1U << self->levels >> 1; half > 0; half /= 2) {
        if (half == LF_WARPS / 2)
            lf_block_barrier();
        uint32_t step = half < LF_WARPS ? 1 : LF_WARPS;
        LF_ROLLED
        for (size_t stripe = warp_index(); stripe < half && warp_index() < step; stripe += step)
            self->found[stripe * LF_WARP] =
                state_merge(&self->arguments->ends.rule, self->found[stripe * LF_WARP],
                            self->found[(stripe + half) * LF_WARP]);
    }
    return warp_index() == 0 ? self->found[0] : (state){};
}
#endif

LF_KERNEL(reduce_columns, LF_BLOCK, lf_reduce_box_arguments) {
    if (CLASS_IS(moments))
        return;
    const lf_reduce_ends *ends = &arguments.ends;
    uint32_t job = lf_block_index() * LF_WARP + warp_lane();
    lf_place place =
        lf_walk_to(&arguments.box, &arguments.box.grid, LF_MINIMUM(job, arguments.jobs - 1), 0);
    bool last = place.tile == arguments.last_tile;
    uint32_t longest = lf_warp_any(!last, LF_WARP) ? arguments.length : arguments.last_length;
    uint32_t levels = lf_column_levels(longest);
    int64_t *table = (int64_t *)shared_at(0);
    size_t slots = (size_t)LF_MOST_SLOTS << levels;
    write_stripes(&arguments, levels, table);
    column self = {&arguments,
                   ends->input + place.offsets[LF_INPUT],
                   table + (last ? slots : 0),
                   (state *)(table + 2 * slots) + warp_lane(),
                   levels,
                   last ? arguments.last_length : arguments.length,
                   ((longest - 1) >> levels) + 1};
    lf_await_earlier_kernels();
    lf_block_barrier();
    state tile = column_state(&self);
    if (warp_index() == 0 && job < arguments.jobs)
        deliver(ends, tile, place.offsets[LF_OUTPUT], place.offsets[LF_SECOND_OUTPUT]);
}
