/* From the tails of a block's sheets to the runs that end in each, and before it. Device code. */
#pragma once

#include "ops/keyed/gpu/tallies.h"

enum { END_SHIFT = 16, RUNS_MASK = (1 << END_SHIFT) - 1 };

/* Through a shuffle, the assembler knows that a whole warp has one number. */
LF_DEVICE uint32_t warp_number(void) {
    return lf_shuffle_word(lf_thread_index() / LF_WARP, 0, LF_WARP);
}

LF_DEVICE uint32_t sum_through(uint32_t value) {
    LF_UNROLL
    for (uint32_t step = 1; step < LF_WARP; step *= 2) {
        uint32_t lower = lf_shuffle_up_word(value, step, LF_WARP);
        value += sheet_lane() >= step ? lower : 0;
    }
    return value;
}

/* The `value` of the highest of those lanes; of the first if there are none. */
LF_DEVICE uint32_t from_highest(uint32_t lanes, uint32_t value) {
    return lf_shuffle_word(value, 31 - (uint32_t)__builtin_clz(lanes | 1), LF_WARP);
}

/* For the warp that has just written the sheet's `words`. Returns the lane's. */
LF_DEVICE uint32_t tally_sheet(lf_block_tallies *tallies, uint32_t index, const uint32_t *words) {
    lf_warp_barrier(LF_WARP);
    uint32_t word = words[sheet_lane()], runs = sum_through((uint32_t)__builtin_popcount(word));
    uint32_t lanes = (uint32_t)lf_warp_ballot(word != 0, LF_WARP);
    uint32_t end = index * LF_SHEET + 32 * (sheet_lane() + 1) - (uint32_t)__builtin_clzg(word, 32);
    if (sheet_lane() == 31 - (uint32_t)__builtin_clz(lanes | 1))
        tallies->sheets[index] = end << END_SHIFT | runs;
    return word;
}

LF_DEVICE int32_t runs_of_sheet(const lf_block_tallies *tallies, uint32_t index) {
    return (int32_t)(tallies->sheets[index] & RUNS_MASK);
}

typedef struct census {
    lf_tally earlier, own; /* the runs that end before the block, and in it */
    int64_t first;         /* its first item */
    uint32_t ending;       /* a bit for each sheet in which some do */
    uint32_t sheet, lower; /* lane i has the tally of sheet i, and the runs of those before it */
} census;

/* The whole block calls this, after the barrier that follows the tallies of its sheets. */
LF_DEVICE census take_census(lf_block_tallies *tallies, lf_board board, uint32_t block,
                             uint32_t sheets, int64_t first) {
    uint32_t warp = warp_number(),
             sheet = sheet_lane() < sheets ? tallies->sheets[sheet_lane()] : 0;
    uint32_t through = sum_through(sheet & RUNS_MASK);
    uint32_t ending = (uint32_t)lf_warp_ballot((sheet & RUNS_MASK) != 0, LF_WARP);
    int64_t last_end = first + (from_highest(ending, sheet) >> END_SHIFT);
    lf_tally own = {lf_shuffle_word(through, LF_WARP - 1, LF_WARP), ending ? last_end : 0};
    if (warp == LF_WARPS - 1)
        publish_tally(board, block, 0, own);
    lf_tally level = tally_level(board, block, warp, own);
    if (sheet_lane() == 0)
        tallies->levels[warp] = level;
    lf_block_barrier();
    return (census){add_across(tallies->levels[sheet_lane() % LF_WARPS], LF_WARPS),
                    own,
                    first,
                    ending,
                    sheet,
                    through - (sheet & RUNS_MASK)};
}

/* Those that end before one of the block's sheets. */
LF_DEVICE lf_tally runs_before(const census *self, uint32_t index) {
    uint32_t ending = self->ending & ((1U << index) - 1);
    int64_t end = self->first + (from_highest(ending, self->sheet) >> END_SHIFT);
    return (lf_tally){self->earlier.runs + lf_shuffle_word(self->lower, index, LF_WARP),
                      ending ? end : self->earlier.end};
}

/* Lists where the sheet's runs end, from ends[1] on. Each lane starts at its own bit, so that full
 * words do not meet in the same banks. */
LF_DEVICE void list_ends(uint32_t word, uint16_t *ends) {
    uint32_t own = (uint32_t)__builtin_popcount(word);
    ends += sum_through(own) - own;
    LF_ROLLED
    for (uint32_t left = __builtin_rotateleft32(word, sheet_lane()); left != 0;) {
        uint32_t highest = 31 - (uint32_t)__builtin_clz(left), bit = (highest - sheet_lane()) % 32;
        left ^= 1U << highest;
        ends[__builtin_popcount(word << (31 - bit))] = (uint16_t)(32 * sheet_lane() + bit + 1);
    }
}

/* For one thread of the last block. `counted` is what lf_counted_items gave. */
LF_DEVICE void report_runs(const lf_runs_arguments *arguments, int64_t counted, int64_t runs) {
    uint64_t *fault = arguments->turns.board.fault;
    if (runs > arguments->partition.segments.count)
        lf_host_store(fault, lf_fault_word(LF_FAULT_CAPACITY, runs));
    if (counted < 0)
        lf_host_store(fault, lf_fault_word(LF_FAULT_COUNT, 0));
    else if (arguments->run_count)
        lf_store_bits(arguments->run_count, arguments->run_count_size == 8 ? 8 : 4, (uint64_t)runs);
}
