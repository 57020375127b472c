/* The cells of one sheet (sheet.h). Device code. */
#pragma once

#include "ops/gather/gpu/sheet.h"
#include "ops/gather/gpu/spot.h"

typedef struct sheet {
    uintptr_t of[LF_MOST_OPERANDS];
    uint32_t steps, width; /* that are real */
} sheet;

/* The part of a face that is real. */
typedef struct region {
    uint32_t inner, cells;
} region;

typedef struct cell {
    uint32_t inner, outer;
    bool real;
} cell;

enum { NO_SLOT = INT32_MAX };

LF_DEVICE sheet find_sheet(const lf_gpu_sheets *sheets, const lf_index_source *source,
                           uint32_t number) {
    int64_t used = count_in_use(&source->count, sheets->along.length, source->fault);
    uint32_t strip = lf_divide(number, &sheets->parts), rest = lf_divide(strip, &sheets->groups);
    int64_t step = (int64_t)(number - strip * sheets->parts.value) * sheets->steps;
    int64_t line = (int64_t)(strip - rest * sheets->groups.value) * sheets->width;
    lf_offsets at = lf_axes_locate(&sheets->others, rest);
    sheet self = {.steps = (uint32_t)LF_MAXIMUM(LF_MINIMUM(used - step, sheets->steps), 0),
                  .width = (uint32_t)LF_MINIMUM(sheets->across.length - line, sheets->width)};
    LF_UNROLL
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        self.of[operand] = sheets->origins[operand] +
                           (uintptr_t)(at.of[operand] + step * sheets->along.strides[operand] +
                                       line * sheets->across.strides[operand]);
    return self;
}

LF_DEVICE region region_of(const lf_face *face, uint32_t along, uint32_t across) {
    return face->along_inner ? (region){along, across * face->inner.value}
                             : (region){across, along * face->inner.value};
}

LF_DEVICE cell cell_of(const lf_face *face, region real, uint32_t number) {
    uint32_t outer = lf_divide(number, &face->inner), inner = number - outer * face->inner.value;
    return (cell){inner, outer, (number < real.cells) & (inner < real.inner)};
}

LF_DEVICE uint32_t offset_of(const lf_face *face, cell at, int operand) {
    return at.inner * (uint32_t)face->hops[operand] + at.outer * (uint32_t)face->leaps[operand];
}

LF_DEVICE uintptr_t address_of(const sheet *self, const lf_face *face, cell at, int operand) {
    return self->of[operand] + (uintptr_t)(int32_t)offset_of(face, at, operand);
}

/* The items in shared memory that the indices of `batch` cells of the list name, which are
 * `spacing` apart. NO_SLOT stands for a cell that is not real, or a bad index, which is reported.
 */
LF_DEVICE void find_slots(const lf_gpu_sheets *sheets, const lf_index_source *source,
                          const sheet *self, uint32_t first, uint32_t spacing, uint32_t batch,
                          uint32_t *slots) {
    const lf_face *face = &sheets->list;
    region real = region_of(face, self->steps, self->width);
    uint32_t highs[LF_MOST_CELLS], bad = NO_SLOT;
    LF_UNROLL
    for (uint32_t i = 0; i < batch; i++) {
        cell at = cell_of(face, real, first + i * spacing);
        uintptr_t address = address_of(self, face, at, LF_INDICES);
        uint64_t wide = at.real && source->wide ? load_at(address, 8) : 0;
        highs[i] = (uint32_t)(wide >> 32);
        slots[i] = at.real && !source->wide ? (uint32_t)load_at(address, 4) : (uint32_t)wide;
    }
    LF_UNROLL
    for (uint32_t i = 0; i < batch; i++) {
        cell at = cell_of(face, real, first + i * spacing);
        bool good = (highs[i] == 0) & (slots[i] < sheets->length);
        bad = good ? bad : first + i * spacing;
        slots[i] = (good & at.real)
                       ? slots[i] * sheets->index_stride + offset_of(face, at, LF_TABLE)
                       : NO_SLOT;
    }
    if (bad != NO_SLOT && !source->lenient)
        report_index(source, address_of(self, face, cell_of(face, real, bad), LF_PLACE));
}
