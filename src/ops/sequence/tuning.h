/* The tuning numbers of adjacent difference, find first and run-length decode. None of them can
 * change a result. The GPU's registers*.csv belong with them. */
#pragma once

enum { LF_SEQUENCE_BLOCK = 256 };

/* Differences on a GPU. */
enum {
    LF_DIFFERENCE_EACH = 8, /* items of a thread, in a box */
    LF_DIFFERENCE_BLOCKS_PER_UNIT = 4,
    LF_ROW_STAGE_BYTES = 24 << 10,
    LF_LEAST_ROW_STAGE_BYTES = 4 << 10, /* as it shrinks so that a small input fills the device */
    LF_ROW_BLOCKS_PER_UNIT = 8,
    LF_EMPTIEST_STAGE = 12, /* boxes that fill less than one such part of it go item by item */
    LF_CROSSING_ITEMS = 8,  /* along the output, where the input lies in another order */
    LF_FAR_NEIGHBOUR_BYTES = 8 << 20, /* which may have left the cache */
};

/* Finding on a GPU. */
enum { LF_FIND_BLOCK = 512, LF_FIND_PIECES = 4, LF_FIND_BLOCKS_PER_UNIT = 3 };

/* Decoding on a GPU. */
enum {
    LF_RUNS_EACH = 8,
    LF_TILE_RUNS = LF_SEQUENCE_BLOCK * LF_RUNS_EACH,
    LF_UNMEASURED_TILES = 8, /* so few are summed by every block, with no launch for that */
    LF_WINDOW_WORDS_EACH = 4,
    LF_SUMS_EACH = 4,
    LF_MOST_CHUNKS = LF_SEQUENCE_BLOCK * LF_SUMS_EACH,
    LF_TILE_COST_BYTES = 32 << 10, /* of output, that take as long as staging a tile */
    LF_LEAST_SHARE_BYTES = 8 << 10,

    LF_DECODE_BLOCKS_PER_UNIT = 3,     /* that the registers allow, */
    LF_WIDE_DECODE_BLOCKS_PER_UNIT = 4 /* and for values of any width */
};

/* The CPU. Costs are in bytes read from the cache. */
enum {
    LF_DIFFERENCE_CHUNK = 4096, /* items, which stay in the cache while loops cross them */
    LF_LEAST_RUN = 12,          /* items that are worth a loop along memory */
    LF_DIFFERENCE_AHEAD = 2048, /* bytes that are prefetched */
    LF_DIFFERENCE_COST = 2,     /* for each byte */
    LF_PARTS_IN_PLACE = 4,      /* for each thread */
    LF_FIND_CHUNK_BYTES = 64 << 10,
    LF_FIND_BLOCK_BYTES = 512, /* that are tested with no branch */
    LF_LEAST_CHUNK_RUNS = 2048,
    LF_MOST_CPU_CHUNKS = 1024,
    LF_RUN_COST = 32,
    LF_DECODE_TASK_BYTES = 64 << 10
};
