/* The tuning numbers of merge and search. None of them can change a result. The GPU's
 * registers*.csv belong with them. */
#pragma once

/* Merges on a GPU. */
enum {
    LF_MERGE_BLOCK = 256,
    LF_MERGE_TILES = 7,                    /* that a block takes at most */
    LF_MERGE_BLOCKS_PER_UNIT = 5,          /* that its registers allow */
    LF_MERGE_OTHER_SHARED_BYTES = 2 << 10, /* of a block, beside its stages */
    LF_MERGE_BLOCK_BYTES = 28 << 10,       /* that a block of a large merge writes at least */
    LF_MERGE_TILE_VALUE_BYTES = 128 << 10,
    LF_PREFETCHED_VALUE_BYTES = 32,
    LF_MERGE_LEAST_TILE = 256, /* when tiles shrink so that a small input fills the device */
    /* Lanes that search global memory together: more of them wait less, and read more. */
    LF_FEW_PATH_LANES = 4,
    LF_SOME_PATH_LANES = 8,
    LF_MANY_PATH_LANES = 32
};

/* A thread's keys. An odd number keeps neighbouring threads on different banks. */
#define LF_MERGE_EACH(key_size) ((key_size) == 8 ? 11U : (key_size) == 4 ? 15U : 19U)

/* Searches on a GPU. */
enum {
    LF_SEARCH_BLOCK = 256,
    LF_SEARCH_EACH = 4,
    LF_SAMPLED_EACH = 2, /* where the table has only samples of the line */
    LF_SEARCH_BLOCKS_PER_UNIT = 10,
    LF_WHOLE_TABLE_BYTES = 32 << 10,
    LF_SAMPLE_TABLE_BYTES = 16 << 10,
    LF_LEAST_TABLE_QUERIES = 256, /* that a block has for one line */
    LF_WHOLE_LINE_FACTOR = 8,     /* keys a query, up to which reading a line whole is cheap */
    LF_LEAST_NARROWING_BOXES = 4,
    LF_SEARCH_WINDOW = 4,             /* keys that one guess reads */
    LF_SEARCH_GUESSES = 8,            /* before a search only bisects */
    LF_LEAST_GUESSED_GAP = 8,         /* keys between samples; */
    LF_LEAST_NARROW_GUESSED_GAP = 64, /* and where queries are in order, and share their reads */
    LF_LEAST_GUESSING_LANES = 8
};

/* The CPU. Costs are in bytes read from the cache. */
enum {
    LF_MERGE_STREAMS = 4, /* that one thread merges at once, to hide each one's latency */
    LF_MERGE_CHUNK = 2048,
    LF_MERGE_KEY_COST = 32,
    LF_SEARCH_BATCH = 256,
    LF_SEARCH_LEVEL_COST = 24,
    LF_LEAST_NARROWED_LINE = 256 /* keys, of which a batch first finds the part that it needs */
};
