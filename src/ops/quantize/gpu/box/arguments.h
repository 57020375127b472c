/* What the host tells the kernels that work on boxes.
 *
 * A block of threads takes a box: a few steps along each axis, chosen so that it makes long lines
 * in the memory of every operand. All boxes have the same extents, but along the rows, where the
 * last may be short. On any other axis the last box steps back, and does some items again. */
#pragma once

#include "ops/quantize/gpu/arguments.h"

enum {
    LF_BOX_OPERANDS = 3, /* the wide one, the values and the scales */
    LF_NEST_DEPTH = 5,   /* the axes of a box, the rows' own among them */
    LF_SECTOR = 32,      /* bytes */
    LF_GRID_DEPTH = 6,   /* the axes that are cut */
};

typedef struct lf_cut_axis {
    lf_divisor boxes;
    uint32_t extent, last; /* where the last box starts */
    int64_t strides[LF_BOX_OPERANDS];
    uint32_t units; /* 1 along the rows, which has no strides; else 0 */
} lf_cut_axis;

/* From the number of a block of threads to its box. A row is cut into units as in a job. */
typedef struct lf_box_grid {
    uint32_t depth;
    lf_divisor parts;
    uint32_t unit_blocks, last_unit;
    int32_t unit_items, last_items[2]; /* in a block's last part, and in a row's last unit */
    int64_t unit_columns;              /* from the first part of a block to that of the next unit */
    int64_t block_stride;              /* of scales that are not tiled */
    lf_cut_axis axes[LF_GRID_DEPTH];   /* innermost first */
} lf_box_grid;

/* A distance within a box, in items. */
typedef struct lf_spot {
    uint32_t memory[LF_BOX_OPERANDS]; /* signed */
    uint32_t stage[LF_BOX_OPERANDS];
    uint32_t column; /* along the rows */
} lf_spot;

LF_INLINE void lf_take_steps(lf_spot *spot, const lf_spot *step, uint32_t count) {
    LF_UNROLL
    for (int operand = 0; operand < LF_BOX_OPERANDS; operand++) {
        spot->memory[operand] += count * step->memory[operand];
        spot->stage[operand] += count * step->stage[operand];
    }
    spot->column += count * step->column;
}

/* Numbers some spots of a box. A level divides the number by the extent of the one before, and
 * its step makes up for the steps that the earlier levels have taken too many. */
typedef struct lf_level {
    uint32_t reciprocal; /* 2^32 over that extent */
    lf_spot step;
} lf_level;

typedef struct lf_nest {
    uint32_t total, depth;
    lf_level levels[LF_NEST_DEPTH]; /* innermost first; those not in use are zeros */
    uint32_t extent;                /* of the outermost, and its own step */
    lf_spot step;
} lf_nest;

/* Runs of neighbours in an operand's memory. A team of threads takes each. */
typedef struct lf_lines {
    lf_nest starts;
    int32_t items;
    int32_t column_items; /* what a line loses for each column that a short box lacks */
    uint32_t team_level;  /* the logarithm of a team's threads */
} lf_lines;

/* In a table of scales, each row of this many entries starts with the next LF_GROUP scales, and
 * goes on with those after. So any group's lie side by side, and a warp's are in different banks.
 */
enum { LF_TABLE_ROW = 2 * LF_GROUP - 1 };

/* A line is some slabs, each of one block's columns by `across` rows that have a scale each. */
typedef struct lf_spread_arguments {
    lf_divisor across, slab, sheet; /* in items; a sheet is a whole row's slabs */
    lf_divisor block;
    lf_divisor pitch; /* of the table, from block to block */
    uint32_t sheet_slabs;
    bool regular; /* no group leaves its slab, and all slabs of a line are equal */
    bool wraps;   /* a slab's scales are followed by the first of them again, for LF_GROUP - 1 */
    lf_lines lines;
    lf_nest scales; /* whose columns are blocks */
    lf_box_grid grid;
    lf_quantize_plan plan;
} lf_spread_arguments;

/* The wide operand and the values have a stage each, in which a value is a byte. An item's place
 * there equals that in memory, modulo what a thread moves at once. */
enum { LF_CODES_AT_ONCE = 16 };

typedef struct lf_stages {
    lf_lines lines[2];
    uint32_t steps[2]; /* from column to column */
    uint32_t codes;    /* where the second stage starts, in bytes */
    lf_nest spans;     /* of columns: each is a block, or a piece of a long one */
    lf_divisor teams;  /* that take a span each at once; a member takes a piece */
    uint32_t members;
    int32_t span_items, piece_items;
    bool by_chunks, by_words; /* a piece's items are aligned neighbours; its codes are */
} lf_stages;

typedef struct lf_turn_arguments {
    lf_stages stages;
    bool pads;
    lf_box_grid grid;
    lf_quantize_job job;
} lf_turn_arguments;

enum { LF_QUAD = 4 }; /* rows */

typedef struct lf_columns_arguments {
    uint32_t steps[LF_BOX_OPERANDS]; /* bytes from column to column; scales from row to row */
    uint32_t spacing, spacing_level; /* of a thread's rows: 1, or a warp; and its logarithm */
    uint32_t teams, team_level;
    uint32_t size;      /* of an item, in bytes */
    int32_t span_items; /* the columns of a team */
    uint32_t total;     /* of quads' spans in a box */
    lf_nest quads;      /* numbers those, or a warp's if they are spaced */
    bool pads;
    lf_box_grid grid;
    lf_quantize_job job;
} lf_columns_arguments;
