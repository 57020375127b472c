/* Spares the network a tile of rows that all rise already, or all fall. Most others show both ways
 * in their first few keys. Device code. */
#pragma once

#include "ops/sort/gpu/rows/tile.h"

/* Where the slot so far into this thread's line lies. Past the line's end, it is the last. */
LF_DEVICE uint32_t place_in_line(const work *self, uint32_t index) {
    uint32_t start = lf_thread_index() * LF_ROW_SLOTS & -(1U << self->tile->level);
    return lf_slot_place(start + LF_MINIMUM(index, self->tile->limits[LF_BOX_ALONG] - 1));
}

/* Equal keys count as a rise, unless the numbers are sorted `direct`. Ends with a barrier. */
LF_DEVICE void note_directions(const work *self, uint32_t first, bool has_row, bool direct) {
    uint32_t last = self->tile->limits[LF_BOX_ALONG] - 1;
    bool rises = false, falls = false;
    LF_ROLLED
    for (uint32_t at = first; at < first + LF_ROW_SLOTS && !(rises && falls); at += LF_GLANCE) {
        if (!lf_warp_any(has_row && at < last, LF_WARP))
            break;
        number seen[LF_GLANCE + 1];
        LF_UNROLL
        for (uint32_t i = 0; i <= LF_GLANCE; i++)
            seen[i] = has_row ? staged_numbers(self)[place_in_line(self, at + i)] : 0;
        LF_UNROLL
        for (uint32_t i = 0; i < LF_GLANCE; i++) {
            rises |= direct ? seen[i] < seen[i + 1]
                            : has_row & (at + i < last) & (seen[i] <= seen[i + 1]);
            falls |= seen[i] > seen[i + 1];
        }
        rises = lf_warp_any(rises, LF_WARP);
        falls = lf_warp_any(falls, LF_WARP);
    }
    if (rises)
        self->tile->rises = true;
    if (falls)
        self->tile->falls = true;
    lf_block_barrier();
}

/* Returns whether it has done all that sort_rounds would. */
LF_DEVICE bool sort_if_monotone(const work *self, bool has_row, bool direct) {
    uint32_t row = lf_thread_index() * LF_ROW_SLOTS, first = row & ((1U << self->tile->level) - 1);
    note_directions(self, first, has_row, direct);
    bool falls = self->tile->falls;
    if (falls && self->tile->rises)
        return false;
    uint32_t last = self->tile->limits[LF_BOX_ALONG] - 1, line = row - first;
    bool moves = has_row && (falls || !direct);
    number *numbers = staged_numbers(self);
    LF_ROLLED
    for (uint32_t at = first; moves && at < first + LF_ROW_SLOTS && at <= last; at++) {
        uint32_t source = line + (falls ? last - at : at), place = lf_slot_place(line + at);
        if (!direct) {
            staged_sources(self)[place] = (uint16_t)source;
        } else if (2 * at < last) {
            number own = numbers[place];
            numbers[place] = numbers[lf_slot_place(source)];
            numbers[lf_slot_place(source)] = own;
        }
    }
    lf_block_barrier();
    return true;
}
