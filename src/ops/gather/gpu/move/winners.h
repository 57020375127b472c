/* A plain scatter whose lines fit shared memory. A block finds there, by atomics, the last cell of
 * the list that names each item of a sheet's table (sheet.h). Each item then gathers its winner. */
#pragma once

#include "ops/gather/gpu/move/staged.h"

#include <lanefold/kernel/vendor/update.h>

/* A winner is its cell's number plus 1. */
LF_DEVICE void fetch_winners(const lf_staged_arguments *job, const sheet *self,
                             const uint32_t *winners, uint32_t size) {
    enum { BATCH = CELLS / 2 };
    const lf_face *list = &job->sheets.list, *table = &job->sheets.table;
    region real = region_of(table, job->sheets.length, self->width);
    LF_ROLLED
    for (uint32_t first = lf_thread_index(); first < real.cells; first += BATCH * THREADS) {
        uint32_t numbers[BATCH];
        uint64_t units[BATCH] = {};
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++) {
            numbers[i] = first + i * THREADS < real.cells ? winners[first + i * THREADS] : 0;
            if (numbers[i])
                units[i] = load_at(
                    address_of(self, list, cell_of(list, real, numbers[i] - 1), LF_LIST), size);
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
    uint32_t *winners = lf_shared_memory();
    LF_ROLLED
    for (uint32_t slot = lf_thread_index(); slot < job->sheets.length * job->sheets.width;
         slot += THREADS)
        winners[slot] = 0;
    lf_await_earlier_kernels();
    sheet self = find_sheet(&job->sheets, &job->source, lf_block_index());
    uint32_t cells = region_of(&job->sheets.list, self.steps, self.width).cells;
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t first = lf_thread_index(); first < cells; first += CELLS * THREADS) {
        uint32_t slots[CELLS];
        find_slots(&job->sheets, &job->source, &self, first, THREADS, CELLS, slots);
        LF_UNROLL
        for (uint32_t i = 0; i < CELLS; i++)
            if (slots[i] != NO_SLOT && (i + 1 == CELLS || slots[i] != slots[i + 1]))
                lf_shared_update(LF_UPDATE_MAX, &winners[slots[i]], sizeof *winners,
                                 first + i * THREADS + 1);
    }
    lf_block_barrier();
    switch (job->size) {
    case 1: fetch_winners(job, &self, winners, 1); break;
    case 2: fetch_winners(job, &self, winners, 2); break;
    case 4: fetch_winners(job, &self, winners, 4); break;
    default: fetch_winners(job, &self, winners, 8);
    }
}
