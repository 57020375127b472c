/* Keys of a few values would overfill their buckets, but need no more than one split: each value is
 * a digit. If a hash parts the values of a first few keys, the cells become a table of them. A key
 * that proves not to be in it gives the line up. */
#pragma once

#include "ops/sort/gpu/buckets/cells.h"

typedef struct few_state {
    uint32_t numbers[LF_CELLS / 2];
    uint32_t values[LF_SPLIT_DIGITS], count;
    uint32_t clashes; /* tries that had one */
} few_state;

/* Returns the hash's scale, or 0 if none will do. */
LF_DEVICE uint32_t find_hash(few_state *own, uint32_t number) {
    uint32_t scale = 1;
    own->count = own->clashes = 0;
    LF_ROLLED
    for (uint32_t tries = 0; tries < LF_HASH_TRIES; tries++) {
        scale *= 0x9E3779B1;
        own->numbers[hash_of(number, scale)] = number;
        lf_block_barrier();
        if (own->numbers[hash_of(number, scale)] != number)
            own->clashes = tries + 1;
        lf_block_barrier();
        if (own->clashes == tries)
            return scale;
    }
    return 0;
}

/* Each thread gives a number. Returns whether they are few, and the control block says so. */
LF_DEVICE bool list_few(const lf_bucket_arguments *job, few_state *own, uint32_t number) {
    uint32_t thread = lf_thread_index(), scale = find_hash(own, number);
    if (!scale)
        return false;
    uint32_t *slot = &own->numbers[hash_of(number, scale)];
    *slot = thread;
    lf_block_barrier();
    bool chosen = *slot == thread;
    if (chosen)
        own->values[lf_shared_add(&own->count, 1) % LF_SPLIT_DIGITS] = number;
    lf_block_barrier();
    uint32_t count = own->count, digit = 0;
    if (count > 1U << job->high_bits)
        return false;
    entry *table = (entry *)job->control->cells;
    LF_ROLLED
    for (uint32_t at = thread; at < LF_CELLS / 2; at += LF_SAMPLE_THREADS)
        table[at] = (entry){own->values[0]};
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t i = 0; chosen && i < count; i++)
        digit += own->values[i] < number;
    if (chosen)
        table[hash_of(number, scale)] = (entry){number, digit};
    if (thread == 0) {
        job->control->window.scale = scale;
        job->control->digits = count;
        job->control->few = true;
    }
    return true;
}
