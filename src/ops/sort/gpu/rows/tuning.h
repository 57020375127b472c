/* The tuning table of the sort by rows and segments. No number here can change a result. They were
 * chosen on an H200, and registers32.csv and registers64.csv belong with them. */
#pragma once

#include "ops/common/gpu/tuning.h"

enum {
    LF_ROW_LEVELS = 5,
    LF_ROW_SLOTS = 1 << LF_ROW_LEVELS, /* of a thread */
    LF_TILE_SLOTS =
        LF_BLOCK * LF_ROW_SLOTS, /* of a block; half that where shared memory is short */
    LF_BATCH = 8,                /* accesses in flight in a thread */
    LF_MENDING_MOVES = 160, /* a thread makes so many among ties before the block sorts again */

    LF_SEGMENTS_EACH = 8,    /* that a thread places in a tile */
    LF_SHARES_PER_UNIT = 12, /* whole waves of blocks, whether two, three or four are resident */

    LF_SMALLEST_SHARE = 2048, /* items and segments */

    /* Operands get dense copies if a tile takes fewer lines that lie across memory, or fewer items.
     */
    LF_FEWEST_ACROSS = 8,
    LF_SMALLEST_BOX = 1024,
    LF_SECTOR_BYTES = 32,
    LF_LEAST_TURNED_ITEMS = 1 << 16,

    LF_MERGE_ITEMS = 4096,
    LF_MERGE_EACH =
        LF_MERGE_ITEMS / LF_BLOCK + 1, /* odd, so that threads start in different banks */
    LF_SEARCH_LANES = 4,
    LF_MERGERS_PER_UNIT = 4,
};
