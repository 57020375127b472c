/* The frame of a map's kernel. Device code.
 *
 * A block stages one tile of each input, and its threads then take quads in turn, so that a warp's
 * accesses are neighbours whatever the items' width:
 *
 *     items    0 1 2 3 | 4 5 6 7 | ... | 1020 ... 1023 | 1024 ... 1027 | ...
 *     thread      0    |    1    | ... |      255      |       0       | ...
 *
 * Results go straight to an output in which a thread's quads are aligned and evenly spaced, and
 * else through a stage.
 *
 *     map_block block = map_begin(&arguments.map, inputs);
 *     any work that can overlap the loads
 *     map_wait();
 *     for (uint32_t round = 0; round < block.quads; round += count * LF_BLOCK) {
 *         read_quads(...); the arithmetic; write_quads(...);
 *     }
 *     map_end(&arguments.map, block);
 *
 * A round's last quads may be past the tile's end. They hold anything, and are not written. */
#pragma once

#include "ops/map/gpu/block.h"

LF_DEVICE uint32_t first_quad(uint32_t round) {
    uint32_t thread = lf_thread_index();
    LF_FORGET(thread); /* or every type's addresses are worked out ahead, and fill the registers */
    return round + thread;
}

/* `bits` is that of the input's stage, and a constant. */
LF_DEVICE void read_quads(const lf_map_arguments *self, int which, uint32_t bits, uint32_t round,
                          int count, quad *quads) {
    const uint32_t *stage = (const uint32_t *)stage_of(self, which);
    uint32_t first = first_quad(round);
    if (bits >= 8)
        stage += with_gaps(self->stages[which].gap_shift, first) * (bits / 8);
    LF_UNROLL
    for (int i = 0; i < count; i++) {
        uint32_t later = (uint32_t)i * LF_BLOCK;
        if (bits == 4) {
            quads[i].words[0] = lf_spread(4, ((const uint16_t *)stage + first)[later]);
        } else if (bits == 6) {
            const uint32_t *words = stage + first * 6 / 8 + later * 6 / 8;
            quads[i].words[0] =
                lf_spread(6, (uint32_t)((words[0] | (uint64_t)words[1] << 32) >> first * 24 % 32));
        } else {
            copy_words(quads[i].words, stage, bits / 8);
            stage += self->stages[which].sweep * (bits / 8);
        }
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
    if (self->stages[which].way != LF_MAP_COUNTED) {
        read_quads(self, which, 32, round, count, quads);
        return;
    }
    uint32_t first = block.first_random + first_quad(round) * LF_QUAD;
    LF_UNROLL
    for (uint32_t i = 0; i < (uint32_t)count * LF_QUAD; i++)
        quads[i / LF_QUAD].words[i % LF_QUAD] =
            lf_random_at(self->key, first + i / LF_QUAD * LF_BLOCK * LF_QUAD + i % LF_QUAD,
                         (uint32_t)((uint64_t)self->stages[which].start >> 32));
}

LF_DEVICE void write_sixes(char *target, bool inside, uint32_t place, uint32_t bytes) {
    uint32_t own = lf_squeeze(6, bytes), next = lf_shuffle_down_word(own, 1, LF_WARP);
    if (inside && place < 3)
        *(uint32_t *)target = __builtin_elementwise_fshr(next, own << 8, 8 * place + 8);
}

/* Two threads swap halves, since a store that fills only half of each sector is slow. */
LF_DEVICE void write_longs(char *target, bool inside, bool odd, const uint32_t *words) {
    quad halves;
    LF_UNROLL
    for (int i = 0; i < 4; i++) {
        uint32_t other = lf_shuffle_xor_word(odd ? words[i] : words[4 + i], 1, LF_WARP);
        halves.words[i] = odd ? other : words[i];
        halves.words[4 + i] = odd ? words[4 + i] : other;
    }
    if (!inside)
        return;
    copy_words((uint32_t *)target - 4 * odd, halves.words, 4);
    copy_words((uint32_t *)target - 4 * odd + 8, halves.words + 4, 4);
}

/* The whole block calls this. */
LF_DEVICE void write_quads(map_block block, uint32_t bits, uint32_t round, int count,
                           const quad *quads) {
    uint32_t thread = first_quad(0);
    int32_t left = block.left - (int32_t)round;
    char *target = block.target + (uint64_t)(round / LF_BLOCK) * block.step;
    LF_UNROLL
    for (int i = 0; i < count; i++, target += block.step) {
        bool inside = i * LF_BLOCK < left;
        if (bits == 6) {
            write_sixes(target, inside, thread % 4, quads[i].words[0]);
        } else if (bits == 64) {
            write_longs(target, inside, thread % 2, quads[i].words);
        } else if (inside && bits == 4) {
            uint32_t pairs = quads[i].words[0] + (quads[i].words[0] >> 4);
            *(uint16_t *)target = (uint16_t)PICK_BYTES(pairs, pairs, 0, 2, 0, 2);
        } else if (inside) {
            copy_words((uint32_t *)target, quads[i].words, bits / 8);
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
