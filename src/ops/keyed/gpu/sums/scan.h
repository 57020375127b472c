/* Running sums by key in one launch; see sheet.h. A warp scans its tiles where they are staged, a
 * long one as four pieces, and then copies them out. */
#pragma once

#include "ops/keyed/gpu/sums/turns.h"

#include "ops/scan/gpu/piece.h"

/* With constants for all that is known. */
LF_DEVICE lf_scan_rule rule_of(const sheet *self) {
    const lf_scan_rule *given = &self->arguments->rule;
    return (lf_scan_rule){{STAGED_TYPE}, given->initial, STAGED_TYPE, given->exclusive};
}

LF_DEVICE scan_piece piece_of(const sheet *self, part items, int slots, uint32_t levels,
                              bool swizzled) {
    enum { SWIZZLE_SHIFT = 2 }; /* four threads' items of four bytes span the banks */
    lf_scan_rule rule = rule_of(self);
    strip staged = {(int32_t)((char *)self->values - shared_at(0)) + items.start * LANE_BYTES,
                    LANE_BYTES};
    return (scan_piece){staged,
                        staged,
                        items.length,
                        offsetof(lf_sums_shared, spare),
                        prefix_initial(&rule),
                        true,
                        levels,
                        swizzled ? SWIZZLE_SHIFT : WARP_LEVELS,
                        slots};
}

LF_DEVICE scan_piece long_piece(const sheet *self, part tile, int32_t index) {
    int32_t skipped = index * LF_SHORT_SEGMENT;
    return piece_of(self, (part){tile.start + skipped, tile.length - skipped}, SLOTS, WARP_LEVELS,
                    true);
}

/* The trees of a tile's pieces; see thread_climb. */
typedef struct pieces {
    lane trees[LF_LONG_PIECES];
} pieces;

LF_DEVICE pieces climb_tile(const sheet *self, part tile) {
    pieces found = {};
    LF_ROLLED
    for (int32_t i = 0; i < LF_LONG_PIECES; i++) {
        LF_UNROLL
        for (int next = 1; next < LF_LONG_PIECES; next++)
            found.trees[next - 1] = found.trees[next];
        if (i * LF_SHORT_SEGMENT < tile.length)
            found.trees[LF_LONG_PIECES - 1] =
                piece_total(rule_of(self).reading, long_piece(self, tile, i));
    }
    thread_climb(rule_of(self).reading, found.trees, LF_LONG_PIECES);
    return found;
}

LF_DEVICE void write_tile(const sheet *self, part tile, pieces afters, span ends) {
    lf_scan_rule rule = rule_of(self);
    thread_descend(rule.reading, afters.trees, LF_LONG_PIECES, ends, false);
    LF_ROLLED
    for (int32_t i = 0; i * LF_SHORT_SEGMENT < tile.length; i++) {
        write_piece(&rule, long_piece(self, tile, i), true, (span){ends.before, afters.trees[0]});
        ends.before = afters.trees[0];
        LF_UNROLL
        for (int next = 1; next < LF_LONG_PIECES; next++)
            afters.trees[next - 1] = afters.trees[next];
    }
}

/* Leaves the runs that need a whole tile's turn: lane `*count` keeps the next. */
LF_DEVICE void scan_runs(const sheet *self, part *kept, uint32_t *count) {
    lf_scan_rule rule = rule_of(self);
    LF_ROLLED
    for (int32_t first = 0; first < self->runs; first += LF_WARP) {
        turns all = {run_at(self, first)};
        if (!lf_warp_any(all.own.length > BRIEF_SLOTS, LF_WARP)) {
            write_piece(&rule, piece_of(self, all.own, BRIEF_SLOTS, 0, false), false, (span){});
            continue;
        }
        if (!lf_warp_any(all.own.length > SLOTS, LF_WARP)) {
            write_piece(&rule, piece_of(self, all.own, SLOTS, 0, false), false, (span){});
            continue;
        }
        LF_ROLLED
        while (next_turn(self, SLOTS, &all)) {
            if (all.levels <= WARP_LEVELS)
                write_piece(&rule, piece_of(self, all.team, SLOTS, all.levels, false), false,
                            (span){});
            else if (sheet_lane() == (*count)++)
                *kept = all.team;
        }
    }
}

LF_KERNEL(scan_sum_by_key, LF_BLOCK, lf_sums_arguments) {
    enum { INNER, LAST, WHOLE_RUNS };
    sheet self;
    if (!open_sheet(&arguments, &self))
        return;
    lf_scan_rule rule = rule_of(&self);
    part kept = sheet_lane() == INNER ? inner_tile(&self) : last_tile(&self);
    uint32_t count = WHOLE_RUNS;
    scan_runs(&self, &kept, &count);

    /* The inner tile publishes before anything waits. */
    LF_ROLLED
    for (uint32_t turn = INNER; turn < count; turn++) {
        part tile = kept;
        lf_warp_shuffle(&tile, sizeof tile, turn, LF_WARP);
        if (tile.length == 0)
            continue;
        pieces found = climb_tile(&self, tile);
        lane total = found.trees[LF_LONG_PIECES - 1];
        span ends = span_from_start(&rule, total);
        if (turn < WHOLE_RUNS) {
            post place = post_of(&self, tile);
            place.followed = turn == INNER;
            publish(place, 0, total);
            ends = close_and_look_back(&rule, place, total);
        }
        write_tile(&self, tile, found, ends);
    }
    lf_warp_barrier(LF_WARP);

    int32_t open = self.runs > 0 ? self.ends[self.runs] : self.begin;
    int32_t end = self.items - ((self.items - open) & (LF_SHEET - 1));
    lane *output = (lane *)arguments.output + self.first;
    LF_ROLLED
    for (int32_t at = tile_start(&self, 0) + (int32_t)sheet_lane(); at < end;
         at += SLOTS * LF_WARP) {
        LF_UNROLL
        for (int32_t i = 0; i < SLOTS * LF_WARP; i += LF_WARP)
            if (i < end - at)
                (output + at)[i] = (self.values + at)[i];
    }
}
