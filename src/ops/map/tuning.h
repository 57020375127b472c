/* The tuning table of maps. No number here can change a result. */
#pragma once

enum {
    /* CPU. */
    LF_TURNED_SIDE = 64,                  /* of a tile, where an input runs down its columns */
    LF_MAP_STEP_BYTES = 4 << 10,          /* of the widest operand */
    LF_MAP_STREAMED_STEP_BYTES = 2 << 10, /* so that stores and arithmetic overlap */
    LF_MAP_AHEAD_BYTES = 4 << 10,
    LF_MAP_DRAWING_EIGHTHS = 3, /* of an input, that are prefetched as random words are drawn */
    LF_MAP_TILE_ITEMS = 4096,
    LF_MAP_SQUARE_BYTES = 256 << 10,    /* the stages of a large tile, where an input is turned */
    LF_MAP_PIECE_BYTES = 256,           /* of each of its columns */
    LF_MAP_ALL_SQUARES_BYTES = 2 << 20, /* of all threads, which the bound on scratch must allow */
    LF_MAP_LEAST_SQUARE_SIDE = 128,
    LF_MAP_AHEAD_ROWS = 2,
    LF_MAP_STRETCH_ITEMS = 1 << 15, /* a tile whose operands are all contiguous */

    /* GPU. */
    LF_MAP_MOVED_BYTES = 64 << 10,   /* that a block reads and writes */
    LF_MAP_WIDENED_BYTES = 48 << 10, /* the same, if it mostly writes, and one run */
    LF_MAP_TURNED_BYTES = 96 << 10,  /* and if it turns an input */
    LF_MAP_STAGE_BYTES = 48 << 10,   /* for all of a tile's operands */
    LF_MAP_PIECES_BYTES = 40 << 10,  /* for an input that passes through the nearest cache */
    LF_MAP_GRAINS = 4,        /* a cut is rounded for alignment by at most one part in so many */
    LF_MAP_START_COST = 8,    /* of a walk's start, in steps */
    LF_MAP_LEAST_GAPLESS = 8, /* quads between a stage's spare ones */
    LF_MAP_LOADS = 32,        /* that a thread has under way, of pieces under a word */
    LF_MAP_MOVES = 4,         /* and of those that it need not wait long for */
    LF_MAP_RAGGED_WORDS = 4,  /* of a packed row that starts at any bit, for each thread */
    LF_MAP_TURNED_WORDS = 32, /* that a thread has under way, where it turns them */
};
