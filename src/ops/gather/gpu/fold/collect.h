/* Adding a warp's terms to tallies (tally.h). Of the lanes that name one item, the lowest collects
 * the terms of all. Device code.
 *
 * A line has at most LF_FOLD_TERMS chunks. An item whose chunk fills gets a second total, from a
 * pool that follows the tallies. */
#pragma once

#include "ops/gather/gpu/cells.h"
#include "ops/gather/gpu/fold/arguments.h"
#include "ops/gather/term.h"

#include <lanefold/kernel/warp.h>

enum { CELLS = LF_MOST_CELLS, POOL_SHIFT = 2 * LF_FOLD_LEVELS + 1 };

typedef struct tally {
    alignas(2 * sizeof(lane)) lane total; /* of the current chunk */
    uint32_t state; /* the number of terms, and above it 0 or a place in the pool, from 1 */
} tally;

/* The pool's first lane holds its count. Only floats need it. */
LF_DEVICE tally with_term(lf_operator op, tally own, lane *pool, lane term) {
    tally next = {term_combine(op, own.total, term), own.state + 1};
    if (!LANE_IS_FLOAT || __builtin_expect(next.state % LF_FOLD_TERMS != 0, true))
        return next;
    uint32_t place = next.state >> POOL_SHIFT;
    if (place == 0) {
        place = lf_shared_add((uint32_t *)pool, 1) + 1;
        pool[place] = term_identity(op);
    }
    pool[place] = term_combine(op, pool[place], next.total);
    return (tally){term_identity(op), next.state | place << POOL_SHIFT};
}

/* The lanes that have this one's slot, if it is the lowest of them; and else none. */
LF_DEVICE uint32_t find_peers(const lf_tally_arguments *job, uint32_t slot) {
    uint32_t own = 1U << lf_thread_index() % LF_WARP, peers = own;
    if (!job->apart)
        peers = (uint32_t)lf_warp_match(slot, LF_TALLY_SLOT_BITS, LF_WARP) &
                (uint32_t)lf_warp_ballot(slot != NO_SLOT, LF_WARP);
    return slot == NO_SLOT || peers & (own - 1) ? 0 : peers;
}

/* Looks at every lane, which is quicker than finding each of many. No chunk may fill. */
LF_DEVICE tally with_crowd(lf_operator op, tally own, uint32_t lanes, lane term) {
    LF_UNROLL
    for (uint32_t source = 1; source < LF_WARP; source++) {
        lane other = term;
        lf_warp_shuffle(&other, sizeof other, source, LF_WARP);
        own.total = lanes >> source & 1 ? term_combine(op, own.total, other) : own.total;
    }
    return (tally){own.total, own.state + LF_COUNT_ONES(lanes)};
}

LF_DEVICE void add_terms(lf_operator op, bool crowds, tally *tallies, lane *pool, uint32_t slot,
                         uint32_t peers, lane term) {
    tally own = {};
    uint32_t rest = peers & (peers - 1);
    if (peers)
        own = with_term(op, tallies[slot], pool, term);
    if (lf_warp_any(rest, LF_WARP)) {
        uint32_t count = LF_COUNT_ONES(rest);
        bool fills = LANE_IS_FLOAT && own.state % LF_FOLD_TERMS + count >= LF_FOLD_TERMS;
        if (crowds && lf_warp_any(count >= LF_TALLY_CROWD, LF_WARP)) {
            own = with_crowd(op, own, fills ? 0 : rest, term);
            rest = fills ? rest : 0;
        }
        LF_ROLLED
        for (; lf_warp_any(rest, LF_WARP); rest &= rest - 1) {
            lane other = term;
            lf_warp_shuffle(&other, sizeof other, lf_first_lane(rest | 1U << 31), LF_WARP);
            if (rest)
                own = with_term(op, own, pool, other);
        }
    }
    if (peers)
        tallies[slot] = own;
    lf_warp_barrier(LF_WARP);
}

/* The arrays move down as they are used, so that one copy of the code serves all their cells. */
LF_DEVICE void add_batch(const lf_tally_arguments *job, tally *tallies, uint32_t *slots,
                         lane *terms, uint32_t left) {
    enum { PAIR = 2 };
    lane *pool = (lane *)(tallies + job->slots);
    LF_ROLLED
    for (uint32_t done = 0; done < LF_MINIMUM(left, CELLS * LF_WARP); done += PAIR * LF_WARP) {
        LF_UNROLL
        for (uint32_t i = 0; i < PAIR; i++) {
            uint32_t peers = find_peers(job, slots[i]);
            if (job->rule.op == LF_SUM)
                add_terms(LF_SUM, true, tallies, pool, slots[i], peers, terms[i]);
            else
                add_terms(job->rule.op, false, tallies, pool, slots[i], peers, terms[i]);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < CELLS - PAIR; i++) {
            slots[i] = slots[i + PAIR];
            terms[i] = terms[i + PAIR];
        }
    }
}
