/* Sorts the lines of a tile, whatever its keys and values, by a network that knows only words.
 *
 * Equal keys of up to 32 bits seldom differ, so if nothing goes with them, their numbers are the
 * words. Otherwise a word is a digit of the number above the slot's index, which makes the sort
 * stable and says where each item came from. The block first sorts by the top digit of the tile's
 * range alone, and leaves the ties to ties.h. If they are too many it tries the top two, and then
 * four, with a round for each digit from the lowest. Device code. */
#pragma once

#include "ops/sort/gpu/rows/monotone.h"
#include "ops/sort/gpu/rows/ties.h"

#include <lanefold/kernel/radix_sort.h>

typedef struct digits {
    number low, span; /* of the tile's numbers */
    uint32_t bits;    /* of the span */
    uint32_t index_bits, shift;
} digits;

LF_DEVICE number_range block_range(number_range own) {
    LF_SHARED_STORAGE(lows, LF_REDUCE_BYTES(LF_BLOCK, number));
    LF_SHARED_STORAGE(highs, LF_REDUCE_BYTES(LF_BLOCK, number));
    number_range range = {
        lf_group_all_reduce(LF_BLOCK, LF_PASTE(lf_min_, LF_LANE), own.low, LF_WHOLE, lows),
        lf_group_all_reduce(LF_BLOCK, LF_PASTE(lf_max_, LF_LANE), own.high, LF_WHOLE, highs)};
    return range;
}

/* Padding is the greatest number, and has the highest indices of its line. */
LF_DEVICE void pad_stage(const work *self) {
    uint32_t quads = (lf_slot_place(self->tile->slots) * sizeof(number) + 15) / sizeof(quad);
    LF_ROLLED
    for (uint32_t i = lf_thread_index(); i < quads; i += LF_BLOCK)
        ((quad *)staged_numbers(self))[i] = (quad){~0U, ~0U, ~0U, ~0U};
}

/* `fresh`, which is constant, says that each slot is still its own source. */
LF_DEVICE void make_words(const work *self, const digits *by, bool fresh, uint32_t *words) {
    uint32_t row = lf_thread_index() * LF_ROW_SLOTS, place = lf_slot_place(row);
    uint32_t step = 1U << by->index_bits, index = row & (step - 1);
    LF_FORGET(step);  /* a multiplication spares the logic unit */
    LF_FORGET(index); /* or all 32 sums are held through the network */
    LF_UNROLL
    for (uint32_t i = 0; i < LF_ROW_SLOTS; i++) {
        uint32_t from = fresh ? place + i : lf_slot_place(staged_sources(self)[place + i]);
        number above = LF_MINIMUM(staged_numbers(self)[from] - by->low, by->span);
        words[i] = (uint32_t)(above >> by->shift) * step + index + i;
    }
}

LF_DEVICE void note_sources(const work *self, const digits *by, bool fresh, bool has_row,
                            uint32_t *words) {
    uint32_t row = lf_thread_index() * LF_ROW_SLOTS, mask = (1U << by->index_bits) - 1;
    uint16_t *sources = staged_sources(self);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_ROW_SLOTS; i++)
        words[i] = (words[i] & mask) | (row & ~mask);
    if (!fresh) {
        lf_block_barrier();
        if (has_row) {
            LF_UNROLL
            for (uint32_t i = 0; i < LF_ROW_SLOTS; i++)
                words[i] = sources[lf_slot_place(words[i])];
        }
        lf_block_barrier();
    }
    if (!has_row)
        return;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_ROW_SLOTS; i++)
        sources[lf_slot_place(row) + i] = (uint16_t)words[i];
}

LF_DEVICE bool has_row(const work *self) {
    return lf_thread_index() * LF_ROW_SLOTS < self->tile->slots;
}

LF_DEVICE bool is_direct(const work *self) {
    return !WIDE_KEYS && self->job->keys_alone && !self->tile->lossy;
}

/* How many top digits to try first. One leaves a long line of doubles few bits of fraction. */
LF_DEVICE uint32_t first_depth(const work *self, const digits *by) {
    if (!WIDE_KEYS || !self->job->order.floating)
        return 1;
    uint32_t enough = 32 - 2 * by->index_bits + LF_CROWDING_BITS;
    return by->bits > lf_fraction_bits(LF_F64) + enough ? 2 : 1;
}

/* Each thread that has a row gives its lines' level, and the others 0. Ends with a barrier. What
 * holds for the whole tile is read again after the network, which needs the predicates. */
LF_DEVICE void sort_rounds(const work *self, uint32_t level, number_range range) {
    uint32_t *own =
        (uint32_t *)staged_numbers(self) + lf_slot_place(lf_thread_index() * LF_ROW_SLOTS);
    digits by = {range.low, range.high - range.low,
                 .index_bits = LF_MAXIMUM(self->tile->level, LF_ROW_LEVELS)};
    by.bits = 64 - (uint32_t)__builtin_clzll((uint64_t)by.span | 1);
    uint32_t digit_bits = 32 - by.index_bits, depth = first_depth(self, &by), round = 0;
    LF_ROLLED
    while (true) {
        uint32_t words[LF_ROW_SLOTS] = {};
        uint32_t ignored = LF_MAXIMUM(by.bits, depth * digit_bits) - depth * digit_bits;
        by.shift = ignored + round * digit_bits;
        if (has_row(self) && is_direct(self)) {
            LF_UNROLL
            for (uint32_t i = 0; i < LF_ROW_SLOTS; i++)
                words[i] = own[i];
        } else if (has_row(self) && round == 0) {
            make_words(self, &by, true, words);
        } else if (has_row(self)) {
            make_words(self, &by, false, words);
        }
        bool mixed = self->kind == SEGMENTS;
        line_sizes lines = {level, self->tile->level,
                            !mixed && depth == 1 ? self->tile->limits[LF_BOX_ALONG] : LF_TILE_SLOTS,
                            mixed};
        sort_words(words, lines,
                   shared_part(is_direct(self) ? self->job->stage : self->job->exchange));
        if (1U << lines.highest > WARP_SLOTS)
            lf_block_barrier();
        if (is_direct(self)) {
            if (has_row(self)) {
                LF_UNROLL
                for (uint32_t i = 0; i < LF_ROW_SLOTS; i++)
                    own[i] = words[i];
            }
            break;
        }
        uint32_t ties = ignored > 0 ? find_ties(words, by.index_bits, level) : 0;
        note_sources(self, &by, round == 0, has_row(self), words);
        round++;
        if (by.shift + digit_bits < by.bits)
            continue;
        if (ignored == 0)
            break;
        if (mend_ties(self, ties, level, depth))
            return;
        depth *= 2;
        round = 0;
    }
    lf_block_barrier();
}

/* The tile has been described, and any padding is in place. */
LF_DEVICE void sort_tile(const work *self, uint32_t level) {
    const lf_sort_job *job = self->job;
    bool alone = !WIDE_KEYS && job->keys_alone;
    number_range range = stage_keys(self, !alone);
    range = alone ? (number_range){0, (number)job->order.mask} : block_range(range);
    lf_block_barrier();
    if (job->payload == LF_PAYLOAD_VALUES)
        prefetch_operand(self, LF_VALUES);
    if (self->kind != ROWS || self->tile->level < LF_GLANCED_LEVEL ||
        !sort_if_monotone(self, has_row(self), is_direct(self)))
        sort_rounds(self, level, range);
    deliver(self, is_direct(self));
}
