/* Scans any axis of any layout. A block stages a box (see ops/common/gpu/box.h) that holds a tile
 * of each of some lines, scans it in shared memory, and copies it out. Teams take pieces of lines,
 * neighbouring teams the same piece of neighbouring lines.
 *
 *     1. the total of each piece        (skipped when a line is one piece)
 *     2. eight lanes scan a line's totals, and look back for the tiles before
 *     3. each piece, between the prefixes at its ends                                           */
#pragma once

#include "ops/scan/gpu/look_back.h"
#include "ops/scan/gpu/short_lines.h"
#include "ops/scan/gpu/ticket.h"

LF_DEVICE lane *line_totals(const lf_scan_box_arguments *arguments, uint32_t line) {
    return (lane *)shared_at(arguments->totals) + line * (uint32_t)arguments->pitch;
}

/* Step 1, or step 3 if `writing`. The teams form rows of one team a line, so that a team stays with
 * its line from piece to piece. */
LF_DEVICE void visit_pieces(const box_state *self, bool writing, int slots) {
    const lf_scan_box_arguments *arguments = self->arguments;
    const lf_scan_rule *rule = &arguments->ends.rule;
    const int32_t *steps = arguments->steps;
    uint32_t levels = arguments->levels, teams = LF_BLOCK >> levels,
             team = lf_thread_index() >> levels;
    uint32_t row = lf_divide(team, &arguments->lines), lines = arguments->lines.value;
    scan_piece piece = {.spare = LF_CHUNK,
                        .initial = prefix_initial(rule),
                        .in_place = arguments->in_place,
                        .levels = levels,
                        .swizzle_shift = slots == LF_SCAN_SLOTS ? WARP_LEVELS : arguments->swizzle,
                        .slots = slots,
                        .direct_step = arguments->direct_step};
    if (lf_divide(warp_index() * LF_WARP >> levels, &arguments->lines) >= arguments->rows)
        return;
    LF_ROLLED
    for (uint32_t first = 0; first < lines; first += teams) {
        uint32_t line = first + team - row * lines;
        lf_place place =
            lf_walk_to(&arguments->box, &arguments->box.jobs, line, self->corner.edges);
        int32_t length = place.inside && line < lines && row < arguments->rows ? self->length : 0;
        LF_ROLLED
        for (uint32_t index = row;; index += arguments->rows) {
            int32_t start = (int32_t)(index * (uint32_t)slots << levels);
            piece.input = (strip){self->origins[0] + place.shared[0] + start * steps[0], steps[0]};
            piece.output = (strip){self->origins[1] + place.shared[1] + start * steps[1], steps[1]};
            piece.direct = self->output + place.offsets[LF_OUTPUT] + start * piece.direct_step;
            piece.length = length - start;
            if (!lf_warp_any(piece.length > 0, LF_WARP))
                break;
            lane *total = line_totals(arguments, line) + index;
            bool pieced = arguments->totals != 0;
            if (writing) {
                write_piece(rule, piece, pieced,
                            pieced && piece.length > 0 ? (span){total[0], total[1]} : (span){});
                continue;
            }
            lane value = piece_total(rule->reading, piece);
            if (piece.length > 0 && team_rank(levels) == 0)
                *total = value;
        }
    }
}

LF_DEVICE void visit_with_slots(const box_state *self, bool writing) {
    if (LANE_WIDTH == 32 && self->arguments->slots == 16)
        visit_pieces(self, writing, 16);

    else
        visit_pieces(self, writing, 8);
}

/* A team of `radix` lanes takes each line. It publishes the line's total or, if `finishing`, turns
 * the pieces' totals into the prefixes at their starts, and one more. */
LF_DEVICE void scan_totals(const box_state *self, uint32_t radix, bool publishing, bool finishing) {
    const lf_scan_box_arguments *arguments = self->arguments;
    const lf_scan_rule *rule = &arguments->ends.rule;
    uint32_t each = LF_BOX_PIECES / radix, levels = (uint32_t)lf_log2_up(radix),
             first = team_rank(levels) * each;
    bool tiled = arguments->ends.tickets != nullptr;
    bool followed = (self->corner.tile + 1LL) * arguments->tile_length < arguments->ends.length;
    LF_ROLLED
    for (uint32_t base = warp_index() * LF_WARP / radix; base < arguments->lines.value;
         base += LF_BLOCK / radix) {
        uint32_t line = base + warp_lane() / radix;
        lf_place place =
            lf_walk_to(&arguments->box, &arguments->box.jobs, line, self->corner.edges);
        bool real = place.inside && line < arguments->lines.value;
        uint32_t pieces = real ? arguments->pieces : 0;
        lane *totals = line_totals(arguments, line), values[LF_BOX_PIECES / LF_BOX_RADIX];
        LF_UNROLL
        for (uint32_t i = 0; i < each; i++)
            values[i] = first + i < pieces ? totals[first + i] : lane_identity();
        climb trees =
            team_climb(rule->reading, thread_climb(rule->reading, values, (int)each), levels);
        int64_t slot = self->corner.offsets[LF_SECOND_OUTPUT] + place.offsets[LF_SECOND_OUTPUT];
        post tile = {self->board, (uint64_t)slot, self->corner.tile, real, followed, radix};
        if (tiled && publishing)
            publish(tile, 0, trees.total);
        if (!finishing)
            continue;
        span ends = tiled ? close_and_look_back(rule, tile, trees.total)
                          : span_from_start(rule, trees.total);
        thread_descend(rule->reading, values, (int)each,
                       team_descend(rule->reading, &trees, ends, levels, radix - 1), false);
        lf_warp_barrier(LF_WARP);
        if (first == 0 && real)
            totals[0] = ends.before;
        LF_UNROLL
        for (uint32_t i = 0; i < each; i++)
            if (first + i < pieces)
                totals[first + i + 1] = tiled && first + i + 1 == pieces ? ends.after : values[i];
    }
}

/* Step 2. A wider look-back has fewer levels to wait for. With more lines than teams, all publish
 * before any waits. */
LF_DEVICE void exchange_totals(const box_state *self) {
    uint32_t lines = self->arguments->lines.value;
    bool early = lines > LF_BLOCK / LF_BOX_RADIX && self->arguments->ends.tickets;
    if (lf_box_radix(lines) == LF_WARP) {
        scan_totals(self, LF_WARP, true, true);
        return;
    }
    LF_ROLLED
    for (int turn = !early; turn < 2; turn++)
        scan_totals(self, LF_BOX_RADIX, turn == 0 || !early, turn == 1);
}

LF_KERNEL(scan_box, LF_BLOCK, lf_scan_box_arguments) {
    const lf_scan_ends *ends = &arguments.ends;
    const lf_box *box = &arguments.box;
    box_state self = {&arguments};
    ticket mine = take_ticket(ends);
    self.corner = lf_walk_to(box, &box->grid, mine.block, 0);
    const char *input = ends->input + self.corner.offsets[LF_INPUT];
    self.output = ends->output + self.corner.offsets[LF_OUTPUT];
    start_block(ends, &mine);
    load_box(box, input, self.corner.edges, (bounds){ends->input_low, ends->input_high});
    if (arguments.prefetches)
        prefetch_after((stretch){(char *)input, 1, box->stages[0].run_bytes[0], 1}, ends->ahead,
                       ends->input_high - input);
    self.origins[LF_INPUT] = stage_origin(&box->stages[LF_INPUT], input);
    self.origins[LF_OUTPUT] = stage_origin(&box->stages[LF_OUTPUT], self.output);
    self.length = (int32_t)LF_MINIMUM(
        ends->length - (int64_t)self.corner.tile * arguments.tile_length, arguments.tile_length);
    self.board = await_stage_and_board(ends, mine);
    if (arguments.totals != 0) {
        visit_with_slots(&self, false);
        lf_block_barrier();
        exchange_totals(&self);
        lf_block_barrier();
    }
    if (!arguments.serial)
        visit_with_slots(&self, true);
    else if (arguments.slots == 4)
        scan_short_lines(&self, 4, true);
    else
        scan_short_lines(&self, 8, false);
    if (arguments.direct_step != 0)
        return;
    lf_block_barrier();
    store_box(box, self.output, self.corner.edges);
}
