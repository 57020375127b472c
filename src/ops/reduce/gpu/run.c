/* Chooses and queues the GPU kernels of a reduction. */
#include "core/error.h"
#include "core/fp8.h"
#include "core/type.h"
#include "ops/common/gpu/header.h"
#include "ops/reduce/gpu/job.h"

static const char *const kernel_names[] = {
    [LF_REDUCE_BOX_SMALL] = "reduce_box_small",   [LF_REDUCE_BOX_LARGE] = "reduce_box_large",
    [LF_REDUCE_COLUMNS] = "reduce_columns",       [LF_REDUCE_ROWS] = "reduce_rows",
    [LF_REDUCE_SEGMENTS] = "reduce_segments",     [LF_REDUCE_MERGE] = "reduce_merge",
    [LF_REDUCE_PARTITION] = "partition_segments",
};
static_assert(LF_LENGTH(kernel_names) <= LF_MODULE_KERNELS);

static lf_module modules[LF_CLASS_COUNT][LF_LANE_COUNT] = {
#define VARIANT(class, lane)                                                                       \
    [LF_CLASS_##class][LF_LANE_##lane] = {"reduce_" #class "_" #lane, kernel_names},
#include "ops/reduce/variants.def"
#undef VARIANT
};

static int64_t segment_state_bytes(const lf_reduce_job *job, int32_t unit_levels) {
    const lf_segments *segments = &job->plan->segments;
    return lf_round_up(lf_segment_slot(segments, unit_levels, segments->count, segments->items) *
                           job->state_bytes,
                       8);
}

static lf_status reduce_segments(lf_reduce_job *job, lf_cutter *cutter) {
    const lf_reduce_plan *plan = job->plan;
    const lf_segments *segments = &plan->segments;
    const int64_t *strides = plan->kept.axes[0].strides;
    /* Large states of small items would pass the bound on scratch, but not one for every four
     * tiles. */
    int64_t allowed = lf_scratch_allowance(segments->items * job->size) * 3 / 4;
    int32_t levels = LF_TILE_LEVELS + (segment_state_bytes(job, LF_TILE_LEVELS) > allowed ? 2 : 0);
    int64_t tiles = lf_divide_up(segments->items, 1 << levels);
    int64_t groups = LF_MINIMUM(segments->count, tiles) + tiles / LF_MERGE;
    size_t state_bytes = (size_t)segment_state_bytes(job, levels);
    lf_reduce_segments_arguments arguments = {.strides = {plan->reduced.axes[0].strides[LF_INPUT],
                                                          strides[LF_OUTPUT],
                                                          strides[LF_SECOND_OUTPUT]}};
    const lf_partition *partition = &arguments.partition;
    LF_TRY(lf_cutter_start(
        cutter, job->context, segments,
        (lf_partition_needs){job->size << job->widens, levels, 0,
                             state_bytes + (size_t)groups * sizeof(lf_segment_group)},
        job->module, LF_REDUCE_PARTITION, &arguments.partition, &job->ends.states));
    arguments.ends = job->ends;
    arguments.groups = (void *)((char *)job->ends.states + state_bytes);
    int32_t stage = lf_strip_bytes(partition->capacity + LF_SHORT_SEGMENT / 2, job->size);
    lf_grid grid = {partition->blocks, LF_BLOCK, partition->end + (stage << job->widens)};
    LF_TRY(lf_launch(job->context, job->module, LF_REDUCE_SEGMENTS, grid, &arguments,
                     sizeof arguments));
    if (tiles <= 1)
        return LF_OK;
    return lf_reduce_merge(job,
                           &(lf_reduce_merge_arguments){.segments = partition->segments,
                                                        .groups = arguments.groups,
                                                        .group_count = groups,
                                                        .unit_levels = levels,
                                                        .listed = &partition->flags->counter},
                           tiles);
}

/* Tiles a block of the rows kernel, or 0 if that kernel does not suit. */
static int64_t choose_row_span(const lf_reduce_job *job) {
    const lf_reduce_plan *plan = job->plan;
    const lf_axis *row = &plan->reduced.axes[0];
    int64_t rows = plan->output_count, tiles = plan->tiling.count,
            index_step = row->strides[LF_INDEX];
    bool small = rows * plan->items <= LF_SMALL_ITEMS;
    if (plan->reduced.count > 1 || (row->strides[LF_INPUT] != job->size && plan->items > 1) ||
        index_step > 1 || (plan->items < (small ? LF_TILE : LF_ROW_SHORTEST) && rows > 1))
        return 0;
    uint64_t alignment = (uintptr_t)plan->input;
    for (int32_t i = 0; i < plan->kept.count; i++)
        alignment |= (uint64_t)plan->kept.axes[i].strides[LF_INPUT];
    if (!small && alignment % (uint64_t)LF_MINIMUM(job->size * LF_ROW_VECTOR, LF_CHUNK) != 0)
        return 0;
    int64_t span = LF_WARPS;
    while (span < LF_MERGE && span < tiles) {
        int64_t parts = lf_divide_up(tiles, span);
        bool wants_more = span * LF_TILE * job->size < LF_ROW_BLOCK_BYTES &&
                          rows * parts > 2 * lf_busy_blocks(job->context->processor);
        if (!wants_more && parts <= LF_ROW_PARTS && rows <= LF_HEADER_COUNTERS)
            break;
        span *= 2;
    }
    bool fits =
        tiles <= span || (rows <= LF_HEADER_COUNTERS && tiles <= span * LF_MERGE * LF_MERGE);
    return fits ? span : 0;
}

static lf_status reduce_rows(const lf_reduce_job *job, int64_t span) {
    const lf_reduce_plan *plan = job->plan;
    int64_t parts = lf_divide_up(plan->tiling.count, span), blocks = parts * plan->output_count;
    lf_reduce_rows_arguments arguments = {.ends = job->ends,
                                          .parts = lf_divisor_for((uint32_t)parts),
                                          .span = (uint32_t)span,
                                          .kept = plan->kept};
    if (parts > 1) {
        lf_scratch scratch;
        LF_TRY(lf_scratch_get(job->context, (size_t)(blocks * job->state_bytes), &scratch));
        arguments.arrivals = ((lf_scratch_header *)scratch.header)->arrivals;
        arguments.ends.states = scratch.body;
    }
    int64_t states = LF_MAXIMUM(span, lf_divide_up(parts, LF_MERGE));
    lf_grid grid = {blocks, LF_BLOCK, LF_CHUNK + (int32_t)states * job->state_bytes};
    return lf_launch(job->context, job->module, LF_REDUCE_ROWS, grid, &arguments, sizeof arguments);
}

static void read_as_f16(lf_reduce_job *job) {
    lf_type type = job->plan->rule.reading.type;
    lf_format format = lf_format_of(type);
    bool signed_nan = format.nan != format.sign;
    job->widens = true;
    job->ends.rule.reading.type = LF_F16;
    job->ends.widening = (lf_widening){
        .type = type,
        .nan_flips = signed_nan ? 0 : 0x7F7F7F7F,
        .nan_ignores = signed_nan ? 0x80808080 : 0,
        .place = lf_format_of(LF_F32).fraction_bits - format.fraction_bits,
        .rebias = lf_f32_from_bits((127 + lf_format_of(LF_F16).bias - format.bias) << 23)};
}

lf_reduce_job lf_reduce_gpu_job(lf_context *context, const lf_reduce_plan *plan) {
    lf_variant variant = plan->variant;
    bool wide = variant.lane == LF_LANE_u64 || variant.lane == LF_LANE_f64;
    lf_reduce_job job = {
        .context = context,
        .plan = plan,
        .module = &modules[variant.accumulator][variant.lane],
        .ends = {plan->rule,
                 plan->input,
                 plan->input_low,
                 plan->input_high,
                 {plan->outputs[0], plan->outputs[1]},
                 .items = plan->items},
        .tiles = plan->tiling.count,
        .size = (int32_t)lf_item_size(plan->rule.reading.type),
        .state_bytes = LF_STATE_BYTES(variant.accumulator, wide, variant.lane >= LF_LANE_f32),
    };
    if (lf_is_fp8(plan->rule.reading.type))
        read_as_f16(&job);
    return job;
}

lf_status lf_reduce_gpu_segments(lf_context *context, const lf_reduce_plan *plan,
                                 lf_cutter *cutter) {
    lf_reduce_job job = lf_reduce_gpu_job(context, plan);
    return reduce_segments(&job, cutter);
}

lf_status lf_reduce_gpu(lf_context *context, const lf_reduce_plan *plan) {
    lf_reduce_job job = lf_reduce_gpu_job(context, plan);
    if (plan->segments.offsets)
        return reduce_segments(&job, nullptr);
    if (plan->items == 0)
        return lf_reduce_merge(&job, &(lf_reduce_merge_arguments){}, 0);
    int64_t span = choose_row_span(&job);
    if (span > 0)
        return reduce_rows(&job, span);
    return plan->tiling.count == 1 ? lf_reduce_launch_box(&job) : lf_reduce_tiled(&job);
}
