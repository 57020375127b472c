/* Queues an operation by key: the kernel of runs.h in the partition's place, and then those that
 * take segments. */
#include "backend/held_scratch.h"
#include "core/error.h"
#include "core/type.h"
#include "ops/common/gpu/cutter.h"
#include "ops/common/gpu/header.h"
#include "ops/keyed/gpu/arguments.h"
#include "ops/keyed/gpu/sums/launch.h"
#include "ops/reduce/gpu/job.h"
#include "ops/reduce/gpu/nulls/launch.h"
#include "ops/scan/gpu/job.h"

#include <inttypes.h>

static const char *const kernel_names[] = {
    [LF_KEYED_RUNS] = "find_runs",
    [LF_KEYED_FILL] = "fill_nulls",
};

static lf_module module = {"keyed_runs_u32", kernel_names};

typedef struct key_cutter {
    lf_cutter cutter;
    lf_runs_arguments arguments;
} key_cutter;

static int64_t count_sheets(const lf_runs_arguments *arguments) {
    const lf_keyed_input *input = &arguments->input;
    bool shifted = arguments->reverse || input->keys.stride < 0 ||
                   (uintptr_t)input->keys.data % ((size_t)LF_OCTET * input->key_size) != 0;
    return LF_MAXIMUM(lf_divide_up(input->items + (shifted ? LF_OCTET - 1 : 0), LF_SHEET), 1);
}

/* Returns the bytes of the board, unless the scratch's header can hold it. */
static size_t size_blocks(const lf_processor *processor, int64_t sheets,
                          lf_runs_arguments *arguments) {
    lf_scan_ends *turns = &arguments->turns;
    int64_t most = LF_KEY_BLOCK_BYTES / (LF_SHEET * arguments->input.key_size);
    int64_t each = LF_MINIMUM(LF_MINIMUM(sheets / lf_busy_blocks(processor), most), LF_MOST_SHEETS);
    arguments->sheets = (uint32_t)LF_MAXIMUM(each / LF_WARPS, 1) * LF_WARPS;
    turns->blocks = (uint32_t)lf_divide_up(sheets, arguments->sheets);
    turns->board.slots = turns->blocks - 1;
    turns->resident =
        turns->blocks > 1 &&
        (int32_t)turns->blocks <= LF_MINIMUM(processor->info.units, LF_RESIDENT_BLOCKS);
    int64_t words = LF_TALLY_WORDS * lf_board_words(turns->board.slots, LF_WARP, LF_LANE_u32);
    turns->alternating = words > 0 && words <= LF_HEADER_SLOT_WORDS;
    return turns->alternating ? 0 : (size_t)words * sizeof(uint64_t);
}

static lf_status cut(lf_cutter *cutter, lf_context *context, const lf_segments *segments,
                     lf_partition_needs needs, lf_partition *partition, void **memory) {
    lf_runs_arguments *arguments = &((key_cutter *)cutter)->arguments;
    lf_scan_ends *turns = &arguments->turns;
    int64_t sheets = count_sheets(arguments);
    if (sheets > INT32_MAX - LF_MOST_SHEETS)
        return LF_FAIL(LF_ERROR_ARGUMENT, "there are %" PRId64 " keys, and a GPU takes under 2^41",
                       arguments->input.items);
    size_t board_bytes = size_blocks(context->processor, sheets, arguments);
    size_t offset_bytes = (size_t)lf_round_up((segments->count + 1) * segments->stride, 8);
    size_t theirs = needs.zeroed_bytes + needs.other_bytes;
    needs.other_bytes += board_bytes + offset_bytes;
    LF_TRY(lf_partition_prepare(context, segments, sheets * LF_SHEET, needs, partition, memory));
    char *board = (char *)*memory + theirs;
    lf_scratch_header *header = (lf_scratch_header *)partition->arrivals;
    partition->segments.offsets = board + board_bytes;
    arguments->partition = *partition;
    arguments->per_share = lf_divisor_for((uint32_t)partition->span / LF_SHEET);
    turns->tickets = turns->blocks > 1 ? &header->tickets : nullptr;
    turns->board.words = turns->alternating ? header->slots[0] : (uint64_t *)board;
    turns->board.fault = partition->fault;
    if (board_bytes > 0)
        LF_TRY(lf_zero(context, board, board_bytes));
    return lf_launch(context, &module, LF_KEYED_RUNS,
                     (lf_grid){turns->blocks, LF_BLOCK, sizeof(lf_runs_shared)}, arguments,
                     sizeof *arguments);
}

static key_cutter cutter_for(const lf_keyed_input *input) {
    key_cutter self = {{cut}, {.input = *input}};
    /* Such a format has one zero and one NaN. */
    self.arguments.input.order.floating &= !input->order.nan_for_minus_zero;
    return self;
}

static lf_segments room_for(int64_t runs, int64_t items) {
    bool wide = items > INT32_MAX;
    return (lf_segments){
        .stride = wide ? 8 : 4, .count = LF_MINIMUM(runs, items), .items = items, .wide = wide};
}

lf_status lf_reduce_by_key_gpu(lf_context *context, const lf_keyed_reduction *keyed) {
    if (lf_reduces_plain_sums(keyed))
        return lf_reduce_plain_sums(context, keyed);
    const lf_keyed_input *input = &keyed->input;
    key_cutter keys = cutter_for(input);
    keys.arguments.unique = keyed->unique;
    keys.arguments.run_count = keyed->run_count;
    keys.arguments.run_count_size = keyed->run_count_size;
    int64_t stride = keyed->output.stride;
    lf_reduce_plan plan = {
        .rule = keyed->rule,
        .variant = keyed->variant,
        .input = input->values.data,
        .input_low = input->values_low,
        .input_high = input->values_high,
        .outputs = {keyed->output.data, keyed->output.data},
        .kept = {1, {{keyed->capacity, {0, stride, stride}}}},
        .reduced = {1, {{input->items, {input->values.stride, [LF_FLAGS] = input->valid.stride}}}},
        .segments = room_for(keyed->capacity, input->items)};
    if (plan.segments.count == 0)
        return cut(&keys.cutter, context, &plan.segments, (lf_partition_needs){1, LF_TILE_LEVELS},
                   &(lf_partition){}, &(void *){});
    return input->valid.data ? lf_reduce_valid_segments(context, &plan, &input->valid, &keys.cutter)
                             : lf_reduce_gpu_segments(context, &plan, &keys.cutter);
}

static lf_status scan_values(lf_context *context, const lf_keyed_scan *keyed, lf_column values) {
    const lf_keyed_input *input = &keyed->input;
    key_cutter keys = cutter_for(input);
    keys.arguments.reverse = keyed->reverse;
    lf_segments runs = room_for(input->items, input->items);
    if (input->items == 0)
        return cut(&keys.cutter, context, &runs, (lf_partition_needs){1, LF_SEGMENT_LEVELS},
                   &(lf_partition){}, &(void *){});
    int64_t last = input->items - 1, reach = last * values.stride;
    int64_t start = keyed->reverse ? last : 0, sign = keyed->reverse ? -1 : 1;
    lf_scan_plan plan = {
        .rule = keyed->rule,
        .variant = keyed->variant,
        .input = values.data + start * values.stride,
        .input_low = values.data + LF_MINIMUM(reach, 0),
        .input_high = values.data + LF_MAXIMUM(reach, 0) + lf_item_size(keyed->rule.reading.type),
        .output = keyed->output.data + start * keyed->output.stride,
        .along = {input->items, {sign * values.stride, sign * keyed->output.stride}},
        .line_count = 1,
        .segments = runs};
    return lf_scan_gpu_segments(context, &plan, &keys.cutter);
}

static lf_status scan_filled(lf_context *context, const lf_keyed_scan *keyed, lf_column filled) {
    lf_fill_arguments arguments = {keyed->input, filled, keyed->filler,
                                   lf_item_size(keyed->rule.reading.type)};
    lf_grid grid = {lf_divide_up(keyed->input.items, LF_BLOCK * LF_FILLED_AT_ONCE), LF_BLOCK};
    LF_TRY(lf_launch(context, &module, LF_KEYED_FILL, grid, &arguments, sizeof arguments));
    return scan_values(context, keyed, filled);
}

/* Values with nulls are first copied: to the output, if its items are as wide. */
lf_status lf_scan_by_key_gpu(lf_context *context, const lf_keyed_scan *keyed) {
    uint32_t size = lf_item_size(keyed->rule.reading.type);
    if (lf_scans_plain_sums(keyed))
        return lf_scan_plain_sums(context, keyed);
    if (!keyed->input.valid.data)
        return scan_values(context, keyed, keyed->input.values);
    if (size == lf_item_size(keyed->rule.output))
        return scan_filled(context, keyed, keyed->output);
    lf_held_scratch held;
    LF_TRY(lf_scratch_hold(context, (size_t)keyed->input.items * size, &held));
    lf_status status = scan_filled(context, keyed, (lf_column){held.memory, size});
    lf_scratch_let_go(context, &held);
    return status;
}
