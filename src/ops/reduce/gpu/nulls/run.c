/* Chooses and queues the GPU kernels of a reduction with nulls. */
#include "core/error.h"
#include "ops/common/boxes.h"
#include "ops/reduce/gpu/job.h"
#include "ops/reduce/gpu/nulls/arguments.h"
#include "ops/reduce/gpu/nulls/launch.h"
#include "ops/reduce/gpu/nulls/tuning.h"

static const char *const kernel_names[] = {
    [LF_NULLS_AXES] = "nulls_axes",
    [LF_NULLS_SEGMENTS] = "nulls_segments",
    [LF_NULLS_MERGE] = "nulls_merge",
};

static lf_module modules[LF_CLASS_COUNT][LF_LANE_COUNT] = {
#define VARIANT(class, lane)                                                                       \
    [LF_CLASS_##class][LF_LANE_##lane] = {"nulls_" #class "_" #lane, kernel_names},
#include "ops/reduce/lean_variants.def"
#undef VARIANT
};

typedef struct call {
    lf_reduce_plan plan; /* of a lean variant, and with the flags' strides in bits */
    lf_reduce_job job;
    lf_module *module;
    lf_masked_ends masked;
    int64_t record_bytes;
} call;

static void count_bits(lf_axes *axes) {
    for (int32_t i = 0; i < axes->count; i++)
        axes->axes[i].strides[LF_FLAGS] *= 8;
}

static void begin(lf_context *context, const lf_reduce_plan *given, const lf_flags *valid,
                  call *self) {
    lf_reduce_plan *plan = &self->plan;
    *plan = *given;
    plan->variant = lf_lean_variant(plan->variant);
    if (!valid->bits) {
        count_bits(&plan->kept);
        count_bits(&plan->reduced);
    }
    const int64_t *strides = lf_innermost(&plan->reduced)->strides;
    self->job = lf_reduce_gpu_job(context, plan);
    self->module = &modules[plan->variant.accumulator][plan->variant.lane];
    self->masked = (lf_masked_ends){self->job.ends,
                                    {strides[LF_INPUT], strides[LF_FLAGS]},
                                    valid->data,
                                    valid->first_bit,
                                    valid->bits ? 1 : 0xFF};
    self->masked.prefetches = plan->reduced.count == 1 && strides[LF_INPUT] == self->job.size;
    self->masked.neighbours = self->masked.prefetches && strides[LF_FLAGS] == (valid->bits ? 1 : 8);
    self->record_bytes = LF_RECORD_BYTES + lf_round_up(self->job.state_bytes, 8);
}

static lf_status merge(const call *self, lf_nulls_merge_arguments *arguments) {
    lf_context *context = self->job.context;
    arguments->ends = self->masked.ends;
    arguments->kept = self->plan.kept;
    arguments->blocks = (uint32_t)LF_MINIMUM(lf_divide_up(arguments->group_count, LF_WARPS),
                                             lf_busy_blocks(context->processor));
    return lf_launch(context, self->module, LF_NULLS_MERGE, (lf_grid){arguments->blocks, LF_BLOCK},
                     arguments, sizeof *arguments);
}

lf_status lf_reduce_valid_segments(lf_context *context, const lf_reduce_plan *plan,
                                   const lf_flags *valid, lf_cutter *cutter) {
    call self;
    begin(context, plan, valid, &self);
    const lf_segments *segments = &plan->segments;
    const int64_t *strides = plan->kept.axes[0].strides;
    int64_t tiles = lf_divide_up(segments->items, LF_TILE);
    int64_t groups = LF_MINIMUM(segments->count, tiles) + tiles / LF_WARP;
    int64_t record_bytes =
        lf_segment_slot(segments, LF_TILE_LEVELS, segments->count, segments->items) *
        self.record_bytes;
    lf_nulls_segments_arguments arguments = {
        .strides = {0, strides[LF_OUTPUT], strides[LF_SECOND_OUTPUT]}};
    const lf_partition *partition = &arguments.partition;
    lf_partition_needs needs = {LF_NULLS_SHARE_BYTES, LF_TILE_LEVELS, 0,
                                (size_t)record_bytes + (size_t)groups * sizeof(lf_tile_group)};
    LF_TRY(lf_cutter_start(cutter, context, segments, needs, self.job.module, LF_REDUCE_PARTITION,
                           &arguments.partition, &self.masked.ends.states));
    arguments.masked = self.masked;
    arguments.groups = (void *)((char *)self.masked.ends.states + record_bytes);
    LF_TRY(lf_launch(context, self.module, LF_NULLS_SEGMENTS,
                     (lf_grid){partition->blocks, LF_BLOCK, partition->end}, &arguments,
                     sizeof arguments));
    if (tiles <= 1)
        return LF_OK;
    return merge(&self, &(lf_nulls_merge_arguments){.group_count = groups,
                                                    .segments = partition->segments,
                                                    .groups = arguments.groups,
                                                    .listed = &partition->flags->counter});
}

static void add_axis(lf_nulls_axes_arguments *arguments, lf_job_axis axis) {
    if (axis.length > 1)
        arguments->axes[arguments->axis_count++] = axis;
}

static void add_kept_axes(const lf_reduce_plan *plan, lf_nulls_axes_arguments *arguments) {
    int64_t records = plan->tiling.count;
    for (int32_t i = plan->kept.count - 1; i >= 0; i--) {
        const int64_t *strides = plan->kept.axes[i].strides;
        bool several = plan->tiling.count > 1;
        add_axis(arguments,
                 (lf_job_axis){plan->kept.axes[i].length,
                               {strides[LF_INPUT], several ? records : strides[LF_OUTPUT],
                                several ? 0 : strides[LF_SECOND_OUTPUT], strides[LF_FLAGS]}});
        records *= plan->kept.axes[i].length;
    }
}

static void add_tile_axes(const lf_reduce_plan *plan, lf_nulls_axes_arguments *arguments) {
    const lf_tiling *tiling = &plan->tiling;
    int64_t records = 1;
    for (int32_t i = tiling->cut_axis; i >= 0; i--) {
        const int64_t *strides = plan->reduced.axes[i].strides;
        bool cut = i == tiling->cut_axis;
        int64_t unit = cut ? tiling->extent : 1;
        int64_t length = cut ? tiling->per_cut : plan->reduced.axes[i].length;
        add_axis(arguments,
                 (lf_job_axis){length,
                               {unit * strides[LF_INPUT], records, unit * strides[LF_INDEX],
                                unit * strides[LF_FLAGS], cut}});
        records *= length;
    }
}

/* Across memory, a warp has as many teams as there are outputs side by side, unless that leaves a
 * thread too many steps, or the device idle. */
static void size_teams(const call *self, bool across, lf_nulls_axes_arguments *arguments) {
    int levels = lf_log2_up(lf_divide_up(arguments->length, LF_STEP_SLOTS));
    int most = LF_MINIMUM(levels, lf_log2_up(LF_WARP)), lanes = most;
    if (levels >= LF_NULLS_STEPPING_LEVELS) /* a second step halves what each tile costs once */
        lanes = LF_MINIMUM(levels - 1, most);
    if (across) {
        int64_t threads = lf_busy_blocks(self->job.context->processor) * LF_NULLS_BUSY_THREADS;
        lanes = LF_MAXIMUM(lf_log2_up(LF_WARP) - lf_log2_up(lf_innermost(&self->plan.kept)->length),
                           lf_log2_up(threads / arguments->jobs));
    }
    lanes = LF_MINIMUM(LF_MAXIMUM(lanes, LF_MAXIMUM(levels - LF_MOST_STEP_LEVELS, 0)), most);
    arguments->lane_levels = (uint32_t)lanes;
    arguments->step_levels = (uint32_t)(levels - lanes);
}

static lf_status reduce_axes(call *self) {
    const lf_reduce_plan *plan = &self->plan;
    const lf_tiling *tiling = &plan->tiling;
    lf_context *context = self->job.context;
    int64_t jobs = plan->output_count * tiling->count;
    lf_scratch scratch = {};
    if (tiling->count > 1)
        LF_TRY(lf_scratch_get(context, (size_t)(jobs * self->record_bytes), &scratch));
    self->masked.ends.states = scratch.body;
    lf_nulls_axes_arguments arguments = {.masked = self->masked,
                                         .jobs = jobs,
                                         .last_step = tiling->per_cut - 1,
                                         .length = lf_plan_tile(plan, 0).length,
                                         .last_length =
                                             lf_plan_tile(plan, tiling->per_cut - 1).length,
                                         .reduced = plan->reduced};
    bool across =
        lf_axis_spacing(lf_innermost(&plan->kept)) < lf_axis_spacing(lf_innermost(&plan->reduced));
    (across ? add_kept_axes : add_tile_axes)(plan, &arguments);
    (across ? add_tile_axes : add_kept_axes)(plan, &arguments);
    size_teams(self, across, &arguments);
    arguments.masked.prefetches &= arguments.step_levels > 0;
    lf_grid grid = {lf_divide_up(jobs << arguments.lane_levels, LF_BLOCK), LF_BLOCK,
                    plan->reduced.count > 1 ? LF_STEP_SLOTS * (int32_t)sizeof(lf_distance)
                                                  << (arguments.lane_levels + arguments.step_levels)
                                            : 0};
    LF_TRY(lf_launch(context, self->module, LF_NULLS_AXES, grid, &arguments, sizeof arguments));
    if (tiling->count == 1)
        return LF_OK;
    int64_t groups = lf_divide_up(tiling->count, LF_WARP);
    return merge(self, &(lf_nulls_merge_arguments){.tiles = tiling->count,
                                                   .groups_per_output = groups,
                                                   .group_count = groups * plan->output_count});
}

lf_status lf_reduce_valid_gpu(lf_context *context, const lf_reduce_plan *plan,
                              const lf_flags *valid) {
    if (plan->segments.offsets)
        return lf_reduce_valid_segments(context, plan, valid, nullptr);
    call self;
    begin(context, plan, valid, &self);
    return reduce_axes(&self);
}
