/* A thread's way through the list's face of a sheet (../sheet.h), with no division. The block's
 * threads form a box, and each takes a batch of steps along the axis that has more room for them.
 * Device code. */
#pragma once

#include "ops/gather/gpu/cells.h"
#include "ops/gather/gpu/move/arguments.h"

enum { THREADS = LF_STAGED_THREADS, CELLS = LF_MOST_CELLS, WALKED = 0, OTHER = 1 };

typedef struct stroll {
    uint32_t first, places[2], ends[2];
} stroll;

LF_DEVICE stroll first_stroll(const lf_stroll *way, const sheet *self) {
    uint32_t outer = lf_divide(lf_thread_index(), &way->inner);
    uint32_t inner = lf_thread_index() - outer * way->inner.value;
    uint32_t first = way->walks_inner ? inner : outer;
    stroll at = {first,
                 {first, way->walks_inner ? outer : inner},
                 {way->walks_along ? self->steps : self->width,
                  way->walks_along ? self->width : self->steps}};
    if (first >= LF_MINIMUM(at.ends[WALKED], way->spacings[WALKED]) ||
        at.places[OTHER] >= way->spacings[OTHER])
        at.ends[OTHER] = 0;
    return at;
}

LF_DEVICE bool goes_on(const stroll *at) { return at->places[OTHER] < at->ends[OTHER]; }

LF_DEVICE void stroll_on(const lf_stroll *way, stroll *at) {
    at->places[WALKED] += CELLS * way->spacings[WALKED];
    if (at->places[WALKED] >= at->ends[WALKED]) {
        at->places[WALKED] = at->first;
        at->places[OTHER] += way->spacings[OTHER];
    }
}

LF_DEVICE bool is_real(const lf_stroll *way, const stroll *at, uint32_t i) {
    return i == 0 || i * way->spacings[WALKED] < at->ends[WALKED] - at->places[WALKED];
}

/* Of the batch's cell `i`. */
LF_DEVICE uint32_t offset_in(const lf_stroll *way, const stroll *at, int operand, uint32_t i) {
    return at->places[WALKED] * way->strides[WALKED][operand] +
           at->places[OTHER] * way->strides[OTHER][operand] + i * way->hops[operand];
}

LF_DEVICE uintptr_t address_in(const lf_stroll *way, const sheet *self, const stroll *at,
                               int operand, uint32_t i) {
    return self->of[operand] + (uintptr_t)(int32_t)offset_in(way, at, operand, 0) +
           (uintptr_t)((int64_t)i * (int32_t)way->hops[operand]);
}

/* The items in shared memory that the batch's indices name, or NO_SLOT for a bad index, which is
 * reported. Cells that are not real get any slot. */
LF_DEVICE void find_batch_slots(const lf_staged_arguments *job, const sheet *self, const stroll *at,
                                uint32_t *slots) {
    const lf_stroll *way = &job->stroll;
    uint32_t highest = 0;
    if (job->source.wide) {
        uint64_t indices[CELLS];
        LF_UNROLL
        for (uint32_t i = 0; i < CELLS; i++)
            indices[i] =
                is_real(way, at, i) ? load_at(address_in(way, self, at, LF_INDICES, i), 8) : 0;
        LF_UNROLL
        for (uint32_t i = 0; i < CELLS; i++)
            slots[i] = indices[i] >> 32 ? UINT32_MAX : (uint32_t)indices[i];
    } else {
        LF_UNROLL
        for (uint32_t i = 0; i < CELLS; i++)
            slots[i] = is_real(way, at, i)
                           ? (uint32_t)load_at(address_in(way, self, at, LF_INDICES, i), 4)
                           : 0;
    }
    LF_UNROLL
    for (uint32_t i = 0; i < CELLS; i++)
        highest = LF_MAXIMUM(highest, slots[i]);
    if (highest >= job->sheets.length && !job->source.lenient) {
        LF_KEEP_BRANCH(0);
        uint32_t bad = 0;
        LF_UNROLL
        for (uint32_t i = 0; i < CELLS; i++)
            bad = slots[i] == highest ? i : bad;
        report_index(&job->source, address_in(way, self, at, LF_PLACE, bad));
    }
    LF_UNROLL
    for (uint32_t i = 0; i < CELLS; i++)
        slots[i] = slots[i] < job->sheets.length
                       ? slots[i] * job->sheets.index_stride + offset_in(way, at, LF_TABLE, i)
                       : NO_SLOT;
}
