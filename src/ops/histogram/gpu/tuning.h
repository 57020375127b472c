/* The tuning table of histograms on a GPU, with registers*.csv. No number here can change a result.
 * They were chosen on an H100 and an H200. */
#pragma once

/* What a thread loads at once: samples, or vectors of 16 bytes. */
#define LF_HISTOGRAM_EACH(size) ((size) == 8 ? 8 : 16)
#define LF_HISTOGRAM_VECTORS(size) ((size) == 2 ? 2 : 4)

enum {
    LF_HISTOGRAM_THREADS = 1024,
    LF_HISTOGRAM_TEAM = 256,          /* threads on one piece of a row, at most */
    LF_HISTOGRAM_LONG_ROW = 8,        /* pieces; the teams of a longer one */
    LF_HISTOGRAM_LONG_TEAM = 248,     /* leave a warp free to clear the counts */
    LF_HISTOGRAM_LINE_BYTES = 128,    /* of the cache */
    LF_HISTOGRAM_SHORT_AXIS = 32,     /* threads lie across a shorter one, and do not walk it */
    LF_HISTOGRAM_RAGGED_BYTES = 1024, /* a shorter row takes vectors only if it is made of them */
    LF_HISTOGRAM_PERIOD = 16,         /* the longest pixel of bytes that is read in vectors */
    LF_HISTOGRAM_RULES = 8,           /* channels with ranges of their own, in one launch */
    LF_HISTOGRAM_OWN_CLEARING = 4096, /* more counts than this are cleared by an earlier launch */
    LF_HISTOGRAM_WAVES = 8,           /* of blocks, where one would leave multiprocessors idle */
    LF_HISTOGRAM_WAVE_TURNS = 8,      /* the least work for a block of such a wave */

    LF_HISTOGRAM_COLUMNS = 32,       /* copies of a counter, at most */
    LF_HISTOGRAM_COLUMN_SAMPLES = 2, /* a block has this many samples for each copy */
    LF_HISTOGRAM_SLICES = 3,         /* of the bins, each of which reads all samples, at most */

    LF_HISTOGRAM_NEAREST_BINS = 16384, /* whose even edges are kept in shared memory, at most */
    LF_HISTOGRAM_TABLE_SLICES = 12,    /* a table in global memory is slower than so many */
    LF_HISTOGRAM_CELLS = 4096,         /* of a guide, unless the limits for each bin differ: */
    LF_HISTOGRAM_LEAST_CELLS = 2,      /* at least */
    LF_HISTOGRAM_MOST_CELLS = 8,       /* and at most */

    /* See deal.h and buckets.h. */
    LF_HISTOGRAM_BUCKET_LEVELS = 15,  /* a bucket has up to 2^this bins */
    LF_HISTOGRAM_DEALING_COLUMNS = 8, /* with more, lanes of one bucket would write to one bank */
    LF_HISTOGRAM_COARSE_LEVELS = 13,  /* of a table whose finer levels lie in global memory */
    LF_HISTOGRAM_ROUND_TILES = 16384, /* that are dealt before any is counted, at most */
    LF_HISTOGRAM_BUCKET_COST = 32768, /* a bucket is as much work as so many samples */
    LF_HISTOGRAM_SEGMENT_COST = 16,   /* and so many for each tile */
    LF_HISTOGRAM_BUCKET_VECTORS = 3,  /* that a thread loads at once */
};
