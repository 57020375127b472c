/* Copies a map's tile between global and shared memory, whatever its layout. Device code.
 *
 * Neighbouring threads take neighbouring pieces of memory. A piece is the widest aligned word of a
 * row where its items are neighbours, and else one item. */
#pragma once

#include "ops/map/bits.h"
#include "ops/map/gpu/arguments.h"
#include "ops/map/tuning.h"

#include <lanefold/formats/random.h>
#include <lanefold/kernel/vendor.h>

typedef LF_FOUR_WORDS four_words;

LF_DEVICE char *stage_of(const lf_map_arguments *self, int which) {
    return (char *)lf_shared_memory() + self->stages[which].base;
}

/* The offset of a row's first item from the table's. */
LF_DEVICE int64_t row_offset(const lf_map_arguments *self, int which, int64_t row) {
    const lf_axes *rows = &self->map.rows;
    int64_t offset = 0;
    LF_ROLLED
    for (int32_t i = rows->count - 1; i > 0; i--) {
        int64_t length = rows->axes[i].length;
        int64_t rest = row >> 31 ? row / length : lf_divide((uint32_t)row, &self->lengths[i]);
        offset += (row - rest * length) * rows->axes[i].strides[which];
        row = rest;
    }
    return rows->count ? offset + row * rows->axes[0].strides[which] : 0;
}

/* The offset of the item at a place of the table. Those of random words wrap around. */
LF_DEVICE int64_t item_offset(const lf_map_arguments *self, int which, int64_t row,
                              int64_t column) {
    int64_t offset = row_offset(self, which, row) + column * self->map.columns.strides[which];
    return (int64_t)((uint64_t)self->map.operands[which].start + (uint64_t)offset);
}

LF_DEVICE char *tile_address(const lf_map_arguments *self, int which, lf_map_tile tile) {
    const lf_map_operand *operand = &self->map.operands[which];
    return operand->data + (item_offset(self, which, tile.row, tile.column) * operand->bits >> 3);
}

/* How a tile is cut into pieces. */
typedef struct pieces {
    uint32_t count, size;   /* `size` is in the stage, in bytes */
    uint32_t fastest, part; /* pieces that neighbouring threads run along, and 2^31 / that */
    uint32_t pitch;         /* in bytes */
    uint32_t last_mask;     /* the bits of a row's last piece that are the tile's, if not all */
    int64_t step;           /* from one piece of a row to the next, in bits */
    int64_t first, down;    /* the tile's offset and its rows' stride in bits, if they are even */
    bool turned, even;
} pieces;

LF_DEVICE pieces cut_pieces(const lf_map_arguments *self, int which, lf_map_tile tile) {
    const lf_map *map = &self->map;
    const lf_map_operand *operand = &map->operands[which];
    lf_map_stage stage = self->stages[which];
    int64_t bits = operand->data ? operand->bits : 1;
    uint32_t rows = operand->contiguous ? 1 : (uint32_t)tile.rows;
    uint32_t across = (uint32_t)(operand->contiguous ? tile.items : tile.columns);
    pieces cut = {.size = stage.bits / 8,
                  .pitch = (uint32_t)map->pitch * stage.bits / 8,
                  .step = map->columns.strides[which] * bits,
                  .first = item_offset(self, which, tile.row, tile.column) * bits,
                  .turned = operand->turned,
                  .even = rows == 1};
    if (stage.unit) {
        uint32_t spare = across * stage.bits % 8, bytes = (across * stage.bits + 7) / 8;
        uint32_t all = (uint32_t)stage.unit | bytes | (spare != 0);
        cut.size = all & -all;
        cut.step = cut.size * 8;
        cut.last_mask = (1U << spare) - 1;
        across = bytes >> __builtin_ctz(all);
    }
    if (rows > 1) {
        int32_t last = map->rows.count - 1;
        cut.down = map->rows.axes[last].strides[which] * bits;
        uint32_t row = (uint32_t)tile.row;
        cut.even = last == 0 || ((tile.row + rows) >> 31 == 0 &&
                                 lf_divide(row, &self->lengths[last]) ==
                                     lf_divide(row + rows - 1, &self->lengths[last]));
    }
    cut.count = rows * across;
    cut.fastest = cut.turned ? rows : across;
    cut.part = (1U << 31) / cut.fastest + 1;
    return cut;
}

typedef struct piece {
    int64_t bit;     /* from the operand's data; or a random word's index */
    uint32_t staged; /* in bytes */
    bool ends_row;
} piece;

LF_DEVICE piece piece_at(const lf_map_arguments *self, int which, lf_map_tile tile, pieces cut,
                         bool even, uint32_t number) {
    uint32_t slow = (uint32_t)((uint64_t)(2 * number) * cut.part >> 32);
    uint32_t fast = number - slow * cut.fastest;
    uint32_t row = cut.turned ? fast : slow, column = cut.turned ? slow : fast;
    const lf_map_operand *operand = &self->map.operands[which];
    uint64_t first = even ? (uint64_t)cut.first + (uint64_t)(row * cut.down)
                          : (uint64_t)item_offset(self, which, tile.row + row, tile.column) *
                                (operand->data ? operand->bits : 1);
    return (piece){(int64_t)(first + (uint64_t)(column * cut.step)),
                   row * cut.pitch + column * cut.size, fast + 1 == cut.fastest};
}

/* With a constant size, a thread's loads are all under way before it waits for one. */
LF_DEVICE void load_even(const lf_map_arguments *self, int which, lf_map_tile tile, pieces cut,
                         uint32_t size) {
    LF_ROLLED
    for (uint32_t first = lf_thread_index(); first < cut.count; first += LF_MAP_COPIES * LF_BLOCK) {
        uint64_t words[LF_MAP_COPIES];
        uint32_t places[LF_MAP_COPIES];
        LF_UNROLL
        for (uint32_t i = 0; i < LF_MAP_COPIES; i++) {
            uint32_t number = first + i * LF_BLOCK;
            piece at = piece_at(self, which, tile, cut, true, number < cut.count ? number : first);
            words[i] = lf_load_bits(self->map.operands[which].data + (at.bit >> 3), size);
            places[i] = at.staged;
        }
        LF_UNROLL
        for (uint32_t i = 0; i < LF_MAP_COPIES; i++)
            lf_store_bits(stage_of(self, which) + places[i], size, words[i]);
    }
}

LF_DEVICE void load_plain(char *stage, const char *first, uint32_t bytes) {
    enum { SWEEP = LF_BLOCK * 16 };
    stage += lf_thread_index() * 16;
    first += lf_thread_index() * 16;
    LF_ROLLED
    for (int32_t left = (int32_t)(bytes - lf_thread_index() * 16); left > 0; left -= 4 * SWEEP) {
        LF_UNROLL
        for (int32_t at = 0; at < 4 * SWEEP; at += SWEEP)
            if (at < left)
                lf_copy_async(stage + at, first + at);
        stage += 4 * SWEEP;
        first += 4 * SWEEP;
    }
}

/* Starts to stage an input. */
LF_DEVICE void load_tile(const lf_map_arguments *self, int which, lf_map_tile tile) {
    const lf_map_operand *operand = &self->map.operands[which];
    char *stage = stage_of(self, which);
    uint32_t bits = (uint32_t)tile.items * operand->bits;
    if (operand->contiguous && self->stages[which].unit == 16 && bits % 128 == 0) {
        load_plain(stage, tile_address(self, which, tile), bits / 8);
        return;
    }
    pieces cut = cut_pieces(self, which, tile);
    bool bytes = operand->data && self->stages[which].bits == operand->bits;
    if (bytes && cut.even && cut.size <= 4) {
        if (cut.size == 1)
            load_even(self, which, tile, cut, 1);
        else if (cut.size == 2)
            load_even(self, which, tile, cut, 2);
        else
            load_even(self, which, tile, cut, 4);
        return;
    }
    LF_ROLLED
    for (uint32_t number = lf_thread_index(); number < cut.count; number += LF_BLOCK) {
        piece at = piece_at(self, which, tile, cut, cut.even, number);
        if (!operand->data) {
            *(uint32_t *)(stage + at.staged) =
                lf_random_at(self->map.key, (uint32_t)at.bit, (uint32_t)(at.bit >> 32));
        } else if (!bytes) {
            stage[at.staged] = (char)lf_load_bits_at(operand->data, operand->bits, at.bit);
        } else if (cut.size == 16) {
            lf_copy_async(stage + at.staged, operand->data + (at.bit >> 3));
        } else {
            lf_store_bits(stage + at.staged, cut.size,
                          lf_load_bits(operand->data + (at.bit >> 3), cut.size));
        }
    }
}

LF_DEVICE void store_tile(const lf_map_arguments *self, lf_map_tile tile) {
    pieces cut = cut_pieces(self, LF_MAP_OUTPUT, tile);
    LF_ROLLED
    for (uint32_t number = lf_thread_index(); number < cut.count; number += LF_BLOCK) {
        piece at = piece_at(self, LF_MAP_OUTPUT, tile, cut, cut.even, number);
        const char *from = stage_of(self, LF_MAP_OUTPUT) + at.staged;
        char *to = self->map.operands[LF_MAP_OUTPUT].data + (at.bit >> 3);
        if (cut.size == 16)
            *(four_words *)to = *(const four_words *)from;
        else if (cut.last_mask && at.ends_row)
            lf_store_masked(to, cut.last_mask, *(const uint8_t *)from);
        else
            lf_store_bits(to, cut.size, lf_load_bits(from, cut.size));
    }
}
