/* The slow way to a packed output that boxes would cut inside a byte. Device code.
 *
 * A tile is a stretch of all the items in the output's order, and each quad is located on its own.
 * Rows that start at whole bytes count as padded to whole quads, and other rows follow each other.
 * So the results of a quad are neighbours, from a whole byte on. */
#pragma once

#include "ops/map/bits.h"
#include "ops/map/gpu/walk.h"

#include <lanefold/formats/random.h>

LF_DEVICE uint32_t ragged_items(const lf_map_arguments *self) {
    int64_t left = self->ragged.items - (int64_t)lf_block_index() * self->tile_items;
    return (uint32_t)LF_MINIMUM(left, self->tile_items);
}

typedef struct spot {
    uint64_t offset;
    uint32_t count; /* of the items from there on, up to a quad's or the row's end */
} spot;

LF_DEVICE spot locate_ragged(const lf_map_arguments *self, int which, uint32_t item) {
    const lf_map_ragged *ragged = &self->ragged;
    uint64_t index = (uint64_t)lf_block_index() * self->tile_items + item;
    uint64_t row = index / ragged->pitch, column = index - row * ragged->pitch;
    spot at = {
        (uint64_t)self->stages[which].start + column * (uint64_t)ragged->columns.strides[which],
        (uint32_t)LF_MINIMUM((uint64_t)ragged->columns.length - column, LF_QUAD - item % LF_QUAD)};
    LF_ROLLED
    for (int32_t i = ragged->rows.count - 1; i >= 0; i--) {
        const lf_axis *axis = &ragged->rows.axes[i];
        uint64_t rest = i > 0 ? row / (uint64_t)axis->length : 0;
        at.offset += (row - rest * (uint64_t)axis->length) * (uint64_t)axis->strides[which];
        row = rest;
    }
    return at;
}

LF_DEVICE bool is_padded(const lf_map_ragged *ragged) {
    return ragged->pitch > (uint64_t)ragged->columns.length;
}

LF_DEVICE void load_ragged(const lf_map_arguments *self, int which) {
    const lf_map_stage *stage = &self->stages[which];
    LF_ROLLED
    for (uint32_t item = lf_thread_index() * LF_QUAD; item < ragged_items(self);) {
        spot at = locate_ragged(self, which, item);
        LF_ROLLED
        for (; at.count > 0; at.count--, item++) {
            lf_store_bits(stage_of(self, which) + item * (stage->bits / 8), stage->bits / 8,
                          stage->data
                              ? lf_load_item(stage->data, stage->stored_bits, (int64_t)at.offset)
                              : lf_random_at(self->key, (uint32_t)at.offset, at.offset >> 32));
            at.offset += (uint64_t)self->ragged.columns.strides[which];
        }
        if (item % LF_QUAD == 0 || is_padded(&self->ragged))
            item = ((item - 1) / LF_QUAD + LF_BLOCK) * LF_QUAD;
    }
}

LF_DEVICE void store_ragged(const lf_map_arguments *self) {
    const lf_map_stage *stage = &self->stages[LF_MAP_OUTPUT];
    LF_ROLLED
    for (uint32_t item = lf_thread_index() * LF_QUAD; item < ragged_items(self);
         item += LF_BLOCK * LF_QUAD) {
        spot at = locate_ragged(self, LF_MAP_OUTPUT, item);
        if (!is_padded(&self->ragged))
            at.count = LF_MINIMUM(ragged_items(self) - item, LF_QUAD);
        uint32_t bytes = *(const uint32_t *)(stage_of(self, LF_MAP_OUTPUT) + item);
        uint32_t codes = lf_squeeze(stage->stored_bits, bytes),
                 bits = at.count * stage->stored_bits;
        char *to = stage->data + ((int64_t)at.offset * stage->stored_bits >> 3);
        LF_ROLLED
        for (; bits >= 8; bits -= 8, codes >>= 8)
            *to++ = (char)codes;
        if (bits > 0)
            lf_store_masked(to, (1U << bits) - 1, codes);
    }
}
