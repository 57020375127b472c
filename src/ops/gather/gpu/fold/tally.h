/* A scatter with no sort and no atomics, for short lines. A warp holds a *tally* in shared memory
 * for each item of a sheet's table (../sheet.h), and takes the values 32 at a time, in their order.
 * collect.h adds them up. */
#pragma once

#include "ops/gather/gpu/cells.h"
#include "ops/gather/gpu/fold/collect.h"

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
