/* How many runs end before a block, and where the last of them does. Blocks publish their tallies
 * in a tree of radix 32, as in scan/gpu/look_back.h. Warp w adds up level w, so all the levels cost
 * one wait. Device code. */
#pragma once

#include "backend/fault.h"
#include "ops/keyed/gpu/tails.h"

#include <lanefold/kernel/deadline.h>

enum { RADIX_LEVELS = 5 };
static_assert(1 << RADIX_LEVELS == LF_WARP);

LF_DEVICE lf_tally add_tallies(lf_tally a, lf_tally b) {
    return (lf_tally){a.runs + b.runs, LF_MAXIMUM(a.end, b.end)};
}

/* Every lane gets the sum of its `width` lanes'. */
LF_DEVICE lf_tally add_across(lf_tally own, uint32_t width) {
    LF_UNROLL
    for (uint32_t step = width / 2; step > 0; step /= 2) {
        lf_tally other = own;
        lf_warp_shuffle_xor(&other, sizeof other, step, LF_WARP);
        own = add_tallies(own, other);
    }
    return own;
}

/* Each word holds one more than its value, and is 0 until it is written. */
LF_DEVICE uint64_t *tally_entry(lf_board board, uint32_t level, uint32_t index) {
    LF_ROLLED
    for (uint32_t below = 0; below < level; below++)
        index += ((uint32_t)board.slots >> below * RADIX_LEVELS) + 1;
    return board.words + (size_t)index * LF_TALLY_WORDS;
}

LF_DEVICE void publish_tally(lf_board board, uint32_t block, uint32_t level, lf_tally total) {
    if (sheet_lane() < LF_TALLY_WORDS && block < board.slots)
        lf_device_store(tally_entry(board, level, block >> level * RADIX_LEVELS) + sheet_lane(),
                        (uint64_t)(sheet_lane() == 0 ? total.runs : total.end) + 1);
}

/* The sum of the entries before the block's own, in its group at that level. Past the deadline it
 * reports a fault, and goes on. */
LF_DEVICE lf_tally await_group(lf_board board, uint32_t block, uint32_t level) {
    uint32_t index = block >> level * RADIX_LEVELS;
    const uint64_t *entry = tally_entry(board, level, index / LF_WARP * LF_WARP + sheet_lane());
    uint64_t runs = 1, end = 1, deadline = 0;
    LF_ROLLED
    for (uint32_t tries = 1; sheet_lane() < index % LF_WARP; tries++) {
        runs = lf_device_load(entry);
        end = lf_device_load(entry + 1);
        if (runs != 0 && end != 0)
            break;
        lf_pause();
        if (tries % LF_TRIES_BETWEEN_CLOCKS == 0 && lf_is_past(&deadline, LF_DEADLINE_SECONDS)) {
            lf_host_store(board.fault, lf_fault_word(LF_FAULT_DEADLINE, lf_block_index()));
            runs = end = 1;
            break;
        }
    }
    return add_across((lf_tally){(int64_t)runs - 1, (int64_t)end - 1}, LF_WARP);
}

/* The same for level `top`. A block that ends a group there publishes it, for which the warp reads
 * the lower levels too. */
LF_DEVICE lf_tally tally_level(lf_board board, uint32_t block, uint32_t top, lf_tally own) {
    bool closes = (uint32_t)__builtin_ctz(~block) >= (top + 1) * RADIX_LEVELS;
    lf_tally found = {};
    if (((uint64_t)block >> top * RADIX_LEVELS) % LF_WARP == 0)
        return found;
    LF_ROLLED
    for (uint32_t level = closes ? 0 : top; level <= top; level++) {
        found = await_group(board, block, level);
        own = add_tallies(found, own);
    }
    if (closes)
        publish_tally(board, block, top + 1, own);
    return found;
}
