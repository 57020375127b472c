/* Stages an input whose items are nearer down a column than along a row. Device code.
 *
 * A thread loads from four neighbouring columns, and stores whole quads. Where narrow items are
 * aligned, it takes four rows at once and turns them in its registers:
 *
 *     loaded   a0 a1 a2 a3 | b0 b1 b2 b3 | c0 c1 c2 c3 | d0 d1 d2 d3
 *     stored   a0 b0 c0 d0 | a1 b1 c1 d1 | a2 b2 c2 d2 | a3 b3 c3 d3
 *
 * Neighbouring threads take neighbouring rows. The stage's spare quads put those in other banks. */
#pragma once

#include "ops/common/gpu/pick.h"
#include "ops/map/gpu/quad.h"
#include "ops/map/tuning.h"

typedef struct turning {
    const char *from;
    int64_t step, column;
    char *stage;
    uint32_t staged, staged_step, row_quads; /* in quads, without the spare ones */
    uint32_t gap_shift;
    bool even;
} turning;

LF_DEVICE uint32_t halves_of(uint32_t low, uint32_t high, uint32_t which) {
    return which ? PICK_BYTES(low, high, 2, 3, 6, 7) : PICK_BYTES(low, high, 0, 1, 4, 5);
}

LF_DEVICE uint32_t interleaved(uint32_t first, uint32_t second, uint32_t half) {
    return half ? PICK_BYTES(first, second, 2, 6, 3, 7) : PICK_BYTES(first, second, 0, 4, 1, 5);
}

/* One row of four columns that hold `rows` items each. */
LF_DEVICE quad row_of(const quad *columns, uint32_t bits, uint32_t rows, uint32_t row) {
    quad result;
    if (bits == 8) {
        result.words[0] =
            halves_of(interleaved(columns[0].words[0], columns[1].words[0], row / 2),
                      interleaved(columns[2].words[0], columns[3].words[0], row / 2), row % 2);
    } else if (bits == 16) {
        LF_UNROLL
        for (uint32_t i = 0; i < 2; i++)
            result.words[i] = halves_of(columns[2 * i].words[row / 2],
                                        columns[2 * i + 1].words[row / 2], row % 2);
    } else {
        LF_UNROLL
        for (uint32_t i = 0; i < LF_QUAD; i++)
            set_quad_item(&result, bits, i, quad_item(&columns[i], bits, rows - 1));
    }
    return result;
}

/* All of a batch's loads are under way before the thread waits for one. */
LF_DEVICE void turn_batch(uint32_t bits, uint32_t rows, int32_t most, int32_t count, turning *at) {
    quad columns[LF_MAP_TURNED_WORDS / LF_QUAD][LF_QUAD];
    LF_UNROLL
    for (int32_t i = 0; i < most; i++, at->from += at->step) {
        const char *from = at->from;
        LF_UNROLL
        for (int j = 0; j < LF_QUAD; j++, from += at->column) {
            columns[i][j] = (quad){}; /* or it counts as alive from the kernel's start */
            if (i < count)
                copy_piece_in(columns[i][j].words, from, rows * bits / 8);
        }
    }
    LF_UNROLL
    for (int32_t i = 0; i < most; i++, at->staged += at->staged_step) {
        LF_UNROLL
        for (uint32_t row = 0; row < rows; row++) {
            uint32_t place = with_gaps(at->gap_shift, at->staged + row * at->row_quads);
            quad turned = row_of(columns[i], bits, rows, row);
            if (i < count)
                copy_words((uint32_t *)at->stage + place * (bits / 8), turned.words, bits / 8);
        }
    }
}

LF_DEVICE void turn_as(uint32_t bits, uint32_t rows, int32_t count, turning at) {
    int32_t most = lf_map_turned_batch(bits, rows);
    LF_KEEP_BRANCH(bits + rows);
    /* A warp whose threads took both loops would wait for memory twice. */
    LF_ROLLED
    for (; bits < 64 && at.even && count > 0 && count % most == 0; count -= most)
        turn_batch(bits, rows, most, most, &at);
    LF_ROLLED
    for (; count > 0; count -= most)
        turn_batch(bits, rows, most, count, &at);
}

/* `sizes` is as in map_inputs, and `staged` counts quads. */
LF_DEVICE void turn(const lf_map_arguments *self, int which, uint32_t sizes, const char *from,
                    uint32_t staged, int32_t count) {
    const lf_map_walk *walk = &self->boxes.walks[which];
    turning at = {from,      walk->step,        walk->column,    stage_of(self, which),
                  staged,    walk->staged_step, walk->row_quads, self->stages[which].gap_shift,
                  walk->even};
    uint32_t size = self->stages[which].bits / 8 & sizes;
    bool fours = self->stages[which].size == LF_QUAD;
    if (size == 2 && fours)
        turn_as(16, LF_QUAD, count, at);
    else if (size == 2)
        turn_as(16, 1, count, at);
    else if (size == 4)
        turn_as(32, 1, count, at);
    else if (size == 8)
        turn_as(64, 1, count, at);
    else if (size == 1 && fours)
        turn_as(8, LF_QUAD, count, at);
    else if (size == 1)
        turn_as(8, 1, count, at);
}
