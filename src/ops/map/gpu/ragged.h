/* The slow way to a packed output that boxes would cut inside a byte. Device code.
 *
 * A tile is a stretch of all the items in the output's order, and each is located on its own. Rows
 * that start at whole bytes count as padded to whole quads. So no two quads share a byte. */
#pragma once

#include "ops/map/bits.h"
#include "ops/map/gpu/walk.h"

#include <lanefold/formats/random.h>

LF_DEVICE uint32_t ragged_items(const lf_map_arguments *self) {
    int64_t left = self->ragged.items - (int64_t)lf_block_index() * self->tile_items;
    return (uint32_t)LF_MINIMUM(left, self->tile_items);
}

/* False for padding. */
LF_DEVICE bool locate_ragged(const lf_map_arguments *self, int which, uint32_t item,
                             uint64_t *offset) {
    const lf_axes *axes = &self->ragged.axes;
    uint64_t index = (uint64_t)lf_block_index() * self->tile_items + item;
    *offset = (uint64_t)self->stages[which].start;
    LF_ROLLED
    for (int32_t i = axes->count - 1; i >= 0; i--) {
        uint64_t length = (uint64_t)axes->axes[i].length, place = index % length;
        if (i == axes->count - 1 && place >= (uint64_t)self->ragged.length)
            return false;
        *offset += place * (uint64_t)axes->axes[i].strides[which];
        index /= length;
    }
    return true;
}

/* Stages a packed item or a random word, or any other item. */
LF_DEVICE void load_single(const lf_map_arguments *self, int which, uint64_t offset, char *to) {
    const lf_map_stage *stage = &self->stages[which];
    lf_store_bits(to, stage->bits / 8,
                  stage->data ? lf_load_item(stage->data, stage->stored_bits, (int64_t)offset)
                              : lf_random_at(self->key, (uint32_t)offset, offset >> 32));
}

LF_DEVICE void load_ragged(const lf_map_arguments *self, int which) {
    LF_ROLLED
    for (uint32_t item = lf_thread_index(); item < ragged_items(self); item += LF_BLOCK) {
        uint64_t offset;
        if (locate_ragged(self, which, item, &offset))
            load_single(self, which, offset,
                        stage_of(self, which) + item * (self->stages[which].bits / 8));
    }
}

LF_DEVICE void store_ragged(const lf_map_arguments *self) {
    const lf_map_stage *stage = &self->stages[LF_MAP_OUTPUT];
    LF_ROLLED
    for (uint32_t item = lf_thread_index() * LF_QUAD; item < ragged_items(self);
         item += item % LF_QUAD < LF_QUAD - 1 ? 1 : (LF_BLOCK - 1) * LF_QUAD + 1) {
        uint64_t offset;
        if (locate_ragged(self, LF_MAP_OUTPUT, item, &offset))
            lf_store_packed(stage->data, stage->stored_bits, (int64_t)offset,
                            (uint8_t)stage_of(self, LF_MAP_OUTPUT)[item]);
    }
}
