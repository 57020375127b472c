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
 * says how many entries of each level come before it, and a warp reads each level. So no wait is
 * longer than one step. An entry's second word is for the second part, or the tile's last head. */
#pragma once

#include "backend/fault.h"
#include "ops/common/gpu/header.h"
#include "ops/select/gpu/stage.h"

#include <lanefold/kernel/deadline.h>
#include <lanefold/kernel/vendor/tally.h>

enum { COUNT_BITS = 40 };
static constexpr uint64_t ARRIVAL = 1ULL << COUNT_BITS;
static constexpr uint32_t HALF = 1U << 31; /* of a ticket: which half of the header is clean */

typedef struct board {
    const lf_count_board *shape;
    uint64_t *words, *fault;
} board;

/* Blocks need not start in order, so they take their numbers from a counter, as a scan's do. Gives
 * the ticket in the first thread. The last block resets the counter. */
LF_DEVICE uint32_t draw_ticket(const lf_compact_arguments *arguments) {
    return arguments->tickets && lf_thread_index() == 0 ? lf_device_add(arguments->tickets, 1) : 0;
}

LF_DEVICE void show_ticket(const lf_compact_arguments *arguments, uint32_t ticket) {
    if (lf_thread_index() != 0)
        return;
    notes()->ticket = ticket;
    if (arguments->tickets && ticket % HALF == arguments->blocks - 1)
        lf_device_add(arguments->tickets, (arguments->alternating ? HALF : 0) - arguments->blocks);
}

/* Follows a barrier after show_ticket. The first block cleans the other half for the next call. */
LF_DEVICE board open_board(const lf_compact_arguments *arguments, uint32_t block) {
    board self = {&arguments->board, arguments->board.words, arguments->fault};
    if (!arguments->alternating)
        return self;
    uint32_t half = notes()->ticket / HALF;
    LF_ROLLED
    for (uint32_t i = lf_thread_index(); block == 0 && i < LF_HEADER_SLOT_WORDS; i += LF_BLOCK)
        self.words[(1 - half) * LF_HEADER_SLOT_WORDS + i] = 0;
    self.words += (size_t)half * LF_HEADER_SLOT_WORDS;
    return self;
}

LF_DEVICE uint64_t *entry_at(board self, uint32_t level, uint32_t index) {
    return self.words + (self.shape->starts[level] + index * self.shape->entry_words);
}

LF_DEVICE uint32_t index_at(uint32_t level, uint32_t number) {
    return number >> level * LF_BOARD_RADIX_BITS;
}

LF_DEVICE void publish(board self, uint32_t level, uint32_t number, uint32_t word, uint32_t count) {
    lf_device_tally(entry_at(self, level, index_at(level, number)) + word, ARRIVAL + count);
}

/* Past the deadline it reports a fault, and gives 0. */
LF_DEVICE uint64_t await_count(board self, uint32_t level, uint32_t index, uint32_t word) {
    const uint64_t *entry = entry_at(self, level, index) + word;
    uint64_t whole = ARRIVAL << level * LF_BOARD_RADIX_BITS, deadline = 0, seen;
    LF_ROLLED
    for (uint32_t tries = 1; (seen = lf_device_load(entry)) < whole; tries++) {
        lf_pause();
        if (tries % LF_TRIES_BETWEEN_CLOCKS == 0 && lf_is_past(&deadline, LF_DEADLINE_SECONDS)) {
            lf_host_store(self.fault, lf_fault_word(LF_FAULT_DEADLINE, lf_block_index()));
            return 0;
        }
    }
    return seen % ARRIVAL;
}

/* Each lane gets one of the entries of the same group that come before `index`, or else 0. */
LF_DEVICE uint64_t await_group(board self, uint32_t level, uint32_t index, uint32_t word) {
    uint32_t own = (index & -(uint32_t)LF_WARP) + warp_lane();
    return own < index ? await_count(self, level, own, word) : 0;
}

LF_DEVICE int64_t count_at_level(board self, uint32_t level, uint32_t number, uint32_t word) {
    enum { LOW_BITS = COUNT_BITS / 2 };
    uint64_t count = await_group(self, level, index_at(level, number), word);
    return ((int64_t)lf_warp_total((uint32_t)(count >> LOW_BITS)) << LOW_BITS) +
           lf_warp_total((uint32_t)count % (1 << LOW_BITS));
}

/* A warp finds the last head before a tile that is not the first. It climbs to the nearest entry
 * with any, and descends through the last such entry of each level. */
LF_DEVICE int64_t find_last_head(board self, uint32_t number, uint32_t tile_items) {
    uint32_t level = 0, index = number, group = number & -(uint32_t)LF_WARP;
    LF_ROLLED
    for (uint32_t step = 0; step < 2 * LF_BOARD_LEVELS && level < self.shape->levels; step++) {
        uint32_t own = group + warp_lane();
        bool any = own < index && await_count(self, level, own, 0) > 0;
        uint32_t found = (uint32_t)lf_warp_ballot(any, LF_WARP);
        if (!found) {
            index = index_at(++level, number);
            group = index & -(uint32_t)LF_WARP;
            continue;
        }
        uint32_t last = group + 31 - (uint32_t)__builtin_clz(found);
        if (level-- == 0)
            return (int64_t)last * tile_items + (int64_t)await_count(self, 0, last, 1);
        group = last * LF_WARP;
        index = group + LF_WARP;
    }
    return 0;
}
