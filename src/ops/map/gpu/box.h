/* The host's picture of a map's tiles. */
#pragma once

#include "ops/map/gpu/arguments.h"

typedef struct lf_map_side {
    lf_axis axis;
    int32_t extent, last; /* of a tile, and of the last one along this axis */
    int32_t pitch;        /* the stride in a stage */
    int32_t cut;          /* which one this is, or -1 */
} lf_map_side;

typedef struct lf_map_box {
    int32_t count, items;
    lf_map_side sides[LF_MAX_RANK]; /* in the output's order, innermost first */
    int32_t phase, phase_mask;      /* as in lf_map_boxes */
} lf_map_box;

/* Fills in all but where the stages lie, for tiles of at most `items`. Returns their number. */
int64_t lf_map_plan_tiles(const lf_map *map, int32_t items, lf_map_arguments *arguments);

/* A box of at most `items`, which are about a round or more, with long runs in the operands. */
void lf_map_choose_box(const lf_map *map, int32_t items, lf_map_box *box);

/* Chooses an operand's way, its stage's bits and gaps, and its walk. The output comes first, and
 * sets the box's phase. */
void lf_map_choose_way(const lf_map *map, lf_map_box *box, int which, lf_map_arguments *arguments);

/* An axis of a walk, which counts pieces. */
typedef struct lf_map_course {
    int32_t extent, last, cut;
    int32_t staged;
    int64_t stride;
} lf_map_course;

/* Neighbouring threads run along the first course. Fewer steps than a `batch` take as long. */
void lf_map_plan_walk(const lf_map_course *courses, int32_t count, int32_t batch,
                      lf_map_walk *walk);

/* Inserts an axis's number into a list that is sorted by an operand's spacing, nearest first. */
static inline void lf_map_insert_side(const lf_map_box *box, int which, int32_t side, int32_t *list,
                                      int32_t count) {
    int64_t spacing = lf_spacing(box->sides[side].axis.strides[which]);
    for (; count > 0 && lf_spacing(box->sides[list[count - 1]].axis.strides[which]) > spacing;
         count--)
        list[count] = list[count - 1];
    list[count] = side;
}
