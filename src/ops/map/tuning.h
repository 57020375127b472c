/* The tuning table of maps. No number here can change a result. */
#pragma once

enum {
    LF_TURNED_SIDE = 64, /* of a tile, where an input runs down its columns */

    /* CPU. */
    LF_MAP_BATCH_BYTES = 4 << 10, /* of a tile's widest operand */
    LF_MAP_TURNED_ITEMS = 4096,
    LF_MAP_AHEAD_BYTES = 8 << 10,

    /* GPU. */
    LF_MAP_STAGE_BYTES = 32 << 10, /* for all of a tile's operands */
    LF_MAP_COPIES = 8,             /* that a thread has under way, where it copies piece by piece */
};
