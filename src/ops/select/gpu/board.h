/* How a tile learns the number of earlier items in each part.
 *
 * In the decoupled look-back of Merrill and Garland, prefixes pass from tile to tile, and a fast
 * device outruns them. Counts can be added in any order, so here each tile adds its own to one
 * entry of every level at once:
 *
 *     level 1   [------ 0..3 ------] [------ 4..7 ------]
 *     level 0   [ 0 ][ 1 ][ 2 ][ 3 ] [ 4 ][ 5 ][ 6 ][ 7 ] [ 8 ][ 9 ]        radix 4, for 32
 *
 * An entry's high bits count the tiles that have done so. A tile's number, written in the radix,
 * says how many entries of each level come before it, and a warp reads them all. So no wait is
 * longer than one step. An entry's second word is for the second part; or at level 0, where the
 * tile's last head ends, if it has one. */
#pragma once

#include "backend/fault.h"

#include "ops/select/gpu/stage.h"

#include <lanefold/kernel/deadline.h>
#include <lanefold/kernel/vendor/nap.h>
#include <lanefold/kernel/vendor/update.h>

enum { COUNT_BITS = 40 };
static constexpr uint64_t ARRIVAL = 1ULL << COUNT_BITS;

typedef struct board {
    const lf_count_board *shape;
    uint64_t *words, *fault;
} board;

LF_DEVICE uint64_t *entry_at(board self, uint32_t level, uint32_t index) {
    return self.words + (self.shape->starts[level] + index * self.shape->steps[level]);
}

LF_DEVICE uint32_t index_at(uint32_t level, uint32_t number) {
    return number >> level * LF_BOARD_RADIX_BITS;
}

LF_DEVICE void publish(board self, uint32_t level, uint32_t number, uint32_t word, uint32_t count) {
    lf_device_update(LF_UPDATE_ADD, entry_at(self, level, index_at(level, number)) + word,
                     sizeof(uint64_t), ARRIVAL + count);
}

LF_DEVICE uint64_t whole_at(uint32_t level) { return ARRIVAL << level * LF_BOARD_RADIX_BITS; }

/* Comes between two looks at the board. Past the deadline it reports a fault, and gives false. */
LF_DEVICE bool may_wait(board self, uint32_t tries, uint64_t *deadline) {
    lf_pause();
    if (tries % LF_TRIES_BETWEEN_CLOCKS != 0 || !lf_is_past(deadline, LF_DEADLINE_SECONDS))
        return true;
    lf_host_store(self.fault, lf_fault_word(LF_FAULT_DEADLINE, lf_block_index()));
    return false;
}

LF_DEVICE uint64_t await_count(board self, uint32_t level, uint32_t index, uint32_t word) {
    uint64_t deadline = 0, seen;
    LF_ROLLED
    for (uint32_t tries = 1;
         (seen = lf_device_load(entry_at(self, level, index) + word)) < whole_at(level); tries++)
        if (!may_wait(self, tries, &deadline))
            break;
    return seen % ARRIVAL;
}

/* A warp adds up the counts before a tile. Each lane has an entry of each level, and asks for them
 * all at once. */
LF_DEVICE int64_t count_before(board self, uint32_t number, uint32_t word) {
    enum { LOW_BITS = COUNT_BITS / 2 };
    uint64_t seen[LF_BOARD_LEVELS], deadline = 0, sum = 0;
    if (self.shape->nap > 0)
        lf_nap(self.shape->nap);
    LF_UNROLL
    for (uint32_t level = 0; level < LF_BOARD_LEVELS; level++)
        seen[level] = warp_lane() < index_at(level, number) % LF_WARP ? 0 : whole_at(level);
    LF_ROLLED
    for (uint32_t tries = 1;; tries++) {
        bool complete = true;
        LF_UNROLL
        for (uint32_t level = 0; level < LF_BOARD_LEVELS; level++) {
            uint32_t own = (index_at(level, number) & -(uint32_t)LF_WARP) + warp_lane();
            if (seen[level] < whole_at(level))
                seen[level] = lf_device_load(entry_at(self, level, own) + word);
        }
        LF_UNROLL
        for (uint32_t level = 0; level < LF_BOARD_LEVELS; level++)
            complete &= seen[level] >= whole_at(level);
        if (complete || !may_wait(self, tries, &deadline))
            break;
    }
    LF_UNROLL
    for (uint32_t level = 0; level < LF_BOARD_LEVELS; level++)
        sum += seen[level];
    return ((int64_t)warp_total((uint32_t)(sum % ARRIVAL >> LOW_BITS)) << LOW_BITS) +
           warp_total((uint32_t)sum % (1 << LOW_BITS));
}

/* A warp finds the last head before a tile that is not the first. It climbs to the nearest entry
 * with any, and descends through the last such entry of each level. */
LF_DEVICE int64_t find_last_head(const lf_compact_arguments *arguments, board self,
                                 uint32_t number) {
    uint32_t level = 0, index = number, group = number & -(uint32_t)LF_WARP;
    LF_ROLLED
    for (uint32_t step = 0; step < 2 * LF_BOARD_LEVELS && level < self.shape->levels; step++) {
        uint32_t own = group + warp_lane();
        uint64_t seen = own < index ? await_count(self, level, own, level == 0) : 0;
        uint32_t found = (uint32_t)lf_warp_ballot(seen > 0, LF_WARP);
        if (!found) {
            index = index_at(++level, number);
            group = index & -(uint32_t)LF_WARP;
            continue;
        }
        uint32_t last = group + highest_bit(found);
        if (level-- == 0)
            return tile_start(arguments, last) +
                   lf_shuffle_word((uint32_t)seen, last % LF_WARP, LF_WARP) - 1;
        group = last * LF_WARP;
        index = group + LF_WARP;
    }
    return 0;
}
