/* A team takes a line from its keys to its outputs. */
#pragma once

#include "ops/topk/gpu/team/search.h"

/* Of the ranks among collected entries. */
typedef struct placing {
    word below, last;
} placing;

LF_DEVICE void write_ranked(const team *self, const void *state, uint32_t rank, entry ranked) {
    const placing *at = state;
    write_entry(self->job, &self->table->line,
                self->job->plan.last_only ? 0 : (int64_t)(at->below + rank), ranked);
    if (rank == at->last)
        self->table->chosen[0] = ranked;
}

/* Ranks all of a short source, or of one that has few entries beside the wanted ones. */
LF_DEVICE bool is_taken_whole(const team *self, const quest *task) {
    word length = task->from.length;
    return !task->shared && length <= self->capacity &&
           (length <= DIRECT || task->wanted.end - task->wanted.first >= length / 2);
}

/* Writes the wanted ranks of the source, half of the team's capacity at a time. */
LF_DEVICE void write_ranks(const team *self, quest task) {
    uint32_t capacity = self->capacity;
    word end = task.wanted.end;
    LF_ROLLED
    while (task.wanted.first < end) {
        if (!task.shared && task.from.length > capacity)
            task.wanted.end = LF_MINIMUM(task.wanted.first + capacity / 2, end);
        tally found = {0, task.from.length};
        if (is_taken_whole(self, &task)) {
            load_source(self, &task.from);
        } else if (!collect(self, &task, &found)) {
            return;
        }
        window some = {task.wanted.first - found.below, task.wanted.end - found.below};
        if (task.shared) {
            dismiss_others(self);
            if (self->job->gathers) {
                pad_entries(self, (uint32_t)found.inside);
                return;
            }
            task = (quest){{(const char *)self->table->with.entries, found.inside, true}, some};
            end = some.end;
            continue;
        }
        rank_entries(self, (uint32_t)found.inside, some, true, write_ranked,
                     &(placing){found.below, some.end - 1});
        task.floor = self->table->chosen[0] + 1;
        task.wanted = (window){task.wanted.end, end};
    }
}

/* Puts a line in the table, between barriers. Gives its wanted ranks, and its keys if there are
 * such. Awaits earlier kernels, as late as it can. */
LF_DEVICE window open_line(const team *self, int64_t index, source *keys) {
    const lf_topk_plan *plan = &self->job->plan;
    if (plan->segments.offsets || plan->each_k)
        lf_await_earlier_kernels();
    lf_topk_line line = checked_line(self->job, index);
    word wanted = (word)lf_topk_wanted(plan, &line);
    lf_group_barrier(TEAM);
    if (own_rank() == 0) {
        self->table->line = origin_of(&line);
        self->table->length = (word)(line.end - line.begin);
    }
    lf_group_barrier(TEAM);
    lf_await_earlier_kernels();
    *keys = (source){wanted ? first_key(plan, &line) : nullptr, (word)(line.end - line.begin)};
    return (window){plan->last_only && wanted ? wanted - 1 : 0, wanted};
}

LF_DEVICE void fill_places(const team *self, window wanted) {
    const lf_topk_plan *plan = &self->job->plan;
    LF_ROLLED
    for (int64_t place = (int64_t)(wanted.end - wanted.first) + own_rank();
         place < lf_topk_places(plan); place += THREADS)
        write_entry(self->job, &self->table->line, place, NO_ENTRY);
}
