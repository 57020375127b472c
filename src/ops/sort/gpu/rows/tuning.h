/* The tuning table of the sort by rows and segments. No number here can change a result. They were
 * chosen on an H200, and registers32.csv and registers64.csv belong with them. */
#pragma once

#include "ops/common/gpu/tuning.h"

/* Tiles, which are half this size where shared memory is short. */
enum {
    LF_ROW_LEVELS = 5,
    LF_ROW_SLOTS = 1 << LF_ROW_LEVELS, /* of a thread */
    LF_TILE_SLOTS = LF_BLOCK * LF_ROW_SLOTS,
    LF_SHUFFLES = 8,        /* in flight together */
    LF_MENDING_MOVES = 160, /* a thread makes so many among ties before the block sorts again */
    LF_GLANCED_LEVEL = 7,   /* lines with fewer levels are sorted even if in order */
    LF_GLANCE = 2,          /* steps from a key to the next that are looked at together */
    LF_CROWDING_BITS = 5,   /* one digit will do if its fraction is so much shorter than an index */
};

/* Moves. */
enum {
    LF_BATCH = 8,              /* accesses in flight in a thread */
    LF_WIDEST_PREFETCHED = 16, /* bytes of an item */
    LF_NARROWEST_COPIED = 32,  /* bytes of a value that does not pass through shared memory */
    LF_COPIED_WORDS = 4,       /* of one, in flight in a thread */
};

/* Segments. */
enum {
    LF_SEGMENTS_EACH = 8,     /* that a thread places in a tile */
    LF_SHARES_PER_UNIT = 12,  /* whole waves of blocks, whether two, three or four are resident */
    LF_SMALLEST_SHARE = 2048, /* items and segments */
};

/* Operands get dense copies if a tile would take too few lines, or too few items. */
enum {
    LF_FEWEST_ACROSS = 8, /* lines that lie across memory */
    LF_SMALLEST_BOX = 1024,
    LF_SECTOR_BYTES = 32,
    LF_LEAST_TURNED_ITEMS = 1 << 16,
};

/* Long lines. A thread merges an odd number of items, so that they start in different banks. */
enum {
    LF_MERGE_ITEMS = 4096,
    LF_MERGE_EACH = LF_MERGE_ITEMS / LF_BLOCK + 1,
    LF_SEARCH_LANES = 4,
    LF_MERGERS_PER_UNIT = 4,
};
