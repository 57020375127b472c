/* The kernels that prepare an operation by key, and their arguments. */
#pragma once

#include "ops/keyed/gpu/tuning.h"
#include "ops/keyed/plan.h"
#include "ops/scan/gpu/arguments.h"

typedef enum lf_keyed_kernel { LF_KEYED_RUNS, LF_KEYED_FILL } lf_keyed_kernel;

enum {
    LF_OCTET = 8,               /* neighbouring keys that a thread compares */
    LF_SHEET = LF_SEGMENT_TILE, /* keys that a warp takes at a time: 32 for each lane */
    LF_MOST_SHEETS = LF_WARP,   /* of a block */
    LF_TALLY_WORDS = 2,         /* of a block's entry on the board */
};

typedef struct lf_tally {
    int64_t runs;
    int64_t end; /* of the last, or 0 */
} lf_tally;

typedef struct lf_block_tallies {
    uint32_t ticket;
    uint32_t sheets[LF_MOST_SHEETS]; /* the runs that end in each, below the end of the last */
    lf_tally levels[LF_WARPS];
} lf_block_tallies;

typedef struct lf_runs_shared {
    lf_block_tallies tallies;
    uint32_t tails[LF_MOST_SHEETS][LF_WARP];
    uint16_t ends[LF_WARPS][LF_SHEET + 2];
} lf_runs_shared;

typedef struct lf_runs_arguments {
    lf_scan_ends turns; /* for its tickets and board */
    lf_keyed_input input;
    lf_partition partition;
    lf_column unique;
    char *run_count;
    uint32_t run_count_size;
    uint32_t sheets;      /* of a block: a multiple of LF_WARPS */
    lf_divisor per_share; /* sheets */
    bool reverse;
} lf_runs_arguments;

typedef struct lf_fill_arguments {
    lf_keyed_input input;
    lf_column filled;
    uint64_t filler;
    uint32_t size;
} lf_fill_arguments;

/* The items that count, or -1 if the count is wrong. */
LF_INLINE int64_t lf_counted_items(const lf_keyed_input *input) {
    if (!input->count.offsets)
        return input->items;
    int64_t count = lf_segments_read(input->count.offsets, input->count.wide);
    return count >= 0 && count <= input->items ? count : -1;
}
