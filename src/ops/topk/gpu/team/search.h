/* A team finds the entries of some ranks. A sample gives bounds, a pass collects what lies between
 * them, and the team ranks that. If the bounds miss, or hold too many, further passes count the
 * entries in bins and keep the bin of the last wanted rank, as a radix select does. Each takes
 * BINS / 4 times less of the range at least, so their number is bounded for any keys. */
#pragma once

#include "ops/topk/gpu/team/pass.h"
#include "ops/topk/gpu/team/sample.h"

/* What a pass found. */
typedef struct tally {
    word below, inside;
} tally;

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
    word before =
        lf_group_scan(TEAM, WORD_SUM, own, LF_WHOLE, &table->scan, .exclusive = true, .total = &total);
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
LF_DEVICE search next_search(const team *self, search range, tally found, window wanted, word room) {
    const team_table *table = self->table;
    bool single = wanted.first + 1 == wanted.end;
    if (wanted.first < found.below)
        return (search){0, 0, range.floor - 1, true};
    if (wanted.end > found.below + found.inside)
        return (search){single ? range.high + 1 : range.floor, range.high + 1, NO_ENTRY - 1, true};
    if (!range.counts)
        return (search){range.floor, range.low, range.high, true};
    uint32_t shift = bin_shift(&range);
    entry low = range.floor, high = range.low - 1;
    if (table->bin > 0) {
        low = range.low + ((entry)(table->bin - 1) << shift);
        high = low + least_of(range.high - low, ((entry)1 << shift) - 1);
    }
    return (search){single ? low : range.floor, low, high,
                    table->through - (single ? table->before : 0) > room};
}

/* Collects entries that include the window's, and says how many. `floor` is 0, or else has exactly
 * the entries before the window below it. */
LF_DEVICE tally collect(const team *self, const source *from, window wanted, entry floor) {
    const team_table *table = self->table;
    word room = self->job->capacity;
    if (from->length <= room &&
        (from->length <= DIRECT || wanted.end >= from->length / 4)) {
        draw_entries(self, from, 0, false);
        return (tally){0, from->length};
    }
    search range = guess_search(self, from, wanted, room + wanted.first * (floor > 0));
    if (floor > 0)
        range = (search){floor, greatest_of(range.low, floor), greatest_of(range.high, floor), range.counts};
    for (;;) {
        make_pass(self, from, (pass){range, .parts = 1});
        tally found = {table->below, table->inside};
        if (is_found(&range, found, wanted, room))
            return found;
        if (range.counts) {
            word counts[BINS_EACH];
            LF_UNROLL
            for (uint32_t i = 0; i < BINS_EACH; i++)
                counts[i] = table->bins[own_rank() * BINS_EACH + i];
            found.inside = find_bin(self, counts, wanted.end - 1 - found.below);
        }
        range = next_search(self, range, found, wanted, room);
    }
}

/* Of the ranks among collected entries. */
typedef struct placing {
    word below, last;
} placing;

LF_DEVICE void write_entry(const team *self, const void *state, uint32_t rank, entry ranked) {
    const lf_topk_plan *plan = &self->job->plan;
    const placing *at = state;
    const lf_topk_line *line = &self->table->line;
    lf_topk_write(plan, line, plan->last_only ? 0 : (int64_t)(at->below + rank),
                  line->begin + (int64_t)index_in(ranked));
    if (rank == at->last)
        self->table->chosen[0] = ranked;
}

/* Writes the wanted ranks of the source, half of the team's capacity at a time. */
LF_DEVICE void write_ranks(const team *self, const source *from, window wanted) {
    uint32_t capacity = self->job->capacity, most = from->length <= capacity ? capacity : capacity / 2;
    LF_ROLLED
    for (word first = wanted.first; first < wanted.end; first += most) {
        window some = {first, LF_MINIMUM(first + most, wanted.end)};
        entry floor = first > wanted.first ? self->table->chosen[0] + 1 : 0;
        tally found = collect(self, from, some, floor);
        some = (window){some.first - found.below, some.end - found.below};
        rank_entries(self, (uint32_t)found.inside, some, write_entry,
                     &(placing){found.below, some.end - 1});
    }
}

/* Puts a line in the table, between barriers. Gives its wanted ranks, and its keys if there are
 * such. */
LF_DEVICE window open_line(const team *self, int64_t index, source *keys) {
    const lf_topk_plan *plan = &self->job->plan;
    lf_topk_line line = checked_line(self->job, index);
    word wanted = (word)lf_topk_wanted(plan, &line);
    lf_group_barrier(TEAM);
    if (own_rank() == 0)
        self->table->line = line;
    lf_group_barrier(TEAM);
    *keys = (source){wanted ? first_key(plan, &line) : nullptr, (word)(line.end - line.begin)};
    return (window){plan->last_only && wanted ? wanted - 1 : 0, wanted};
}

LF_DEVICE void fill_places(const team *self, window wanted) {
    const lf_topk_plan *plan = &self->job->plan;
    LF_ROLLED
    for (int64_t place = (int64_t)(wanted.end - wanted.first) + own_rank();
         place < lf_topk_places(plan); place += THREADS)
        lf_topk_write(plan, &self->table->line, place, -1);
}
