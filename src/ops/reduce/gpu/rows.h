/* Reduces long contiguous rows in one launch, straight from global memory to registers.
 *
 * A block takes a power of two of tiles, which is a subtree, and its warps take a tile at a time:
 *
 *     item     0..3  4..7  ...  124..127  128..131  ...  1020..1023
 *     lane       0     1           31         0              31
 *
 * The last block of a row to arrive merges the blocks' states, so nothing waits. */
#pragma once

#include "ops/reduce/gpu/merge.h"
#include "ops/reduce/gpu/widen.h"

LF_DEVICE void load_whole_tile(lf_type type, const char *tile, lane *items) {
    const char *first = tile + warp_lane() * LF_ROW_VECTOR * lf_item_size(type);
    LF_UNROLL
    for (uint32_t slot = 0; slot < LF_MOST_SLOTS; slot += LF_ROW_VECTOR)
        load_vector(type, LF_ROW_VECTOR, first + slot * LF_WARP * lf_item_size(type), &items[slot]);
}

/* For a tile that is short, or not aligned. Slots past the end repeat the last item. */
LF_DEVICE const char *find_slot(const char *tile, uint32_t length, int32_t size, int32_t slot) {
    int32_t first = (int32_t)warp_lane() * LF_ROW_VECTOR,
            last = ((int32_t)length - 1 - first) * size;
    int32_t position = slot / LF_ROW_VECTOR * LF_ROW_VECTOR * LF_WARP + slot % LF_ROW_VECTOR;
    return tile + first * size + LF_MINIMUM(position * size, last);
}

LF_DEVICE void load_any_tile(lf_type type, const char *tile, uint32_t length, lane *items) {
    LF_UNROLL
    for (int32_t slot = 0; slot < LF_MOST_SLOTS; slot++)
        items[slot] = lane_load(type, find_slot(tile, length, (int32_t)lf_item_size(type), slot));
}

LF_DEVICE bool is_whole(const char *tile, uint32_t length, uint32_t size) {
    return length == LF_TILE && ((uint32_t)phase_of(tile) & (LF_ROW_VECTOR * size - 1)) == 0;
}

LF_DEVICE void load_fp8_tile(lf_widening format, const char *tile, uint32_t length, lane *items) {
    enum { WORDS = LF_MOST_SLOTS / LF_ROW_VECTOR };
    uint32_t words[WORDS] = {};
    if (is_whole(tile, length, 1)) {
        LF_UNROLL
        for (size_t i = 0; i < WORDS; i++)
            words[i] = ((const uint32_t *)tile + warp_lane())[i * LF_WARP];
    } else {
        LF_UNROLL
        for (int32_t slot = 0; slot < LF_MOST_SLOTS; slot++)
            words[slot / 4] |= (uint32_t)(uint8_t)*find_slot(tile, length, 1, slot) << slot % 4 * 8;
    }
    widen_slots(format, words, items);
}

LF_DEVICE state row_tile_state(const lf_reduce_ends *ends, const char *tile, uint32_t length) {
    const lf_reduce_rule *rule = &ends->rule;
    team self = team_in_warp(LF_MOST_SLOTS, (uint32_t)lf_log2_up(LF_WARP));
    self.vectors = true;
    lf_type type = rule->reading.type;
    lane items[LF_MOST_SLOTS];
    if (__builtin_expect(widens(ends), false))
        load_fp8_tile(ends->widening, tile, length, items);
    else if (is_whole(tile, length, lf_item_size(type)))
        WITH_TYPE(type, load_whole_tile, tile, items);
    else
        WITH_TYPE(type, load_any_tile, tile, length, items);
    prepare_items(rule->reading, LF_MOST_SLOTS, items);
    return tile_state(rule, &self, items, length);
}

/* Leaves a state for each of the block's tiles in `found`, and returns how many. */
LF_DEVICE int32_t reduce_tiles(const lf_reduce_rows_arguments *arguments, const char *row,
                               uint32_t part, state *found) {
    const lf_reduce_ends *ends = &arguments->ends;
    uint32_t size = input_size(ends);
    int64_t first = (int64_t)part * arguments->span * LF_TILE;
    uint32_t items = (uint32_t)LF_MINIMUM(ends->items - first, arguments->span * LF_TILE);
    const char *input = row + first * size;
    LF_ROLLED
    for (uint32_t at = warp_index() * LF_TILE; at < items; at += LF_WARPS * LF_TILE) {
        state tile = row_tile_state(ends, input + at * size, LF_MINIMUM(items - at, LF_TILE));
        if (warp_lane() == 0)
            found[at / LF_TILE] = state_at(first + at, 1, tile);
    }
    return (int32_t)((items + LF_TILE - 1) / LF_TILE);
}

/* Leaves a state for each LF_MERGE of the row's blocks in `found`, and returns how many. */
LF_DEVICE int32_t merge_parts(const lf_reduce_rule *rule, const state *parts, int32_t count,
                              state *found) {
    LF_ROLLED
    for (int32_t first = (int32_t)warp_index() * LF_MERGE; first < count;
         first += LF_WARPS * LF_MERGE) {
        int32_t length = LF_MINIMUM(count - first, LF_MERGE);
        state merged = merge_states(rule, parts + first, 1, length, levels_for(length));
        if (warp_lane() == 0)
            found[first / LF_MERGE] = merged;
    }
    return (count + LF_MERGE - 1) / LF_MERGE;
}

LF_KERNEL(reduce_rows, LF_BLOCK, lf_reduce_rows_arguments) {
    const lf_reduce_ends *ends = &arguments.ends;
    uint32_t parts = arguments.parts.value, row = lf_divide(lf_block_index(), &arguments.parts);
    lf_offsets at = lf_axes_locate(&arguments.kept, row);
    bool *is_last = (bool *)shared_at(0);
    state *found = (state *)shared_at(LF_CHUNK), *states = (state *)ends->states, total = {};

    lf_await_earlier_kernels();
    int32_t count = reduce_tiles(&arguments, ends->input + at.of[LF_INPUT],
                                 lf_block_index() - row * parts, found);
    /* Once for the block's tiles, and in the last block once more for the row's parts. */
    LF_ROLLED
    for (bool whole_row = parts == 1;; whole_row = true) {
        lf_block_barrier();
        if (warp_index() == 0)
            total = merge_states(&ends->rule, found, 1, count, levels_for(count));
        if (whole_row)
            break;
        if (lf_thread_index() == 0) {
            states[lf_block_index()] = total;
            *is_last = lf_device_arrive(&arguments.arrivals[row]) == parts - 1;
            if (*is_last)
                arguments.arrivals[row] = 0;
        }
        lf_block_barrier();
        if (!*is_last)
            return;
        count = merge_parts(&ends->rule, states + (size_t)row * parts, (int32_t)parts, found);
    }
    if (lf_thread_index() == 0)
        finish(ends, total, ends->items, at.of[LF_OUTPUT], at.of[LF_SECOND_OUTPUT]);
}
