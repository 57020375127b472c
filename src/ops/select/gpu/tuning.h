/* The tuning table of compaction on a GPU, with registers*.csv. No number can change a result. */
#pragma once

enum {
    LF_LISTING_TILE_BYTES = 56 << 10, /* of shared memory */
    LF_PACKING_TILE_BYTES = 37 << 10,
    LF_TILES_PER_UNIT = 2, /* the tiles of a short line shrink until it has this many */
    LF_BUSY_BOARD_TILES = 1024,
    LF_BOARD_NAP = 500,    /* nanoseconds */
    LF_CROWDED_WARP = 992, /* of 1,024 items; if a part has more, the warp lists them together */
    LF_LEAST_SLICE_BYTES = 8 << 10, /* of wide items, for one block to move */
    LF_MOST_SLICE_BYTES = 128 << 10,
};
