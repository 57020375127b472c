/* Run-length decode into a dense line of items. A thread makes aligned pieces of 16 bytes. The
 * first run is lengthened, so that it starts where its piece does. */
#pragma once

#include "ops/sequence/gpu/decode.h"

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
        load_blocked(values, ITEM_SIZE, job->plan.values[LF_RUN_VALUES], &part);
        if (part.whole) {
            prefetch_runs(job->plan.values[LF_RUN_VALUES], &part);
            prefetch_runs(job->plan.lengths, &part);
        }
        load_lengths(&job->plan, &part, lengths, shared);
        item *output = (item *)job->plan.values[LF_DECODED].data + part.first;
        uint32_t skew = (uintptr_t)output % 16 / ITEM_SIZE, end = skew + part.items;
        lengths[0] += lf_thread_index() == 0 ? skew : 0;
        lf_block_barrier();
        lf_staged_runs runs = lf_group_stage_runs(BLOCK, values, lengths, storage);
        LF_ROLLED
        for (uint32_t first = 0; first + lf_thread_index() * PIECE_ITEMS < end;
             first += BLOCK * PIECE_ITEMS) {
            item items[PIECE_ITEMS];
            lf_group_decode_runs(BLOCK, runs, first, items);
            uint32_t own = first + lf_thread_index() * PIECE_ITEMS;
            if (own >= skew && own + PIECE_ITEMS <= end) {
                *(piece *)(output + (own - skew)) = __builtin_bit_cast(piece, items);
                continue;
            }
            LF_KEEP_BRANCH(0);
            LF_UNROLL
            for (uint32_t i = 0; i < PIECE_ITEMS; i++)
                if (own + i - skew < part.items)
                    output[own + i - skew] = items[i];
        }
    }
}
