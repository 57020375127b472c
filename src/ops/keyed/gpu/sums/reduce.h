/* Sums and means by key in one launch; see sheet.h. The tiles of a long run meet in the tree of
 * scan/gpu/look_back.h, which is also a reduction's. Its last tile gathers the whole. */
#pragma once

#include "ops/keyed/gpu/sums/turns.h"

#include "ops/reduce/accumulator.h"

enum { TEAM_SLOTS = 16 }; /* of a lane in a team */

/* Folds in halves the items that lie 2^levels apart from `rank` on. `slots` is constant. */
LF_DEVICE lane fold_stripe(const sheet *self, part items, int slots, int32_t rank,
                           uint32_t levels) {
    lane x[TEAM_SLOTS];
    LF_UNROLL
    for (int i = 0; i < slots; i++)
        x[i] = (self->values + items.start + rank)[i << levels];
    LF_UNROLL
    for (int i = 0; i < slots; i++)
        x[i] = i << levels < items.length - rank ? x[i] : lane_identity();
    LF_UNROLL
    for (int half = slots / 2; half > 0; half /= 2) {
        LF_UNROLL
        for (int i = 0; i < half; i++)
            x[i] += x[i + half];
    }
    return x[0];
}

LF_DEVICE lane fold_lanes(lane value, uint32_t levels) {
    LF_ROLLED
    for (uint32_t half = 1U << levels >> 1; half > 0; half /= 2)
        value += lane_across(value, half);
    return value;
}

LF_DEVICE lane fold_tile(const sheet *self, part tile) {
    enum { STRIPES = LF_SHEET / SLOTS / LF_WARP, LEVELS = WARP_LEVELS + 2 };
    lane x[STRIPES];
    LF_UNROLL
    for (int32_t i = 0; i < STRIPES; i++)
        x[i] = fold_stripe(self, tile, SLOTS, i * LF_WARP + (int32_t)sheet_lane(), LEVELS);
    return fold_lanes((x[0] + x[2]) + (x[1] + x[3]), WARP_LEVELS);
}

LF_DEVICE void store_sum(const sheet *self, int32_t run, lane sum, int32_t items) {
    const lf_reduce_rule *given = &self->arguments->reduction;
    lf_reduce_rule rule = {.reading.type = given->reading.type};
    state total = {};
    pass_absorb(0, &total, sum, 0);
    lane value = (lane)state_result(&rule, given->results[0].op, total, items);
    run += self->earlier_runs;
    if (run < (int32_t)self->arguments->runs.partition.segments.count)
        ((lane_bits *)self->arguments->output)[(uint32_t)run] = lane_encode(STAGED_TYPE, value);
}

/* `size` is constant. */
LF_DEVICE void copy_keys(const sheet *self, int32_t size) {
    const lf_runs_arguments *runs = &self->arguments->runs;
    const char *keys = runs->input.keys.data + (int64_t)self->first * size;
    char *unique = runs->unique.data + (int64_t)self->earlier_runs * size;
    int32_t count =
        LF_MINIMUM((int32_t)runs->partition.segments.count - self->earlier_runs, self->runs);
    LF_ROLLED
    for (int32_t run = (int32_t)sheet_lane(); run < count; run += LF_UNIQUE_AT_ONCE * LF_WARP) {
        uint64_t bits[LF_UNIQUE_AT_ONCE] = {};
        LF_UNROLL
        for (int32_t i = 0; i < LF_UNIQUE_AT_ONCE; i++)
            if (i * LF_WARP < count - run) /* any key of a run has the bits of its first */
                bits[i] =
                    lf_load_bits(keys + (ptrdiff_t)((self->ends + run)[i * LF_WARP + 1] - 1) * size,
                                 (uint32_t)size);
        LF_UNROLL
        for (int32_t i = 0; i < LF_UNIQUE_AT_ONCE; i++)
            if (i * LF_WARP < count - run)
                lf_store_bits(unique + ((ptrdiff_t)run + (ptrdiff_t)i * LF_WARP) * size,
                              (uint32_t)size, bits[i]);
    }
}

LF_DEVICE void reduce_runs(const sheet *self) {
    LF_ROLLED
    for (int32_t first = 0; first < self->runs; first += LF_WARP) {
        turns all = {run_at(self, first)};
        if (!lf_warp_any(all.own.length > SLOTS, LF_WARP)) {
            lane sum = lf_warp_any(all.own.length > BRIEF_SLOTS, LF_WARP)
                           ? fold_stripe(self, all.own, SLOTS, 0, 0)
                           : fold_stripe(self, all.own, BRIEF_SLOTS, 0, 0);
            if (all.own.length > 0)
                store_sum(self, all.own.run, sum, all.own.length);
            continue;
        }
        LF_ROLLED
        while (next_turn(self, TEAM_SLOTS, &all)) {
            int32_t rank = (int32_t)(sheet_lane() & ((1U << all.levels) - 1));
            lane sum = all.levels > WARP_LEVELS
                           ? fold_tile(self, all.team)
                           : fold_lanes(fold_stripe(self, all.team, TEAM_SLOTS, rank, all.levels),
                                        all.levels);
            if (all.team.length > 0 && rank == 0)
                store_sum(self, all.team.run, sum, all.team.length);
        }
    }
}

LF_KERNEL(sum_by_key, LF_BLOCK, lf_sums_arguments) {
    sheet self;
    if (!open_sheet(&arguments, &self))
        return;
    part inner = inner_tile(&self), last = last_tile(&self);
    lane total = 0;
    if (inner.length > 0) {
        total = fold_tile(&self, (part){inner.start, LF_SHEET});
        publish(post_of(&self, inner), 0, total);
    }
    if (arguments.runs.unique.data && arguments.runs.input.key_size == 4)
        copy_keys(&self, 4);
    else if (arguments.runs.unique.data)
        copy_keys(&self, 8);
    reduce_runs(&self);
    if (inner.length > 0)
        close_groups((lf_reading){}, post_of(&self, inner), total, nullptr);
    if (last.length == 0)
        return;
    post tile = post_of(&self, last);
    total = fold_tile(&self, last);
    LF_ROLLED
    for (uint32_t level = 0; tile.tile >> level * WARP_LEVELS != 0; level++) {
        uint32_t digit = digit_of(tile, level);
        lane entry = await_entries(tile, level, digit);
        entry = sheet_lane() < digit ? entry : sheet_lane() == digit ? total : lane_identity();
        total = team_climb((lf_reading){}, entry, WARP_LEVELS).total;
    }
    if (sheet_lane() == 0)
        store_sum(&self, 0, total, self.ends[1] - self.begin);
}
