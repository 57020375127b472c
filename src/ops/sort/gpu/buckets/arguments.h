/* What the host and the kernels of the bucket sort agree on. pieces/kernel.c has the method. */
#pragma once

#include "ops/common/gpu/header.h"
#include "ops/common/segments.h"
#include "ops/sort/gpu/buckets/tuning.h"
#include "ops/sort/order.h"

enum { LF_BUCKET_SAMPLE, LF_BUCKET_PROBE, LF_BUCKET_CUT };
enum { LF_CELLS = 1 << LF_CELL_BITS, LF_SPLIT_DIGITS = 1 << LF_SPLIT_BITS };

/* The launches, in their order. */
typedef enum lf_bucket_step {
    LF_STEP_SAMPLE,
    LF_STEP_PROBE,
    LF_STEP_HIGH,
    LF_STEP_CUT,
    LF_STEP_LOW,
    LF_STEP_FINISH
} lf_bucket_step;

/* The zeroed header of scratch, which the sample leaves as it found it. */
typedef struct lf_bucket_header {
    union {
        lf_scratch_header common;
        uint32_t counts[LF_CELLS];
    };
    uint32_t arrivals;
} lf_bucket_header;

static_assert(sizeof(lf_bucket_header) <= LF_SCRATCH_HEADER_BYTES);

/* The numbers from `low` to `high` are divided among the cells. */
typedef struct lf_cell_window {
    alignas(16) uint32_t low;
    uint32_t high, scale, offset;
} lf_cell_window;

/* The keys of one high digit, which are cut into pieces. */
typedef struct lf_digit_cut {
    uint32_t start, count, piece;
    uint32_t earlier; /* pieces of lower digits, if the keys are few */
} lf_digit_cut;

typedef struct lf_bucket_control {
    uint32_t failures; /* a bit for each step that gave up */
    uint32_t count;    /* of keys */
    uint32_t digits;   /* high ones in use */
    uint32_t pieces;   /* of all of them */
    bool few;          /* see few.h */
    lf_cell_window window;
    lf_digit_cut cuts[LF_SPLIT_DIGITS];
    alignas(16) uint32_t cells[LF_CELLS]; /* see cells.h */
} lf_bucket_control;

/* A piece starts so far into its digit's keys in a band of tiles. */
typedef struct lf_piece_start {
    uint32_t band, skip;
} lf_piece_start;

/* Values have 4 bytes. Indices have no input, and 4 bytes until their last step. */
typedef struct lf_bucket_buffers {
    uintptr_t input, output, spare;
} lf_bucket_buffers;

typedef struct lf_bucket_arguments {
    lf_sort_order order;
    lf_segments segments; /* `items` is the line's length */
    lf_bucket_buffers keys, values;
    bool drops_keys; /* their output is only scratch */
    bool widens;     /* the indices have 8 bytes */
    lf_bucket_step step;
    uint32_t high_bits, low_bits; /* of a bucket's number */
    uint32_t sparsity;            /* the sample has one key in so many */
    lf_bucket_header *header;
    lf_bucket_control *control;
    uint16_t *tile_ends, *piece_ends; /* of each digit's run, in each tile or piece */
    lf_piece_start *piece_starts;
    /* Counts of keys: by high digit, by band and high digit, by bucket, and of the probe. */
    uint32_t *totals, *bands, *sizes, *probed;
    uint32_t count_bytes; /* of all four, which follow each other */
} lf_bucket_arguments;

/* Shared memory of the kernel that sorts pieces: see pieces/block.h. What two blocks leave of an
 * H100's is the cache that their copies pass through, and 196 KiB leave twice as much as more do.
 */
enum { LF_PIECE_PLACES = LF_PIECE + 48 };

#define LF_PIECE_SHARED_BYTES(tagged, finishes)                                                    \
    (LF_PIECE_THREADS / 64 * ((1 << ((finishes) ? LF_FINISH_BITS : LF_SPLIT_BITS)) + 32) * 4 +     \
     ((tagged) ? 8 * LF_PIECE + 2 * LF_PIECE_PLACES : 4 * LF_PIECE + 4 * LF_PIECE_PLACES) +        \
     ((tagged) || (finishes) ? 0 : 4 * LF_CELLS) + LF_PIECE_THREADS * 4 + LF_PIECE / 4 + 2048)
