/* What the host tells the kernels of a histogram. Block b takes *share* b / (groups * slices) of the
 * samples of one *group* of channels, and counts those that fall in one *slice* of the bins. */
#pragma once

#include "ops/common/segments.h"
#include "ops/histogram/binning.h"
#include "ops/histogram/gpu/tuning.h"

enum { LF_HISTOGRAM_PREPARE, LF_HISTOGRAM_FEW, LF_HISTOGRAM_MANY, LF_HISTOGRAM_BYTES };
enum { LF_BYTE_CODES = 256, LF_VECTOR_SIZE = 16 };

/* See walk.h. Strides are in bytes. */
typedef struct lf_sample_walk {
    const char *samples;
    int64_t length, stride; /* of a row */
    int64_t channel_stride;
    int64_t rows;
    int64_t row_pieces;  /* with the two ends, if it is ragged */
    uint32_t size;       /* of a sample */
    uint32_t across;     /* threads that lie across the rows, in the inner axes */
    uint32_t width;      /* those that lie along one */
    uint32_t teams;      /* of a channel, in a block */
    uint32_t period;     /* if not 0, a row's bytes take turns among so many channels */
    uint32_t inner_axes; /* the first of the axes below; the others tell rows apart */
    uint32_t axes;
    bool interleaved; /* neighbouring threads take neighbouring channels */
    bool vectors, ragged;
    int64_t lengths[LF_MAX_RANK - 1], strides[LF_MAX_RANK - 1]; /* innermost first */
} lf_sample_walk;

/* A copy of a bin's counter is word (bin * pitch + channel * channel_step + column * column_step).
 */
typedef struct lf_counter_layout {
    uint32_t pitch, channel_step, column_step;
    uint32_t columns; /* a power of two */
    uint32_t words;   /* of all, rounded up to whole vectors */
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

typedef struct lf_histogram_arguments {
    lf_sample_walk walk;
    lf_segments count;
    lf_binning binning;
    lf_counts counts;
    lf_counter_layout counters;
    lf_clearing clearing;
    int64_t channels;
    uint32_t group_channels, groups;
    uint32_t slice_bins, slices;
    uint32_t shares;
    bool prepared;  /* an earlier launch has checked the edges */
    bool each_rule; /* and else all channels have the first */
    /* A block's table has every 2^coarseness-th threshold of its slice. If that is not all, they
     * lie in scratch, after a word that holds the table's `last`. */
    uint32_t coarseness, entries, cells;
    void *thresholds;
    lf_histogram_header *header;
    uint64_t *fault;
    lf_bin_rule rules[LF_HISTOGRAM_RULES];
} lf_histogram_arguments;

/* Shared memory holds the counters and then the table: its `last`, thresholds, and guide. */
LF_INLINE int64_t lf_table_bytes(uint32_t entries, uint32_t cells, uint32_t word_size) {
    return entries ? (entries + 1LL) * word_size + (cells + 1LL) * 4 : 0;
}
