/* The list of a tile: for each part in turn, the places that its items have in the tile. */
#pragma once

#include "ops/select/gpu/tile.h"
#include "ops/select/gpu/tuning.h"

LF_DEVICE uint16_t *list_at(uint32_t position) {
    return (uint16_t *)shared_at(sizeof(lf_tile_notes)) + position;
}

/* Where nearly all flags are set, the threads' stretches of the list start in the same two banks.
 * So the warp takes one thread's word at a time. */
LF_DEVICE void list_together(uint32_t flags, uint32_t start) {
    enum { AT_ONCE = 8 };
    uint32_t own = 1U << warp_lane(), item = warp_index() * LF_WARP_ITEMS + warp_lane();
    LF_ROLLED
    for (uint32_t first = 0; first < LF_WARP; first += AT_ONCE) {
        LF_UNROLL
        for (uint32_t i = 0; i < AT_ONCE; i++, item += LF_WORD_ITEMS) {
            uint32_t word = lf_shuffle_word(flags, first + i, LF_WARP);
            uint32_t position = lf_shuffle_word(start, first + i, LF_WARP);
            if (word & own)
                *list_at(position + LF_COUNT_ONES(word & (own - 1))) = (uint16_t)item;
        }
    }
}

/* The thread's flagged items go to the list from `start` on. */
LF_DEVICE void list_items(uint32_t flags, uint32_t start) {
    enum { AT_ONCE = 4 };
    if (warp_total(LF_COUNT_ONES(flags)) > LF_CROWDED_WARP) {
        list_together(flags, start);
        return;
    }
    uint32_t first = fresh_thread_index() * LF_WORD_ITEMS;
    LF_ROLLED
    for (uint16_t *next = list_at(start); flags; next += AT_ONCE) {
        LF_UNROLL
        for (uint32_t i = 0; i < AT_ONCE; i++, flags &= flags - 1) {
            uint32_t below = (flags - 1) & ~flags;
            LF_FORGET(below); /* one count of bits is quicker than a count of trailing zeros */
            if (flags)
                next[i] = (uint16_t)(first + LF_COUNT_ONES(below));
        }
    }
}
