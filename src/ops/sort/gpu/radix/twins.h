/* *Twins* are unequal keys with the same high digits. If digits depend on each other, there are
 * more than their counts suggest, and a mend would fail. In a sample, twins meet in a hash table.
 */
#pragma once

#include "ops/sort/gpu/radix/keys.h"

enum { SAMPLE = LF_SURVEY_THREADS * LF_RADIX_SAMPLE_EACH, TWIN_SLOTS = MENDS ? 2 * SAMPLE : 1 };

typedef struct twin_table {
    uint32_t count;
    uint16_t samples[TWIN_SLOTS]; /* their numbers */
} twin_table;

LF_DEVICE word sampled_key(const lf_radix_arguments *job, int64_t count, uint32_t number) {
    const stored_key *keys = (const stored_key *)lf_global(job->keys.input);
    return rising(&job->order, keys[count / SAMPLE * number], job->order.floating);
}

/* Whether there are too many for a mend after the passes at those positions. Has barriers. */
LF_DEVICE bool has_twins(const lf_radix_arguments *job, twin_table *own, uint32_t positions,
                         int64_t count) {
    word high = field_at(&job->order, positions).mask, keys[LF_RADIX_SAMPLE_EACH];
    uint16_t *slots[LF_RADIX_SAMPLE_EACH];
    uint32_t first = lf_thread_index() * LF_RADIX_SAMPLE_EACH;
    own->count = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_RADIX_SAMPLE_EACH; i++) {
        keys[i] = sampled_key(job, count, first + i);
        uint64_t digits = keys[i] & high;
        slots[i] = own->samples + ((digits ^ digits >> 32) * 0x9E3779B97F4A7C15 >> 32) % TWIN_SLOTS;
        *slots[i] = (uint16_t)(first + i);
    }
    lf_block_barrier();
    LF_UNROLL
    for (uint32_t i = 0; i < LF_RADIX_SAMPLE_EACH; i++) {
        word unlike = *slots[i] == first + i ? 0 : keys[i] ^ sampled_key(job, count, *slots[i]);
        if (unlike & whole_field(&job->order).mask && !(unlike & high))
            lf_shared_add(&own->count, 1);
    }
    lf_block_barrier();
    return (float)own->count >
           LF_RADIX_TWINS * (1 + job->mean_run * (float)SAMPLE * (float)SAMPLE / 2 / (float)count);
}
