/* What the host tells the kernels of a histogram. Block b takes *share* b / (groups * slices) of
 * the samples of one *group* of channels, and counts those that fall in one *slice* of the bins. */
#pragma once

#include "ops/common/gpu/divisor.h"
#include "ops/common/segments.h"
#include "ops/histogram/binning.h"
#include "ops/histogram/gpu/tuning.h"

enum {
    LF_HISTOGRAM_FEW,
    LF_HISTOGRAM_DEAL,
    LF_HISTOGRAM_PREPARE,
    LF_HISTOGRAM_BUCKETS,
    LF_HISTOGRAM_BYTES
};
enum { LF_BYTE_CODES = 256, LF_VECTOR_SIZE = 16 };

/* See walk.h. Strides are in bytes. */
typedef struct lf_sample_walk {
    const char *samples;
    int64_t length, stride; /* of a row */
    int64_t channel_stride;
    int64_t row_pieces;                /* with the two ends, if it is ragged */
    int64_t piece_length, piece_bytes; /* along the row */
    int64_t first_piece, end_piece;    /* of this launch, out of all rows' */
    uint32_t size;                     /* of a sample */
    lf_divisor across;                 /* threads that lie across the rows, in the inner axes */
    bool vectors, ragged;
    lf_divisor width;    /* threads that lie along a row */
    bool interleaved;    /* neighbouring threads take neighbouring channels */
    lf_divisor inner;    /* a thread's number divides by it into a channel and a rank */
    uint32_t period;     /* if not 0, a row's bytes take turns among so many channels */
    uint32_t teams;      /* of a channel, in a block */
    uint32_t inner_axes; /* the first of the axes below; the others tell rows apart */
    uint32_t axes;
    int64_t lengths[LF_MAX_RANK - 1], strides[LF_MAX_RANK - 1]; /* innermost first */
} lf_sample_walk;

/* A copy of a bin's counter lies at bin * pitch + channel * channel_step + column * column_step, in
 * bytes. After the last bin comes one for the samples that are left out. */
typedef struct lf_counter_layout {
    uint32_t pitch, channel_step, column_step;
    uint32_t columns; /* a power of two */
    uint32_t bytes;   /* of all, rounded up to whole vectors */
} lf_counter_layout;

typedef enum lf_clearing {
    LF_CLEARED_EARLIER,
    LF_CLEARED_BY_FIRST, /* the block that starts first */
    LF_NOT_CLEARED       /* each count has one block, which stores it */
} lf_clearing;

/* The zeroed header of scratch, which the last block leaves as it was. */
typedef struct lf_histogram_header {
    uint64_t cleared;
    uint32_t tickets, arrivals;
} lf_histogram_header;

/* What deal.h leaves in scratch for buckets.h. */
typedef struct lf_dealt_tiles {
    uint16_t *bins;   /* each tile's, by buckets, and within those */
    uint16_t *ends;   /* of each tile's buckets */
    uint32_t *totals; /* the sums of those over all tiles */
    uint32_t tile_size, tiles;
    uint32_t stride; /* shares no factor with the number of tiles */
    uint32_t buckets, bucket_levels;
    uint32_t column_levels; /* of the counters that deal a tile */
} lf_dealt_tiles;

enum {
    LF_DEALING_COUNTERS = 4 * LF_HISTOGRAM_THREADS,
    LF_MOST_BUCKETS = 2048,
    LF_SCAN_SPARE_BYTES = 256
};

typedef struct lf_histogram_arguments {
    lf_sample_walk walk;
    lf_segments count;
    lf_binning binning;
    lf_counts counts;
    lf_counter_layout counters;
    lf_clearing clearing;
    int64_t channels;
    uint32_t group_channels, slice_bins;
    lf_divisor groups, slices;
    uint32_t shares;
    bool prepared;  /* an earlier launch has checked the edges */
    bool each_rule; /* and else all channels have the first */
    /* A block's table has every 2^coarseness-th entry of its slice. Where samples are dealt, all
     * lie in scratch too. */
    uint32_t coarseness, entries, cells;
    void *table;
    lf_dealt_tiles dealt;
    lf_histogram_header *header;
    uint64_t *fault;
    lf_bin_rule rules[LF_HISTOGRAM_RULES];
} lf_histogram_arguments;

/* Shared memory holds the counters, and then any table and its guide. */
LF_INLINE int64_t lf_table_bytes(uint32_t entries, uint32_t cells, uint32_t word_size) {
    return (int64_t)entries * word_size + cells * 4LL;
}

/* In place of counters, deal.h has these, and buckets.h has the others before them. */
LF_INLINE uint32_t lf_dealing_bytes(uint32_t tile_size) {
    return (LF_DEALING_COUNTERS + LF_HISTOGRAM_COLUMNS) * 4 + LF_SCAN_SPARE_BYTES + tile_size * 2 +
           LF_VECTOR_SIZE;
}
enum {
    LF_BUCKET_SPARE_BYTES =
        (LF_MOST_BUCKETS + 3 * LF_HISTOGRAM_THREADS + 4) * 4 + LF_SCAN_SPARE_BYTES
};
