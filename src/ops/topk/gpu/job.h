/* The argument of all the kernels of top-k, and what they keep in scratch. */
#pragma once

#include "ops/topk/gpu/numbering.h"
#include "ops/topk/gpu/tuning.h"
#include "ops/topk/plan.h"

/* Segments that the lanes leave to teams. The counts start at 0. */
typedef struct lf_topk_lists {
    uint64_t refused; /* some line's offsets or k are wrong */
    uint32_t for_warps, for_blocks, parts, tickets;
} lf_topk_lists;

/* One of the blocks that share a line. */
typedef struct lf_topk_part {
    int64_t line;
    uint32_t first, count; /* of the line's parts, among all */
} lf_topk_part;

/* A shared line's counters, in the scratch header. Its last block sets them to 0 again. */
typedef struct lf_topk_turns {
    uint64_t opened; /* phases */
    uint32_t tickets, arrivals, leavers;
} lf_topk_turns;

enum { LF_TOPK_BOARD_BYTES = 128 }; /* of a shared line, before its histogram */

typedef struct lf_topk_job {
    lf_topk_plan plan;
    lf_topk_numbering numbering;
    uint64_t *fault;
    uint32_t capacity; /* entries in a team's shared memory */
    bool across;       /* neighbouring lines' outputs are nearer than neighbouring places */

    /* With offsets. The lines for warps are listed from the start, and for blocks from the end. */
    lf_topk_lists *lists;
    uint32_t *listed;
    lf_topk_part *parts;
    int64_t warp_length, warp_k, warp_capacity; /* see lf_topk_suits_warp */

    /* Shared lines. */
    int64_t part_length;
    uint32_t parts_each; /* of a row */
    uint32_t most_parts;
    uint32_t room; /* entries for each part */
    lf_topk_turns *turns;
    char *boards, *candidates;

    /* Where a sort follows, a row's candidates are all that is wanted, padded with all ones. */
    bool gathers;
    const int64_t *order; /* after an argsort: the dense indices of all lines */
} lf_topk_job;

LF_INLINE int64_t lf_topk_rounds(int64_t k) { return lf_divide_up(k, LF_LANE_SLOTS); }

enum { LF_TOPK_SPARE_SLOTS = 4 };

/* Of shared memory. A slot has an entry, and two numbers of 16 bits. */
LF_INLINE uint32_t lf_topk_team_bytes(uint32_t capacity, uint32_t entry_bytes) {
    return (capacity + LF_TOPK_SPARE_SLOTS) * (entry_bytes + (uint32_t)sizeof(uint16_t[2]));
}

/* A sample of 2^levels keys has one from each of that many stretches of the line. */
LF_INLINE uint64_t lf_topk_sampled_index(uint64_t length, uint32_t levels, uint32_t number) {
    uint32_t mixed = (number + 1) * 0x9E3779B1U, rest = (uint32_t)length & ((1U << levels) - 1);
    uint64_t stretch = length >> levels;
    mixed = (mixed ^ mixed >> 15) * 0x85EBCA77U;
    return stretch * number + ((uint64_t)rest * number >> levels) +
           ((uint64_t)(uint32_t)stretch * mixed >> 32);
}

LF_INLINE bool lf_topk_suits_warp(const lf_topk_job *job, int64_t length, int64_t wanted) {
    return length <= job->warp_capacity || (length <= job->warp_length && wanted <= job->warp_k);
}
