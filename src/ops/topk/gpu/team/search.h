/* A team finds the entries of some ranks. A sample gives bounds, a pass collects what lies between
 * them, and the team ranks that. If the bounds miss, or hold too many, further passes count the
 * entries in bins and keep the bin of the last wanted rank, as a radix select does. Each takes
 * BINS / 4 times less of the range at least, so their number is bounded for any keys. */
#pragma once

#include "ops/topk/gpu/team/pass.h"
#include "ops/topk/gpu/team/sample.h"
#include "ops/topk/gpu/team/share.h"

LF_DEVICE bool is_found(const search *range, tally found, window wanted, word room) {
    return !range->counts && found.below <= wanted.first &&
           found.below + found.inside >= wanted.end && found.inside <= room;
}

/* Adds up a counting pass's bins, of which each thread has neighbours, and notes the one with the
 * rank `target` among those inside. Ends with a barrier. */
LF_DEVICE word find_bin(const team *self, const word counts[BINS_EACH], word target) {
    team_table *table = self->table;
    word own = 0, total;
    LF_UNROLL
    for (uint32_t i = 0; i < BINS_EACH; i++)
        own += counts[i];
    word before = lf_group_scan(TEAM, WORD_SUM, own, LF_WHOLE, &table->scan, .exclusive = true,
                                .total = &total);
    LF_UNROLL
    for (uint32_t i = 0; i < BINS_EACH; before += counts[i++])
        if (target - before < counts[i]) {
            table->bin = own_rank() * BINS_EACH + i;
            table->before = before;
            table->through = before + counts[i];
        }
    lf_group_barrier(TEAM);
    return total;
}

/* The search after one that did not find the window. Only a single rank moves the floor. */
LF_DEVICE search next_search(const team *self, search range, tally found, window wanted,
                             word room) {
    const team_table *table = self->table;
    bool single = wanted.first + 1 == wanted.end;
    if (wanted.first < found.below)
        return (search){0, range.floor - 1, 0, true};
    if (wanted.end > found.below + found.inside)
        return (search){single ? range.high + 1 : range.floor, NO_ENTRY - 1, range.high + 1, true};
    if (!range.counts)
        return (search){range.floor, range.high, range.low, true};
    uint32_t shift = (uint32_t)range.shift;
    entry low = range.floor, high = range.low - 1;
    if (table->bin > 0) {
        low = range.low + ((entry)(table->bin - 1) << shift);
        high = low + least_of(range.high - low, ((entry)1 << shift) - 1);
    }
    return (search){single ? low : range.floor, high, low,
                    table->through - (single ? table->before : 0) > room};
}

/* A search for a window. `floor` is 0, or else has exactly the ranks before the window below it. */
typedef struct quest {
    source from;
    window wanted;
    entry floor;
    bool shared;
} quest;

LF_DEVICE word room_for(const team *self, const quest *task) {
    return task->shared ? self->table->with.room : self->capacity;
}

LF_DEVICE sample sample_for(const team *self, const quest *task) {
    word room = room_for(self, task), places = task->wanted.end - task->wanted.first;
    word goal = room / 4 * 3, done = task->floor > 0 ? task->wanted.first : 0;
    if (task->shared)
        goal = LF_MINIMUM(LF_MAXIMUM(places + places / 2, LF_FINISHED_ENTRIES), goal);
    return plan_sample(self, task->from.length, task->wanted, done + goal, done + room,
                       task->shared ? self->table->with.parts : 1);
}

LF_DEVICE void announce(const team *self, const quest *task, search range) {
    if (task->shared) {
        open_phase(self, range);
        return;
    }
    lf_group_barrier(TEAM);
    if (own_rank() == 0)
        self->table->search = range;
}

/* Says whether the latest pass collected the window. If not, announces the next search. */
LF_DEVICE bool judge_pass(const team *self, const quest *task, tally *found) {
    const team_table *table = self->table;
    const board *common = task->shared ? table->with.board : nullptr;
    word room = room_for(self, task);
    *found = task->shared ? (tally){(word)common->below, common->inside}
                          : (tally){table->below, table->inside};
    if (is_found(&table->search, *found, task->wanted, room))
        return true;
    if (table->search.counts) {
        word counts[BINS_EACH];
        LF_UNROLL
        for (uint32_t i = 0; i < BINS_EACH; i++) {
            uint32_t bin = own_rank() * BINS_EACH + i;
            counts[i] = task->shared ? (word)common->bins[bin] : table->bins[bin];
        }
        found->inside = find_bin(self, counts, task->wanted.end - 1 - found->below);
    } else if (task->shared && found->inside > room) {
        found->inside = task->from.length - found->below; /* a bound: the count was cut short */
    }
    announce(self, task, next_search(self, table->search, *found, task->wanted, room));
    return false;
}

/* Takes a turn at the sample. Returns whether it was the last, and has announced a search. */
LF_DEVICE bool take_sample(const team *self, const quest *task, const sample *plan, uint32_t part) {
    draw_sample(self, &task->from, plan, part);
    if (task->shared) {
        uint32_t count = plan->kept >> floor_log2(plan->parts);
        lf_group_barrier(TEAM);
        hand_in_entries(self, part * count, count);
        if (!end_turn(self, 0, plan->parts))
            return false;
        LF_ROLLED
        for (uint32_t i = own_rank(); i < plan->kept; i += THREADS)
            self->entries[i] = self->table->with.entries[i];
    }
    search first = guess_search(self, plan);
    if (task->floor > 0)
        first = (search){task->floor, greatest_of(first.high, task->floor),
                         greatest_of(first.low, task->floor), first.counts};
    announce(self, task, first);
    return true;
}

/* Collects entries that include the window's: in shared memory, or if the line is shared on its
 * board. Returns false in all its blocks but one. */
LF_DEVICE bool collect(const team *self, const quest *task, tally *found) {
    sample plan = sample_for(self, task);
    uint32_t parts = task->shared ? self->table->with.parts : 1, sample_parts = plan.parts;
    /* A block may draw several parts of the sample. */
    for (turn now = {}; (now = task->shared ? next_turn(self, sample_parts) : now).phase == 0;)
        if (take_sample(self, task, &plan, now.part))
            break;
    for (turn now = {1, 0};;) {
        if (task->shared) {
            now = next_turn(self, sample_parts);
            if (!begin_pass(self, now.phase))
                return false;
        }
        make_pass(self, &task->from, (pass){now.part, parts});
        if (task->shared) {
            hand_in_pass(self);
            if (!end_turn(self, now.phase, sample_parts))
                continue;
        }
        if (judge_pass(self, task, found))
            return true;
    }
}
