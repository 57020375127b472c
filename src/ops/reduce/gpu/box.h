/* Reduces any axes of any layout. A block stages a box (see ops/common/gpu/box.h), and teams take
 * its tiles, a round at a time. A team is 1 to 32 lanes of a warp or, where those would crowd into
 * few banks, the same 1 to 4 lanes of every warp:
 *
 *                  in a warp, T = 4             spread, T = 16
 *     warp 0       a0 a1 a2 a3 b0 b1 b2 b3      a0 a1 b0 b1 c0 c1 d0 d1
 *     warp 1       c0 c1 c2 c3 d0 d1 d2 d3      a2 a3 b2 b3 c2 c3 d2 d3
 *
 * An output of one tile is finished here. The tiles of longer ones go to the merge kernel. */
#pragma once

#include "ops/reduce/gpu/tile.h"
#include "ops/reduce/gpu/widen.h"

typedef int32_t offset_group __attribute__((vector_size(LF_CHUNK)));
enum { GROUP = sizeof(offset_group) / sizeof(int32_t) };

/* Lists the offset of every slot of a team, in groups that a thread reads at once. */
LF_DEVICE void write_table(const lf_reduce_box_arguments *arguments) {
    uint32_t levels = arguments->levels;
    int32_t *table = (int32_t *)shared_at(arguments->table);
    LF_ROLLED
    for (uint32_t position = lf_thread_index(); position < arguments->slots << levels;
         position += LF_BLOCK) {
        uint32_t slot = position >> levels, rank = position - (slot << levels);
        uint32_t clamped = LF_MINIMUM(position, arguments->length - 1);
        table[((slot / GROUP << levels) + rank) * GROUP + slot % GROUP] =
            lf_walk_to(&arguments->box, &arguments->tile, clamped, 0).shared[0];
    }
}

LF_DEVICE void find_slots(const lf_reduce_box_arguments *arguments, const team *self, bool plain,
                          int32_t start, int32_t *offsets) {
    if (plain || arguments->table == 0) {
        start += (int32_t)self->rank * arguments->step;
        LF_UNROLL
        for (int i = 0; i < self->slots; i++)
            offsets[i] = start + arguments->slot_offsets[i];
        return;
    }
    LF_KEEP_BRANCH(0);
    const offset_group *table = (const offset_group *)shared_at(arguments->table) + self->rank;
    LF_UNROLL
    for (int i = 0; i < self->slots; i += GROUP) {
        offset_group group = table[i / GROUP << self->levels];
        LF_UNROLL
        for (int j = 0; j < GROUP; j++)
            offsets[i + j] = start + group[j];
    }
}

/* Turns a position in a tile into an index from the tile's first. */
LF_DEVICE state state_indexed([[maybe_unused]] const lf_reduce_box_arguments *arguments,
                              state tile) {
#if LOCATES
    if (tile.index != NO_INDEX)
        tile.index = lf_walk_to(&arguments->box, &arguments->tile, (uint32_t)tile.index, 0)
                         .offsets[LF_INDEX];
#endif
    return tile;
}

LF_DEVICE void deliver(const lf_reduce_ends *ends, state tile, int64_t first, int64_t second) {
    __builtin_assume(ends->items > 0);
    if (!ends->states) {
        finish(ends, tile, ends->items, first, second);
        return;
    }
    LF_KEEP_BRANCH(0);
    ((state *)ends->states)[first] = state_at(ends->first_index + second, 1, tile);
}

/* A box in shared memory. */
typedef struct staged_box {
    lf_place corner;
    int32_t origin;
} staged_box;

LF_DEVICE staged_box stage_box(const lf_reduce_box_arguments *arguments) {
    const lf_reduce_ends *ends = &arguments->ends;
    const lf_box *box = &arguments->box;
    lf_place corner = lf_walk_to(box, &box->grid, lf_block_index(), 0);
    const char *input = ends->input + corner.offsets[LF_INPUT];
    lf_await_earlier_kernels();
    load_box(box, input, corner.edges, (bounds){ends->input_low, ends->input_high});
    if (arguments->table != 0)
        write_table(arguments);
    wait_for_stage();
    int32_t origin = stage_origin(&box->stages[LF_INPUT], input);
    if (widens(ends))
        origin =
            widen_stage(ends->widening, arguments->stage_start, arguments->stage_bytes, origin);
    return (staged_box){corner, origin};
}

/* Reduces one tile. A short last one may lie at the very end of the stage. */
LF_DEVICE state box_tile_state(const lf_reduce_box_arguments *arguments, const lf_reduce_rule *rule,
                               team *self, bool plain, int32_t start, bool last) {
    int32_t offsets[LF_MOST_SLOTS];
    lane items[LF_MOST_SLOTS];
    find_slots(arguments, self, plain, start, offsets);
    if (last) {
        LF_KEEP_BRANCH(0);
        uint32_t present = slots_within(self, arguments->last_length);
        LF_UNROLL
        for (int i = 0; i < self->slots; i++)
            offsets[i] = present >> i & 1 ? offsets[i] : start;
    }
    gather_items(rule->reading, self->slots, offsets, items);
    return state_indexed(arguments, tile_state(rule, self, items,
                                               last ? arguments->last_length : arguments->length));
}

/* With short tiles, looking at the options would take most of the time. So the commonest choice has
 * `plain` loops of its own: a thread a tile, even steps, and no scale or ignored NaN. */
LF_DEVICE void reduce_tiles_of_box(const lf_reduce_box_arguments *arguments, staged_box staged,
                                   int slots, bool plain) {
    const lf_box *box = &arguments->box;
    lf_reduce_ends ends = arguments->ends;
    if (plain) {
        ends.rule.scaled = ends.rule.ignore_nan = false;
        ends.states = nullptr;
    }
    bool spread = !plain && slots >= LF_SPREAD_SLOTS && arguments->spread;
    uint32_t across = spread ? (uint32_t)lf_log2_up(LF_WARPS) : 0;
    team self = team_in_warp(slots, plain ? 0 : arguments->levels - across);
    self.spread = spread;
    self.levels += across;
    self.rank += spread ? warp_index() << self.lane_levels : 0;
    self.box = box;
    self.order = &arguments->tile;
    self.permuted = arguments->permuted;

    /* Teams past the end repeat the last job, since shuffles need every lane. */
    lf_place corner = staged.corner;
    uint32_t jobs = box->job_count[corner.edges], in_warp = LF_WARP >> self.lane_levels;
    LF_ROLLED
    for (uint32_t first = spread ? 0 : warp_index() * in_warp; first < jobs;
         first += in_warp * LF_WARPS >> across) {
        uint32_t job = first + (warp_lane() >> self.lane_levels);
        lf_place place = lf_walk_to(box, &box->jobs, LF_MINIMUM(job, jobs - 1), corner.edges);
        bool last =
            !plain && slots > LF_MOST_SLOTS / 2 && corner.tile + place.tile == arguments->last_tile;
        state tile = box_tile_state(arguments, &ends.rule, &self, plain,
                                    staged.origin + place.shared[0], last);
        if (self.rank == 0 && job < jobs && place.inside)
            deliver(&ends, tile, corner.offsets[LF_OUTPUT] + place.offsets[LF_OUTPUT],
                    corner.offsets[LF_SECOND_OUTPUT] + place.offsets[LF_SECOND_OUTPUT]);
    }
}

/* Runs the loop for `slots` if it is the one asked for. */
LF_DEVICE bool offer(const lf_reduce_box_arguments *arguments, staged_box staged, int slots,
                     bool plain) {
    if (arguments->slots != (uint32_t)slots || arguments->plain != plain)
        return false;
    reduce_tiles_of_box(arguments, staged, slots, plain);
    return true;
}

/* Two kernels, since fewer slots need fewer registers. boxes.c lists the same loops. */
LF_KERNEL(reduce_box_small, LF_BLOCK, lf_reduce_box_arguments) {
    staged_box staged = stage_box(&arguments);
    (void)(offer(&arguments, staged, 4, true) || offer(&arguments, staged, 8, true) ||
           offer(&arguments, staged, 12, true) || offer(&arguments, staged, 16, true) ||
           offer(&arguments, staged, 8, false) || offer(&arguments, staged, 16, false));
}

LF_KERNEL(reduce_box_large, LF_BLOCK, lf_reduce_box_arguments) {
    staged_box staged = stage_box(&arguments);
    (void)(offer(&arguments, staged, 32, false) || offer(&arguments, staged, 24, false) ||
           offer(&arguments, staged, 24, true));
}
