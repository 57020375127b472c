/* Scans long contiguous lines. A block copies a tile to shared memory, where it can wait for the
 * tiles before it without holding registers, and writes its outputs straight to global memory.
 *
 * Each warp has a run of the tile, in rounds of one vector a lane:
 *
 *     item     0..3  4..7  ...  124..127   128..131  ...
 *     lane       0     1           31          0
 *     round      0     0            0          1
 *
 * Lane r keeps the total of round r, so one more warp scan gives every round's ends. */
#pragma once

#include "ops/scan/gpu/look_back.h"
#include "ops/scan/gpu/ticket.h"

enum {
    VECTOR = LF_CHUNK / sizeof(lane),
    ROUND = VECTOR * LF_WARP,
    BATCH = LF_LINE_BATCH * VECTOR,
};

static_assert(LF_CHUNK + (LF_WARPS + 1) * sizeof(lane) <= LF_LINE_PREAMBLE);

typedef struct line_tile {
    strip staged;
    char *output;
    int32_t length;
    int32_t first; /* this thread's first item */
    bool backwards;
    bool restaged; /* the output is not aligned, and goes out through the stage */
} line_tile;

/* The lowest item of the vector that starts `position` items along. */
LF_DEVICE int32_t vector_start(const line_tile *self, int32_t position) {
    return self->backwards ? -position - (VECTOR - 1) : position;
}

LF_DEVICE void reverse_vectors(const line_tile *self, lane *items) {
    if (!self->backwards)
        return;
    LF_KEEP_BRANCH(0);
    LF_UNROLL
    for (int i = 0; i < BATCH; i++)
        if (i % VECTOR < VECTOR / 2) {
            lane low = items[i];
            items[i] = items[i ^ (VECTOR - 1)];
            items[i ^ (VECTOR - 1)] = low;
        }
}

LF_DEVICE void read_typed(lf_type type, const line_tile *self, int32_t position, lane *items) {
    uint32_t size = lf_item_size(type);
    int32_t first = self->staged.origin + vector_start(self, position) * (int32_t)size;
    int32_t step = ROUND * self->staged.step;
    bool aligned = (uint32_t)first % (VECTOR * size) == 0;
    if (aligned) {
        LF_UNROLL
        for (int round = 0; round < LF_LINE_BATCH; round++)
            load_vector(type, VECTOR, shared_at(first + round * step), &items[round * VECTOR]);
        return;
    }
    LF_UNROLL
    for (int i = 0; i < BATCH; i++)
        items[i] =
            lane_load(type, shared_at(first + i / VECTOR * step + i % VECTOR * (int32_t)size));
}

LF_DEVICE void read_batch(lf_reading reading, const line_tile *self, uint32_t round, lane *items) {
    WITH_TYPE(reading.type, read_typed, self, self->first + (int32_t)round * ROUND, items);
    reverse_vectors(self, items);
    prepare_items(reading, BATCH, items);
}

LF_DEVICE void write_typed(lf_type type, const line_tile *self, int32_t position,
                           const lane *items) {
    uint32_t size = lf_item_size(type);
    char *first = self->output + vector_start(self, position) * (int32_t)size;
    int32_t step = (self->backwards ? -ROUND : ROUND) * (int32_t)size;
    if (!self->restaged && (uintptr_t)first % (VECTOR * size) == 0 &&
        position + (LF_LINE_BATCH - 1) * ROUND + VECTOR <= self->length) {
        LF_UNROLL
        for (int round = 0; round < LF_LINE_BATCH; round++)
            store_vector(type, VECTOR, first + round * step, &items[round * VECTOR]);
        return;
    }
    if (self->restaged)
        first = shared_at(self->staged.origin + vector_start(self, position) * (int32_t)size);
    LF_UNROLL
    for (int i = 0; i < BATCH; i++)
        if (position + i / VECTOR * ROUND + (i % VECTOR ^ (self->backwards ? VECTOR - 1 : 0)) <
            self->length)
            lf_store_bits(first + i / VECTOR * step + i % VECTOR * (int32_t)size, size,
                          lane_encode(type, items[i]));
}

/* In lane r, the total of round r. */
LF_DEVICE lane round_totals(lf_reading reading, const line_tile *self, uint32_t rounds) {
    lane own = lane_identity();
    LF_ROLLED
    for (uint32_t round = 0; round < rounds; round += LF_LINE_BATCH) {
        lane items[BATCH], totals[LF_LINE_BATCH];
        read_batch(reading, self, round, items);
        LF_UNROLL
        for (int i = 0; i < LF_LINE_BATCH; i++)
            totals[i] = thread_climb(reading, &items[i * VECTOR], VECTOR);
        /* The first levels also leave lane i % LF_LINE_BATCH with the one round i. */
        LF_UNROLL
        for (uint32_t bit = 1, left = LF_LINE_BATCH / 2; left > 0; bit *= 2, left /= 2) {
            bool upper = warp_lane() & bit;
            LF_UNROLL
            for (uint32_t i = 0; i < left; i++) {
                lane low = totals[2 * i], high = totals[2 * i + 1];
                totals[i] =
                    lane_combine(reading, upper ? high : low, lane_across(upper ? low : high, bit));
            }
        }
        LF_UNROLL
        for (uint32_t bit = LF_LINE_BATCH; bit < LF_WARP; bit *= 2)
            totals[0] = lane_combine(reading, totals[0], lane_across(totals[0], bit));
        own = warp_lane() - round < LF_LINE_BATCH ? totals[0] : own;
    }
    return own;
}

/* Lane r has the ends of round r. */
LF_DEVICE void write_rounds(const lf_scan_rule *rule, const line_tile *self, uint32_t rounds,
                            span ends) {
    LF_ROLLED
    for (uint32_t round = 0; round < rounds; round += LF_LINE_BATCH) {
        lane items[BATCH];

        read_batch(rule->reading, self, round, items);
        lane before = lane_from(ends.before, round);
        LF_UNROLL
        for (uint32_t i = 0; i < LF_LINE_BATCH; i++) {
            lane *vector = &items[i * VECTOR], after = lane_from(ends.after, round + i);
            climb trees =
                team_climb(rule->reading, thread_climb(rule->reading, vector, VECTOR), WARP_LEVELS);
            span own = team_descend(rule->reading, &trees, (span){before, after}, WARP_LEVELS,
                                    LF_WARP - 1);
            thread_descend(rule->reading, vector, VECTOR, own, rule->exclusive);
            before = after;
        }
        reverse_vectors(self, items);
        restore_prefixes(rule->reading, BATCH, items);
        WITH_OUTPUT_TYPE(rule->output, write_typed, self, self->first + (int32_t)round * ROUND,
                         items);
    }
}

/* The first warp turns the warps' totals into the prefixes at their starts, and one more. */
LF_DEVICE void scan_warps(const lf_scan_ends *ends, post tile, lane *totals) {
    lf_reading reading = ends->rule.reading;
    uint32_t levels = (uint32_t)lf_log2_up(LF_WARPS);
    climb trees = team_climb(reading, totals[team_rank(levels)], levels);
    span whole = span_from_start(&ends->rule, trees.total);
    if (ends->tickets) {
        publish(tile, 0, trees.total);
        whole = close_and_look_back(&ends->rule, tile, trees.total);
    }
    lane before = team_prefix(reading, &trees, whole.before, levels);
    lf_warp_barrier(LF_WARP);
    if (warp_lane() <= LF_WARPS)
        totals[warp_lane()] = warp_lane() == LF_WARPS ? whole.after : before;
}

LF_KERNEL(scan_lines, LF_BLOCK, lf_scan_lines_arguments) {
    const lf_scan_ends *ends = &arguments.ends;
    lf_reading reading = ends->rule.reading;
    post tile = {.real = true, .radix = LF_WARP};
    ticket mine = take_ticket(ends);
    uint32_t line = lf_divide(mine.block, &arguments.tiles);
    tile.first_slot = (uint64_t)line * (arguments.tiles.value - 1);
    tile.tile = mine.block - line * arguments.tiles.value;
    tile.followed = tile.tile < arguments.tiles.value - 1;

    /* Stage the tile. */
    uint32_t rounds = arguments.rounds, size = lf_item_size(reading.type);
    int32_t capacity = (int32_t)rounds * ROUND * LF_WARPS, direction = arguments.backwards ? -1 : 1;
    int64_t first = (int64_t)tile.tile * capacity, stride = direction * (int64_t)size;
    lf_offsets at = lf_axes_locate(&arguments.lines, line);
    char *input = (char *)ends->input + at.of[LF_INPUT] + first * stride;
    line_tile self = {.staged = strip_for(LF_LINE_PREAMBLE, capacity, input, stride, size),
                      .output = ends->output + at.of[LF_OUTPUT] +
                                first * direction * lf_item_size(ends->rule.output),
                      .length = (int32_t)LF_MINIMUM(ends->length - first, capacity),
                      .first = (int32_t)(warp_index() * rounds * ROUND + warp_lane() * VECTOR),
                      .backwards = arguments.backwards,
                      .restaged = arguments.restaged};
    stretch items = {input, self.staged.step, self.length, size};
    start_block(ends, &mine);
    load_strip(self.staged, items, (bounds){ends->input_low, ends->input_high});
    prefetch_after(items, ends->ahead, ends->length - first);
    tile.board = await_stage_and_board(ends, mine);

    /* Climb to the tile's total, look back, and descend. */
    lane *totals = (lane *)shared_at(LF_CHUNK);
    climb trees = team_climb(reading, round_totals(reading, &self, rounds), WARP_LEVELS);
    if (warp_lane() == 0)
        totals[warp_index()] = trees.total;
    lf_block_barrier();
    if (warp_index() == 0)
        scan_warps(ends, tile, totals);
    lf_block_barrier();
    span warp = {totals[warp_index()], totals[warp_index() + 1]};
    if ((int32_t)(warp_index() * rounds * ROUND) < self.length)
        write_rounds(&ends->rule, &self, rounds,
                     team_descend(reading, &trees, warp, WARP_LEVELS, rounds - 1));
    if (!self.restaged)
        return;
    lf_block_barrier();
    items.first = self.output;
    store_strip(self.staged, items);
}
