/* The tuning table of compaction on a GPU, with registers32.csv. No number can change a result. */
#pragma once

enum {
    LF_COMPACT_TILE_BYTES = 56 << 10,  /* of shared memory */
    LF_COMPACT_AHEAD_BYTES = 36 << 10, /* how far prefetching runs ahead, for each multiprocessor */
    LF_CROWDED_WARP = 992, /* of 1,024 items; if a part has more, the warp lists them together */
    LF_LEAST_SLICE_BYTES = 8 << 10, /* of wide items, for one block to move */
    LF_MOST_SLICE_BYTES = 128 << 10,
};
