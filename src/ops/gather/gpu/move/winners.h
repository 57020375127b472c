/* A plain scatter whose lines fit shared memory. A block finds there, by atomics, the last step of
 * the list that names each item of a sheet's table (sheet.h). Each item then gathers its winner. */
#pragma once

#include "ops/gather/gpu/move/staged.h"

#include <lanefold/kernel/vendor/update.h>

/* A winner is its step plus 1. */
LF_DEVICE void fetch_winners(const lf_staged_arguments *job, const sheet *self,
                             const uint32_t *winners, uint32_t size) {
    enum { BATCH = CELLS / 2 };
    const lf_face *table = &job->sheets.table;
    region real = region_of(table, job->sheets.length, self->width);
    LF_ROLLED
    for (uint32_t first = lf_thread_index(); first < real.cells; first += BATCH * THREADS) {
        uint32_t numbers[BATCH];
        uint64_t units[BATCH] = {};
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++) {
            numbers[i] = first + i * THREADS < real.cells ? winners[first + i * THREADS] : 0;
            cell at = cell_of(table, real, first + i * THREADS);
            uint32_t line = table->along_inner ? at.outer : at.inner;
            uint32_t offset = line * (uint32_t)job->sheets.across.strides[LF_LIST] +
                              (numbers[i] - 1) * (uint32_t)job->sheets.along.strides[LF_LIST];
            if (numbers[i])
                units[i] = load_at(self->of[LF_LIST] + (uintptr_t)(int32_t)offset, size);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++)
            if (numbers[i])
                store_at(
                    address_of(self, table, cell_of(table, real, first + i * THREADS), LF_TABLE),
                    size, units[i]);
    }
}

LF_KERNEL(scatter_staged, THREADS, lf_staged_arguments) {
    const lf_staged_arguments *job = &arguments;
    const lf_stroll *way = &job->stroll;
    uint32_t *winners = lf_shared_memory();
    LF_ROLLED
    for (uint32_t slot = lf_thread_index(); slot < job->sheets.length * job->sheets.width;
         slot += THREADS)
        winners[slot] = 0;
    lf_await_earlier_kernels();
    sheet self = find_sheet(&job->sheets, &job->source, lf_block_index());
    lf_block_barrier();
    LF_ROLLED
    for (stroll at = first_stroll(way, &self); goes_on(&at); stroll_on(way, &at)) {
        uint32_t slots[CELLS], step = way->walks_along ? at.places[WALKED] : at.places[OTHER];
        uint32_t hop = way->walks_along ? way->spacings[WALKED] : 0;
        find_batch_slots(job, &self, &at, slots);
        LF_UNROLL
        for (uint32_t i = 0; i < CELLS; i++) {
            bool beaten = i + 1 < CELLS && is_real(way, &at, i + 1) && slots[i] == slots[i + 1];
            if (is_real(way, &at, i) && slots[i] != NO_SLOT && !beaten)
                lf_shared_update(LF_UPDATE_MAX, &winners[slots[i]], sizeof *winners,
                                 step + i * hop + 1);
        }
    }
    lf_block_barrier();
    switch (job->size) {
    case 1: fetch_winners(job, &self, winners, 1); break;
    case 2: fetch_winners(job, &self, winners, 2); break;
    case 4: fetch_winners(job, &self, winners, 4); break;
    default: fetch_winners(job, &self, winners, 8);
    }
}
