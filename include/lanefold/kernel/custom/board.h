/* The board on which a scan's tiles leave their totals for those after them.
 *
 * The decoupled look-back of Merrill and Garland combines whichever totals happen to be ready, so
 * its rounding changes from run to run. Here no tile publishes a prefix. Each publishes its total,
 * and the last of every 32 publishes the tree of those, one level up, and so on:
 *
 *     level 1   [------ 0..3 ------] [------ 4..7 ------]
 *     level 0   [ 0 ][ 1 ][ 2 ][ 3 ] [ 4 ][ 5 ][ 6 ][ 7 ] [ 8 ][ 9 ]        drawn for 4
 *
 * A tile's number, written in base 32, says how many entries of each level come before it. No total
 * depends on a prefix, so a wait is at most one step a level, however many tiles there are.
 *
 * Each word of an entry holds 32 bits of the item and a mark, so it needs no fence. */
#ifndef LANEFOLD_KERNEL_CUSTOM_BOARD_H
#define LANEFOLD_KERNEL_CUSTOM_BOARD_H

#include "tile.h"

#ifdef LF_CUSTOM_CODE
#define LF_BOARD_LOAD(word) __atomic_load_n(word, __ATOMIC_RELAXED)
#define LF_BOARD_STORE(word, value) __atomic_store_n(word, value, __ATOMIC_RELAXED)
#else
#include "../vendor.h"
#define LF_BOARD_LOAD lf_device_load
#define LF_BOARD_STORE lf_device_store
#endif

enum { LF_ENTRY_WORDS = (LF_ITEM_BYTES + 3) / 4 };

LF_INLINE uint32_t lf_tile_digit(uint32_t tile, uint32_t level) {
    return tile >> level * LF_BOARD_DIGIT_BITS & (LF_BOARD_RADIX - 1);
}

/* The tile publishes at each level up to the lowest at which it is not the last of its 32. */
LF_INLINE bool lf_tile_closes(uint32_t tile, uint32_t level) {
    return lf_tile_digit(tile, level) == LF_BOARD_RADIX - 1;
}

/* Entry `digit` of the 32 that the tile lies among at `level`. */
LF_INLINE uint64_t *lf_entry_at(const lf_custom_job *job, uint32_t tile, uint32_t level,
                                uint32_t digit) {
    uint32_t entry = (tile >> level * LF_BOARD_DIGIT_BITS) - lf_tile_digit(tile, level) + digit;
    return job->board + lf_board_place(job->tiles, LF_ITEM_BYTES, level, entry);
}

LF_INLINE void lf_entry_write(uint64_t *entry, lf_item item) {
    uint32_t halves[LF_ENTRY_WORDS] = {0};
    LF_COPY_BYTES(halves, &item, sizeof item);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_ENTRY_WORDS; i++)
        LF_BOARD_STORE(&entry[i], 1ULL << 32 | halves[i]);
}

/* Returns whether all of the entry had been written. */
LF_INLINE bool lf_entry_read(const uint64_t *entry, lf_item *item) {
    uint32_t halves[LF_ENTRY_WORDS], marks = 1;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_ENTRY_WORDS; i++) {
        uint64_t word = LF_BOARD_LOAD(&entry[i]);
        halves[i] = (uint32_t)word;
        marks &= (uint32_t)(word >> 32);
    }
    LF_COPY_BYTES(item, halves, sizeof *item);
    return marks != 0;
}

/* What comes before a tile, given the tree of the entries before it at each level that has any. */
LF_INLINE lf_prefix lf_prefix_before(lf_prefix prefix, uint32_t tile, const lf_item *levels) {
    LF_ROLLED
    for (uint32_t rest = tile; rest > 0;) {
        uint32_t level = (31 - (uint32_t)__builtin_clz(rest)) / LF_BOARD_DIGIT_BITS;
        prefix = lf_prefix_then(prefix, levels[level]);
        rest &= (1U << level * LF_BOARD_DIGIT_BITS) - 1;
    }
    return prefix;
}

#endif
