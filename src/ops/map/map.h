/* A map makes each item of an output from the items of its inputs at the same index. This is all
 * that such operations share: they supply only the arithmetic, on neighbouring items.
 *
 * The items form a table. Its columns run along the output's innermost axis, and its rows over all
 * the others. On the CPU a tile is a rectangle of it, which is staged row after row:
 *
 *     a long row      [ tile 0 | tile 1 | tile 2 ]      an input that runs down the columns
 *     short rows      [ a a a ] [ b b b ] [ c c c ]     gets square tiles, and is turned
 *                     \--------- one tile --------/     as it is staged
 */
#pragma once

#include "backend/context.h"
#include "core/axes.h"

enum { LF_MAP_OUTPUT, LF_MAP_INPUT, LF_MAP_MOST_INPUTS = LF_MOST_OPERANDS - 1 };

typedef struct lf_map_operand {
    char *data;    /* null for random words, whose offset is their index */
    int64_t start; /* the offset of the table's first item. Offsets and strides count items */
    uint32_t bits;
    bool contiguous; /* a tile lies in memory as it does in its stage, from a whole byte on */
    bool by_rows;    /* each of its rows does */
    bool turned;     /* items are nearer down a column than along a row */
} lf_map_operand;

typedef struct lf_map {
    lf_axes rows;
    lf_axis columns;
    int64_t row_count, items;
    lf_map_operand operands[LF_MOST_OPERANDS];
    int32_t operand_count;
    uint64_t key; /* of the random words */

    /* From lf_map_cut. `pitch` is the items from one row to the next in a stage. */
    int32_t tile_rows, tile_columns, pitch;
    int64_t tiles, tiles_in_row;
} lf_map;

/* Asks for one more input after the others: lf_random(seed, first_index + the row-major index). */
typedef struct lf_map_random {
    uint64_t seed, first_index;
} lf_map_random;

/* The inputs have the output's shape; `random` may be null. Refuses an output that overlaps itself,
 * or an input other than item for item, or whose packed items threads could not share out. */
lf_status lf_map_plan(const lf_view *output, const lf_view *inputs, int32_t count,
                      const lf_map_random *random, lf_map *map);

/* For the CPU: cuts the table into tiles whose stages hold `items`, a multiple of 256. */
void lf_map_cut(lf_map *map, int32_t items);

typedef struct lf_map_tile {
    int64_t row, column;
    int32_t rows, columns;
    int32_t items; /* in its stage, with any gaps between rows */
} lf_map_tile;

LF_INLINE lf_map_tile lf_map_tile_at(const lf_map *map, int64_t band, int64_t place) {
    lf_map_tile tile = {band * map->tile_rows, place * map->tile_columns};
    tile.rows = (int32_t)LF_MINIMUM(map->row_count - tile.row, map->tile_rows);
    tile.columns = (int32_t)LF_MINIMUM(map->columns.length - tile.column, map->tile_columns);
    tile.items = (tile.rows - 1) * map->pitch + tile.columns;
    return tile;
}

/* Slow scalar code for the reference. `codes` has an item of each input. */
typedef uint64_t lf_map_item(const void *job, const uint64_t *codes);
lf_status lf_map_reference(lf_context *context, const lf_map *map, lf_map_item *item,
                           const void *job);
