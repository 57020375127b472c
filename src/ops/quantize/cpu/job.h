/* Quantisation on the CPU.
 *
 * The rows along the innermost axes of the plan's nest make a sheet, whose lines run along the wide
 * operand's memory. So blocks lie along the lines, or across them. A thread takes a tile of a
 * sheet, finds or reads its scales, and then converts it in batches that fit the first-level cache:
 *
 *     along    | a a a a b b b b |         across    | a b c d e f g h |
 *              | c c c c d d d d |                   | a b c d e f g h |
 *
 * A tile holds whole blocks, or else a part of a long one, whose peak an earlier pass has found.
 *
 * A sheet spans several axes if one would leave it small. Where its rows are then not evenly spaced
 * in an operand, a tile lists their places. */
#pragma once

#include "ops/common/cpu/movers.h"
#include "ops/common/cpu/team.h"
#include "ops/map/cpu/kernels.h"
#include "ops/quantize/cpu/kernels.h"
#include "ops/quantize/cpu/writer.h"
#include "ops/quantize/plan.h"

enum { LF_DOWN_LINES, LF_ALONG_LINES, LF_SIDES };

/* Where a rectangle starts in each operand, and its lengths. The scales' offset is its row's. */
typedef struct lf_rectangle {
    lf_offsets at;
    int32_t lengths[LF_SIDES];
    const int64_t *places; /* of its rows, from `at`: LF_LISTED_ROWS for each operand */
} lf_rectangle;

typedef struct lf_tile {
    lf_rectangle items;
    int64_t row;   /* its first, in the plan's nest */
    int64_t block; /* its first, in a row */
    int64_t peak;  /* the place of its first among the job's peaks */
    bool leads;    /* it starts its blocks, and so writes their scales */
} lf_tile;

/* Places in a member's memory. */
typedef struct lf_stages {
    int64_t doubles, items, each, packed, random; /* of a batch */
    int64_t codes, turned; /* of a batch, or of a tile if values are turned */
    int64_t writer;
    int64_t peaks, scale_codes, scales, places; /* of a tile */
} lf_stages;

typedef struct lf_quantize_task {
    const lf_quantize_plan *plan;
    const lf_quantize_kernels *kernels;
    const lf_map_kernels *packer;
    const lf_mover *mover;
    lf_isa isa;
    lf_axis sides[LF_SIDES];
    int along;                     /* the side that blocks run along */
    bool turned, scales_turned;    /* values, or scales, are neighbours down the lines */
    bool interleaves;              /* the sheets take turns, since their scales share cache lines */
    bool listed[LF_MOST_OPERANDS]; /* such an operand has a stride of 0 from row to row */
    int32_t tile[LF_SIDES], batch[LF_SIDES];
    int32_t block;              /* in a tile */
    int64_t unit_blocks, parts; /* the blocks that a tile has of a row, and the tiles of a block */
    int64_t counts[LF_SIDES];   /* of tiles in a sheet */
    int64_t tiles;
    uint32_t *peaks; /* of long blocks, in the items' own type; or null */
    bool inverts;    /* the stage of scales has their reciprocals, which are exact */
    bool ignores_nan, prefetches, streams;
    float tensor_scale;
    lf_stages stages;
} lf_quantize_task;

/* The type in which kernels see items. */
LF_INLINE lf_type lf_staged_type(const lf_quantize_plan *plan) {
    return plan->wide_type == LF_F64 ? LF_F32 : plan->wide_type;
}

LF_INLINE int32_t lf_area(const lf_rectangle *self) {
    return self->lengths[LF_DOWN_LINES] * self->lengths[LF_ALONG_LINES];
}

LF_INLINE lf_writer *lf_writer_in(const lf_quantize_task *task, char *memory) {
    return (lf_writer *)(memory + task->stages.writer);
}

/* cut.c. Gives the bytes of a member's memory. A cut that `rereads` keeps blocks whole. */
int64_t lf_task_cut(lf_quantize_task *task, bool rereads);
int64_t lf_longest_block(const lf_quantize_plan *plan);
lf_tile lf_tile_at(const lf_quantize_task *task, int64_t number);

/* sheet.c. The first gives the side that its rows make. */
lf_axis lf_span_sheet(lf_quantize_task *task);
void lf_list_rows(const lf_quantize_task *task, lf_tile *tile, int64_t *places);

/* moves.c. Items are in place if their lines are runs that a kernel may read past; or else null. A
 * fetch of items gives those if they follow each other, and else a stage. Filling a stage
 * prefetches `ahead` items. */
lf_batch lf_items_in_place(const lf_quantize_task *task, const lf_rectangle *rectangle);
lf_batch lf_fetch_items(const lf_quantize_task *task, char *memory, const lf_rectangle *batch,
                        int64_t ahead);
void lf_fetch_codes(const lf_quantize_task *task, char *memory, const lf_rectangle *batch,
                    int64_t ahead);
void lf_put_items(const lf_quantize_task *task, char *memory, const lf_rectangle *batch);
void lf_put_codes(const lf_quantize_task *task, char *memory, const lf_rectangle *batch);

/* tiles.c. The first only raises the task's peaks. */
lf_team_work lf_find_peaks, lf_convert_tiles;

/* The scales that a tile has down its lines and along them. */
LF_INLINE lf_rectangle lf_scales_of(const lf_quantize_task *task, lf_rectangle items) {
    items.lengths[task->along] = (items.lengths[task->along] + task->block - 1) / task->block;
    return items;
}
