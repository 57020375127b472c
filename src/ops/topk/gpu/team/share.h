/* Several blocks share the search of a long line, in one launch.
 *
 * The search goes in phases: some blocks draw the sample, and then each pass has a part for every
 * block. Blocks take these turns by tickets, so none waits for a block that has not started:
 *
 *     ticket     0 1 2    3 4 5 6 7 8    9 10 11 12 13 14
 *     phase      sample   first pass     second pass, if there is one
 *
 * The last to finish a phase opens the next, or else dismisses the others and goes on alone, with
 * the entries that all have collected. */
#pragma once

#include "ops/topk/gpu/team/team.h"

#include <lanefold/kernel/deadline.h>
#include <lanefold/kernel/vendor/relay.h>

enum { DISMISSED = 1 << 30 }; /* among the phases that have been opened */

/* Phase 0 is the sample's. */
typedef struct turn {
    uint32_t phase, part;
} turn;

/* Takes the block's first ticket. Ends with a barrier. */
LF_DEVICE void join_line(const team *self, lf_topk_part part) {
    const lf_topk_job *job = self->job;
    /* No line has fewer than two parts. */
    uint32_t number = job->lists ? part.first / 2 : (uint32_t)part.line;
    if (own_rank() == 0)
        self->table->with = (sharing){job->turns + number,
                                      (board *)job->boards + number,
                                      (entry *)job->candidates + (size_t)part.first * job->room,
                                      part.count,
                                      part.count * job->room,
                                      lf_device_add(&job->turns[number].tickets, 1)};
    lf_block_barrier();
}

/* Follows the search in each of a line's blocks. */
LF_DEVICE void leave_line(const team *self) {
    const sharing *with = &self->table->with;
    if (own_rank() == 0 && lf_device_arrive(&with->turns->leavers) + 1 == with->parts)
        *with->turns = (lf_topk_turns){};
}

/* Gives every thread what thread 0 has. Calls with no other barrier between them take different
 * `places`. */
LF_DEVICE uint32_t tell(sharing *with, uint32_t place, uint32_t value) {
    if (own_rank() == 0)
        with->told[place] = value;
    lf_block_barrier();
    return with->told[place];
}

/* The turn that the block has a ticket for. */
LF_DEVICE turn next_turn(const team *self, uint32_t sample_parts) {
    const sharing *with = &self->table->with;
    if (with->ticket < sample_parts)
        return (turn){0, with->ticket};
    turn next = {1, with->ticket - sample_parts};
    for (; next.part >= with->parts; next.part -= with->parts)
        next.phase++;
    return next;
}

/* Thread 0's wait. Returns false if the search is over. */
LF_DEVICE bool await_phase(const team *self, uint32_t phase) {
    uint64_t deadline = 0;
    for (uint32_t tries = 1;; tries++) {
        uint64_t opened = lf_device_acquire(&self->table->with.turns->opened);
        if (opened >= phase)
            return opened < DISMISSED;
        lf_pause();
        if (tries % LF_TRIES_BETWEEN_CLOCKS == 0 && lf_is_past(&deadline, LF_DEADLINE_SECONDS)) {
            lf_host_store(self->job->fault, lf_fault_word(LF_FAULT_DEADLINE, lf_block_index()));
            return false;
        }
    }
}

/* Waits for a pass, and puts its search in the table. Returns false if there is none. */
LF_DEVICE bool begin_pass(const team *self, uint32_t phase) {
    sharing *with = &self->table->with;
    bool opened = own_rank() == 0 && await_phase(self, phase);
    if (opened)
        self->table->search = with->board->search;
    return tell(with, 0, opened);
}

LF_DEVICE void hand_in_entries(const team *self, uint32_t first, uint32_t count) {
    const sharing *with = &self->table->with;
    LF_ROLLED
    for (uint32_t i = own_rank(); i < count && first + i < with->room; i += THREADS)
        with->entries[first + i] = self->entries[i];
}

/* Adds the block's pass to the board. */
LF_DEVICE void hand_in_pass(const team *self) {
    team_table *table = self->table;
    sharing *with = &table->with;
    uint32_t count = table->inside > self->capacity ? table->kept : table->inside;
    if (own_rank() == 0 && table->below)
        lf_device_add64(&with->board->below, table->below);
    if (table->search.counts) {
        LF_ROLLED
        for (uint32_t bin = own_rank(); bin < BINS; bin += THREADS)
            if (table->bins[bin])
                lf_device_add64(&with->board->bins[bin], table->bins[bin]);
    } else if (count > 0) {
        uint32_t first = own_rank() == 0 ? lf_device_add(&with->board->inside, count) : 0;
        hand_in_entries(self, tell(with, 1, first), count);
    }
}

/* Takes the block's next ticket too. Returns whether this was the last turn of its phase. */
LF_DEVICE bool end_turn(const team *self, uint32_t phase, uint32_t sample_parts) {
    sharing *with = &self->table->with;
    lf_block_barrier();
    if (own_rank() == LF_WARP)
        with->ticket = lf_device_add(&with->turns->tickets, 1);
    uint32_t earlier = own_rank() == 0 ? lf_device_arrive(&with->turns->arrivals) : 0;
    return tell(with, 1, earlier) + 1 == sample_parts + phase * with->parts;
}

LF_DEVICE void open_phase(const team *self, search range) {
    const sharing *with = &self->table->with;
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

LF_DEVICE void dismiss_others(const team *self) {
    if (own_rank() == 0)
        lf_device_add64(&self->table->with.turns->opened, DISMISSED);
}

LF_DEVICE void pad_entries(const team *self, uint32_t count) {
    entry *entries = self->table->with.entries;
    for (uint32_t i = count + own_rank(), room = self->table->with.room; i < room; i += THREADS)
        entries[i] = NO_ENTRY;
}
