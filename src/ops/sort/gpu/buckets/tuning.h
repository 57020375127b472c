/* The tuning table of the GPU's bucket sort, with the files registers32.csv. No number here can
 * change a result. They were chosen on an H200. */
#pragma once

enum {
    LF_BUCKET_LEAST_PAIRS = 1 << 23, /* the radix sort is as quick on fewer, */
    LF_BUCKET_LEAST_KEYS = 1 << 27,  /* and on fewer keys that are alone */
    LF_SPLIT_BITS = 8,               /* of a digit that splits, at most */
    LF_FEWEST_HIGH_BITS = 7,         /* which leaves room for few keys, and for empty cells */
    LF_BAND_TILES = 32,
};

/* Pieces. */
enum {
    LF_PIECE_THREADS = 256,
    LF_PIECE_EACH = 32,
    LF_PIECE = LF_PIECE_THREADS * LF_PIECE_EACH, /* keys, at most */
    LF_LARGEST_BUCKET = 8 * LF_PIECE,
    LF_PIECE_BLOCKS = 2,      /* a multiprocessor */
    LF_PIECES_LISTED = 32,    /* that a block describes at once */
    LF_PIECE_BATCH = 16,      /* keys that a thread gathers together, */
    LF_PIECE_GROUP = 4,       /* that it ranks together, */
    LF_PIECE_QUADS = 4,       /* and fours that it writes together */
    LF_PREFETCHED_KEYS = 128, /* of a run */
    LF_PIECE_CROWD = 12,      /* with more lanes on one digit, ballots are quicker than atomics */
    LF_FINISH_BITS = 9,       /* of a digit within a bucket, at most */
    LF_LAST_BITS = 4, /* of a second digit, at least; a narrow one has fewer bank conflicts */
};

/* Samples. */
enum {
    LF_SAMPLE_THREADS = 1024,
    LF_SAMPLE_EACH = 8, /* loads in flight in a thread */
    LF_SAMPLE_RUN = 16, /* neighbouring keys */
    LF_SAMPLE_KEYS = 1 << 20,
    LF_DENSEST_SAMPLE = 8, /* has one key in so many */
    LF_SPARSEST_SAMPLE = 128,
    LF_PROBE_LIMIT = LF_PIECE / LF_SPARSEST_SAMPLE * 7 / 4, /* of its keys in a bucket */
    LF_HASH_TRIES = 8,                                      /* see few.h */
};

/* Cells. */
enum {
    LF_CELL_BITS = 12,
    LF_WINDOW_BITS = 2,    /* they span 2^this times the range of a first few keys */
    LF_HEAVIEST_CELL = 20, /* may have one key in so many */
};
static constexpr float LF_CELL_SLOPE = 0.625F; /* its edge is so far to its neighbour's count, */
static constexpr float LF_STEEP = 4; /* or all the way if its neighbours differ by this factor */
static constexpr float LF_CELL_DEVIATIONS = 2; /* it has room for so many more than its count */
static constexpr float LF_BUCKET_FILL = 0.97F;
static constexpr float LF_MOST_BUCKETS = 1.75F; /* over the fewest that could hold the keys */
