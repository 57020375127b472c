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
