/* The tuning numbers of the CPU's sort. None of them can change a result. */
#pragma once

enum {
    /* Threads. */
    LF_SORT_COST = 32,            /* sorting an item is as much work as reading this many bytes */
    LF_SORT_SHARED_ITEMS = 12000, /* the shortest line that threads share */
    LF_SORT_TASKS_PER_THREAD = 4, /* of buckets or of long lines */
    LF_SORT_PARTS_PER_THREAD = 4, /* of a counting pass */

    /* What one thread sorts in its caches. */
    LF_SORT_RANKED_ITEMS = 8192,  /* more would leave too few bits beside a place, and many ties */
    LF_SORT_BATCH_ITEMS = 2048,   /* of short rows, or of a step through a long one */
    LF_SORT_TINY_ROW = 8,         /* items; such rows are sorted by counting their neighbours */
    LF_SORT_SHORT_TIE = 12,       /* items; such a tie is settled by insertion */
    LF_SORT_MANY_TIES = 3,        /* if one item in so many ties, all are checked together first */
    LF_SORT_LEAST_WIDE_LANES = 8, /* with fewer, 64-bit words sort more slowly than tags */
    LF_SORT_BAD_SPLIT = 8,        /* a split is bad if it takes off less than one part in so many */
    LF_SORT_VALUE_BYTES = 128 << 10, /* of values that are permuted at once */

    /* Long lines in order, or with few different keys. */
    LF_SORT_PROBES = 64,             /* keys that are looked at first */
    LF_SORT_SAMPLES = 1024,          /* and then, if those are not enough */
    LF_SORT_CHECKED_ITEMS = 256,     /* in a step of the check for order */
    LF_SORT_LONGEST_TURNED_RUN = 48, /* of equal keys, that can always cross such steps */
    LF_SORT_FEW_KEYS = 64,           /* different ones */
    LF_SORT_FEW_KEYS_PER_LANE = 4,   /* if they are ranked */

    /* Short lines with few different keys. */
    LF_SORT_TALLIED_ITEMS = 512, /* at least */
    LF_SORT_TALLY_PROBES = 24,

    /* The sample sort. */
    LF_SORT_BLOCK_BYTES = 256 << 10,      /* of words */
    LF_SORT_LEAST_BLOCK_BYTES = 64 << 10, /* where scratch is short */
    LF_SORT_INTAKE_ITEMS = 512,           /* that are encoded and split together */
    LF_SORT_MOST_SPLITTERS = 512,
    LF_SORT_OVERSAMPLING = 16,
    LF_SORT_LEAST_PIECE = 128,    /* items that a block gives a bucket, on average */
    LF_SORT_BLOCKS_PER_SPAN = 16, /* that a first division leaves to a second */
    LF_SORT_LEAST_FAN = 32,       /* buckets of such a first division */

    /* Radix passes. */
    LF_SORT_STEP_ITEMS = 256, /* that are read together */
    LF_SORT_LEAST_BIN_BITS = 8,
    LF_SORT_MOST_BIN_BITS = 12,
    LF_SORT_ITEMS_PER_BIN = 512,
    LF_SORT_MOST_BUCKETS = 1024,
    LF_SORT_BUCKET_ITEMS = 4096,     /* that a pass aims at */
    LF_SORT_FIRST_FAN = 128,         /* buckets of a pass that another must follow */
    LF_SORT_TWO_BYTE_ITEMS = 400000, /* so many keys of 16 bits are counted a byte at a time */
    LF_SORT_COUNTED_ITEMS = 1024,    /* a shorter bucket of theirs is sorted by tags */

    /* Lines that are gathered first. */
    LF_SORT_PANEL_ROW_BYTES = 128,
    LF_SORT_LONG_ROW = 256,   /* items; such a row without gaps is sorted where it lies */
    LF_SORT_PANEL_STEP = 512, /* items of each line that are moved together */

    /* Prefetching. */
    LF_SORT_CACHED_BYTES = 512 << 10, /* of short rows; fewer are probably in the cache */
    LF_SORT_NEAR_BYTES = 16 << 10,    /* a longer part is not in the first-level cache */
    LF_SORT_PREFETCH_BYTES = 2048,
    LF_SORT_SPLIT_AHEAD_BYTES = 768,
    LF_SORT_SCATTER_AHEAD_BYTES = 16,
    LF_SORT_TILES_AHEAD = 3, /* of a transposition */
};
