/* The scratch and the sequence of kernels of a sort by rows or segments. */
#include "core/error.h"
#include "ops/common/gpu/header.h"
#include "ops/sort/gpu/rows/launch.h"

/* Parts of the scratch. */
enum { SPARE_KEYS, SPARE_VALUES, UNWANTED_KEYS, RUNS, BOUNDARIES, FLAGS, MARKS, PARTS };

typedef struct schedule {
    lf_sort_job job;
    uint32_t passes;                 /* of the longest line that there could be */
    int64_t span, shares, most_runs; /* of segments */
    int64_t starts[PARTS + 1];
} schedule;

static schedule schedule_for(const lf_processor *processor, const lf_sort_job *job, int64_t lines,
                             const lf_segments *segments) {
    schedule self = {*job};
    int64_t sizes[PARTS] = {}, items = lines * job->along.length;
    int64_t slots = 1 << self.job.levels;
    self.passes = lf_merge_passes(job->along.length, self.job.levels);
    if (self.passes > 0) {
        sizes[SPARE_KEYS] = items * job->key_size;
        sizes[SPARE_VALUES] = items * job->value_size;
        /* A single pass does not read the output. */
        sizes[UNWANTED_KEYS] =
            job->data[LF_SORTED_KEYS] || self.passes == 1 ? 0 : sizes[SPARE_KEYS];
    }
    if (segments) {
        int64_t keys = items + segments->count;
        self.span = LF_MAXIMUM(lf_divide_up(keys, processor->info.units * LF_SHARES_PER_UNIT),
                               LF_SMALLEST_SHARE);
        self.shares = lf_divide_up(keys, self.span);
        self.most_runs = 2 * (items / slots);
        sizes[RUNS] = self.most_runs * (int64_t)sizeof(lf_sort_run);
        sizes[BOUNDARIES] = (self.shares + 1) * (int64_t)sizeof(lf_boundary);
        sizes[FLAGS] = sizeof(lf_partition_flags);
        sizes[MARKS] = (segments->count + 1) * (int64_t)sizeof(uint16_t);
    }
    for (int part = 0; part < PARTS; part++)
        self.starts[part + 1] = self.starts[part] + lf_round_up(sizes[part], LF_PART_ALIGNMENT);
    return self;
}

int64_t lf_sort_scratch_bytes(const lf_processor *processor, const lf_sort_job *job, int64_t lines,
                              const lf_segments *segments) {
    return schedule_for(processor, job, lines, segments).starts[PARTS];
}

/* Null for an empty part. */
static void *part_of(const schedule *self, lf_scratch scratch, int part) {
    bool empty = !scratch.body || self->starts[part] == self->starts[part + 1];
    return empty ? nullptr : (char *)scratch.body + self->starts[part];
}

static lf_status merge(lf_context *context, const schedule *self, const lf_axes *lines,
                       lf_scratch scratch, lf_merge_job *merger) {
    merger->job = self->job;
    merger->lines = *lines;
    lf_sort_redirect(&merger->job, &merger->lines, LF_KEYS, part_of(self, scratch, SPARE_KEYS));
    lf_sort_redirect(&merger->job, &merger->lines, LF_VALUES, part_of(self, scratch, SPARE_VALUES));
    lf_grid grid = {LF_MINIMUM(merger->tiles, context->processor->info.units * LF_MERGERS_PER_UNIT),
                    LF_BLOCK, lf_sort_lay_out(&merger->job, LF_MERGE_RUNS, LF_MERGE_ITEMS, 0)};
    for (merger->pass = 0; merger->pass < self->passes; merger->pass++)
        LF_TRY(lf_launch(context, lf_sort_module(&self->job), LF_MERGE_RUNS, grid, merger,
                         sizeof *merger));
    return LF_OK;
}

static lf_status sort_lines(lf_context *context, const schedule *self, const lf_axes *given,
                            lf_scratch scratch) {
    lf_sort_job job = self->job;
    lf_axes lines = *given;
    if (self->passes % 2) {
        lf_sort_redirect(&job, &lines, LF_SORTED_KEYS, part_of(self, scratch, SPARE_KEYS));
        lf_sort_redirect(&job, &lines, LF_SORTED_VALUES, part_of(self, scratch, SPARE_VALUES));
    }
    return lf_sort_tiles(context, &job, &lines);
}

static lf_status sort_segments(lf_context *context, const schedule *self,
                               const lf_segments *segments, lf_scratch scratch) {
    lf_module *module = lf_sort_module(&self->job);
    lf_partition partition = {
        .segments = *segments,
        .flags = part_of(self, scratch, FLAGS),
        .marks = part_of(self, scratch, MARKS),
        .boundaries = part_of(self, scratch, BOUNDARIES),
        .arrivals = ((lf_scratch_header *)scratch.header)->arrivals,
        .blocks = self->shares,
        .unit_levels = (int32_t)self->job.levels,
        .span = (int32_t)self->span,
        .search_blocks = (uint32_t)lf_divide_up(self->shares + 1, LF_BLOCK),
        .check_blocks = (uint32_t)lf_divide_up(segments->count, LF_BLOCK * LF_CHECKS_PER_THREAD)};
    LF_TRY(lf_context_fault_word(context, &partition.fault));
    lf_grid grid = {(int64_t)partition.search_blocks + partition.check_blocks, LF_BLOCK};
    LF_TRY(lf_launch(context, module, LF_PARTITION_SEGMENTS, grid, &partition, sizeof partition));

    lf_segments_job job = {self->job,
                           *segments,
                           partition.boundaries,
                           partition.flags,
                           part_of(self, scratch, RUNS),
                           part_of(self, scratch, SPARE_KEYS),
                           part_of(self, scratch, SPARE_VALUES)};
    grid = (lf_grid){
        self->shares, LF_BLOCK,
        lf_sort_lay_out(&job.job, LF_SORT_SEGMENTS, 1U << job.job.levels, job.job.levels)};
    return lf_launch(context, module, LF_SORT_SEGMENTS, grid, &job, sizeof job);
}

lf_status lf_sort_in_tiles(lf_context *context, const lf_sort_job *job, const lf_axes *lines,
                           const lf_segments *segments, lf_scratch scratch) {
    lf_axes own = *lines;
    int64_t count = 1;
    for (int32_t axis = 0; axis < own.count; axis++)
        count *= own.axes[axis].length;
    schedule self = schedule_for(context->processor, job, count, segments);
    lf_merge_job merger = {.drops_keys = !job->data[LF_SORTED_KEYS]};
    if (part_of(&self, scratch, UNWANTED_KEYS))
        lf_sort_redirect(&self.job, &own, LF_SORTED_KEYS, part_of(&self, scratch, UNWANTED_KEYS));
    if (segments) {
        LF_TRY(sort_segments(context, &self, segments, scratch));
        merger.tiles = (self.most_runs << self.job.levels) / LF_MERGE_ITEMS;
        merger.flags = part_of(&self, scratch, FLAGS);
        merger.runs = part_of(&self, scratch, RUNS);
    } else {
        LF_TRY(sort_lines(context, &self, &own, scratch));
        merger.tiles_in_line = lf_divide_up(job->along.length, LF_MERGE_ITEMS);
        merger.tiles = merger.tiles_in_line * count;
    }
    return self.passes > 0 ? merge(context, &self, &own, scratch, &merger) : LF_OK;
}
