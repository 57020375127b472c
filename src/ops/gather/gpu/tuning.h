/* The tuning numbers of gather, scatter and batched copy on a GPU. None can change a result. */
#pragma once

#include "ops/common/gpu/tuning.h"

enum { LF_WORD_BYTES = 16 }; /* what a thread loads or stores at once, at most */

/* Sweeps. */
enum {
    LF_SWEEP_BLOCKS_PER_UNIT = 8, /* threads take fewer steps until there are so many blocks */
    LF_SWEEP_TURN = 8,            /* threads along the table's innermost axis, if not the list's */
    LF_SECTOR_BYTES = 32,
};

/* Gather. */
enum {
    LF_MOVE_BATCH = 8, /* units that a thread has in flight */
    LF_MOVE_WIDE_BATCH = 4,
    LF_MOVE_RAGGED_BATCH = 2,
    LF_MOVE_STEPS = 16,
    LF_MOVE_WIDE_STEPS = 4,
    LF_PLAIN_UNIT = 8,         /* a row whose units are narrower than this, */
    LF_RAGGED_UNITS = 16,      /* and at least so many, moves as ragged words */
    LF_STRIP_BYTES = 16 << 20, /* of a table, which stay in the device-wide cache */
    LF_LEAST_STRIP_WIDTH = 256,
};

/* Gather from shared memory. */
enum {
    LF_STAGED_THREADS = 512,
    LF_MOST_CELLS = 8,                /* that a thread has in flight */
    LF_STAGE_BYTES = 48 << 10,        /* unless one line has more */
    LF_LEAST_STAGED_BYTES = 512,      /* of a line, */
    LF_LEAST_STAGED_ALONE = 16 << 10, /* or of the only one, which the cache would hold */
    LF_STAGED_PER_INDEX = 4,          /* items of the table, at most */
    LF_LEAST_STAGED_ITEMS = 2048,     /* of the list, in each of many blocks */
    LF_STAGED_ITEMS_PER_UNIT = 4096,
    LF_STAGED_BLOCKS_PER_UNIT = 6,
    LF_STAGED_ALONE_ITEMS = 1 << 13, /* that one block scatters as soon as three kernels would */
    LF_MOST_STAGED_ITEMS = 1 << 22,  /* of the list, in a block */
};

/* Scatter in shared memory. */
enum {
    LF_TALLY_WARPS = 2,
    LF_TALLY_SLOT_BITS = 12,  /* a warp has at most so many tallies, */
    LF_TALLY_SLOTS = 512,     /* and takes more lines until it has these */
    LF_TALLY_CROWD = 5,       /* lanes that follow the lowest */
    LF_TALLY_SHORT_LINE = 32, /* such lines get a lane each, however they lie */
    LF_TALLY_PER_INDEX = 8,
    /* The times by which this way is weighed against a sort, in picoseconds. */
    LF_TALLY_STEP_TIME = 25000, /* of one value in a warp */
    LF_TALLY_START_STEPS = 64,  /* a sheet costs as much as these values */
    LF_SORT_START_TIME = 18000000,
    LF_SORT_STEP_TIME = 25,
};

/* Scatter. */
enum {
    LF_COMBINE_BATCH = 4,
    LF_COMBINE_STEPS = 256,
    LF_COMBINE_SHORT_STEPS = 16, /* which keep the lines in use within the device-wide cache */
    LF_RESET_WORDS = 4,
    LF_CACHE_BYTES = 32 << 10,
    LF_ATOMIC_SLICE_BYTES = 64, /* wider slices are sorted, */
    LF_FEW_ATOMICS = 1 << 22,   /* unless all have so few items */
    LF_WINNERS_PER_INDEX = 8,   /* a sparser scatter is sorted, */
    LF_FEW_WINNERS = 1 << 19,   /* unless its output has so few items */
    LF_KEYS_BATCH = 8,
    LF_ORDER_CHECK_ITEMS = 1 << 13, /* more indices are checked for being in order already */
    LF_FOLD_SEEN = 2048,            /* keys: a tile, and the cell that follows it */
    LF_FOLD_ROW_TILE = 768,
    LF_FOLD_TILE_LINES = 128,
    LF_FOLD_SHORT_RUN = 6,
    LF_LEAST_ITEM_KEYS = 256,      /* with fewer, a block takes many of a slice's items */
    LF_FOLD_TILE_BYTES = 80 << 10, /* of values */
    LF_FOLD_BATCH = 4,
    LF_FOLD_UPPER_BATCH = 16,
};

/* Batched copy. */
enum {
    LF_COPY_BATCH = 2,
    LF_COPY_SHARE = 1024,         /* words, as are these: */
    LF_COPY_BLOCK_WORDS = 2048,   /* the least that is worth a block of the second kernel */
    LF_COPY_MOST_WORDS = 1 << 16, /* a larger tile joins the queue, */
    LF_COPY_PARTS = 3,            /* as does one with this part of what a resident block may get */
    LF_COPY_WAVES = 10,           /* of the second kernel's blocks */
};
