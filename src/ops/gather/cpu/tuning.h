/* The tuning numbers of gather, scatter and batched copy on the CPU. None can change a result. */
#pragma once

enum {
    LF_INDEX_COST = 32,          /* an index is as much work as reading this many bytes */
    LF_SHEET_BYTES = 128 << 10,  /* of the list */
    LF_STRIP_BYTES = 512 << 10,  /* of a table, which stay in the second-level cache */
    LF_LEAST_STRIP_BYTES = 1024, /* across */
    LF_MOST_STRIP_BYTES = 4096,
    LF_SPLIT_BYTES = 16 << 20, /* threads divide a larger line of a plain scatter's output, */
    LF_MOST_PARTS = 8,         /* and each reads all its indices */
    LF_WIDE_ROW_BYTES = 64,    /* or they divide any line of such rows */
    LF_AHEAD_ITEMS = 24,       /* prefetching */
    LF_AHEAD_ROW_BYTES = 2048,
    LF_TALLY_WIDTH = 256,     /* lines that are tallied together */
    LF_TALLIES_PER_INDEX = 4, /* a sparser scatter is sorted, */
    LF_FEW_TALLIES = 64,      /* unless a line has so few */
    LF_RUN_ITEMS = 1024,      /* of a slice, folded together */
    LF_COPY_TASK_RANGES = 1024,
    LF_COPY_PIECE_BYTES = 256 << 10, /* threads share a longer range */
    LF_COPY_LONG_RANGES = 4096,      /* that wait for them */
};
