#include "ops/keyed/gpu/sums/launch.h"

#include "core/error.h"
#include "core/type.h"
#include "ops/common/gpu/header.h"
#include "ops/keyed/gpu/sums/arguments.h"

static const char *const kernel_names[] = {
    [LF_SUMS_REDUCE] = "sum_by_key",
    [LF_SUMS_SCAN] = "scan_sum_by_key",
};

static lf_module modules[LF_LANE_COUNT] = {
    [LF_LANE_u32] = {"keyed_sums_sum_u32", kernel_names},
    [LF_LANE_f32] = {"keyed_sums_sum_f32", kernel_names},
};

enum {
    LANE_BYTES = 4,
    BLOCK_ITEMS = LF_WARPS * LF_SHEET,
    MOST_ITEMS = INT32_MAX - 2 * BLOCK_ITEMS
};

static bool is_plain(const lf_keyed_input *input, lf_variant variant, lf_reading reading,
                     lf_type output_type, lf_column output) {
    uint32_t size = lf_item_size(reading.type), key_size = input->key_size;
    bool lanes = size == LANE_BYTES && lf_item_size(output_type) == size &&
                 lf_is_float(output_type) == lf_is_float(reading.type) &&
                 (variant.lane == LF_LANE_u32 || variant.lane == LF_LANE_f32);
    bool keys = key_size >= 4 && !input->order.floating && input->keys.stride == key_size &&
                (uintptr_t)input->keys.data % LF_CHUNK == 0;
    return variant.accumulator == LF_CLASS_sum && !reading.absolute && lanes && keys &&
           input->values.stride == size && (uintptr_t)input->values.data % LF_CHUNK == 0 &&
           output.stride == size && !input->valid.data && input->items <= MOST_ITEMS;
}

bool lf_reduces_plain_sums(const lf_keyed_reduction *keyed) {
    const lf_reduce_rule *rule = &keyed->rule;
    return is_plain(&keyed->input, keyed->variant, rule->reading, rule->results[0].type,
                    keyed->output) &&
           !rule->ignore_nan &&
           (!keyed->unique.data || keyed->unique.stride == keyed->input.key_size);
}

bool lf_scans_plain_sums(const lf_keyed_scan *keyed) {
    return is_plain(&keyed->input, keyed->variant, keyed->rule.reading, keyed->rule.output,
                    keyed->output) &&
           !keyed->reverse;
}

static lf_status launch(lf_context *context, lf_lane lane, lf_sums_kernel kernel,
                        lf_sums_arguments *arguments) {
    const lf_keyed_input *input = &arguments->runs.input;
    lf_scan_ends *turns = &arguments->runs.turns;
    int32_t units = context->processor->info.units;
    int64_t blocks = lf_divide_up(input->items, BLOCK_ITEMS);
    turns->blocks = (uint32_t)blocks;
    turns->ahead = (uint32_t)units * LF_AHEAD_BYTES / (LANE_BYTES + input->key_size);
    turns->board.slots = blocks - 1;
    arguments->tiles_on_board = LF_TALLY_WORDS * lf_board_words(blocks - 1, LF_WARP, LF_LANE_u32);
    int64_t words =
        arguments->tiles_on_board + lf_board_words(input->items / LF_SHEET, LF_WARP, lane);
    LF_TRY(lf_context_fault_word(context, &turns->board.fault));
    if (input->items > LF_SHEET) {
        turns->resident = blocks <= LF_MINIMUM(units, LF_RESIDENT_BLOCKS);
        turns->alternating = words <= LF_HEADER_SLOT_WORDS;
        size_t bytes = turns->alternating ? 0 : (size_t)words * sizeof(uint64_t);
        lf_scratch scratch;
        LF_TRY(lf_scratch_get(context, bytes, &scratch));
        lf_scratch_header *header = scratch.header;
        turns->tickets = &header->tickets;
        turns->board.words = turns->alternating ? header->slots[0] : scratch.body;
        if (bytes > 0)
            LF_TRY(lf_zero(context, scratch.body, bytes));
    }
    return lf_launch(context, &modules[lane], (int)kernel,
                     (lf_grid){blocks, LF_BLOCK, sizeof(lf_sums_shared)}, arguments,
                     sizeof *arguments);
}

lf_status lf_reduce_plain_sums(lf_context *context, const lf_keyed_reduction *keyed) {
    lf_sums_arguments arguments = {
        {.input = keyed->input,
         .partition.segments.count = LF_MINIMUM(keyed->capacity, keyed->input.items),
         .unique = keyed->unique,
         .run_count = keyed->run_count,
         .run_count_size = keyed->run_count_size},
        .reduction = keyed->rule,
        .output = keyed->output.data};
    return launch(context, keyed->variant.lane, LF_SUMS_REDUCE, &arguments);
}

lf_status lf_scan_plain_sums(lf_context *context, const lf_keyed_scan *keyed) {
    lf_sums_arguments arguments = {
        {.input = keyed->input, .partition.segments.count = keyed->input.items},
        .rule = keyed->rule,
        .output = keyed->output.data};
    return launch(context, keyed->variant.lane, LF_SUMS_SCAN, &arguments);
}
