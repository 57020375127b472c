/* The tuning table of quantisation; gpu/registers32.csv belongs with it. No number here can change
 * a result. */
#pragma once

enum {
    /* CPU. */
    LF_BATCH_ITEMS = 4096, /* whose stages stay in the first-level cache */
    LF_SHORT_LINE = 96,    /* items; shorter ragged lines are converted as one */
    LF_LONG_LINE = 256,    /* items; worth a batch of its own */
    LF_EVEN_BLOCKS = 16,   /* rows are cut at multiples of this many */
    LF_TURNED_LINES = 256, /* of a tile whose values run down its lines */
    LF_TURNED_WIDTH = 512,
    LF_TURNED_ITEMS = 128 << 10,
    LF_REREAD_ITEMS = 128 << 10, /* of a tile, which is read again from the second-level cache */
    LF_LEAST_TILE_LINES = 32,    /* where blocks run across them */
    LF_TILE_SCALES = 4096,       /* no fewer than a batch has items */
    LF_LONGEST_COLUMN = 256,     /* a longer block across memory is read twice */
    LF_TURNED_SCALES = 16,       /* lines of a tile whose scales run down them */
    LF_TALL_TILE_LINES = 64,     /* the same, or with long blocks, where blocks run across lines */
    LF_SMALL_SHEET = 512,        /* items; fewer are worth listing the rows of any operand */
    LF_SHORT_BLOCK = 16,         /* items; the scales of such blocks are a large part of memory */
    LF_LISTED_ROWS = 1024,       /* of a tile */
    LF_SHORT_MOVE = 24,          /* items; fewer are not worth a call */
    LF_RUNS_AHEAD = 16,          /* of such short ones */
    LF_LINES_AHEAD = 2,
    LF_DRAWING_EIGHTHS = 2, /* of the input, that are prefetched as random words are drawn */
    LF_QUANTIZE_COST = 6,   /* an item is as much work as reading this many bytes */

    /* GPU: along memory. */
    LF_PREFETCH_AHEAD_BYTES = 32 << 10, /* for each multiprocessor */
    LF_LEAST_BUSY_PERCENT = 75,         /* of pieces' places, or else ragged rows are staged; */
    LF_LEAST_FINE_PERCENT = 53,   /* and the same if their blocks are short and start anywhere */
    LF_RUN_TILE_BYTES = 54 << 10, /* of a stage and its table: four a multiprocessor */
    LF_LEAST_RUN_TILE_ITEMS = 2048,
    LF_STAGED_BLOCK_BYTES = 111 << 10, /* a longer block is shared by several tiles, */
    LF_BOARD_PARTS_PER_UNIT = 2,       /* or read twice if they would be more than this */
    LF_BOARD_AHEAD_BYTES = 128 << 10,  /* that such tiles prefetch, for each multiprocessor */
    LF_BOARD_TRIES = 256,              /* before a tile stops waiting for another */
    LF_LEAST_SHEET_ITEMS = 256,

    /* GPU: boxes. */
    LF_LEAST_BOX_ITEMS = 2048,
    LF_LEAST_BOX_COLUMNS = 32,  /* of a long block, over which a scale is then used */
    LF_BOX_OVERHEAD_PARTS = 6,  /* starting a box costs as much as one such part of its items */
    LF_CACHED_BOXES = 256,      /* what one touched stays in the cache while these follow */
    LF_SHORTEST_LINE = 8,       /* items */
    LF_LINE_TEAM = 8,           /* the least threads for a long line */
    LF_SPREAD_BYTES = 32 << 10, /* of output */
    LF_SPREAD_COLUMNS = 16,     /* the least, of a long block */
    LF_SPREAD_TABLE_BYTES = 24 << 10,
    LF_BLOCKS_FOR_SCALE = 4, /* a line of this many blocks is as good as one more scale in a row */
    LF_LEAST_QUAD_TEAMS = 16,
    LF_LEAST_QUAD_ROWS = 32,         /* side by side in memory */
    LF_QUAD_ROUNDS = 2,              /* of a block of threads, if quads are aligned */
    LF_QUAD_WASTE_PARTS = 6,         /* one such part of the rows may be done twice */
    LF_TURN_BYTES = 32 << 10,        /* of the wide operand */
    LF_TURN_SHARED_BYTES = 53 << 10, /* four blocks of threads on a multiprocessor */
    LF_VALUE_LINE_WEIGHT =
        4,                   /* a written line's ragged ends cost most, so it is this much longer */
    LF_SCATTERED_BLOCKS = 4, /* rows of this many blocks or more, */
    LF_SCATTERED_BLOCK_ITEMS = 64, /* of this length or less, are turned for their scales' sake */
    LF_ITEMS_FOR_SCALE =
        16, /* then a line of this many items is as good as one more scale in a row */
    LF_MOST_MEMBERS = 32,
    LF_PIECE_OVERHEAD = 8, /* items that cost as much as starting a piece */

    /* GPU: pieces. */
    LF_PIECE_ITEMS = 32,
    LF_UNSTAGED_PIECE_ITEMS = 128, /* of a dequantisation */
    LF_PIECE_TEAM = 16,            /* the most threads that share a block, and read it once */

    /* GPU: peaks. */
    LF_PEAK_BLOCKS_PER_UNIT = 8,
    LF_PEAK_THREAD_ITEMS = 32, /* the least that repays another part */
    LF_PEAK_COLUMNS = 64,
};
