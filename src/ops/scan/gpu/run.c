/* Chooses and queues the GPU kernels of a scan. */
#include "core/error.h"
#include "core/type.h"
#include "ops/common/gpu/header.h"
#include "ops/scan/gpu/job.h"

static const char *const kernel_names[] = {
    [LF_SCAN_LINES] = "scan_lines",
    [LF_SCAN_BOX] = "scan_box",
    [LF_SCAN_SEGMENTS] = "scan_segments",
    [LF_SCAN_PARTITION] = "partition_segments",
};

static lf_module modules[LF_CLASS_COUNT][LF_LANE_COUNT] = {
#define VARIANT(class, lane)                                                                       \
    [LF_CLASS_##class][LF_LANE_##lane] = {"scan_" #class "_" #lane, kernel_names},
#include "ops/scan/variants.def"
#undef VARIANT
};

bool lf_scan_shares_stage(const lf_scan_job *job) {
    const lf_scan_plan *plan = job->plan;
    bool same = job->sizes[LF_INPUT] == job->sizes[LF_OUTPUT] &&
                ((uintptr_t)plan->input - (uintptr_t)plan->output) % LF_CHUNK == 0;
    for (int32_t i = -1; i < plan->lines.count; i++) {
        const int64_t *strides = i < 0 ? plan->along.strides : plan->lines.axes[i].strides;
        same &= strides[LF_INPUT] == strides[LF_OUTPUT];
    }
    return same;
}

lf_status lf_scan_prepare_board(lf_scan_job *job, int64_t blocks, int64_t tiles, int radix) {
    lf_scan_ends *ends = &job->ends;
    if (tiles == 1)
        return LF_OK;
    ends->blocks = (uint32_t)blocks;
    ends->resident = blocks <= LF_MINIMUM(job->context->processor->info.units, LF_RESIDENT_BLOCKS);
    ends->board.slots = (tiles - 1) * job->plan->line_count;
    int64_t words = lf_board_words(ends->board.slots, radix, job->plan->variant.lane);
    ends->alternating = words <= LF_HEADER_SLOT_WORDS;
    size_t bytes = ends->alternating ? 0 : (size_t)words * sizeof(uint64_t);
    lf_scratch scratch;
    LF_TRY(lf_context_fault_word(job->context, &ends->board.fault));
    LF_TRY(lf_scratch_get(job->context, bytes, &scratch));
    lf_scratch_header *header = scratch.header;
    ends->tickets = &header->tickets;
    ends->board.words = ends->alternating ? header->slots[0] : scratch.body;
    return ends->alternating ? LF_OK : lf_zero(job->context, scratch.body, bytes);
}

static lf_status scan_segments(const lf_scan_job *job, lf_cutter *cutter) {
    const lf_scan_plan *plan = job->plan;
    bool shared = lf_scan_shares_stage(job);
    lf_scan_segments_arguments arguments = {
        .ends = job->ends,
        .strides = {plan->along.strides[LF_INPUT], plan->along.strides[LF_OUTPUT]}};
    const lf_partition *partition = &arguments.partition;
    lf_board *board = &arguments.ends.board;
    board->slots = plan->segments.items / LF_SEGMENT_TILE;
    size_t board_bytes =
        (size_t)lf_board_words(board->slots, LF_WARP, job->plan->variant.lane) * sizeof(uint64_t);
    void *words;
    LF_TRY(lf_cutter_start(
        cutter, job->context, &plan->segments,
        (lf_partition_needs){job->sizes[LF_INPUT] + (shared ? 0 : job->sizes[LF_OUTPUT]),
                             LF_SEGMENT_LEVELS, board_bytes},
        job->module, LF_SCAN_PARTITION, &arguments.partition, &words));
    board->words = words;
    board->fault = partition->fault;
    arguments.ends.tickets = &partition->flags->counter;

    int32_t *stages = arguments.stages;
    arguments.spare = partition->end + (int32_t)lf_round_up((int64_t)partition->long_capacity *
                                                                LF_LONG_TOTALS * job->lane_bytes,
                                                            LF_CHUNK);
    stages[LF_INPUT] = arguments.spare + LF_BLOCK * job->lane_bytes;
    stages[LF_OUTPUT] =
        stages[LF_INPUT] + (shared ? 0 : lf_strip_bytes(partition->capacity, job->sizes[LF_INPUT]));
    lf_grid grid = {partition->blocks, LF_BLOCK,
                    stages[LF_OUTPUT] + lf_strip_bytes(partition->capacity, job->sizes[LF_OUTPUT])};
    return lf_launch(job->context, job->module, LF_SCAN_SEGMENTS, grid, &arguments,
                     sizeof arguments);
}

static bool suits_lines_kernel(const lf_scan_job *job) {
    const lf_scan_plan *plan = job->plan;
    int64_t direction = plan->along.strides[LF_INPUT] < 0 ? -1 : 1, length = plan->along.length;
    bool suits = true;
    for (int operand = 0; operand < 2; operand++)
        suits &= plan->along.strides[operand] == direction * job->sizes[operand];
    return suits && (plan->line_count == 1 || length >= LF_LINE_SHORTEST);
}

/* Whether every line's output can be stored in vectors. */
static bool output_is_aligned(const lf_scan_job *job) {
    const lf_scan_plan *plan = job->plan;
    int32_t size = job->sizes[LF_OUTPUT];
    uint64_t alignment =
        (uintptr_t)plan->output + (uint64_t)(plan->along.strides[LF_OUTPUT] < 0 ? size : 0);
    for (int32_t i = 0; i < plan->lines.count; i++)
        alignment |= (uint64_t)plan->lines.axes[i].strides[LF_OUTPUT];
    return alignment % (uint64_t)(LF_CHUNK / job->lane_bytes * size) == 0;
}

/* Tiles grow while the grid stays busy, and where that spares a line its look-back, or a level of
 * it. */
static int64_t choose_tile(const lf_scan_job *job, int64_t round_items) {
    const lf_processor *processor = job->context->processor;
    int64_t length = job->plan->along.length, tile = LF_LINE_BATCH * round_items;
    int64_t bytes =
        LF_MINIMUM(LF_LINE_TILE_PER_LANE * job->lane_bytes, processor->shared_bytes * 3 / 4);
    for (;
         tile < length && tile < LF_WARP * round_items && 2 * tile * job->sizes[LF_INPUT] <= bytes;
         tile *= 2) {
        int64_t tiles = lf_divide_up(length, tile);
        bool spares = tiles == 2 || lf_divide_up(tiles, LF_WARP) == 2;
        if (!spares && tiles * job->plan->line_count <= lf_busy_blocks(processor) / 2)
            break;
    }
    return tile;
}

static lf_status scan_lines(lf_scan_job *job) {
    const lf_scan_plan *plan = job->plan;
    int64_t round_items = LF_BLOCK * LF_CHUNK / job->lane_bytes,
            tile = choose_tile(job, round_items);
    int64_t tiles = lf_divide_up(plan->along.length, tile), blocks = tiles * plan->line_count;
    LF_TRY(lf_scan_prepare_board(job, blocks, tiles, LF_WARP));
    lf_scan_lines_arguments arguments = {
        .ends = job->ends,
        .tiles = lf_divisor_for((uint32_t)LF_MINIMUM(tiles, INT32_MAX)),
        .rounds = (uint32_t)(tile / round_items),
        .backwards = plan->along.strides[LF_INPUT] < 0,
        .restaged = !output_is_aligned(job) && lf_scan_shares_stage(job),
        .lines = plan->lines};
    lf_grid grid = {blocks, LF_BLOCK,
                    LF_LINE_PREAMBLE + lf_strip_bytes((int32_t)tile, job->sizes[LF_INPUT])};
    return lf_launch(job->context, job->module, LF_SCAN_LINES, grid, &arguments, sizeof arguments);
}

static lf_scan_job job_for(lf_context *context, const lf_scan_plan *plan) {
    lf_variant variant = plan->variant;
    lf_scan_job job = {
        .context = context,
        .plan = plan,
        .module = &modules[variant.accumulator][variant.lane],
        .ends = {plan->rule, plan->input, plan->input_low, plan->input_high, plan->output,
                 plan->along.length},
        .sizes = {(int32_t)lf_item_size(plan->rule.reading.type),
                  (int32_t)lf_item_size(plan->rule.output)},
        .lane_bytes = variant.lane == LF_LANE_u64 || variant.lane == LF_LANE_f64 ? 8 : 4,
    };
    job.ends.ahead = (uint32_t)context->processor->info.units * LF_AHEAD_BYTES;
    return job;
}

lf_status lf_scan_gpu_segments(lf_context *context, const lf_scan_plan *plan, lf_cutter *cutter) {
    lf_scan_job job = job_for(context, plan);
    return scan_segments(&job, cutter);
}

lf_status lf_scan_gpu(lf_context *context, const lf_scan_plan *plan) {
    lf_scan_job job = job_for(context, plan);
    if (plan->segments.offsets)
        return scan_segments(&job, nullptr);
    return suits_lines_kernel(&job) ? scan_lines(&job) : lf_scan_boxes(&job);
}
