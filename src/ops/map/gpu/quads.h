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
    uint32_t quads;
    uint32_t first_random; /* the low half of its index */
    bool direct;
    char *target; /* in global memory if `direct`, and else the stage */
} map_block;

LF_DEVICE lf_map_tile own_tile(const lf_map_arguments *self) {
    uint32_t band = lf_divide(lf_block_index(), &self->bands);
    return lf_map_tile_at(&self->map, band, lf_block_index() - band * self->bands.value);
}

/* The usual tile needs next to no arithmetic. */
LF_DEVICE map_block begin_plain(const lf_map_arguments *self) {
    const lf_map *map = &self->map;
    uint32_t items = (uint32_t)map->tile_columns, block = lf_block_index();
    LF_UNROLL
    for (int i = LF_MAP_INPUT; i < LF_MOST_OPERANDS; i++) {
        uint32_t bytes = self->stages[i].plain_bytes;
        if (bytes)
            load_plain(stage_of(self, i), self->stages[i].first + (uint64_t)block * bytes, bytes);
    }
    const lf_map_stage *output = &self->stages[LF_MAP_OUTPUT];
    return (map_block){items / LF_QUAD, (uint32_t)self->first_random + block * items, true,
                       output->first + (uint64_t)block * output->plain_bytes};
}

LF_DEVICE map_block begin_any(const lf_map_arguments *self) {
    const lf_map *map = &self->map;
    lf_map_tile tile = own_tile(self);
    map_block block = {((uint32_t)tile.items + 15) / 16 * 4};
    LF_ROLLED
    for (int i = LF_MAP_INPUT; i < map->operand_count; i++) {
        if (map->operands[i].data || !map->operands[i].contiguous)
            load_tile(self, i, tile);
        else
            block.first_random = (uint32_t)item_offset(self, i, tile.row, tile.column);
    }
    block.direct = map->operands[LF_MAP_OUTPUT].contiguous && tile.items % 16 == 0 &&
                   self->stages[LF_MAP_OUTPUT].unit == 16;
    block.target =
        block.direct ? tile_address(self, LF_MAP_OUTPUT, tile) : stage_of(self, LF_MAP_OUTPUT);
    return block;
}

LF_DEVICE map_block map_begin(const lf_map_arguments *self) {
    lf_await_earlier_kernels();
    map_block block = lf_block_index() < self->plain_tiles ? begin_plain(self) : begin_any(self);
    lf_copy_wait();
    lf_block_barrier();
    return block;
}

LF_DEVICE void map_end(const lf_map_arguments *self, map_block block) {
    if (block.direct)
        return;
    lf_block_barrier();
    store_tile(self, own_tile(self));
}

LF_DEVICE uint32_t first_quad(uint32_t round) {
    uint32_t thread = lf_thread_index();
    LF_FORGET(thread); /* or every type's addresses are worked out ahead, and fill the registers */
    return round + thread;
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

LF_DEVICE uint32_t words_before(uint32_t number, uint32_t bits) {
    return bits < 8 ? number * bits / 8 : number * (bits / 8);
}

/* `bits` is that of the input's stage. */
LF_DEVICE void read_quads(const lf_map_arguments *self, int which, uint32_t bits, uint32_t round,
                          int count, quad *quads) {
    const uint32_t *stage = (const uint32_t *)stage_of(self, which);
    uint32_t first = first_quad(round);
    LF_UNROLL
    for (int i = 0; i < count; i++) {
        uint32_t later = (uint32_t)i * LF_BLOCK;
        const uint32_t *words = stage + words_before(first, bits) + words_before(later, bits);
        if (bits == 4)
            quads[i].words[0] = lf_spread(4, ((const uint16_t *)stage + first)[later]);
        else if (bits == 6)
            quads[i].words[0] =
                lf_spread(6, (uint32_t)((words[0] | (uint64_t)words[1] << 32) >> first * 24 % 32));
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
    uint32_t first = block.first_random + first_quad(round) * LF_QUAD;
    LF_UNROLL
    for (uint32_t i = 0; i < (uint32_t)count * LF_QUAD; i++)
        quads[i / LF_QUAD].words[i % LF_QUAD] =
            lf_random_at(self->map.key, first + i / LF_QUAD * LF_BLOCK * LF_QUAD + i % LF_QUAD,
                         (uint32_t)(self->first_random >> 32));
}

/* The whole block calls this. */
LF_DEVICE void write_quads(map_block block, uint32_t bits, uint32_t round, int count,
                           const quad *quads) {
    uint32_t first = first_quad(round);
    int32_t left = (int32_t)(block.quads - first);
    LF_UNROLL
    for (int i = 0; i < count; i++) {
        uint32_t later = (uint32_t)i * LF_BLOCK;
        uint32_t *words =
            (uint32_t *)block.target + words_before(first, bits) + words_before(later, bits);
        bool inside = (int32_t)later < left;
        if (bits == 6) { /* four threads make three words */
            uint32_t own = lf_squeeze(6, quads[i].words[0]), place = first % 4;
            uint32_t next = lf_shuffle_down_word(own, 1, LF_WARP);
            if (inside && place < 3)
                words[place != 0] = own >> 8 * place | next << (24 - 8 * place);
        } else if (inside && bits == 4) {
            ((uint16_t *)block.target + first)[later] = (uint16_t)lf_squeeze(4, quads[i].words[0]);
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
