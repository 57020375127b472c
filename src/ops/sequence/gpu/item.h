/* The items of this module's width. */
#pragma once

#include "ops/common/gpu/counts.h"
#include "ops/common/lane.h"
#include "ops/sequence/gpu/arguments.h"

typedef lane_bits item;

enum {
    BLOCK = LF_SEQUENCE_BLOCK,
    WARP = 32,
    CACHE_LINE = 128,
    ITEM_SIZE = sizeof(item),
    PIECE_ITEMS = 16 / ITEM_SIZE
};

/* What one instruction moves. */
typedef LF_FOUR_WORDS piece;

/* `index` is a constant. */
LF_DEVICE item item_in(piece words, uint32_t index) {
    if (ITEM_SIZE == 8)
        return (item)((uint64_t)words[2 * index % 4 + 1] << 32 | words[2 * index % 4]);
    return (item)(words[index * ITEM_SIZE / 4] >> index * ITEM_SIZE % 4 * 8);
}
