/* Quantisation across memory, as on axis 0 of a matrix, straight from global memory to registers.
 *
 * A thread takes a quad: a group of columns from each of four rows. Those are neighbours that it
 * moves as one, or if they are not aligned for that, a warp apart. The members of a team have the
 * groups of a block, and each of its four scales is then found by one thread.
 *
 *     memory -->     member 0   | thread 0 | thread 1 | ...
 *                    member 1   | thread 64| thread 65| ...
 *
 * Values round to nearest. turn.h has the general form of this kernel. */
#pragma once

#include "ops/quantize/gpu/box/divide.h"
#include "ops/quantize/gpu/box/quads.h"

typedef struct quad_scales {
    alignas(CHUNK) lf_scale of[LF_QUAD];
} quad_scales;

/* What the threads of a block tell each other. */
typedef struct board {
    chunk peaks[LF_BLOCK];
    quad_scales scales[LF_BLOCK]; /* for each team */
    int32_t values[LF_BLOCK];     /* where each thread stores, for which it has no register */
} board;

/* A thread finds or reads each scale of the teams' quads, which are numbered from `first`. */
LF_DEVICE void scale_rows(lf_type type, const lf_columns_arguments *self, const box *box,
                          uint32_t first, board *board) {
    const lf_quantize_plan *plan = &self->job.plan;
    uint32_t rows = LF_QUAD * self->teams, end = lf_lesser(rows, LF_QUAD * (self->total - first));
    LF_ROLLED
    for (uint32_t row = lf_thread_index(); row < end; row += LF_BLOCK) {
        lf_spot spot = quad_at(self, first + row / LF_QUAD);
        spot.memory[LF_SCALES] += (row % LF_QUAD << self->spacing_level) * self->steps[LF_SCALES];
        if ((int32_t)spot.column >= box->columns)
            continue;
        uint32_t peak = 0, other = row;
        LF_ROLLED
        do
            peak = lf_greater(peak, ((const uint32_t *)board->peaks)[other]);
        while ((other += rows) < LF_QUAD * LF_BLOCK);
        ((lf_scale *)board->scales)[row] = settle_scale(
            type, plan, scale_offset_at(plan, box, spot, spot.stage[LF_SCALES]), peak, true);
    }
}

/* Reads the items again, and encodes them by the definition. */
LF_DEVICE void encode_quad_slowly(const lf_columns_arguments *self, const quad *quad,
                                  const quad_scales *scales, codes *groups) {
    const lf_quantize_plan *plan = &self->job.plan;
    LF_ROLLED
    for (uint32_t i = 0; i < LF_PIECE; i++) {
        float quotient = read_again(self, quad, i) / scales->of[i % LF_QUAD].value;
        uint32_t code = lf_value_code(plan->value_type, quotient, LF_NEAREST_EVEN, 0);
        LF_UNROLL /* all the codes move down a byte */
        for (int j = 0; j < LF_GROUP; j++) {
            uint32_t next = j + 1 < LF_GROUP ? groups[(j + 1) / 2].words[(j + 1) % 2] : code;
            groups[j / 2].words[j % 2] = groups[j / 2].words[j % 2] >> 8 | next << 24;
        }
    }
}

LF_DEVICE void encode_quad(const lf_columns_arguments *self, const quad *quad, bool finite,
                           chunk peaks, const quad_scales *shared, float *items, codes *groups) {
    quad_scales scales = *shared;
    float bound = finite ? 0 : __builtin_inff();
    LF_UNROLL
    for (int row = 0; row < LF_QUAD; row++)
        bound = __builtin_fmaf(lf_f32_from_bits(peaks[row]), scales.of[row].reciprocal, bound);
    if (!(bound < 0x1p127F))
        return encode_quad_slowly(self, quad, shared, groups);
    divide_held(&self->job.plan, LF_PIECE, LF_QUAD, scales.of, items);
    encode_groups(&self->job, LF_TO_NEAREST, PIECE_GROUPS, items, (indices){}, groups);
}

/* Each team takes a quad's span, from the one numbered `first`. The whole block calls this. */
LF_DEVICE void quantize_quads(const lf_columns_arguments *self, const box *box, uint32_t first,
                              board *board) {
    const lf_quantize_plan *plan = &self->job.plan;
    uint32_t thread = lf_thread_index(), team = thread & (self->teams - 1);
    int32_t skipped = (int32_t)(thread >> self->team_level) * LF_GROUP;
    lf_spot spot = quad_at(self, lf_lesser(first + team, self->total - 1));
    spot.memory[LF_WIDE] += (uint32_t)(skipped * plan->along.strides[LF_WIDE]);
    board->values[thread] =
        (int32_t)(spot.memory[LF_VALUES] + skipped * plan->along.strides[LF_VALUES]);
    int32_t columns = LF_MINIMUM(box->columns - (int32_t)spot.column, self->span_items);
    quad quad = {plan->wide + offset_at(box, spot, LF_WIDE) * self->size,
                 first + team < self->total ? columns - skipped - 1 : -1};
    float items[LF_PIECE];
    bool finite = false;
    if (quad.last >= 0)
        finite = load_quad(self, &quad, items, &board->peaks[thread]);
    else
        board->peaks[thread] = (chunk){};

    lf_block_barrier();
    if (plan->scaling.type == LF_E8M0)
        scale_rows(LF_E8M0, self, box, first, board);
    else if (plan->scaling.type == LF_F32)
        scale_rows(LF_F32, self, box, first, board);
    else
        scale_rows(LF_E4M3FN, self, box, first, board);
    lf_block_barrier();
    if (quad.last < 0)
        return;

    codes groups[PIECE_GROUPS] = {};
    encode_quad(self, &quad, finite, board->peaks[thread], &board->scales[team], items, groups);
    int64_t offset = box->at[LF_VALUES] + board->values[thread];
    if (self->spacing > 1)
        store_quad(8, true, self, quad.last, offset, groups);
    else if (self->job.bits == 8)
        store_quad(8, false, self, quad.last, offset, groups);
    else if (self->job.bits == 4)
        store_quad(4, false, self, quad.last, offset, groups);
    else
        store_quad(6, false, self, quad.last, offset, groups);
}

LF_KERNEL(quantize_columns, LF_BLOCK, lf_columns_arguments) {
    LF_SHARED(board, shared);
    box box = box_of(&arguments.grid, &arguments.job.plan);
    lf_await_earlier_kernels();
    if (arguments.pads)
        pad_scales(&arguments.job.plan);
    LF_ROLLED
    for (uint32_t first = 0; first < arguments.total; first += arguments.teams)
        quantize_quads(&arguments, &box, first, shared);
}
