/* Run-length decode on the CPU. Threads sum the lengths by chunks. Each chunk then costs a fixed
 * amount, and 1 for each item that it writes; threads take equal shares of those costs. */
#include "core/error.h"
#include "ops/common/cpu/team.h"
#include "ops/sequence/cpu/kernels.h"
#include "ops/sequence/tuning.h"

#include <string.h>

typedef struct job {
    const lf_decode_plan *plan;
    lf_isa isa;
    int64_t chunk_runs, chunks;
    int64_t chunk_cost, task_cost, items; /* the items are those that are written */
    lf_run_tally *before;                 /* each chunk, and the end; at first, their sums */
} job;

static void measure_tasks(const void *given, lf_member *member) {
    const job *self = given;
    const lf_decode_plan *plan = self->plan;
    const lf_sequence_kernels *kernels = lf_sequence_kernels_for(self->isa, plan->wide ? 8 : 4);
    for (lf_range tasks; lf_member_next(member, &tasks);)
        for (int64_t chunk = tasks.first; chunk < tasks.end; chunk++)
            self->before[chunk + 1] =
                kernels->measure(plan, chunk * self->chunk_runs,
                                 LF_MINIMUM((chunk + 1) * self->chunk_runs, plan->count.capacity));
}

/* The place in the output that so much cost reaches, and a chunk that starts at or before it. */
static int64_t place_at(const job *self, int64_t cost, int64_t *chunk) {
    *chunk = 0;
    for (int64_t range = self->chunks; range > 1; range -= range / 2) {
        int64_t probe = *chunk + range / 2;
        *chunk = (int64_t)self->before[probe] + probe * self->chunk_cost <= cost ? probe : *chunk;
    }
    int64_t place = LF_MAXIMUM(cost - (*chunk + 1) * self->chunk_cost, self->before[*chunk]);
    return LF_MINIMUM(place, self->items);
}

/* For values of any width and outputs of any stride. `size` may be a constant. */
LF_INLINE void repeat_sized(const lf_decode_plan *plan, int64_t run, int64_t left, char *output,
                            int64_t items, int64_t size) {
    lf_line values = plan->values[LF_RUN_VALUES];
    int64_t stride = plan->values[LF_DECODED].stride;
    for (int64_t place = 0; place < items; place++, left--) {
        while (left == 0)
            left = lf_run_length(plan, ++run);
        memcpy(output + place * stride, values.data + run * values.stride, (size_t)size);
    }
}

static void repeat(const job *self, int64_t run, int64_t left, int64_t first, int64_t items) {
    const lf_decode_plan *plan = self->plan;
    int64_t size = plan->value_size, stride = plan->values[LF_DECODED].stride;
    char *output = plan->values[LF_DECODED].data + first * stride;
    if (size <= 8 && size == plan->value_alignment && size == stride)
        return lf_sequence_kernels_for(self->isa, size)->decode(plan, run, left, output, items);
    switch (size) {
    case 4: return repeat_sized(plan, run, left, output, items, 4);
    case 8: return repeat_sized(plan, run, left, output, items, 8);
    case 12: return repeat_sized(plan, run, left, output, items, 12);
    case 16: return repeat_sized(plan, run, left, output, items, 16);
    default: return repeat_sized(plan, run, left, output, items, size);
    }
}

static void decode_tasks(const void *given, lf_member *member) {
    const job *self = given;
    for (lf_range tasks; lf_member_next(member, &tasks);) {
        int64_t chunk, end = place_at(self, tasks.end * self->task_cost, &chunk);
        int64_t first = place_at(self, tasks.first * self->task_cost, &chunk);
        if (first >= end)
            continue;
        int64_t run = chunk * self->chunk_runs, skipped = first - (int64_t)self->before[chunk];
        while (lf_run_length(self->plan, run) <= skipped)
            skipped -= lf_run_length(self->plan, run++);
        repeat(self, run, lf_run_length(self->plan, run) - skipped, first, end - first);
    }
}

lf_status lf_decode_cpu(lf_context *context, const lf_decode_plan *plan, lf_run_tally *tally) {
    lf_run_tally before[LF_MOST_CPU_CHUNKS + 1];
    int64_t runs = plan->count.capacity, size = plan->value_size;
    job self = {plan, context->cpu.isa,
                LF_MAXIMUM(lf_divide_up(runs, LF_MOST_CPU_CHUNKS), LF_LEAST_CHUNK_RUNS),
                .before = before};
    self.chunks = lf_divide_up(runs, self.chunk_runs);
    lf_team team = {context->cpu.threads};
    LF_TRY(lf_team_form(context, 0, 0, 0, &team));
    if (context->dry_run)
        return LF_OK;
    lf_team wanted = lf_team_for(context, runs * (plan->wide ? 8 : 4));
    team.size = wanted.size, team.brief = wanted.brief;
    lf_team_run(&team, self.chunks, measure_tasks, &self);
    before[0] = 0;
    for (int64_t chunk = 0; chunk < self.chunks; chunk++)
        before[chunk + 1] = lf_add_tallies(before[chunk], before[chunk + 1]);
    *tally = before[self.chunks];
    if (lf_tally_is_bad(*tally) || !plan->values[LF_DECODED].data)
        return LF_OK;
    self.items = LF_MINIMUM((int64_t)*tally, plan->total.capacity);
    self.chunk_cost = lf_divide_up(self.chunk_runs * LF_RUN_COST, size);
    self.task_cost = lf_divide_up(LF_DECODE_TASK_BYTES, size);
    wanted = lf_team_for(context, self.items * size + LF_MINIMUM(runs, INT32_MAX) * LF_RUN_COST);
    team.size = wanted.size, team.brief = wanted.brief;
    lf_team_run(&team, lf_divide_up(self.items + self.chunks * self.chunk_cost, self.task_cost),
                decode_tasks, &self);
    return LF_OK;
}
