/* A scatter with no sort and no atomics, for short lines. A warp holds a *tally* in shared memory
 * for each item of a sheet's table (../sheet.h), and takes the values 32 at a time, in their order.
 * Of the lanes that name one item, the lowest collects the terms of all.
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

/* The items of some cells, which are a warp apart, as terms. */
LF_DEVICE void load_terms(const lf_tally_arguments *job, const sheet *self, const lf_face *face,
                          region real, int operand, uint32_t first, lf_type type, lane *terms) {
    LF_UNROLL
    for (uint32_t i = 0; i < CELLS; i++) {
        cell at = cell_of(face, real, first + i * LF_WARP);
        uintptr_t address = address_of(self, face, at, operand);
        lane_bits item = at.real ? (lane_bits)load_at(address, lf_item_size(type)) : 0;
        terms[i] = term_for(&job->rule, type, item);
    }
}

/* The items in shared memory that the indices of some cells of the list name, which are a
 * warp apart. NO_SLOT stands for a cell that is not real, or a bad index, which is reported. */
LF_DEVICE void find_slots(const lf_gpu_sheets *sheets, const lf_index_source *source,
                          const sheet *self, uint32_t first, uint32_t *slots) {
    const lf_face *face = &sheets->list;
    region real = region_of(face, self->steps, self->width);
    uint32_t highs[CELLS], bad = NO_SLOT;
    LF_UNROLL
    for (uint32_t i = 0; i < CELLS; i++) {
        cell at = cell_of(face, real, first + i * LF_WARP);
        uintptr_t address = address_of(self, face, at, LF_INDICES);
        uint64_t wide = at.real && source->wide ? load_at(address, 8) : 0;
        highs[i] = (uint32_t)(wide >> 32);
        slots[i] = at.real && !source->wide ? (uint32_t)load_at(address, 4) : (uint32_t)wide;
    }
    LF_UNROLL
    for (uint32_t i = 0; i < CELLS; i++) {
        cell at = cell_of(face, real, first + i * LF_WARP);
        bool good = (highs[i] == 0) & (slots[i] < sheets->length);
        bad = good ? bad : first + i * LF_WARP;
        slots[i] = (good & at.real)
                       ? slots[i] * sheets->index_stride + offset_of(face, at, LF_TABLE)
                       : NO_SLOT;
    }
    if (bad != NO_SLOT && !source->lenient)
        report_index(source, address_of(self, face, cell_of(face, real, bad), LF_PLACE));
}

LF_DEVICE void open_tallies(const lf_tally_arguments *job, const sheet *self, lf_type type,
                            tally *tallies) {
    const lf_face *face = &job->sheets.table;
    region real = region_of(face, job->sheets.length, self->width);
    LF_ROLLED
    for (uint32_t first = lf_thread_index() % LF_WARP; first < real.cells;
         first += CELLS * LF_WARP) {
        lane terms[CELLS] = {};
        if (!job->rule.replace)
            load_terms(job, self, face, real, LF_TABLE, first, type, terms);
        LF_UNROLL
        for (uint32_t i = 0; i < CELLS; i++)
            if (first + i * LF_WARP < real.cells)
                tallies[first + i * LF_WARP] =
                    (tally){job->rule.replace ? term_identity(job->rule.op) : terms[i]};
    }
}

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

LF_DEVICE void add_terms(lf_operator op, tally *tallies, lane *pool, uint32_t slot, uint32_t peers,
                         lane term) {
    tally own = {};
    if (peers)
        own = with_term(op, tallies[slot], pool, term);
    LF_ROLLED
    for (uint32_t rest = peers & (peers - 1); lf_warp_any(rest, LF_WARP); rest &= rest - 1) {
        lane other = term;
        lf_warp_shuffle(&other, sizeof other, lf_first_lane(rest | 1U << 31), LF_WARP);
        if (rest)
            own = with_term(op, own, pool, other);
    }
    if (peers)
        tallies[slot] = own;
    lf_warp_barrier(LF_WARP);
}

LF_DEVICE void add_batch(const lf_tally_arguments *job, tally *tallies, const uint32_t *slots,
                         const lane *terms, uint32_t left) {
    lane *pool = (lane *)(tallies + job->slots);
    LF_UNROLL
    for (uint32_t i = 0; i < CELLS && i * LF_WARP < left; i++) {
        uint32_t peers = find_peers(job, slots[i]);
        if (LANE_IS_FLOAT && job->rule.op == LF_SUM)
            add_terms(LF_SUM, tallies, pool, slots[i], peers, terms[i]);
        else
            add_terms(job->rule.op, tallies, pool, slots[i], peers, terms[i]);
    }
}

LF_DEVICE void close_tallies(const lf_tally_arguments *job, const sheet *self, lf_type type,
                             const tally *tallies) {
    const lf_face *face = &job->sheets.table;
    region real = region_of(face, job->sheets.length, self->width);
    LF_ROLLED
    for (uint32_t slot = lf_thread_index() % LF_WARP; slot < real.cells; slot += LF_WARP) {
        tally own = tallies[slot];
        if (LANE_IS_FLOAT && own.state >> POOL_SHIFT)
            own.total = term_combine(
                job->rule.op, ((const lane *)(tallies + job->slots))[own.state >> POOL_SHIFT],
                own.total);
        if (own.state)
            store_at(address_of(self, face, cell_of(face, real, slot), LF_TABLE),
                     lf_item_size(type),
                     item_for(&job->rule, type, own.total, own.state % (1 << POOL_SHIFT)));
    }
}

LF_KERNEL(fold_tally, LF_TALLY_WARPS *LF_WARP, lf_tally_arguments) {
    const lf_tally_arguments *job = &arguments;
    const lf_face *face = &job->sheets.list;
    uint32_t warp = lf_thread_index() / LF_WARP, number = lf_block_index() * LF_TALLY_WARPS + warp;
    tally *tallies = (tally *)((char *)lf_shared_memory() + warp * job->warp_bytes);
    lf_await_earlier_kernels();
    if (number >= job->sheet_count)
        return;
    sheet self = find_sheet(&job->sheets, &job->source, number);
    region real = region_of(face, self.steps, self.width);
    *(uint32_t *)(tallies + job->slots) = 0;
    WITH_TERM_TYPE(job->rule.type, open_tallies(job, &self, type, tallies));
    lf_warp_barrier(LF_WARP);
    LF_ROLLED
    for (uint32_t done = 0; done < real.cells; done += CELLS * LF_WARP) {
        uint32_t slots[CELLS], first = done + lf_thread_index() % LF_WARP;
        lane terms[CELLS];
        WITH_TERM_TYPE(job->rule.type,
                       load_terms(job, &self, face, real, LF_LIST, first, type, terms));
        find_slots(&job->sheets, &job->source, &self, first, slots);
        add_batch(job, tallies, slots, terms, real.cells - done);
    }
    WITH_TERM_TYPE(job->rule.type, close_tallies(job, &self, type, tallies));
}
