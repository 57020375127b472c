/* A team of lanes folds a tile with nulls, straight from global memory. A thread takes its stripe
 * (see ../tile.h) in steps of eight slots, so that the code is short and needs few registers:
 *
 *     item     0  1  2  3  4  5  6  7  8 ...        2 lanes, 4 steps
 *     lane     0  1  0  1  0  1  0  1  0
 *     step     0  0  2  2  1  1  3  3  0
 *     slot     0  0  0  0  0  0  0  0  1
 *
 * With their bits reversed like that, the steps fold in halves as a tree of neighbours. A class
 * whose second pass builds on its first reads the tile again, from the cache. */
#pragma once

#include "ops/reduce/gpu/nulls/load.h"

typedef struct counted {
    state total;
    int64_t items; /* that are not null */
} counted;

/* What is known of some steps: one pass's fold, or if no pass needs another, a whole state. */
#if BUILDS_ON_FIRST_PASS
typedef lane partial;
enum { READS = PASSES };

LF_DEVICE partial partial_of(const lf_reduce_rule *rule, int pass, team *one, state tile,
                             lane *items, uint32_t present) {
    return pass == 0 ? fold_pass(rule, 0, one, tile, items, present)
                     : fold_pass(rule, 1, one, tile, items, present);
}

LF_DEVICE partial join(const lf_reduce_rule *rule, int pass, partial a, partial b) {
    return pass_combine(rule, pass, a, b);
}

LF_DEVICE void absorb(int pass, state *tile, partial folded, uint32_t count) {
    pass_absorb(pass, tile, folded, count);
}
#else
typedef state partial;
enum { READS = 1 };

LF_DEVICE partial partial_of(const lf_reduce_rule *rule, int, team *one, state tile, lane *items,
                             uint32_t present) {
    LF_UNROLL
    for (int pass = 0; pass < PASSES; pass++)
        if (pass_wanted(rule, pass))
            pass_absorb(pass, &tile, fold_pass(rule, pass, one, tile, items, present), 0);
#if LOCATES
    tile.index = locate(rule, one, tile, items, present);
#endif
    return tile;
}

LF_DEVICE partial join(const lf_reduce_rule *rule, int, partial a, partial b) {
    return state_merge(rule, a, b);
}

LF_DEVICE void absorb(int, state *tile, partial folded, uint32_t) { *tile = folded; }
#endif

/* Joins the subtrees that step `index` completes, and leaves the result on top of the stack. Moving
 * the whole stack keeps it in registers. Where nothing rounds, the top alone will do. */
LF_DEVICE partial push(const lf_reduce_rule *rule, int pass, partial *stack, uint32_t index,
                       partial folded) {
    if (!LANE_IS_FLOAT || CLASS_IS(extrema) || CLASS_IS(position))
        return stack[0] = index == 0 ? folded : join(rule, pass, stack[0], folded);
    LF_ROLLED
    for (; index & 1; index /= 2) {
        folded = join(rule, pass, stack[0], folded);
        LF_UNROLL
        for (int i = 1; i < LF_MOST_STEP_LEVELS; i++)
            stack[i - 1] = stack[i];
    }
    LF_UNROLL
    for (int i = LF_MOST_STEP_LEVELS - 1; i > 0; i--)
        stack[i] = stack[i - 1];
    return stack[0] = folded;
}

/* Two counts share a word: the items that are not null, and above them those that are present. */
enum { PRESENT_SHIFT = 16 };

LF_DEVICE partial fold_steps(const source *from, int pass, state tile, uint32_t *counts) {
    const lf_reduce_ends *ends = &from->masked->ends;
    team one = {.slots = LF_STEP_SLOTS, .levels = from->lane_levels + from->step_levels};
    bool whole = from->masked->neighbours && !lf_warp_any(from->length < LF_TILE, LF_WARP);
    partial pending[LF_MOST_STEP_LEVELS] = {}, folded = {};
    LF_ROLLED
    for (uint32_t index = 0; index < 1U << from->step_levels; index++) {
        uint32_t reversed = __builtin_bitreverse32(index) >> 1 >> (31 - from->step_levels);
        one.rank = (reversed << from->lane_levels) + warp_lane() % (1U << from->lane_levels);
        lane_bits bits[LF_STEP_SLOTS];
        lane items[LF_STEP_SLOTS];
        uint32_t valid = load_step(from, &one, whole, bits);
        decode_items(ends, bits, items);
        uint32_t present =
            valid & present_slots(&ends->rule, &(team){LF_STEP_SLOTS}, items, LF_STEP_SLOTS);
        *counts += (uint32_t)__builtin_popcount(valid) +
                   (COUNTS ? (uint32_t)__builtin_popcount(present) << PRESENT_SHIFT : 0);
        folded = partial_of(&ends->rule, pass, &one, tile, items, present);
        if (from->step_levels > 0)
            folded = push(&ends->rule, pass, pending, index, folded);
    }
    return folded;
}

/* Every lane of the team gets the result. Its index, if any, is a position in the tile. */
LF_DEVICE counted fold_tile(const source *from) {
    const lf_reduce_rule *rule = &from->masked->ends.rule;
    counted found = {};
    LF_ROLLED
    for (int pass = 0; pass < READS && pass_wanted(rule, pass); pass++) {
        uint32_t counts = 0;
        partial folded = fold_steps(from, pass, found.total, &counts);
        LF_ROLLED
        for (uint32_t half = 1U << from->lane_levels >> 1; half > 0; half /= 2) {
            partial other = folded;
            lf_warp_shuffle_xor(&other, sizeof other, half, LF_WARP);
            folded = join(rule, pass, folded, other);
            counts += lf_shuffle_xor_word(counts, half, LF_WARP);
        }
        absorb(pass, &found.total, folded, counts >> PRESENT_SHIFT);
        found.items = counts % (1 << PRESENT_SHIFT);
    }
    return found;
}

/* Some threads start neighbouring values on their way to the cache, so that later steps need not
 * wait for memory. */
LF_DEVICE void prefetch_values(const lf_masked_ends *masked, int64_t start, int32_t items,
                               uint32_t thread, uint32_t threads) {
    int32_t bytes = masked->prefetches ? items * (int32_t)masked->stride.value : 0;
    LF_ROLLED
    for (int32_t at = (int32_t)thread * LF_CACHE_LINE; at < bytes;
         at += (int32_t)threads * LF_CACHE_LINE)
        lf_prefetch(masked->ends.input + start + at);
}
