/* Scatter by sorting: the first level of the fold. A block finds the chunks that start in its tile
 * of keys (tile.h). Then a thread takes one piece of the slice through one chunk, from left to
 * right, and stores the result, or for a long run a partial one. */
#pragma once

#include "ops/gather/gpu/fold/tile.h"
#include "ops/gather/term.h"

#include <lanefold/kernel/vendor/global.h>

enum { MOST_PIECE_ITEMS = LANE_WIDTH == 32 ? 8 : 2 };

typedef LF_FOUR_WORDS piece;

/* The kinds of piece are constants. */
typedef struct form {
    lf_type type;
    uint32_t items;
} form;

LF_DEVICE piece load_piece(form kind, const char *from) {
    uint32_t bytes = kind.items * lf_item_size(kind.type);
    if (bytes == sizeof(piece))
        return *(const piece *)from;
    uint64_t bits = lf_load_bits(from, bytes);
    return (piece){(uint32_t)bits, (uint32_t)(bits >> 32)};
}

LF_DEVICE lane term_in(const lf_fold_arguments *job, form kind, piece raw, uint32_t i) {
    uint32_t size = lf_item_size(kind.type), bit = i * size * 8;
    lane_bits item = size == 8 ? (lane_bits)((uint64_t)raw[2 * i + 1] << 32 | raw[2 * i])
                               : raw[bit / 32] >> bit % 32 & ~0U >> (32 - 8 * size);
    return term_from(size == 1 && job->type == LF_BOOL ? LF_BOOL : kind.type,
                     (lane_bits)job->terms.flip, item);
}

LF_DEVICE void store_piece(const lf_fold_arguments *job, form kind, const lane *terms, char *to) {
    uint32_t size = lf_item_size(kind.type);
    piece raw = {};
    LF_UNROLL
    for (uint32_t i = 0; i < kind.items; i++) {
        uint64_t item = term_to_item(kind.type, (lane_bits)job->terms.flip, terms[i]);
        uint32_t bit = i * size * 8;
        raw[bit / 32] |= ((uint32_t)item & ~0U >> (size < 4 ? 32 - 8 * size : 0)) << bit % 32;
        if (size == 8)
            raw[bit / 32 + 1] = (uint32_t)(item >> 32);
    }
    if (kind.items * size == sizeof raw)
        *(piece *)to = raw;
    else
        lf_store_bits(to, kind.items * size, (uint64_t)raw[1] << 32 | raw[0]);
}

LF_DEVICE void absorb(const lf_fold_arguments *job, form kind, lf_operator op, const piece *raw,
                      uint32_t count, lane *totals) {
    LF_UNROLL
    for (uint32_t step = 0; step < LF_FOLD_BATCH; step++) {
        if (step > 0 && step >= count)
            break;
        LF_UNROLL
        for (uint32_t i = 0; i < kind.items; i++)
            totals[i] = term_combine(op, totals[i], term_in(job, kind, raw[step], i));
    }
}

LF_DEVICE void absorb_any(const lf_fold_arguments *job, form kind, const piece *raw, uint32_t count,
                          lane *totals) {
    lf_operator op = job->terms.op;
    if (op == LF_SUM)
        absorb(job, kind, LF_SUM, raw, count, totals);
    else if (op == LF_MAX)
        absorb(job, kind, LF_MAX, raw, count, totals);
    else if (op == LF_PROD || LANE_IS_FLOAT)
        absorb(job, kind, LF_PROD, raw, count, totals);
    else if (op == LF_LAST)
        absorb(job, kind, LF_LAST, raw, count, totals);
    else
        absorb(job, kind, op == LF_OR ? LF_OR : LF_XOR, raw, count, totals);
}

LF_DEVICE void load_batch(const lf_fold_arguments *job, form kind, const tile_stage *stage,
                          const char *values, uint32_t place, uint32_t count, piece *raw) {
    LF_UNROLL
    for (uint32_t step = 0; step < LF_FOLD_BATCH; step++)
        if (step == 0 || step < count) {
            uint64_t cargo = stage->cargo[padded(place + step)];
            raw[step] = kind.items == 1 && job->carried
                            ? (piece){(uint32_t)cargo, (uint32_t)(cargo >> 32)}
                            : load_piece(kind, values + (int64_t)cargo);
        }
}

LF_DEVICE void fold_chunk(const lf_fold_arguments *job, form kind, const tile *self,
                          const tile_stage *stage, uint32_t chunk, int64_t number) {
    uint32_t start = chunk % (1 << CHUNK_LENGTH_SHIFT);
    uint32_t length = (chunk & (CHUNK_PART - 1)) >> CHUNK_LENGTH_SHIFT;
    uint64_t key = key_at(&job->keys, self->keys, start);
    if (key >= (uint64_t)job->length)
        return;
    uint32_t own_line = lf_divide(start, &job->line);
    lf_offsets line = {}, at = {};
    if (job->line_count > 1)
        line = lf_axes_locate(&job->lines, self->line + own_line);
    if (job->pieces > 1)
        at = lf_axes_locate(&job->slice, number);
    const char *values = job->list + (line.of[LF_LIST] + at.of[LF_LIST]);
    char *result = job->table + (line.of[LF_TABLE] + at.of[LF_TABLE] + (int64_t)key * job->step);
    bool takes_own = !job->replace && !(chunk & CHUNK_LATER);
    piece own = takes_own ? load_piece(kind, result) : (piece){}, raw[LF_FOLD_BATCH] = {};
    load_batch(job, kind, stage, values, start, length, raw);
    lane totals[MOST_PIECE_ITEMS];
    LF_UNROLL
    for (uint32_t i = 0; i < kind.items; i++)
        totals[i] = takes_own ? term_in(job, kind, own, i) : term_identity(job->terms.op);
    LF_ROLLED
    for (uint32_t done = 0;;) {
        absorb_any(job, kind, raw, length - done, totals);
        if ((done += LF_FOLD_BATCH) >= length)
            break;
        load_batch(job, kind, stage, values, start + done, length - done, raw);
    }
    if (chunk & CHUNK_PART) {
        int64_t cell = (self->line + own_line) * job->keys.cells_per_line +
                       ((self->first + start - own_line * job->line.value) >> LF_FOLD_LEVELS);
        lane *partial = (lane *)job->partials +
                        ((2 * cell + !!(chunk & CHUNK_LATER)) * job->pieces + number) * kind.items;
        LF_UNROLL
        for (uint32_t i = 0; i < kind.items; i++)
            partial[i] = totals[i];
        return;
    }
    if (LANE_IS_FLOAT && job->mean) {
        LF_UNROLL
        for (uint32_t i = 0; i < kind.items; i++)
            totals[i] /= (lane)(length + !job->replace);
    }
    store_piece(job, kind, totals, result);
}

LF_DEVICE void fold_tile(const lf_fold_arguments *job, form kind, const tile *self,
                         const tile_stage *stage, uint32_t group) {
    uint32_t chunks = stage->chunk_count, width = job->width.value;
    LF_ROLLED
    for (uint32_t task = lf_thread_index(); task < chunks * width; task += LF_BLOCK) {
        uint32_t major = job->by_chunks ? task / chunks : lf_divide(task, &job->width);
        uint32_t minor = task - major * (job->by_chunks ? chunks : width);
        int64_t number = (int64_t)group * width + (job->by_chunks ? major : minor);
        if (number < job->pieces)
            fold_chunk(job, kind, self, stage, stage->chunks[job->by_chunks ? minor : major],
                       number);
    }
}

LF_DEVICE void fold_type(const lf_fold_arguments *job, lf_type type, const tile *self,
                         const tile_stage *stage, uint32_t group) {
    if (job->piece_items == 1)
        fold_tile(job, (form){type, 1}, self, stage, group);
    else
        fold_tile(job, (form){type, lf_fold_piece_items(lf_item_size(type))}, self, stage, group);
}

LF_KERNEL(fold_chunks, LF_BLOCK, lf_fold_arguments) {
    const lf_fold_arguments *job = &arguments;
    LF_SHARED(tile_stage, stage);
    uint32_t number = lf_divide(lf_block_index(), &job->groups);
    uint32_t group = lf_block_index() - number * job->groups.value;
    lf_await_earlier_kernels();
    tile self = find_tile(job, number);
    if (self.size == 0)
        return;
    if (lf_thread_index() == 0)
        stage->chunk_count = 0;
    stage_tile(job, &self, stage);
    lf_block_barrier();
    list_chunks(job, &self, stage);
    lf_block_barrier();
    if (LANE_WIDTH == 64)
        fold_type(job, LANE_IS_FLOAT ? LF_F64 : LF_U64, &self, stage, group);
    else if (lf_item_size(job->type) == 4)
        fold_type(job, LANE_IS_FLOAT ? LF_F32 : LF_U32, &self, stage, group);
    else if (job->type == (LANE_IS_FLOAT ? LF_F16 : LF_U16))
        fold_type(job, LANE_IS_FLOAT ? LF_F16 : LF_U16, &self, stage, group);
    else
        fold_type(job, LANE_IS_FLOAT ? LF_BF16 : LF_U8, &self, stage, group);
}
