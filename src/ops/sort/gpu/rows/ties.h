/* Finishes a tile that has been sorted by its numbers' top bits. Slots whose top bits tie are few,
 * or else their numbers are mostly equal, so insertion does it: first in each thread's row, and
 * then from the front half of a row into the back half of the one before. Device code. */
#pragma once

#include "ops/sort/gpu/rows/moves.h"
#include "ops/sort/gpu/rows/network.h"

/* Bit i is set if word i of the row has the digit of word i - 1, in the same line. */
LF_DEVICE uint32_t find_ties(const uint32_t *words, uint32_t index_bits, uint32_t level) {
    uint32_t ties = 0, firsts = 1, digit = ~0U << index_bits;
    LF_FORGET(digit);
    LF_UNROLL
    for (uint32_t i = 1; i < LF_ROW_SLOTS; i++)
        if (((words[i] ^ words[i - 1]) & digit) == 0)
            ties |= 1U << i;
    LF_UNROLL
    for (uint32_t below = LF_ROW_LEVELS; below-- > 0;)
        firsts |= level <= below ? firsts << (1U << below) : 0;
    return ties & ~firsts;
}

/* Moves a slot's source back past greater numbers, to `limit` at most. Returns where it ends. */
LF_DEVICE uint32_t insert(const work *self, uint32_t slot, uint32_t limit) {
    uint16_t *sources = staged_sources(self), source = sources[lf_slot_place(slot)];
    const number *numbers = staged_numbers(self);
    number own = numbers[lf_slot_place(source)];
    LF_ROLLED
    do {
        uint16_t before = sources[lf_slot_place(slot - 1)];
        if (numbers[lf_slot_place(before)] <= own)
            break;
        sources[lf_slot_place(slot)] = before;
        sources[lf_slot_place(slot - 1)] = source;
    } while (--slot > limit);
    return slot;
}

/* Returns whether that was enough, in every thread. If not, the sources are in no useful order.
 * Each `attempt` at a tile is another positive number. */
LF_DEVICE bool mend_ties(const work *self, uint32_t ties, uint32_t level, uint32_t attempt) {
    uint32_t row = lf_thread_index() * LF_ROW_SLOTS, moves = 0;
    LF_ROLLED
    for (uint32_t rest = ties; rest && moves < LF_MENDING_MOVES; rest &= rest - 1) {
        uint32_t i = (uint32_t)__builtin_ctz(rest);
        uint32_t run = (uint32_t)__builtin_clz(~ties << (LAST_SLOT - i));
        moves += row + i - insert(self, row + i, row + i - run);
    }
    if (moves >= LF_MENDING_MOVES)
        self->tile->failed = attempt;
    lf_block_barrier();
    if (row & ((1U << level) - 1)) {
        LF_ROLLED
        for (uint32_t slot = row;; slot++) {
            uint32_t end = insert(self, slot, row - HALF_ROW);
            if (end == slot)
                break;
            if (end == row - HALF_ROW || slot == row + HALF_ROW - 1) {
                self->tile->failed = attempt;
                break;
            }
        }
    }
    lf_block_barrier();
    return self->tile->failed != attempt;
}
