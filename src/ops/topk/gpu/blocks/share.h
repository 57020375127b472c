/* Several blocks share the search of a long line, in one launch.
 *
 * The search goes in phases: one block draws the sample, and then each pass has a part for every
 * block. Blocks take these turns by tickets, so none waits for a block that has not started:
 *
 *     ticket     0        1 ... parts    parts + 1 ... 2 parts
 *     phase      sample   first pass     second pass, if there is one
 *
 * The last to finish a pass opens the next, or else dismisses the others and goes on alone, with the
 * entries that all have collected. */
#pragma once

#include "ops/topk/gpu/team/search.h"

#include <lanefold/kernel/deadline.h>
#include <lanefold/kernel/vendor/relay.h>

enum { DISMISSED = 1 << 30 }; /* among the phases that have been opened */

typedef struct board {
    search search;
    uint64_t below;
    uint32_t inside; /* stops soon after it passes the room */
    alignas(LF_TOPK_BOARD_BYTES) uint64_t bins[BINS];
} board;

static_assert(offsetof(board, bins) == LF_TOPK_BOARD_BYTES);

typedef struct sharing {
    lf_topk_turns *turns;
    board *board;
    entry *entries;
    uint32_t parts, room;
    uint32_t *told; /* two words of shared memory, in which thread 0 tells the others */
} sharing;

LF_DEVICE sharing sharing_for(const lf_topk_job *job, lf_topk_part part, uint32_t *told) {
    uint32_t number = part.first / 2; /* no line has fewer parts */
    return (sharing){job->turns + number,
                     (board *)job->boards + (job->lists ? number : part.line),
                     (entry *)job->candidates + (size_t)part.first * job->room,
                     part.count,
                     part.count * job->room,
                     told};
}

/* Starts with a barrier, after which the block's writes are released. */
LF_DEVICE void open_phase(const sharing *with, search range) {
    if (range.counts) {
        LF_UNROLL
        for (uint32_t i = 0; i < BINS_EACH; i++)
            with->board->bins[own_rank() * BINS_EACH + i] = 0;
    }
    lf_block_barrier();
    if (own_rank() == 0) {
        with->board->search = range;
        with->board->below = with->board->inside = 0;
        lf_device_release(&with->turns->opened, 1);
    }
}

/* Has the cache fetch a part's first tile while the block waits. */
LF_DEVICE void prefetch_part(const team *self, const source *keys, uint32_t part) {
    const lf_topk_plan *plan = &self->job->plan;
    uint64_t bytes = (uint64_t)part * TILE * plan->key_size + own_rank() * LF_CACHE_LINE;
    if (plan->along.strides[LF_TOPK_KEYS] == plan->key_size &&
        own_rank() * LF_CACHE_LINE < TILE * plan->key_size &&
        bytes < (uint64_t)keys->length * plan->key_size)
        lf_prefetch(keys->data + bytes);
}

/* Thread 0's wait. Returns false if the search is over. */
LF_DEVICE bool await_phase(const team *self, const sharing *with, uint32_t phase) {
    uint64_t deadline = 0;
    for (uint32_t tries = 1;; tries++) {
        uint64_t opened = lf_device_acquire(&with->turns->opened);
        if (opened >= phase)
            return opened < DISMISSED;
        lf_pause();
        if (tries % LF_TRIES_BETWEEN_CLOCKS == 0 && lf_is_past(&deadline, LF_DEADLINE_SECONDS)) {
            lf_host_store(self->job->fault, lf_fault_word(LF_FAULT_DEADLINE, lf_block_index()));
            return false;
        }
    }
}

/* Gives every thread what thread 0 has. Two calls in a row take different `places`. */
LF_DEVICE uint32_t tell(const sharing *with, uint32_t place, uint32_t value) {
    if (own_rank() == 0)
        with->told[place] = value;
    lf_block_barrier();
    return with->told[place];
}

/* Adds the block's pass to the board. Returns whether it was the phase's last. */
LF_DEVICE bool hand_in(const team *self, const sharing *with, bool counts, uint32_t phase) {
    const team_table *table = self->table;
    uint32_t count = LF_MINIMUM(table->inside, self->job->capacity);
    if (own_rank() == 0 && table->below)
        lf_device_add64(&with->board->below, table->below);
    if (counts) {
        LF_ROLLED
        for (uint32_t bin = own_rank(); bin < BINS; bin += THREADS)
            if (table->bins[bin])
                lf_device_add64(&with->board->bins[bin], table->bins[bin]);
    } else if (count > 0) {
        uint32_t first =
            tell(with, 0, own_rank() == 0 ? lf_device_add(&with->board->inside, count) : 0);
        LF_ROLLED
        for (uint32_t i = own_rank(); i < count && first + i < with->room; i += THREADS)
            with->entries[first + i] = self->entries[i];
    }
    lf_block_barrier();
    return tell(with, 1, own_rank() == 0 ? lf_device_arrive(&with->turns->arrivals) : 0) + 1 ==
           phase * with->parts;
}

/* After a pass, opens the next, or else narrows the source and the window to what was collected. */
LF_DEVICE bool judge_pass(const team *self, const sharing *with, source *keys, window *wanted) {
    search range = with->board->search;
    tally found = {(word)with->board->below, with->board->inside};
    if (is_found(&range, found, *wanted, with->room)) {
        if (own_rank() == 0)
            lf_device_add64(&with->turns->opened, DISMISSED);
        *keys = (source){(const char *)with->entries, found.inside, true};
        *wanted = (window){wanted->first - found.below, wanted->end - found.below};
        return true;
    }
    if (range.counts) {
        word counts[BINS_EACH];
        LF_UNROLL
        for (uint32_t i = 0; i < BINS_EACH; i++)
            counts[i] = (word)with->board->bins[own_rank() * BINS_EACH + i];
        found.inside = find_bin(self, counts, wanted->end - 1 - found.below);
    } else if (found.inside > with->room) {
        found.inside = keys->length - found.below; /* a bound: the count was cut short */
    }
    open_phase(with, next_search(self, range, found, *wanted, with->room));
    return false;
}

/* Returns true in the one block that is to finish the line, from `keys` and `wanted` as they then
 * are. */
LF_DEVICE bool take_turns(const team *self, const sharing *with, source *keys, window *wanted) {
    for (;;) {
        uint32_t ticket = tell(with, 0, own_rank() == 0 ? lf_device_add(&with->turns->tickets, 1) : 0);
        if (ticket == 0) {
            open_phase(with, guess_search(self, keys, *wanted, with->room));
            continue;
        }
        uint32_t phase = (ticket - 1) / with->parts + 1, part = (ticket - 1) % with->parts;
        if (phase == 1)
            prefetch_part(self, keys, part);
        if (!tell(with, 1, own_rank() == 0 && await_phase(self, with, phase)))
            return false;
        search range = with->board->search;
        make_pass(self, keys,
                  (pass){range, .part = part, .parts = with->parts,
                         .more = {with->entries, &with->board->inside, with->room}});
        if (hand_in(self, with, range.counts, phase) && judge_pass(self, with, keys, wanted))
            return true;
    }
}

/* Follows take_turns in each of a line's blocks. */
LF_DEVICE void leave_line(const sharing *with) {
    if (own_rank() == 0 && lf_device_arrive(&with->turns->leavers) + 1 == with->parts)
        *with->turns = (lf_topk_turns){};
}
