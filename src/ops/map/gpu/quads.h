/* The frame of a map's kernel. Device code.
 *
 * A block stages one tile of each input, and its threads then take quads in turn, so that a warp's
 * accesses are neighbours whatever the items' width:
 *
 *     items    0 1 2 3 | 4 5 6 7 | ... | 1020 ... 1023 | 1024 ... 1027 | ...
 *     thread      0    |    1    | ... |      255      |       0       | ...
 *
 * Results go straight to an output that is contiguous and aligned, and else through a stage.
 *
 *     map_block block = map_begin(&arguments.map);
 *     for (uint32_t round = 0; round < block.quads; round += count * LF_BLOCK) {
 *         read_quads(...); the arithmetic; write_quads(...);
 *     }
 *     map_end(&arguments.map, block);
 *
 * A round's last quads may be past the tile's end. They hold anything, and are not written. */
#pragma once

#include "ops/map/gpu/stage.h"

/* Four items, from the lowest bits on. Packed ones have a byte each. */
typedef struct quad {
    alignas(16) uint32_t words[8];
} quad;

typedef struct map_block {
    lf_map_tile tile;
    uint32_t quads;
    bool direct;
    char *target; /* in global memory if `direct`, and else the stage */
} map_block;

LF_DEVICE map_block map_begin(const lf_map_arguments *self) {
    const lf_map *map = &self->map;
    uint32_t band = lf_divide(lf_block_index(), &self->bands);
    map_block block = {lf_map_tile_at(map, band, lf_block_index() - band * self->bands.value)};
    uint32_t items = (uint32_t)block.tile.items;
    block.quads = (items + 15) / 16 * 4;
    block.direct = map->operands[LF_MAP_OUTPUT].contiguous && items % 16 == 0 &&
                   self->stages[LF_MAP_OUTPUT].unit == 16;
    block.target = block.direct ? tile_address(self, LF_MAP_OUTPUT, block.tile)
                                : stage_of(self, LF_MAP_OUTPUT);
    lf_await_earlier_kernels();
    LF_ROLLED
    for (int i = LF_MAP_INPUT; i < map->operand_count; i++)
        if (map->operands[i].data || !map->operands[i].contiguous)
            load_tile(self, i, block.tile);
    lf_copy_wait();
    lf_block_barrier();
    return block;
}

LF_DEVICE void map_end(const lf_map_arguments *self, map_block block) {
    if (block.direct)
        return;
    lf_block_barrier();
    store_tile(self, block.tile);
}

LF_DEVICE uint32_t quad_number(uint32_t round, int i) {
    return round + (uint32_t)i * LF_BLOCK + lf_thread_index();
}

/* The `bits` of these functions is a constant. */
LF_DEVICE uint64_t quad_item(const quad *self, uint32_t bits, uint32_t i) {
    if (bits == 64)
        return self->words[2 * i] | (uint64_t)self->words[2 * i + 1] << 32;
    return self->words[i * bits / 32] >> i * bits % 32 & ~0U >> (32 - bits);
}

/* Items are set in order, and have no bits to spare. */
LF_DEVICE void set_quad_item(quad *self, uint32_t bits, uint32_t i, uint64_t code) {
    uint32_t *word = &self->words[i * bits / 32], shift = i * bits % 32;
    *word = (shift ? *word : 0) | (uint32_t)code << shift;
    if (bits == 64)
        word[1] = (uint32_t)(code >> 32);
}

LF_DEVICE void copy_words(uint32_t *to, const uint32_t *from, uint32_t count) {
    typedef uint32_t two_words __attribute__((vector_size(8)));
    if (count == 1)
        *to = *from;
    if (count == 2)
        *(two_words *)to = *(const two_words *)from;
    LF_UNROLL
    for (uint32_t i = 0; i + 4 <= count; i += 4)
        *(four_words *)(to + i) = *(const four_words *)(from + i);
}

/* `bits` is that of the input's stage. */
LF_DEVICE void read_quads(const lf_map_arguments *self, int which, uint32_t bits, uint32_t round,
                          int count, quad *quads) {
    const uint32_t *stage = (const uint32_t *)stage_of(self, which);
    LF_UNROLL
    for (int i = 0; i < count; i++) {
        uint32_t number = quad_number(round, i);
        const uint32_t *words = stage + number * bits / 8;
        if (bits == 4)
            quads[i].words[0] = lf_spread(4, ((const uint16_t *)stage)[number]);
        else if (bits == 6)
            quads[i].words[0] =
                lf_spread(6, (uint32_t)((words[0] | (uint64_t)words[1] << 32) >> number * 24 % 32));
        else
            copy_words(quads[i].words, words, bits / 8);
    }
}

/* Any input of 8 bits or fewer. */
LF_DEVICE void read_byte_quads(const lf_map_arguments *self, int which, uint32_t round, int count,
                               quad *quads) {
    uint32_t bits = self->stages[which].bits;
    if (bits == 8) {
        read_quads(self, which, 8, round, count, quads);
    } else if (bits == 4) {
        LF_KEEP_BRANCH(4);
        read_quads(self, which, 4, round, count, quads);
    } else {
        LF_KEEP_BRANCH(6);
        read_quads(self, which, 6, round, count, quads);
    }
}

/* Random words need no stage where their indices follow each other. */
LF_DEVICE void read_random_quads(const lf_map_arguments *self, int which, map_block block,
                                 uint32_t round, int count, quad *quads) {
    if (!self->map.operands[which].contiguous) {
        read_quads(self, which, 32, round, count, quads);
        return;
    }
    uint64_t first = (uint64_t)item_offset(self, which, block.tile.row, block.tile.column);
    bool carries = (uint32_t)first > ~0U - LF_MAP_MOST_TILE_ITEMS;
    LF_UNROLL
    for (int pass = 0; pass < 2; pass++) {
        if (carries != pass)
            continue;
        LF_KEEP_BRANCH(0);
        LF_UNROLL
        for (int i = 0; i < count * LF_QUAD; i++) {
            uint64_t index =
                first + quad_number(round, i / LF_QUAD) * LF_QUAD + (uint32_t)i % LF_QUAD;
            quads[i / LF_QUAD].words[i % LF_QUAD] = lf_random_at(
                self->map.key, (uint32_t)index, (uint32_t)((pass ? index : first) >> 32));
        }
    }
}

/* The whole block calls this. */
LF_DEVICE void write_quads(map_block block, uint32_t bits, uint32_t round, int count,
                           const quad *quads) {
    LF_UNROLL
    for (int i = 0; i < count; i++) {
        uint32_t number = quad_number(round, i),
                 *words = (uint32_t *)block.target + number * bits / 8;
        bool inside = number < block.quads;
        if (bits == 6) { /* four threads make three words */
            uint32_t own = lf_squeeze(6, quads[i].words[0]), place = lf_thread_index() % 4;
            uint32_t next = lf_shuffle_down_word(own, 1, 4);
            if (inside && place < 3)
                words[place != 0] = own >> 8 * place | next << (24 - 8 * place);
        } else if (inside && bits == 4) {
            ((uint16_t *)block.target)[number] = (uint16_t)lf_squeeze(4, quads[i].words[0]);
        } else if (inside) {
            copy_words(words, quads[i].words, bits / 8);
        }
    }
}

/* Any output of 8 bits or fewer. */
LF_DEVICE void write_byte_quads(const lf_map_arguments *self, map_block block, uint32_t round,
                                int count, const quad *quads) {
    uint32_t bits = self->stages[LF_MAP_OUTPUT].bits;
    if (bits == 8) {
        write_quads(block, 8, round, count, quads);
    } else if (bits == 4) {
        LF_KEEP_BRANCH(4);
        write_quads(block, 4, round, count, quads);
    } else {
        LF_KEEP_BRANCH(6);
        write_quads(block, 6, round, count, quads);
    }
}
