/* A team of threads turns a tile, held in registers, into a state.
 *
 * A fold in halves pairs the highest bit of the index first. So a team of T threads holds the tile
 * in stripes: each thread folds its own slots in halves, and then the team folds across threads.
 *
 *     item     0  1  2  3  4  5  6  7  8 ...          T = 4
 *     thread   0  1  2  3  0  1  2  3  0
 *     slot     0  0  0  0  1  1  1  1  2
 *
 * With vectors, a warp holds stripes of four items, whose own two bits are folded last. */
#pragma once

#include "ops/common/gpu/items.h"
#include "ops/reduce/accumulator.h"
#include "ops/reduce/gpu/arguments.h"

static_assert(sizeof(state) ==
              LF_STATE_BYTES(LF_PASTE(LF_CLASS_, LF_CLASS), LANE_WIDTH == 64, LANE_IS_FLOAT));

typedef struct team {
    int slots;    /* constant */
    bool vectors; /* constant */
    bool spread;  /* it has lanes in every warp, and all the block's teams fold together */
    uint32_t lane_levels, levels; /* 2^levels threads, of which 2^lane_levels are in this warp */
    uint32_t rank;
    uint32_t turn;     /* which half of the exchange area is free */
    const lf_box *box; /* with `order`, ranks the items when the index does not rise with them */
    const lf_walk *order;
    bool permuted;
} team;

LF_DEVICE team team_in_warp(int slots, uint32_t levels) {
    return (team){.slots = slots,
                  .lane_levels = levels,
                  .levels = levels,
                  .rank = warp_lane() & ((1U << levels) - 1)};
}

LF_DEVICE uint32_t slot_position(const team *self, uint32_t slot) {
    if (self->vectors)
        return (slot / LF_ROW_VECTOR * LF_WARP + self->rank) * LF_ROW_VECTOR + slot % LF_ROW_VECTOR;
    return (slot << self->levels) + self->rank;
}

/* A bit for each slot that holds one of the first `length` items. */
LF_DEVICE uint32_t slots_within(const team *self, uint32_t length) {
    uint32_t count = (length + (1U << self->levels) - 1 - self->rank) >> self->levels;
    if (self->vectors) {
        uint32_t stripe = LF_WARP * LF_ROW_VECTOR;
        int32_t rest = (int32_t)(length % stripe - self->rank * LF_ROW_VECTOR);
        count = length / stripe * LF_ROW_VECTOR +
                (uint32_t)LF_MINIMUM(LF_MAXIMUM(rest, 0), LF_ROW_VECTOR);
    }
    return count >= 32 ? ~0U : (1U << count) - 1;
}

/* Beside the passes, a team folds two kinds of small number. They travel as a lane's bits. */
enum { FOLD_COUNT = -1, FOLD_LEAST = -2 };

LF_DEVICE lane fold_pair(const lf_reduce_rule *rule, int kind, lane a, lane b) {
    uint32_t x = (uint32_t)lane_to_bits(a), y = (uint32_t)lane_to_bits(b);
    if (kind < 0)
        return lane_from_bits(kind == FOLD_COUNT ? x + y : LF_MINIMUM(x, y));
    return pass_combine(rule, kind, a, b);
}

/* Folds `count` values in halves until `left` remain. */
LF_DEVICE void fold_slots(const lf_reduce_rule *rule, int kind, lane *values, int count, int left) {
    LF_UNROLL
    for (int half = LF_MOST_SLOTS / 2; half >= left; half /= 2) {
        LF_UNROLL
        for (int i = 0; i < half; i++)
            if (i + half < count)
                values[i] = fold_pair(rule, kind, values[i], values[i + half]);
    }
}

/* Every thread gets the result. */
LF_DEVICE lane fold_team(const lf_reduce_rule *rule, int kind, team *self, lane value) {
    if (self->spread) {
        lane *exchange = (lane *)shared_at(0) + self->turn * LF_BLOCK, values[LF_WARPS];
        self->turn ^= 1;
        exchange[lf_thread_index()] = value;
        lf_block_barrier();
        LF_UNROLL
        for (uint32_t warp = 0; warp < LF_WARPS; warp++)
            values[warp] = exchange[warp * LF_WARP + warp_lane()];
        fold_slots(rule, kind, values, LF_WARPS, 1);
        value = values[0];
    }
    if (1U << self->lane_levels == LF_WARP) {
        LF_UNROLL
        for (uint32_t half = LF_WARP / 2; half > 0; half /= 2)
            value = fold_pair(rule, kind, value, lane_across(value, half));
        return value;
    }
    LF_ROLLED
    for (uint32_t half = 1U << self->lane_levels >> 1; half > 0; half /= 2)
        value = fold_pair(rule, kind, value, lane_across(value, half));
    return value;
}

/* Folds four values across a warp and then with each other, in 8 shuffles where 20 would be plain:
 * the first two steps leave each lane with one of the four. */
LF_DEVICE lane fold_vectors(const lf_reduce_rule *rule, int pass, lane *values) {
    static constexpr uint32_t LAST_STEPS[] = {4, 2, 1, 16, 8};
    LF_UNROLL
    for (uint32_t half = 2; half > 0; half /= 2) {
        bool upper = warp_lane() & (8 * half);
        LF_UNROLL
        for (uint32_t i = 0; i < half; i++) {
            lane low = values[i], high = values[i + half];
            values[i] = fold_pair(rule, pass, upper ? high : low,
                                  lane_across(upper ? low : high, 8 * half));
        }
    }
    LF_UNROLL
    for (size_t i = 0; i < LF_LENGTH(LAST_STEPS); i++)
        values[0] = fold_pair(rule, pass, values[0], lane_across(values[0], LAST_STEPS[i]));
    return values[0];
}

LF_DEVICE void fill_absent(const team *self, lane *items, uint32_t present, lane neutral) {
    /* A known 0 would turn each choice below into three instructions. */
    if (!LANE_IS_FLOAT && LANE_WIDTH == 32)
        LF_FORGET(*(uint32_t *)&neutral);
    /* These slots are all present in most tiles: else a kernel with fewer would have been chosen.
     */
    int usual = self->vectors      ? self->slots
                : self->slots <= 8 ? 0
                                   : self->slots - (self->slots == 12 ? 4 : 8);
    if (usual > 0 && ~present << (32 - usual) != 0) {
        LF_KEEP_BRANCH(0);
        LF_UNROLL
        for (int i = 0; i < usual; i++)
            items[i] = present >> i & 1 ? items[i] : neutral;
    }
    LF_UNROLL
    for (int i = usual; i < self->slots; i++)
        items[i] = present >> i & 1 ? items[i] : neutral;
}

LF_DEVICE lane fold_pass(const lf_reduce_rule *rule, int pass, team *self, state tile, lane *items,
                         uint32_t present) {
    lane terms[LF_MOST_SLOTS];
    /* The passes would else share their tests of `present`, and hold a register for each bit. */
    LF_FORGET(present);
    fill_absent(self, items, present, pass_neutral(pass, tile));
    LF_UNROLL
    for (int i = 0; i < self->slots; i++)
        terms[i] = pass_term(pass, tile, items[i]);
    bool rounds = LANE_IS_FLOAT && !CLASS_IS(extrema) && !CLASS_IS(position);
    fold_slots(rule, pass, terms, self->slots, self->vectors && rounds ? LF_ROW_VECTOR : 1);
    return self->vectors && rounds ? fold_vectors(rule, pass, terms)
                                   : fold_team(rule, pass, self, terms[0]);
}

#if LOCATES
LF_DEVICE uint32_t matching_slots(state tile, const lane *items, int slots) {
    uint32_t matches = 0;
    LF_UNROLL
    for (int i = 0; i < slots; i++)
        matches |= state_matches(tile, items[i]) ? 1U << i : 0;
    return matches;
}

/* The position in the tile of the match with the least index. */
LF_DEVICE int64_t locate(const lf_reduce_rule *rule, team *self, state tile, const lane *items,
                         uint32_t present) {
    uint32_t matches, least = ~0U;
    if (lane_is_nan(tile.best)) { /* each side has half of state_matches to do */
        LF_KEEP_BRANCH(0);
        matches = present & matching_slots(tile, items, self->slots);
    } else {
        matches = present & matching_slots(tile, items, self->slots);
    }
    if (!self->permuted && matches)
        least = slot_position(self, (uint32_t)__builtin_ctz(matches));
    LF_ROLLED
    for (; self->permuted && matches; matches &= matches - 1) {
        uint32_t position = slot_position(self, (uint32_t)__builtin_ctz(matches));
        least = LF_MINIMUM(least, lf_walk_to(self->box, self->order, position, 0).tile * LF_TILE +
                                      position);
    }
    least = (uint32_t)lane_to_bits(fold_team(rule, FOLD_LEAST, self, lane_from_bits(least)));
    return least == ~0U ? NO_INDEX : least % LF_TILE;
}
#endif

/* A bit for each slot whose item is neither missing nor ignored. */
LF_DEVICE uint32_t present_slots(const lf_reduce_rule *rule, const team *self, const lane *items,
                                 uint32_t length) {
    uint32_t present = slots_within(self, length);
    if (!LANE_IS_FLOAT || !rule->ignore_nan)
        return present;
    LF_KEEP_BRANCH(0);
    uint32_t nans = 0; /* with a mask for each slot, AMD would hold each in a register */
    LF_UNROLL
    for (int i = self->slots - 1; i >= 0; i--)
        nans = 2 * nans + lane_is_nan(items[i]);
    return present & ~nans;
}

/* Every thread gets the state. Its index, if any, is a position in the tile. */
LF_DEVICE state tile_state(const lf_reduce_rule *rule, team *self, lane *items, uint32_t length) {
    uint32_t present = present_slots(rule, self, items, length), count = length;
    if (COUNTS && rule->ignore_nan)
        count = (uint32_t)lane_to_bits(fold_team(
            rule, FOLD_COUNT, self, lane_from_bits((lane_bits)__builtin_popcount(present))));
    state tile = {};
    LF_UNROLL
    for (int pass = 0; pass < PASSES; pass++)
        if (pass_wanted(rule, pass))
            pass_absorb(pass, &tile, fold_pass(rule, pass, self, tile, items, present), count);
#if LOCATES
    tile.index = locate(rule, self, tile, items, present);
#endif
    return tile;
}

/* Turns a position in a tile into an index. */
LF_DEVICE state state_at([[maybe_unused]] int64_t first, [[maybe_unused]] int64_t step,
                         state tile) {
#if LOCATES
    tile.index = tile.index == NO_INDEX ? NO_INDEX : first + tile.index * step;
#endif
    return tile;
}

LF_DEVICE void finish(const lf_reduce_ends *ends, state total, int64_t items, int64_t first,
                      int64_t second) {
    store_results(&ends->rule, total, items, ends->outputs[0] + first, ends->outputs[1] + second);
}
