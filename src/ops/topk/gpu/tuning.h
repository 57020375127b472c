/* The tuning table of top-k on a GPU. No number here can change a result. They were chosen on an
 * H200, and each kernel's registers32.csv and registers64.csv belong with them. */
#pragma once

#include "ops/common/gpu/tuning.h"

/* A lane for each line. Its work is the line's length times its rounds. */
enum {
    LF_LANE_BLOCK = 128,
    LF_LANE_SLOTS = 8, /* the keys that a round finds */
    LF_LANE_ROW_WORK = 512,
    LF_LANE_COLUMN_WORK = 2048,
    LF_LANE_SEGMENT_WORK = 128,
    LF_LANE_SMALL_WORK = 16,     /* so little that the lines need not be many */
    LF_LANE_ROUNDS = 4,          /* of a segment, or of a column of any length */
    LF_LINES_PER_LANE_WORK = 64, /* with fewer lines than this times the work, warps are quicker */
    LF_LANE_COLUMNS = 1 << 15,   /* so many lines across memory keep a GPU busy */
};

/* A warp for each line. */
enum {
    LF_WARPS_BLOCK = 128,
    LF_WARP_BINS = 256,
    LF_WARP_SPLITTERS = 16,
    LF_WARP_DIRECT = 256, /* a line of so many keys is not sampled */
    LF_WARP_LEAST_CAPACITY = 512,
    LF_WARP_CAPACITY = 1536, /* these two are halved for wide entries */
    LF_WARP_KTH_CAPACITY = 1024,
    LF_WARP_SLOTS_PER_RANK = 3,
    LF_WARP_SPARE_SHARE = 32, /* and a slot for so many keys of the line */
    LF_WARP_LENGTH = 1 << 15,
    LF_WARP_SEGMENT_LENGTH = 1 << 13,
    LF_WARP_KEYS_PER_LINE = 4, /* a warp takes so many keys for each line that there is */
    LF_WARPS_BLOCKS_PER_UNIT = 8,
};

/* A block for each line, or several. */
enum {
    LF_TEAM_BLOCK = 512,
    LF_BLOCK_BINS = 2048,
    LF_BLOCK_SPLITTERS = 64,
    LF_BLOCK_DIRECT = 4096,
    LF_BLOCK_CAPACITY = 7168, /* the rest of the memory is a cache, which limits loads in flight */
    LF_BLOCK_LEAST_CAPACITY = 4096,
    LF_TABLE_BYTES = 13 << 10, /* of static shared memory, at most */
    LF_TEAM_BLOCKS_PER_UNIT = 2,
    LF_MOST_SHARED = 512,         /* lines */
    LF_SHORTEST_SHARED = 1 << 16, /* keys of a line */
    LF_SHORTEST_PART = 1 << 13,
    LF_ROOM_SHARE = 128,   /* a shared line has room for one candidate in so many keys, and more */
    LF_SHARED_WINDOWS = 4, /* for a larger k, a row's candidates are gathered and sorted */
    LF_GATHERED_SHARE = 8, /* if it is no more than this share of the row */
    LF_MOST_WINDOWS = 8,   /* otherwise a larger k takes an argsort */
    LF_SORTED_SHARE = 4,   /* and so does one of several windows that takes this share of a line */
};

/* Samples, and the ranking of candidates. */
enum {
    LF_LEAST_STRETCH = 16,     /* keys for each one sampled, in a long line */
    LF_MOST_SAMPLES_EACH = 16, /* of a thread */
    LF_MOST_SAMPLES = 1 << 17,
    LF_FINISHED_ENTRIES = 3072, /* what a shared line should leave, if its k is small */
    LF_COUNTED_ENTRIES = 64,    /* so few are ranked with no bins */
};

/* Lines that lie across memory get a dense copy, unless their keys are few or lie close. */
enum { LF_LEAST_TURNED_KEYS = 1 << 17, LF_WIDEST_SPACING = 4 };
