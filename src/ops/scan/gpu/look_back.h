/* Single-pass scans across blocks, in a fixed order.
 *
 * The decoupled look-back of Merrill and Garland adds whichever totals happen to be ready, so its
 * floats change from run to run. Here no tile publishes a prefix. Each publishes its total, and the
 * last of every `radix` publishes the tree of those, one level up, and so on:
 *
 *     level 1   [------ 0..3 ------] [------ 4..7 ------]
 *     level 0   [ 0 ][ 1 ][ 2 ][ 3 ] [ 4 ][ 5 ][ 6 ][ 7 ] [ 8 ][ 9 ]        radix 4
 *
 * A tile's number, written in that radix, says how many entries of each level come before it. No
 * total depends on a prefix, so a wait is at most one step a level, however many tiles there are.
 * A team is `radix` lanes. A whole warp calls these functions together, for one tile number. */
#pragma once

#include "backend/fault.h"
#include "ops/scan/gpu/sweep.h"

#include <lanefold/kernel/deadline.h>

/* An entry is 0 until it is written. Each word holds 32 bits of a lane and a mark; but an f64 fits
 * one word as its complement, since the value that would give 0 is a NaN, and any other NaN will
 * do. */
enum {
    SLOT_WORDS = LANE_WIDTH == 64 && !LANE_IS_FLOAT ? 2 : 1,
    COMPLEMENTED = LANE_WIDTH == 64 && LANE_IS_FLOAT
};

LF_DEVICE uint64_t entry_word(lane total, uint32_t index) {
    uint64_t bits = lane_to_bits(total);
    return COMPLEMENTED ? LF_MAXIMUM(~bits, 1) : 1ULL << 32 | (uint32_t)(bits >> 32 * index);
}

LF_DEVICE lane entry_value(uint64_t low, uint64_t high) {
    return lane_from_bits((lane_bits)(COMPLEMENTED ? ~low : high << 32 | (uint32_t)low));
}

/* A tile of the line whose slots start at `first_slot`. */
typedef struct post {
    lf_board board;
    uint64_t first_slot;
    uint32_t tile;
    bool real;      /* else the team has no line, and touches no memory */
    bool followed;  /* else the tile is its line's last, and has no slot */
    uint32_t radix; /* constant */
} post;

LF_DEVICE uint32_t radix_levels(post self) { return (uint32_t)lf_log2_up(self.radix); }

LF_DEVICE uint32_t digit_of(post self, uint32_t level) {
    return self.tile >> (level * radix_levels(self)) & (self.radix - 1);
}

/* Entry `digit` of the group that this tile lies in at `level`. An entry takes the place of the
 * last slot below it, which keeps different lines' entries apart. */
LF_DEVICE uint64_t *entry_at(post self, uint32_t level, uint32_t digit) {
    uint32_t shift = level * radix_levels(self);
    uint64_t index = (self.first_slot + (1ULL << shift) - 1) >> shift;
    LF_ROLLED
    for (uint32_t below = 0; below < shift; below += radix_levels(self))
        index += ((uint64_t)self.board.slots >> below) + 1;
    return self.board.words + (index + (self.tile >> shift & -self.radix) + digit) * SLOT_WORDS;
}

LF_DEVICE void publish(post self, uint32_t level, lane total) {
    uint64_t *entry = entry_at(self, level, digit_of(self, level));
    uint32_t rank = team_rank(radix_levels(self));
    if (rank < SLOT_WORDS && self.real && self.followed)
        lf_device_store(entry + rank, entry_word(total, rank));
}

/* Each lane below `count` waits for its entry of the tile's group. Past the deadline it reports a
 * fault, and goes on. */
LF_DEVICE lane await_entries(post self, uint32_t level, uint32_t count) {
    uint32_t rank = team_rank(radix_levels(self));
    const uint64_t *entry = entry_at(self, level, rank);
    uint64_t low = 0, high = 0, deadline = 0;
    LF_ROLLED
    for (uint32_t tries = 1; rank < count && self.real; tries++) {
        low = lf_device_load(entry);
        high = SLOT_WORDS == 2 ? lf_device_load(entry + 1) : low;
        if (low != 0 && high != 0)
            break;
        lf_pause();
        if (tries % LF_TRIES_BETWEEN_CLOCKS != 0)
            continue;
        if (lf_is_past(&deadline, LF_DEADLINE_SECONDS)) {
            lf_host_store(self.board.fault, lf_fault_word(LF_FAULT_DEADLINE, lf_block_index()));
            break;
        }
    }
    return entry_value(low, high);
}

/* The lowest level at which this tile does not end a group. */
LF_DEVICE uint32_t open_level(post self) {
    return (uint32_t)__builtin_ctz(~self.tile) / radix_levels(self);
}

/* Publishes the trees of the groups that end with this tile, and returns the largest. This waits
 * for earlier totals alone. `lowest`, unless null, gets the entry that this lane read at level 0.
 */
LF_DEVICE lane close_groups(lf_reading reading, post self, lane total, lane *lowest) {
    LF_ROLLED
    for (uint32_t level = 0; level < open_level(self); level++) {
        lane value = await_entries(self, level, self.radix - 1);
        value = team_rank(radix_levels(self)) == self.radix - 1 ? total : value;
        if (lowest && level == 0)
            *lowest = value;
        total = team_climb(reading, value, radix_levels(self)).total;
        publish(self, level + 1, total);
    }
    return total;
}

/* The prefixes at the tile's ends. `closed` and `lowest` are what close_groups gave; only the
 * second prefix needs them. */
LF_DEVICE span look_back(const lf_scan_rule *rule, post self, lane closed, const lane *lowest) {
    uint32_t levels = radix_levels(self), first = warp_lane() & -self.radix;
    span ends = {prefix_initial(rule)};
    LF_ROLLED
    for (uint32_t level = (31 - (uint32_t)__builtin_clz(self.tile + 1)) / levels + 1;
         level-- > 0;) {
        uint32_t digit = digit_of(self, level);
        bool known = lowest && level == 0 && open_level(self) > 0;
        lane value = known ? *lowest : await_entries(self, level, digit);
        climb trees =
            team_climb(rule->reading, team_rank(levels) == digit ? closed : value, levels);
        lane prefix = team_prefix(rule->reading, &trees, ends.before, levels);
        ends.before = lane_from(prefix, first + digit);
        if (level == open_level(self))
            ends.after = lane_from(prefix, first + digit + 1);
    }
    return ends;
}

/* The rest, for a team that has published its tile's total and has no other tile of the line. */
LF_DEVICE span close_and_look_back(const lf_scan_rule *rule, post self, lane total) {
    lane lowest = total, closed = close_groups(rule->reading, self, total, &lowest);
    return look_back(rule, self, closed, &lowest);
}
