/* Gather from shared memory. A block stages the table's face of a sheet (sheet.h), so that
 * scattered reads cost no sector each. */
#pragma once

#include "ops/gather/gpu/move/stroll.h"

#include <lanefold/kernel/vendor/copy.h>

LF_DEVICE void stage_table(const lf_staged_arguments *job, const sheet *self, uint32_t unit) {
    const lf_face *face = &job->sheets.table;
    region real = region_of(face, job->sheets.length, self->width);
    char *stage = lf_shared_memory();
    uint32_t batch = unit < 4 ? CELLS : 2;
    real.inner = real.inner * job->size / unit;
    LF_ROLLED
    for (uint32_t first = lf_thread_index(); first < real.cells; first += batch * THREADS) {
        uint64_t units[CELLS] = {};
        LF_UNROLL
        for (uint32_t i = 0; i < batch; i++) {
            cell at = cell_of(face, real, first + i * THREADS);
            uintptr_t from = address_of(self, face, at, LF_TABLE);
            if (at.real && unit < 4)
                units[i] = load_at(from, unit);
            else if (at.real)
                lf_copy_async_cached(stage + (first + i * THREADS) * unit, (const void *)from,
                                     unit);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < (unit < 4 ? batch : 0); i++)
            if (first + i * THREADS < real.cells)
                lf_store_bits(stage + (first + i * THREADS) * unit, unit, units[i]);
    }
}

LF_DEVICE void gather_cells(const lf_staged_arguments *job, const sheet *self, uint32_t size) {
    const lf_stroll *way = &job->stroll;
    const char *stage = lf_shared_memory();
    LF_ROLLED
    for (stroll at = first_stroll(way, self); goes_on(&at); stroll_on(way, &at)) {
        uint32_t slots[CELLS];
        find_batch_slots(job, self, &at, slots);
        LF_UNROLL
        for (uint32_t i = 0; i < CELLS; i++) {
            bool real = is_real(way, &at, i), good = real & (slots[i] != NO_SLOT);
            uint64_t unit = good ? lf_load_bits(stage + slots[i] * size, size) : job->fill;
            if (good | (real & !job->winners))
                store_at(address_in(way, self, &at, LF_LIST, i), size, unit);
        }
    }
}

LF_KERNEL(gather_staged, THREADS, lf_staged_arguments) {
    const lf_staged_arguments *job = &arguments;
    lf_await_earlier_kernels();
    sheet self = find_sheet(&job->sheets, &job->source, lf_block_index());
    switch (job->stage_unit) {
    case 1: stage_table(job, &self, 1); break;
    case 2: stage_table(job, &self, 2); break;
    case 4: stage_table(job, &self, 4); break;
    case 8: stage_table(job, &self, 8); break;
    default: stage_table(job, &self, 16);
    }
    lf_copy_wait();
    lf_block_barrier();
    switch (job->size) {
    case 1: gather_cells(job, &self, 1); break;
    case 2: gather_cells(job, &self, 2); break;
    case 4: gather_cells(job, &self, 4); break;
    default: gather_cells(job, &self, 8);
    }
}
