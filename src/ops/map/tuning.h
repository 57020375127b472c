/* The tuning table of maps. No number here can change a result. */
#pragma once

enum {
    LF_TURNED_SIDE = 64, /* of a tile, where an input runs down its columns */

    /* CPU. */
    LF_MAP_STEP_BYTES = 4 << 10,          /* of the widest operand */
    LF_MAP_STREAMED_STEP_BYTES = 2 << 10, /* so that stores and arithmetic overlap */
    LF_MAP_AHEAD_BYTES = 4 << 10,
    LF_MAP_DRAWING_EIGHTHS = 3, /* of an input, that are prefetched as random words are drawn */
    LF_MAP_TILE_ITEMS = 4096,
    LF_MAP_STRETCH_ITEMS = 1 << 15, /* a tile whose operands are all contiguous */

    /* GPU. */
    LF_MAP_STAGE_BYTES = 32 << 10, /* for all of a tile's operands */
    LF_MAP_GAP =
        4, /* items after each row of a turned tile, which spread a column over the banks */
    LF_MAP_COPIES = 8, /* that a thread has under way, where it copies piece by piece */
};
