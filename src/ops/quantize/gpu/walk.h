/* From a unit's number to its items. See arguments.h. Device code. */
#pragma once

#include "ops/quantize/gpu/arguments.h"

#include <lanefold/kernel/vendor.h>

/* Divides the number, and returns the remainder. */
LF_DEVICE int64_t split(int64_t *number, const lf_count *by) {
    int64_t whole = *number;
    *number = whole >> 31 ? (int64_t)((uint64_t)whole / (uint64_t)by->value)
                          : lf_divide((uint32_t)whole, &by->divisor);
    return whole - *number * by->value;
}

typedef struct unit {
    lf_offsets at; /* of its first item; the scales' is its row's */
    int64_t row;   /* in its sheet */
    int64_t block; /* its first, in the row */
    int64_t items; /* 0 or less, past the end of a short block */
} unit;

LF_DEVICE void advance(lf_offsets *at, const lf_axis *axis, int64_t steps) {
    LF_UNROLL
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        at->of[operand] += steps * axis->strides[operand];
}

LF_DEVICE unit unit_at(const lf_quantize_job *job, int64_t sheet, int64_t row, int64_t block,
                       int64_t part) {
    const lf_quantize_plan *plan = &job->plan;
    int64_t start = block * plan->block, column = start + part * job->unit_items;
    int64_t end = LF_MINIMUM(start + job->unit_blocks * plan->block, plan->along.length);
    unit self = {.row = row, .block = block, .items = LF_MINIMUM(end - column, job->unit_items)};
    advance(&self.at, &plan->along, column);
    self.at.of[LF_SCALES] = 0;
    advance(&self.at, &job->sheet, row);
    LF_ROLLED
    for (int32_t i = plan->rows.count - 1; i >= 0; i--)
        advance(&self.at, &plan->rows.axes[i], split(&sheet, &job->lengths[i]));
    return self;
}

/* Neighbouring numbers lie in neighbouring rows. A number past the last has no items. */
LF_DEVICE unit numbered_unit(const lf_quantize_job *job, int64_t number, int64_t part) {
    bool exists = number < job->total;
    int64_t row = split(&number, &job->bands), block = split(&number, &job->units);
    if (job->parts.value > 1)
        part = split(&block, &job->parts);
    unit self = unit_at(job, number, row, block * job->unit_blocks, part);
    self.items = exists ? self.items : 0;
    return self;
}

/* The items `from` up to `to` of a group or a chunk. */
typedef struct range {
    int32_t from, to;
} range;

LF_DEVICE bool holds(range self, int32_t i) { return i >= self.from && i < self.to; }
LF_DEVICE bool covers(range self, int32_t count) { return self.from <= 0 && self.to >= count; }
