/* The tuning table of quantisation; gpu/registers32.csv belongs with it. No number here can change
 * a result. */
#pragma once

enum {
    /* GPU: runs. */
    LF_RUN_TILE_BYTES = 24 << 10,   /* of staged input */
    LF_RUN_TILE_ITEMS = 8192,       /* of a dequantisation, which stages nothing */
    LF_LEAST_RUN_TILE_ITEMS = 2048, /* a group for each thread */
    LF_RUN_TILE_SCALES = 2048,
    LF_STAGED_BLOCK_BYTES = 108 << 10, /* a longer block is read twice */
    LF_LEAST_SHEET_ITEMS = 256,

    /* GPU: pieces. */
    LF_PIECE_ITEMS = 32,
    LF_PIECE_TEAM = 16, /* the most threads that share a block, and read it once */

    /* GPU: peaks. */
    LF_PEAK_BLOCKS_PER_UNIT = 8,
    LF_PEAK_THREAD_ITEMS = 32, /* the least that repays another part */
    LF_PEAK_COLUMNS = 64,
};
