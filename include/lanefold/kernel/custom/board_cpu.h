/* How a CPU's tiles use the board. */
#ifndef LANEFOLD_KERNEL_CUSTOM_BOARD_CPU_H
#define LANEFOLD_KERNEL_CUSTOM_BOARD_CPU_H

#include "board.h"

#include <sched.h>

/* The balanced tree of neighbours over at least one item. It overwrites them. */
static lf_item lf_tree_of(lf_item *items, uint32_t count) {
    for (uint32_t step = 1; step < count; step *= 2)
        for (uint32_t i = 0; i + step < count; i += 2 * step)
            items[i] = lf_item_combine(items[i], items[i + step]);
    return items[0];
}

/* The tree of the entries before the tile's at one level, and then of `own` unless it is null. */
static lf_item lf_await_tree(const lf_custom_job *job, uint32_t tile, uint32_t level,
                             const lf_item *own) {
    lf_item entries[LF_BOARD_RADIX];
    uint32_t count = lf_tile_digit(tile, level);
    for (uint32_t i = 0; i < count; i++)
        while (!lf_entry_read(lf_entry_at(job, tile, level, i), &entries[i]))
            sched_yield();
    if (own)
        entries[count++] = *own;
    return lf_tree_of(entries, count);
}

/* Publishes the tile's total, and returns what comes before the tile, from `start` on. */
static lf_prefix lf_trade_totals(const lf_custom_job *job, uint32_t tile, lf_item total,
                                 lf_prefix start) {
    for (uint32_t level = 0; tile < job->tiles - 1; level++) {
        lf_entry_write(lf_entry_at(job, tile, level, lf_tile_digit(tile, level)), total);
        if (!lf_tile_closes(tile, level))
            break;
        total = lf_await_tree(job, tile, level, &total);
    }
    lf_item levels[LF_BOARD_LEVELS];
    for (uint32_t level = 0; level < LF_BOARD_LEVELS; level++)
        if (lf_tile_digit(tile, level) > 0)
            levels[level] = lf_await_tree(job, tile, level, NULL);
    return lf_prefix_before(start, tile, levels);
}

#endif
