/* A thread's *piece* of a row: a vector where alignment allows, and else a few items that are
 * spread over the row. Device code.
 *
 *     vectors    0 0 0 0 1 1 1 1 2 2 2 2
 *     spread     0 1 2 0 1 2 0 1 2 0 1
 */
#pragma once

#include "ops/gather/gpu/fold/arguments.h"
#include "ops/gather/gpu/spot.h"

typedef LF_FOUR_WORDS piece;

typedef struct column {
    lf_type type; /* these two are constants */
    bool vector;
    int64_t list, table, item; /* where the piece starts in a slice */
    uint32_t items;            /* that are real */
} column;

LF_DEVICE uint32_t items_of(column self) {
    return lf_fold_piece_items(lf_item_size(self.type), self.vector);
}

/* The bits that an item has in a piece. */
LF_DEVICE uint32_t room_of(column self) {
    return 8 * LF_MAXIMUM(lf_item_size(self.type), self.vector ? 1 : 4);
}

LF_DEVICE uint64_t item_in(column self, piece raw, uint32_t i) {
    uint32_t room = room_of(self), bit = i * room;
    return room == 64 ? (uint64_t)raw[2 * i + 1] << 32 | raw[2 * i]
                      : raw[bit / 32] >> bit % 32 & ~0U >> (32 - room);
}

LF_DEVICE piece with_item(column self, piece raw, uint32_t i, uint64_t item) {
    uint32_t room = room_of(self), bit = i * room;
    raw[bit / 32] |= ((uint32_t)item & ~0U >> (room < 32 ? 32 - room : 0)) << bit % 32;
    if (room == 64)
        raw[bit / 32 + 1] = (uint32_t)(item >> 32);
    return raw;
}

LF_DEVICE piece load_piece(column self, uintptr_t from, int64_t hop) {
    piece raw = {};
    if (self.vector && lf_item_size(self.type) > 1)
        return *(const LF_GLOBAL piece *)from;
    if (self.vector)
        return __builtin_bit_cast(piece, (unsigned __int128)load_at(from, 8));
    LF_UNROLL
    for (uint32_t i = 0; i < items_of(self); i++, from += (uintptr_t)hop)
        if (i == 0 || i < self.items)
            raw = with_item(self, raw, i, load_at(from, lf_item_size(self.type)));
    return raw;
}

LF_DEVICE void store_piece(column self, uintptr_t to, int64_t hop, piece raw) {
    if (self.vector && lf_item_size(self.type) > 1)
        *(LF_GLOBAL piece *)to = raw;
    else if (self.vector)
        store_at(to, 8, (uint64_t)raw[1] << 32 | raw[0]);
    LF_UNROLL
    for (uint32_t i = 0; i < items_of(self); i++, to += (uintptr_t)hop)
        if (!self.vector && (i == 0 || i < self.items))
            store_at(to, lf_item_size(self.type), item_in(self, raw, i));
}
