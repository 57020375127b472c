/* From numbers to a box, and to spots and lines within it. See arguments.h. Device code. */
#pragma once

#include "ops/quantize/gpu/box/arguments.h"

#include <lanefold/kernel/vendor.h>

typedef struct box {
    int64_t at[LF_BOX_OPERANDS]; /* of its first item; that of tiled scales is its first row */
    uint32_t block;              /* its first, in the row */
    int32_t columns;
} box;

LF_DEVICE void take_cut(const lf_cut_axis *axis, uint32_t place, box *self, uint32_t *unit) {
    uint32_t start = lf_lesser(place * axis->extent, axis->last);
    LF_UNROLL
    for (int operand = 0; operand < LF_BOX_OPERANDS; operand++)
        self->at[operand] += start * axis->strides[operand];
    *unit += start * axis->units;
}

LF_DEVICE box box_of(const lf_box_grid *grid, const lf_quantize_plan *plan) {
    uint32_t number = lf_block_index(), unit = 0;
    box self = {};
    LF_ROLLED
    for (uint32_t i = 0; number > 0; i++) {
        const lf_cut_axis *axis = &grid->axes[i];
        uint32_t rest = lf_divide(number, &axis->boxes);
        take_cut(axis, number - rest * axis->boxes.value, &self, &unit);
        number = rest;
    }
    uint32_t whole = lf_divide(unit, &grid->parts), part = unit - whole * grid->parts.value;
    int64_t column = whole * grid->unit_columns + (int64_t)part * (uint32_t)grid->unit_items;
    self.block = whole * grid->unit_blocks;
    self.columns = unit == grid->last_unit         ? grid->last_items[1]
                   : part + 1 == grid->parts.value ? grid->last_items[0]
                                                   : grid->unit_items;
    self.at[LF_WIDE] += column * plan->along.strides[LF_WIDE];
    self.at[LF_VALUES] += column * plan->along.strides[LF_VALUES];
    self.at[LF_SCALES] += self.block * grid->block_stride;
    return self;
}

LF_DEVICE void take_level(const lf_level *level, uint32_t *number, lf_spot *spot) {
    *number = (uint32_t)((uint64_t)*number * level->reciprocal >> 32);
    lf_take_steps(spot, &level->step, *number);
}

LF_DEVICE lf_spot spot_at(const lf_nest *nest, uint32_t number) {
    enum { USUAL_DEPTH = 3 };
    lf_spot spot = {};
    lf_take_steps(&spot, &nest->levels[0].step, number);
    LF_UNROLL
    for (uint32_t i = 1; i < USUAL_DEPTH; i++)
        take_level(&nest->levels[i], &number, &spot);
    if (nest->depth > USUAL_DEPTH) {
        LF_KEEP_BRANCH(0);
        LF_UNROLL
        for (uint32_t i = USUAL_DEPTH; i < LF_NEST_DEPTH; i++)
            take_level(&nest->levels[i], &number, &spot);
    }
    return spot;
}

LF_DEVICE int64_t offset_at(const box *box, lf_spot spot, int operand) {
    return box->at[operand] + (int32_t)spot.memory[operand];
}

/* `block` counts from the box's first. */
LF_DEVICE int64_t scale_offset_at(const lf_quantize_plan *plan, const box *box, lf_spot spot,
                                  uint32_t block) {
    if (!plan->padded_columns)
        return offset_at(box, spot, LF_SCALES);
    LF_KEEP_BRANCH(0);
    return lf_scale_offset(plan, offset_at(box, spot, LF_SCALES), box->block + block);
}

typedef struct team {
    uint32_t number, count; /* of the block's teams */
    int32_t member, size;
} team;

LF_DEVICE team team_of(const lf_lines *lines) {
    uint32_t thread = lf_thread_index(), level = lines->team_level, size = 1U << level;
    return (team){thread >> level, LF_BLOCK >> level, (int32_t)(thread & (size - 1)),
                  (int32_t)size};
}

LF_DEVICE int32_t line_items(const lf_lines *lines, const box *box, lf_spot start) {
    int32_t columns = LF_MAXIMUM(box->columns - (int32_t)start.column, 0);
    return LF_MINIMUM(columns * lines->column_items, lines->items);
}

/* A line is `head` single items, then aligned groups, and then more single items. */
typedef struct line_parts {
    int32_t head, singles, grouped; /* in items */
    int32_t groups;
} line_parts;

LF_DEVICE line_parts parts_of(int64_t offset, int32_t items, int32_t group) {
    int32_t head = LF_MINIMUM((int32_t)(-(uint32_t)offset & (uint32_t)(group - 1)), items);
    int32_t grouped = (items - head) & -group;
    return (line_parts){head, items - grouped, grouped,
                        (int32_t)((uint32_t)grouped / (uint32_t)group)};
}

LF_DEVICE int32_t single_at(line_parts parts, int32_t i) {
    return i < parts.head ? i : i + parts.grouped;
}

/* A member's first group, in a line that starts with the group of that number in memory. Each
 * access of the team then starts a sector of a cache line. Groups before the line stand for 0. */
LF_DEVICE int32_t first_group(team team, uint32_t number, uint32_t group_bytes) {
    return team.member - (int32_t)(number & (LF_SECTOR / group_bytes - 1));
}

LF_DEVICE int32_t group_for(int32_t next) { return LF_MAXIMUM(next, 0); }
