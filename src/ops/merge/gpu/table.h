/* Evenly spaced samples of a line, in shared memory. They make a tree in Eytzinger's order, whose
 * top levels meet no bank conflicts:
 *
 *     slot     0  1  2  3  4  5  6  7
 *     sample   8  4  2  6  1  3  5  7       sample r is key first + r * gap - 1
 */
#pragma once

#include "ops/merge/gpu/probes.h"

#include <lanefold/kernel/operators.h>

typedef struct table {
    lf_line keys;
    int64_t length; /* of the line */
    int64_t first;
    uint32_t gap;
    uint32_t least_guessed_gap;
    bool whole; /* a constant: the gap is 1, and no key lies outside */
} table;

LF_DEVICE number *table_slots(void) { return lf_shared_memory(); }

/* Sample r, for r from 1 on. */
LF_DEVICE number *sample_at(const lf_search_job *job, uint32_t sample) {
    uint32_t leaf = (1U << job->levels) + sample;
    return table_slots() + (leaf >> __builtin_ctz(leaf) >> 1);
}

/* The keys up to a sample, which is the last of them. */
LF_DEVICE int64_t sample_end(const table *self, uint32_t sample) {
    return self->first + (int64_t)((uint64_t)sample * self->gap);
}

/* Samples past the line's end get the greatest place. */
LF_DEVICE void fill_table(const lf_search_job *job, const table *self) {
    uint32_t samples = 1U << job->levels;
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t own = lf_thread_index() + 1; own <= samples;
         own += LF_SEARCH_BLOCK * LF_SEARCH_EACH) {
        key bits[LF_SEARCH_EACH];
        bool exists[LF_SEARCH_EACH];
        LF_UNROLL
        for (uint32_t i = 0; i < LF_SEARCH_EACH; i++) {
            uint32_t sample = own + i * LF_SEARCH_BLOCK;
            int64_t index = self->whole ? sample - 1 : sample_end(self, sample) - 1;
            exists[i] = sample <= samples && index < self->length;
            bits[i] = exists[i] ? key_at(self->keys, index) : 0;
        }
        LF_UNROLL
        for (uint32_t i = 0; i < LF_SEARCH_EACH; i++)
            if (own + i * LF_SEARCH_BLOCK <= samples)
                *sample_at(job, own + i * LF_SEARCH_BLOCK) =
                    exists[i] ? place_of(job, bits[i]) : (number)-1;
    }
    lf_block_barrier();
}

/* Counts the samples that are under each of `each` targets, a constant. */
LF_DEVICE void descend(const lf_search_job *job, uint32_t each, const number *targets,
                       uint32_t *found) {
    enum : uint32_t { SLOT = sizeof(number) };
    const char *slots = (const char *)table_slots();
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++)
        found[i] = SLOT;
    LF_ROLLED
    for (uint32_t level = 0; level < job->levels; level++) {
        LF_UNROLL
        for (uint32_t i = 0; i < each; i++) {
            uint32_t side = *(const number *)(slots + found[i]) < targets[i] ? SLOT : 0;
            LF_FORGET(side);
            found[i] = 2 * found[i] + side;
        }
    }
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++)
        found[i] = found[i] / SLOT + (*(const number *)slots < targets[i]) - (1U << job->levels);
}

LF_DEVICE void cover(const lf_search_job *job, int64_t first, int64_t end, table *self) {
    self->first = first;
    self->gap = (uint32_t)LF_MAXIMUM((end - first + (1 << job->levels) - 1) >> job->levels, 1);
}

/* The block's queries from `first` up to `end` are probed at even steps. If those rise or fall, as
 * sorted ones do, the table is made to cover just the keys between the two ends' answers. Each half
 * of the block finds one of these, with as many probes a round as it has threads. */
LF_DEVICE void narrow_table(const lf_search_job *job, lf_line queries, int64_t first, int64_t end,
                            table *self) {
    enum : uint32_t { HALF = LF_SEARCH_BLOCK / 2 };
    LF_SHARED_STORAGE(storage, LF_REDUCE_BYTES(LF_SEARCH_BLOCK, uint32_t));
    uint32_t thread = lf_thread_index(), side = thread / HALF;
    int64_t step = (end - 1 - first) / LF_SEARCH_BLOCK;
    number own = target_of(job, key_at(queries, first + thread * step));
    number next = target_of(job, key_at(queries, first + (thread + 1) * step));
    number ends[] = {target_of(job, key_at(queries, first)),
                     target_of(job, key_at(queries, end - 1))};
    uint32_t turns =
        lf_group_all_reduce(LF_SEARCH_BLOCK, lf_sum_u32,
                            (own < next) | (uint32_t)(own > next) << 16, LF_WHOLE, storage);
    if (turns >> 16 && turns & 0xFFFF)
        return;
    number target = side ? LF_MAXIMUM(ends[0], ends[1]) : LF_MINIMUM(ends[0], ends[1]);
    int64_t found[2] = {};
    LF_ROLLED
    for (step = self->length + 1; step > 1;) {
        step = lf_divide_up(step, HALF);
        int64_t probe = (side ? found[1] : found[0]) + (thread % HALF + 1) * step;
        bool counts =
            probe <= self->length && place_of(job, key_at(self->keys, probe - 1)) < target;
        lf_block_barrier();
        uint32_t votes = lf_group_all_reduce(LF_SEARCH_BLOCK, lf_sum_u32,
                                             (uint32_t)counts << 16 * side, LF_WHOLE, storage);
        found[0] += (votes & 0xFFFF) * step;
        found[1] += (votes >> 16) * step;
    }
    if (job->dense)
        self->least_guessed_gap = LF_LEAST_NARROW_GUESSED_GAP;
    /* A sample at each end that bounds the answers keeps them inside. */
    first = LF_MAXIMUM(found[0] - 1, 0);
    cover(job, first, LF_MINIMUM(LF_MAXIMUM(found[1], first) + 1, self->length), self);
    if (self->gap > 1) {
        cover(job, first, found[1] + 2 * (int64_t)self->gap, self);
        self->first = LF_MAXIMUM(found[0] - self->gap, 0);
    }
}
