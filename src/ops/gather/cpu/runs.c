/* The CPU's scatter by sorting. Each task takes the runs of equal indices that start in a stretch
 * of the sorted ones, through a stretch of their slices. */
#include "backend/held_scratch.h"
#include "core/error.h"
#include "core/type.h"
#include "ops/gather/cpu/job.h"
#include "ops/gather/sorting.h"

typedef struct folding {
    const lf_index_job *job;
    const lf_scatter_kernels *kernels;
    lf_index_sorting arrays;
    int64_t stretch, stretches; /* of all lines' keys */
} folding;

static uint64_t key_at(const folding *self, int64_t place) {
    const char *keys = self->arrays.sorted_keys;
    return self->arrays.wide ? ((const uint64_t *)keys)[place] : ((const uint32_t *)keys)[place];
}

static void make_keys(const lf_index_job *job, const lf_index_sorting *arrays) {
    const lf_index_plan *plan = job->plan;
    uint32_t size = arrays->wide ? 8 : 4;
    char *key = arrays->keys;
    bool sound = true;
    for (int64_t line = 0; line < plan->line_count; line++) {
        const char *indices = plan->indices + lf_axes_locate(&plan->lines, line).of[LF_INDICES];
        for (int64_t step = 0; step < plan->along.length; step++, key += size) {
            uint64_t index = (uint64_t)lf_segments_read(
                indices + step * plan->along.strides[LF_INDICES], plan->wide);
            sound &= index < (uint64_t)plan->length;
            lf_store_bits(key, size, LF_MINIMUM(index, plan->length));
        }
    }
    *job->sound = sound;
}

static void fold_stretch(const folding *self, int64_t task, char *memory) {
    const lf_index_plan *plan = self->job->plan;
    int64_t length = plan->along.length, total = length * plan->line_count;
    int64_t place = task % self->stretches * self->stretch, group = task / self->stretches;
    int64_t last = LF_MINIMUM(place + self->stretch, total), size = lf_index_step_size(plan);
    lf_run run = {.across = plan->slice.axes[plan->slice.count - 1], .wide = size == 8};
    int64_t groups = lf_divide_up(run.across.length, LF_RUN_ITEMS);
    int64_t first = group % groups * LF_RUN_ITEMS;
    lf_offsets at = lf_axes_locate(&plan->slice, group / groups * run.across.length + first);
    run.across.length = LF_MINIMUM(run.across.length - first, LF_RUN_ITEMS);
    for (int64_t number = place / length; place < last; number++) {
        lf_offsets line = lf_axes_locate(&plan->lines, number);
        int64_t line_end = (number + 1) * length, stop = LF_MINIMUM(last, line_end);
        while (place < stop && place > line_end - length &&
               key_at(self, place) == key_at(self, place - 1))
            place++;
        run.values = plan->list + (line.of[LF_LIST] + at.of[LF_LIST]);
        for (; place < stop; place += run.count) {
            uint64_t key = key_at(self, place);
            run.visible = line_end - place;
            for (run.count = 1; run.count < run.visible && key_at(self, place + run.count) == key;)
                run.count++;
            if (key == (uint64_t)plan->length)
                continue;
            run.steps = self->arrays.cargo + place * size;
            run.results =
                plan->table + (line.of[LF_TABLE] + at.of[LF_TABLE] + (int64_t)key * plan->step);
            self->kernels->fold(self->job, &run, memory);
        }
    }
}

static void work(const void *given, lf_member *member) {
    for (lf_range tasks; lf_member_next(member, &tasks);)
        for (int64_t task = tasks.first; task < tasks.end; task++)
            fold_stretch(given, task, member->memory);
}

static lf_status run(lf_context *context, folding *self, lf_team team) {
    const lf_index_plan *plan = self->job->plan;
    int64_t across = plan->slice.axes[plan->slice.count - 1].length;
    self->stretch = LF_SHEET_BYTES / (LF_MINIMUM(across, LF_RUN_ITEMS) * plan->item_size);
    self->stretches = lf_divide_up(plan->along.length * plan->line_count, self->stretch);
    int64_t groups = plan->slice_items / across * lf_divide_up(across, LF_RUN_ITEMS);
    if (!context->dry_run)
        make_keys(self->job, &self->arrays);
    LF_TRY(lf_index_sort(context, plan, &self->arrays));
    LF_TRY(lf_team_form(context, 0, (LF_FOLD_HEIGHT + 1) * LF_RUN_ITEMS * (int64_t)sizeof(double),
                        0, &team));
    if (!context->dry_run)
        lf_team_run(&team, self->stretches * groups, work, self);
    return LF_OK;
}

lf_status lf_scatter_by_runs(lf_context *context, const lf_index_job *job, lf_team team,
                             const lf_scatter_kernels *kernels) {
    const lf_index_plan *plan = job->plan;
    folding self = {job, kernels, {.wide = plan->length > UINT32_MAX}};
    int64_t used = 0, count = plan->along.length * plan->line_count;
    lf_reserve(&used, count * (self.arrays.wide ? 8 : 4));
    int64_t cargo = lf_reserve(&used, count * lf_index_step_size(plan));
    lf_held_scratch held;
    LF_TRY(lf_scratch_hold(context, (size_t)used, &held));
    self.arrays.keys = self.arrays.sorted_keys = held.memory;
    self.arrays.cargo = self.arrays.keys + cargo;
    lf_status status = run(context, &self, team);
    lf_scratch_let_go(context, &held);
    return status;
}
