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

/* For items of one or two bytes: the top bit of each in a word, and each one's difference. */
static constexpr uint32_t TOP_BITS = ITEM_SIZE == 1 ? 0x80808080 : 0x80008000;

LF_DEVICE uint32_t subtract_each(uint32_t a, uint32_t b) {
    return ((a | TOP_BITS) - (b & ~TOP_BITS)) ^ (~(a ^ b) & TOP_BITS);
}

/* `index` is a constant. */
LF_DEVICE item item_in(piece words, uint32_t index) {
    if (ITEM_SIZE == 8)
        return (item)((uint64_t)words[2 * index % 4 + 1] << 32 | words[2 * index % 4]);
    return (item)(words[index * ITEM_SIZE / 4] >> index * ITEM_SIZE % 4 * 8);
}
