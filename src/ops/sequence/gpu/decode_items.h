/* Run-length decode into a dense line of items. A warp takes 1,024 items at a time. Each lane finds
 * the run of every 32nd, and marks which of the 31 after it start another:
 *
 *     items    a a a b c c c c d ...
 *     heads    0 0 0 1 1 0 0 0 1 ...
 *
 * Those marks then give each aligned piece of 16 bytes its runs, with no further search. A tile's
 * first run is lengthened, so that it starts where its cache line does. */
#pragma once

#include "ops/sequence/gpu/decode.h"

enum : uint32_t { MARKED_ITEMS = 32, SPAN_ITEMS = WARP * MARKED_ITEMS };

typedef struct marks {
    uint32_t run, heads;
} marks;

LF_DEVICE marks mark_heads(lf_staged_runs runs, uint32_t first) {
    marks own = {};
    LF_UNROLL
    for (uint32_t step = LF_TILE_RUNS / 2; step > 0; step /= 2)
        own.run += lf_run_end(runs, own.run + step - 1) < first ? step : 0;
    LF_ROLLED
    for (uint32_t run = own.run, last; (last = lf_run_end(runs, run) - first) < MARKED_ITEMS - 1;
         run++)
        own.heads |= 2U << last;
    return own;
}

/* `place` counts from the start of the warp's span. */
LF_DEVICE void decode_piece(lf_staged_runs runs, marks own, uint32_t place,
                            item items[PIECE_ITEMS]) {
    uint32_t skipped = place % MARKED_ITEMS;
    uint32_t heads = lf_shuffle_word(own.heads, place / MARKED_ITEMS, WARP);
    uint32_t run = lf_shuffle_word(own.run, place / MARKED_ITEMS, WARP) +
                   LF_COUNT_ONES(heads << (MARKED_ITEMS - 1 - skipped));
    heads = heads >> skipped & ((1U << PIECE_ITEMS) - 2);
    lf_stage_get(runs.values, run, &items[0]);
    if (ITEM_SIZE < 4 && !lf_warp_any(heads != 0, WARP)) {
        LF_UNROLL
        for (uint32_t i = 1; i < PIECE_ITEMS; i++)
            items[i] = items[0];
        return;
    }
    LF_UNROLL
    for (uint32_t i = 1; i < PIECE_ITEMS; i++) {
        run += heads >> i & 1;
        lf_stage_get(runs.values, run, &items[i]);
    }
}

/* The runs start `skew` items before the output. */
LF_DEVICE void write_runs(lf_staged_runs runs, item *output, uint32_t skew) {
    uint32_t lane = lf_thread_index() % WARP, count = runs.total - skew;
    LF_ROLLED
    for (uint32_t span = lf_thread_index() / WARP * SPAN_ITEMS; span < runs.total;
         span += BLOCK * MARKED_ITEMS) {
        marks own = mark_heads(runs, span + lane * MARKED_ITEMS);
        uint32_t end = LF_MINIMUM(runs.total - span, SPAN_ITEMS);
        LF_ROLLED
        for (uint32_t done = 0; done < end; done += WARP * PIECE_ITEMS) {
            item items[PIECE_ITEMS];
            decode_piece(runs, own, done + lane * PIECE_ITEMS, items);
            int32_t at = (int32_t)(span + done + lane * PIECE_ITEMS - skew);
            if (at >= 0 && (uint32_t)at + PIECE_ITEMS <= count) {
                *(piece *)(output + at) = __builtin_bit_cast(piece, items);
                continue;
            }
            LF_UNROLL
            for (uint32_t i = 0; i < PIECE_ITEMS; i++)
                if ((uint32_t)at + i < count)
                    output[at + (int32_t)i] = items[i];
        }
    }
}

LF_KERNEL(decode_items, BLOCK, lf_decode_job) {
    LF_SHARED(share_storage, shared);
    LF_SHARED_STORAGE(storage, LF_RUNS_BYTES(BLOCK, LF_RUNS_EACH, item));
    const lf_decode_job *job = &arguments;
    share self;
    lf_await_earlier_kernels();
    if (!find_share(job, &self, shared))
        return;
    LF_ROLLED
    for (tile_part part; next_part(job, &self, shared, &part);) {
        item values[LF_RUNS_EACH];
        uint32_t lengths[LF_RUNS_EACH];
        if (part.whole) {
            prefetch_runs(job->plan.values[LF_RUN_VALUES], &part);
            prefetch_runs(job->plan.lengths, &part);
        }
        load_blocked(values, ITEM_SIZE, job->plan.values[LF_RUN_VALUES], &part);
        load_lengths(&job->plan, &part, lengths, shared);
        item *output = (item *)job->plan.values[LF_DECODED].data + part.first;
        uint32_t skew = (uintptr_t)output % CACHE_LINE / ITEM_SIZE;
        lengths[0] += lf_thread_index() == 0 ? skew : 0;
        lf_block_barrier();
        write_runs(lf_group_stage_runs(LF_SLICED(BLOCK), values, lengths, storage), output, skew);
    }
}
