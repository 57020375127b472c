/* How a GPU's blocks use the board. */
#ifndef LANEFOLD_KERNEL_CUSTOM_BOARD_GPU_H
#define LANEFOLD_KERNEL_CUSTOM_BOARD_GPU_H

#include "../deadline.h"
#include "../load.h"
#include "board.h"

#undef LF_COMBINE
#undef LF_COMMUTATIVE
#define LF_COMBINE lf_item_combine
#include "../combine.h"

#define LF_TEAM LF_WARP_OF(LF_TEAM_RUNS)

LF_DEVICE uint32_t lf_custom_lane(void) { return lf_thread_index() % LF_TEAM_RUNS; }
LF_DEVICE uint32_t lf_custom_warp(void) { return lf_thread_index() / LF_TEAM_RUNS; }

typedef struct lf_scan_totals {
    lf_item teams[LF_TILE_TEAMS];    /* their totals, and then the inclusive scan of those */
    lf_item levels[LF_BOARD_LEVELS]; /* the tree of the entries before the tile */
    uint32_t ticket;
} lf_scan_totals;

/* Blocks need not start in order, so they take their tiles from a counter. */
LF_DEVICE uint32_t lf_take_tile(const lf_custom_job *job, lf_scan_totals *totals) {
    if (!job->board)
        return 0;
    if (lf_thread_index() == 0)
        totals->ticket = lf_device_add((uint32_t *)job->board, 1);
    lf_block_barrier();
    return totals->ticket;
}

/* Starts a later tile on its way to the cache, since blocks that wait load nothing. */
LF_DEVICE void lf_prefetch_tile(const lf_custom_job *job, uint32_t tile, uint32_t items,
                                uint32_t size) {
    int64_t first = (int64_t)tile * items * size + job->ahead;
    uint32_t bytes = lf_part_items(job->count * size - first, 0, items * size);
    LF_ROLLED
    for (uint32_t at = lf_thread_index() * LF_LINE_BYTES; at < bytes;
         at += LF_CUSTOM_RUNS * LF_LINE_BYTES)
        lf_prefetch((const char *)job->input + first + at);
}

/* Each lane below the tile's digit gets its entry. Past the deadline it reports a fault. */
LF_DEVICE lf_item lf_await_entry(const lf_custom_job *job, uint32_t tile, uint32_t level) {
    const uint64_t *entry = lf_entry_at(job, tile, level, lf_custom_lane());
    bool waits = lf_custom_lane() < lf_tile_digit(tile, level);
    lf_item item = {};
    uint64_t deadline = 0;
    LF_ROLLED
    for (uint32_t tries = 1; waits && !lf_entry_read(entry, &item); tries++) {
        lf_pause();
        if (tries % LF_TRIES_BETWEEN_CLOCKS == 0 && lf_is_past(&deadline, job->seconds)) {
            lf_host_store(job->fault, job->timeout + lf_block_index());
            break;
        }
    }
    return item;
}

/* The first warp scans the teams' totals, and publishes the tile's and the trees that end with it.
 */
LF_DEVICE void lf_publish_tile(const lf_custom_job *job, uint32_t tile, uint32_t teams,
                               lf_scan_totals *totals) {
    uint32_t lane = lf_custom_lane();
    lf_item total = lane < teams ? totals->teams[lane] : (lf_item){};
    total = lf_group_scan(LF_WARP_OF(LF_TILE_TEAMS), lf_item_combine, total,
                          lane < LF_TILE_TEAMS ? teams : 0, LF_NO_STORAGE);
    if (lane < teams)
        totals->teams[lane] = total;
    lf_warp_shuffle(&total, sizeof total, LF_TILE_TEAMS - 1, LF_TEAM_RUNS);
    LF_ROLLED
    for (uint32_t level = 0; tile < job->tiles - 1; level++) {
        if (lane == 0)
            lf_entry_write(lf_entry_at(job, tile, level, lf_tile_digit(tile, level)), total);
        if (!lf_tile_closes(tile, level))
            break;
        lf_item entry = lf_await_entry(job, tile, level);
        total = lf_group_all_reduce(LF_TEAM, lf_item_combine,
                                    lane == LF_BOARD_RADIX - 1 ? total : entry, LF_WHOLE,
                                    LF_NO_STORAGE);
    }
}

/* Meanwhile each other warp looks back along one level. */
LF_DEVICE void lf_look_back(const lf_custom_job *job, uint32_t tile, lf_scan_totals *totals) {
    LF_ASSERT(LF_BOARD_LEVELS == LF_TILE_TEAMS - 1, "each level needs a warp");
    uint32_t level = lf_custom_warp() - 1, digit = lf_tile_digit(tile, level);
    if (digit == 0)
        return;
    lf_item tree = lf_group_reduce(LF_TEAM, lf_item_combine, lf_await_entry(job, tile, level),
                                   digit, LF_NO_STORAGE);
    if (lf_custom_lane() == 0)
        totals->levels[level] = tree;
}

/* The whole block calls this, once the totals of its first `teams` are written. */
LF_DEVICE void lf_trade_totals(const lf_custom_job *job, uint32_t tile, uint32_t teams,
                               lf_scan_totals *totals) {
    lf_block_barrier();
    if (lf_custom_warp() == 0)
        lf_publish_tile(job, tile, teams, totals);
    else
        lf_look_back(job, tile, totals);
    lf_block_barrier();
}

#endif
