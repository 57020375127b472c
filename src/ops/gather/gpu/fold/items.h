/* Scatter by sorting: the first level of the fold, for slices of one item, or whose items lie far
 * apart. A block takes one item of the slice through a tile of keys (tile.h). It stages the terms,
 * with the output's own items combined into the first of each run. A short run is then folded by
 * the thread that found it; the other chunks are listed, so that a few warps take them all. */
#pragma once

#include "ops/gather/gpu/fold/tile.h"

typedef struct item_stage {
    tile_stage tile;
    lane terms[LF_FOLD_SEEN + LF_FOLD_SEEN / 32];
    uint32_t chunks[LF_FOLD_SEEN / LF_FOLD_SHORT_RUN + 2 * LF_FOLD_SEEN / LF_FOLD_TERMS];
} item_stage;

/* Keeps chunks that are a cell apart in different banks. */
LF_DEVICE uint32_t padded(uint32_t place) { return place + place / 32; }

LF_DEVICE void stage_terms(const lf_fold_arguments *job, const tile *self, lf_type type,
                           item_stage *stage) {
    const lf_index_rule *rule = &job->rule;
    LF_ROLLED
    for (uint32_t done = 0; done < self->size + LF_FOLD_TERMS; done += KEYS_BATCH * LF_BLOCK) {
        uint32_t first = done + lf_thread_index();
        uint64_t keys[KEYS_BATCH];
        lane_bits values[KEYS_BATCH] = {}, own[KEYS_BATCH] = {};
        bool heads[KEYS_BATCH];
        uintptr_t addresses[KEYS_BATCH];
        find_values(job, self, &stage->tile, first, addresses);
        LF_UNROLL
        for (uint32_t i = 0; i < KEYS_BATCH; i++)
            if (first + i * LF_BLOCK < self->reach)
                values[i] = (lane_bits)load_at(addresses[i], lf_item_size(type));
        stage_keys(job, self, first, &stage->tile, keys, heads);
        LF_UNROLL
        for (uint32_t i = 0; i < KEYS_BATCH; i++) {
            uint32_t place = first + i * LF_BLOCK;
            heads[i] &= (place < self->size) & (keys[i] < (uint64_t)job->length) & !rule->replace;
            if (heads[i])
                own[i] = (lane_bits)load_at(result_of(job, &stage->tile, place, keys[i]),
                                            lf_item_size(type));
        }
        LF_UNROLL
        for (uint32_t i = 0; i < KEYS_BATCH; i++) {
            lane term = term_for(rule, type, values[i]);
            stage->terms[padded(first) + padded(i * LF_BLOCK)] =
                heads[i] ? term_combine(rule->op, term_for(rule, type, own[i]), term) : term;
        }
    }
}

LF_DEVICE lane fold_terms(lf_operator op, const item_stage *stage, uint32_t chunk, uint32_t batch) {
    uint32_t place = chunk_start(chunk), end = place + chunk_length(chunk);
    if (op == LF_LAST)
        return stage->terms[padded(end - 1)];
    lane total = stage->terms[padded(place++)];
    LF_ROLLED
    for (; batch > 1 && place + batch <= end; place += batch) {
        LF_UNROLL
        for (uint32_t i = 0; i < batch; i++)
            total = term_combine(op, total, stage->terms[padded(place + i)]);
    }
    LF_ROLLED
    for (; place < end; place++)
        total = term_combine(op, total, stage->terms[padded(place)]);
    return total;
}

LF_DEVICE void finish_chunk(const lf_fold_arguments *job, const tile *self, const item_stage *stage,
                            uint32_t chunk, int64_t item, bool listed) {
    const lf_index_rule *rule = &job->rule;
    uint64_t key = key_at(&job->keys, self->keys, chunk_start(chunk));
    lane total = rule->op == LF_SUM ? fold_terms(LF_SUM, stage, chunk, listed ? 8 : 1)
                                    : fold_terms(rule->op, stage, chunk, listed ? 4 : 1);
    if (listed && chunk & CHUNK_PART)
        partials_of(job, self, chunk)[item] = total;
    else if (key < (uint64_t)job->length)
        WITH_TERM_TYPE(rule->type, store_at(result_of(job, &stage->tile, chunk_start(chunk), key),
                                            lf_item_size(type),
                                            item_for(rule, type, total, chunk_length(chunk))));
}

LF_KERNEL(fold_items, LF_BLOCK, lf_fold_arguments) {
    const lf_fold_arguments *job = &arguments;
    LF_SHARED(item_stage, stage);
    uint32_t item = lf_divide(lf_block_index(), &job->minor), thread = lf_thread_index();
    lf_await_earlier_kernels();
    tile self = open_tile(job, lf_block_index() - item * job->minor.value,
                          lf_axes_locate(&job->slice, item), &stage->tile);
    if (self.size == 0)
        return;
    uint32_t later = later_chunk_here(job, &self);
    lf_block_barrier();
    WITH_TERM_TYPE(job->rule.type, stage_terms(job, &self, type, stage));
    if (later)
        stage->chunks[lf_shared_add(&stage->tile.chunk_count, 1)] = later;
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t place = thread; place < self.size; place += LF_BLOCK) {
        if (!(stage->tile.breaks[place / 32] >> place % 32 & 1))
            continue;
        uint32_t chunk = first_chunk(&stage->tile, place);
        if (chunk_length(chunk) <= LF_FOLD_SHORT_RUN)
            finish_chunk(job, &self, stage, chunk, item, false);
        else
            stage->chunks[lf_shared_add(&stage->tile.chunk_count, 1)] = chunk;
    }
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t i = thread; i < stage->tile.chunk_count; i += LF_BLOCK)
        finish_chunk(job, &self, stage, stage->chunks[i], item, true);
}
