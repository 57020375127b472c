/* What the host tells this family's kernels. */
#pragma once

#include "ops/common/gpu/sources.h"
#include "ops/common/gpu/tiling.h"
#include "ops/sequence/plan.h"
#include "ops/sequence/tuning.h"

/* The kernels of the module for a width of item. */
enum { LF_DIFFERENCE_ITEMS_KERNEL, LF_DIFFERENCE_ROWS_KERNEL, LF_FIND_KERNEL, LF_DECODE_KERNEL };

/* Further operands of a difference's tiling: the place along the axis, and in a row. */
enum { LF_PLACE_ALONG = LF_OUTPUT + 1, LF_PLACE_IN_ROW };

/* The tiling's strides count items. `input` is the item whose result lies at `output`. Items that
 * are at place 0 along the axis have no neighbour, unless the output is trimmed. */
typedef struct lf_difference_job {
    const char *input;
    char *output;
    int64_t neighbour; /* bytes from an item to it */
    lf_count count;
    uint64_t *fault;
    lf_type type;
    bool trimmed, in_place;
    const char *low, *high; /* the bytes that may be read */

    /* For boxes that must take turns (see boxes.h); else the pointers are null. */
    uint64_t *loaded; /* a word for each turn, which is 0 between calls */
    uint32_t *tickets;
    int64_t length;  /* of the tiling's axis along which they do, */
    uint32_t extent; /* and of a box along it */
    bool backwards;

    /* By items. With a count, they are the first of one line. */
    int64_t input_shift, output_shift; /* bytes, for each item that the count falls short by */

    /* By dense rows. If a box has several, the place along the axis is a row's number. */
    int64_t row_items, row_count;   /* in the output */
    uint32_t width, rows;           /* of a box */
    uint32_t row_factor, row_shift; /* they divide a place under 2^15 by the width */
    uint32_t gap;                   /* items that the input has between a box's rows */
    uint32_t reach;                 /* bytes to the neighbours if they are in the row; else 0 */
    uint32_t second_stretch;        /* where those that are not lie in the stage */
    int64_t lone_items;             /* at one end of a row, that have no neighbour */
    int64_t lone_row;               /* the place along the axis whose rows have none; or -1 */

    lf_tiling tiling;
} lf_difference_job;

/* What the blocks of a search share. It is 0 between calls. */
typedef struct lf_find_board {
    uint64_t stop; /* 1 more than the place of some item that passes */
    alignas(128) uint32_t arrivals;
} lf_find_board;

typedef struct lf_find_job {
    lf_find_plan plan;
    lf_find_board *board;
    uint64_t *firsts; /* of each block */
    uint64_t *fault;
} lf_find_job;

/* The kernels of the module for decoding that depends on no width. */
enum { LF_MEASURE_KERNEL, LF_DECODE_ANY_KERNEL };

/* Runs come in tiles, and tiles in chunks. */
typedef struct lf_decode_job {
    lf_decode_plan plan;
    lf_value_form form;
    lf_run_tally *tile_sums, *chunk_sums; /* null if each block sums all the lengths itself */
    uint64_t *fault;
    int64_t chunk_tiles;
    int64_t tile_cost, least_share; /* in items of output */
    uint32_t chunks;
    uint32_t window; /* items that are moved by one list of sources */
} lf_decode_job;
