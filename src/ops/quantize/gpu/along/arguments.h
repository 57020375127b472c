/* What the host tells the kernels that quantise along memory. */
#pragma once

#include "ops/quantize/gpu/arguments.h"

typedef struct lf_dense_arguments {
    lf_quantize_job job;
    uint32_t pieces, piece_bytes, last_team; /* where that starts */
    uint32_t first_piece, step; /* of the first block of threads, and to the next; may wrap */
    uint32_t ahead, prefetched;
    uint32_t team_level, team_mask; /* the logarithm of a team's size, and that size less 1 */
    uint32_t paired;                /* 1 if a piece has two of NVFP4's blocks */
    lf_divisor row_pieces, block_pieces;
    uint32_t dense_scales, pads;
    uint32_t reads_scales; /* given ones, or the tensor's */
} lf_dense_arguments;

/* A stage has a spare chunk after this many, so that threads' pieces start in different banks. */
enum { LF_STAGE_LINE = 8 };

typedef struct lf_runs_arguments {
    lf_quantize_job job; /* whose sheet may be several axes: see `nest` */
    uint32_t band_rows;
    lf_divisor pitch; /* from row to row in the stage */
    lf_divisor line;  /* the same, or past any tile if rows follow each other in memory too */
    lf_divisor block, row_blocks;
    /* A bit for each of 32 places that starts a block: from a block's start on in an endless row,
     * and from a row's. */
    uint32_t block_starts, row_starts;
    uint32_t team_level; /* the logarithm of the threads that find a scale */
    uint32_t table;      /* where the scales lie in shared memory */
    uint64_t *board; /* a zeroed word for each tile, if tiles find their blocks' scales together */
    int32_t ahead;   /* bytes to prefetch at, or 0 */

    /* The axes of the sheet, innermost first, where they step as one but for the scales. */
    int32_t nest_count;
    struct {
        lf_divisor length;
        int64_t stride;
    } nest[LF_MAX_RANK];

    uint32_t copies;       /* items are neighbours that a stage takes as they are */
    uint32_t whole_chunks; /* no chunk of the stage lies in two blocks */
    uint32_t plain;        /* the values are one line, whose pieces are aligned */
    uint32_t dense_scales, pads;
    uint32_t backwards; /* starts where the kernel before it ended, and left items in the cache */
} lf_runs_arguments;
