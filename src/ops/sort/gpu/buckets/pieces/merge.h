/* A bucket that is larger than a piece is sorted a piece at a time, and each is merged into the
 * earlier ones in the output. Those move up, from the last, each past the new keys that are less;
 * and a thread fills the gap that opens below its own. */
#pragma once

#include "ops/sort/gpu/buckets/pieces/block.h"

typedef struct pair {
    uint32_t key, value;
} pair;

LF_DEVICE pair staged_pair(load part, uint32_t place) {
    const block_state *own = state();
    uint32_t item = own->stage[shift_of(part) + place];
    return TAGGED ? (pair){own->keys[item], own->values[item]} : (pair){item};
}

LF_DEVICE pair read_pair(const lf_bucket_arguments *job, uint32_t index) {
    return (pair){((const uint32_t *)lf_global(job->keys.output))[index],
                  TAGGED ? ((const uint32_t *)lf_global(job->values.output))[index << job->widens]
                         : 0};
}

LF_DEVICE void write_pair(const lf_bucket_arguments *job, uint32_t index, pair item) {
    ((uint32_t *)lf_global(job->keys.output))[index] = item.key;
    if (TAGGED && job->widens)
        ((uint64_t *)lf_global(job->values.output))[index] = item.value;
    else if (TAGGED)
        ((uint32_t *)lf_global(job->values.output))[index] = item.value;
}

/* Counts the piece's keys that are less than each of these. */
LF_DEVICE void count_less(const lf_bucket_arguments *job, load part, const pair *items,
                          uint32_t *counts) {
    LF_ROLLED
    for (uint32_t step = 1U << (31 - __builtin_clz(part.count)); step > 0; step /= 2) {
        LF_UNROLL
        for (uint32_t i = 0; i <= GROUP; i++) {
            uint32_t tried = lf_smaller(counts[i] + step, part.count);
            if (number_of(job, staged_pair(part, tried - 1).key, job->order.floating) <
                number_of(job, items[i].key, job->order.floating))
                counts[i] = tried;
        }
    }
}

LF_DEVICE void merge_piece(const lf_bucket_arguments *job, load part) {
    int32_t done = (int32_t)part.done;
    LF_ROLLED
    for (int32_t top = done + 1; top > 0; top -= GROUP * THREADS) {
        /* Item 0 is the one below the thread's own. Those past the ends only bound a gap. */
        int32_t below = top - GROUP * (int32_t)(this_thread() + 1) - 1;
        pair items[GROUP + 1];
        uint32_t moves[GROUP + 1] = {};
        LF_UNROLL
        for (int32_t i = 0; i <= GROUP; i++)
            items[i] = read_pair(job, part.target +
                                          (uint32_t)LF_MINIMUM(LF_MAXIMUM(below + i, 0), done - 1));
        count_less(job, part, items, moves);
        lf_block_barrier();
        LF_UNROLL
        for (int32_t i = 1; i <= GROUP; i++) {
            int32_t index = below + i;
            uint32_t place = index > 0 ? moves[i - 1] : 0,
                     end = index < done ? moves[i] : part.count;
            LF_ROLLED
            for (; index >= 0 && place < end; place++)
                write_pair(job, part.target + (uint32_t)index + place, staged_pair(part, place));
            if (index >= 0 && index < done)
                write_pair(job, part.target + (uint32_t)index + end, items[i]);
        }
    }
}
