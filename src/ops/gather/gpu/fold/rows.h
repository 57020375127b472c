/* Scatter by sorting: the first level of the fold, for slices with rows. A block lists the
 * chunks of a tile of keys (tile.h). Each thread keeps to one piece of a row (piece.h), and takes
 * it through whole chunks, from left to right. */
#pragma once

#include "ops/gather/gpu/fold/piece.h"
#include "ops/gather/gpu/fold/tile.h"

enum { MOST_PIECE_ITEMS = LANE_WIDTH == 32 ? 8 : 2, ROW_SEEN = KEYS_BATCH * LF_BLOCK };
static_assert(LF_FOLD_ROW_TILE + LF_FOLD_TERMS <= ROW_SEEN);

typedef struct row_stage {
    tile_stage tile;
    uintptr_t values[ROW_SEEN], results[LF_FOLD_ROW_TILE]; /* for each key, and each chunk */
    uint32_t chunks[LF_FOLD_ROW_TILE];
} row_stage;

LF_DEVICE void add_chunk(const lf_fold_arguments *job, row_stage *stage, uint32_t chunk,
                         uint64_t key) {
    uint32_t number = lf_shared_add(&stage->tile.chunk_count, 1);
    stage->chunks[number] = chunk;
    stage->results[number] = result_of(job, &stage->tile, chunk_start(chunk), key);
}

LF_DEVICE void list_chunks(const lf_fold_arguments *job, const tile *self, row_stage *stage) {
    uint32_t later = later_chunk_here(job, self), thread = lf_thread_index();
    uint64_t keys[KEYS_BATCH], later_key = key_at(&job->keys, self->keys, chunk_start(later));
    bool heads[KEYS_BATCH];
    uintptr_t values[KEYS_BATCH];
    find_values(job, self, &stage->tile, thread, values);
    stage_keys(job, self, thread, &stage->tile, keys, heads);
    LF_UNROLL
    for (uint32_t i = 0; i < KEYS_BATCH; i++)
        stage->values[thread + i * LF_BLOCK] = values[i];
    lf_block_barrier();
    if (later && later_key < (uint64_t)job->length)
        add_chunk(job, stage, later, later_key);
    LF_UNROLL
    for (uint32_t i = 0; i < KEYS_BATCH; i++)
        if (heads[i] && thread + i * LF_BLOCK < self->size && keys[i] < (uint64_t)job->length)
            add_chunk(job, stage, first_chunk(&stage->tile, thread + i * LF_BLOCK), keys[i]);
}

LF_DEVICE void absorb(const lf_index_rule *rule, lf_operator op, column self, const piece *raw,
                      uint32_t count, lane *totals) {
    LF_UNROLL
    for (uint32_t step = 0; step < LF_FOLD_BATCH; step++) {
        if (step > 0 && step >= count)
            break;
        LF_UNROLL
        for (uint32_t i = 0; i < items_of(self); i++)
            totals[i] =
                term_combine(op, totals[i], term_for(rule, self.type, item_in(self, raw[step], i)));
    }
}

LF_DEVICE void load_batch(const lf_fold_arguments *job, column self, const uintptr_t *values,
                          uint32_t count, piece *raw) {
    LF_UNROLL
    for (uint32_t step = 0; step < LF_FOLD_BATCH; step++)
        if (step == 0 || step < count)
            raw[step] = load_piece(self, values[step] + (uintptr_t)self.list, job->list_hop);
}

LF_DEVICE void fold_chunk(const lf_fold_arguments *job, const tile *keys, const row_stage *stage,
                          column self, uint32_t number) {
    const lf_index_rule *rule = &job->rule;
    uint32_t chunk = stage->chunks[number], left = chunk_length(chunk);
    const uintptr_t *values = &stage->values[chunk_start(chunk)];
    uintptr_t result = stage->results[number] + (uintptr_t)self.table;
    if (rule->op == LF_LAST) {
        values += left - 1;
        left = 1;
    }
    bool takes_own = !rule->replace && chunk < CHUNK_LATER;
    piece own = takes_own ? load_piece(self, result, job->table_hop) : (piece){};
    piece raw[LF_FOLD_BATCH] = {}, items = {};
    load_batch(job, self, values, left, raw);
    lane totals[MOST_PIECE_ITEMS];
    LF_UNROLL
    for (uint32_t i = 0; i < items_of(self); i++)
        totals[i] =
            takes_own ? term_for(rule, self.type, item_in(self, own, i)) : term_identity(rule->op);
    LF_ROLLED
    for (;;) {
        /* The last of one value is its sum too. */
        if (rule->op == LF_SUM || rule->op == LF_LAST)
            absorb(rule, LF_SUM, self, raw, left, totals);
        else if (rule->op == LF_MAX)
            absorb(rule, LF_MAX, self, raw, left, totals);
        else
            absorb(rule, LANE_IS_FLOAT ? LF_PROD : rule->op, self, raw, left, totals);
        if (left <= LF_FOLD_BATCH)
            break;
        load_batch(job, self, values += LF_FOLD_BATCH, left -= LF_FOLD_BATCH, raw);
    }
    if (chunk & CHUNK_PART) {
        lane *partials = partials_of(job, keys, chunk) + self.item;
        LF_UNROLL
        for (uint32_t i = 0; i < items_of(self); i++)
            if (self.vector || i < self.items)
                partials[self.vector ? i : i * job->pieces] = totals[i];
        return;
    }
    LF_UNROLL
    for (uint32_t i = 0; i < items_of(self); i++)
        items =
            with_item(self, items, i, item_for(rule, self.type, totals[i], chunk_length(chunk)));
    store_piece(self, result, job->table_hop, items);
}

LF_DEVICE void fold_column(const lf_fold_arguments *job, const tile *keys, const row_stage *stage,
                           column self, int64_t row, int64_t first_piece) {
    const lf_axis *axis = &job->slice.axes[job->slice.count - 1];
    uint32_t team = lf_divide(lf_thread_index(), &job->width), teams = LF_BLOCK / job->width.value;
    int64_t own = first_piece + (lf_thread_index() - team * job->width.value);
    if (own >= job->pieces || team >= teams)
        return;
    int64_t first = self.vector ? own * items_of(self) : own;
    self.list = first * axis->strides[LF_LIST];
    self.table = first * axis->strides[LF_TABLE];
    self.item = row * axis->length + first;
    LF_UNROLL
    for (uint32_t i = 0; i < items_of(self); i++)
        self.items += first + i * job->pieces < axis->length;
    LF_ROLLED
    for (uint32_t number = team; number < stage->tile.chunk_count; number += teams)
        fold_chunk(job, keys, stage, self, number);
}

LF_KERNEL(fold_rows, LF_BLOCK, lf_fold_arguments) {
    const lf_fold_arguments *job = &arguments;
    LF_SHARED(row_stage, stage);
    uint32_t number = lf_divide(lf_block_index(), &job->minor);
    uint32_t group = lf_block_index() - number * job->minor.value,
             row = lf_divide(group, &job->groups);
    int64_t first_piece = (int64_t)(group - row * job->groups.value) * job->width.value;
    lf_offsets at = {};
    if (row > 0)
        at = lf_axes_locate(&job->slice, row * job->slice.axes[job->slice.count - 1].length);
    lf_await_earlier_kernels();
    tile self = open_tile(job, number, at, &stage->tile);
    if (self.size == 0)
        return;
    lf_block_barrier();
    list_chunks(job, &self, stage);
    lf_block_barrier();
    if (job->vectors)
        WITH_TERM_TYPE(job->rule.type,
                       fold_column(job, &self, stage, (column){type, true}, row, first_piece));
    else
        WITH_TERM_TYPE(job->rule.type,
                       fold_column(job, &self, stage, (column){type, false}, row, first_piece));
}
