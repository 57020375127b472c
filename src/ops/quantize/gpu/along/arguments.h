/* What the host tells the kernels that quantise along memory. */
#pragma once

#include "ops/quantize/gpu/arguments.h"

/* The axes of a sheet, where they step as one but for the scales. The outermost is left out, and
 * its stride is the sheet's. */
typedef struct lf_sheet_axes {
    int32_t count;
    struct {
        lf_divisor length;
        int64_t stride;
    } axes[LF_MAX_RANK]; /* innermost first */
} lf_sheet_axes;

typedef struct lf_held_arguments {
    lf_quantize_job job; /* whose sheet has every row */
    lf_sheet_axes nest;
    uint32_t pieces, item_bytes;
    uint32_t first_piece, step;     /* of the first block of threads, and to the next; may wrap */
    int32_t ahead;                  /* the bytes to where a thread prefetches */
    uintptr_t prefetch_origin;      /* the least address that has items that far on */
    uint64_t span;                  /* of the input's bytes, */
    uint64_t safe_span;             /* and of those that a piece and a chunk follow */
    uint32_t row_bytes;             /* of values */
    uint32_t team_level, team_mask; /* the logarithm of a team's size, and that size less 1 */
    uint32_t paired;                /* 1 if a piece has two of NVFP4's blocks */
    lf_divisor row_pieces, block_pieces;
    uint32_t dense_scales; /* a piece's number gives its scale's offset by shifts */
    uint32_t scale_step;   /* between a piece's two scales */
    uint32_t reads_scales; /* given ones, or the tensor's */
    uint32_t pads;
    float lowering, raising;       /* see encode_groups_as; the second is the reciprocal */
    uint32_t last_piece[LF_PIECE]; /* masks of the words that a row has there, if it is short */
} lf_held_arguments;

/* A stage has a spare chunk after this many, so that threads' pieces start in different banks. */
enum { LF_STAGE_LINE = 8 };

typedef struct lf_runs_arguments {
    lf_quantize_job job;
    lf_sheet_axes nest;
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
    uint32_t ahead;  /* the bytes to where they prefetch */

    uint32_t copies;       /* items are neighbours that a stage takes as they are */
    uint32_t whole_chunks; /* no chunk of the stage lies in two blocks */
    uint32_t plain;        /* the values are one line, whose pieces are aligned */
    uint32_t dense_scales, pads;
    uint32_t backwards; /* starts where the kernel before it ended, and left items in the cache */
} lf_runs_arguments;
