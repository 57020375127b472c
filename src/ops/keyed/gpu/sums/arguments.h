/* The kernels for plain sums by key, and their arguments. */
#pragma once

#include "ops/keyed/gpu/arguments.h"

typedef enum lf_sums_kernel { LF_SUMS_REDUCE, LF_SUMS_SCAN } lf_sums_kernel;

/* A block has a sheet for each warp. Slots may reach past the end of the stage. */
typedef struct lf_sums_shared {
    lf_block_tallies tallies;
    uint8_t picks[LF_WARPS][LF_WARP];
    uint32_t spare[LF_BLOCK];
    alignas(LF_CHUNK) uint32_t stage[(1 + LF_WARPS) * LF_SHEET];
    uint16_t ends[LF_WARPS][LF_SHEET + 2];
} lf_sums_shared;

typedef struct lf_sums_arguments {
    lf_runs_arguments runs; /* of its partition, only the room for runs is set */
    int64_t tiles_on_board; /* in words, after the tallies */
    lf_scan_rule rule;
    lf_reduce_rule reduction;
    char *output;
} lf_sums_arguments;
