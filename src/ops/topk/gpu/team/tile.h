/* A tile of dense keys, which a team loads in chunks. With 4 threads and chunks of 2 keys:
 *
 *     place     0 1   2 3   4 5   6 7   8 9   ...
 *     thread    t0    t1    t2    t3    t0
 *     slot      0 1   0 1   0 1   0 1   2 3
 */
#pragma once

#include "ops/topk/gpu/team/team.h"

enum { KEYS_EACH = 64 / WORD_BYTES, TILE = KEYS_EACH * THREADS, LEAST_CHUNK_KEYS = KEYS_EACH / 4 };

LF_DEVICE uint32_t load_chunks(const LF_GLOBAL chunk *chunks, word left, word *keys,
                               uint32_t size) {
    uint32_t each = sizeof(chunk) / size, real = 0;
    chunk loaded[4] = {};
    LF_UNROLL
    for (uint32_t i = 0; i < KEYS_EACH / each; i++)
        if (i * THREADS + own_rank() < left) {
            loaded[i] = chunks[i * THREADS + own_rank()];
            real |= ((1U << each) - 1) << i * each;
        }
    unpack_keys(loaded, keys, KEYS_EACH, size);
    return real;
}

/* Loads a thread's keys of the tile at `chunks`, from which on there are `left`. Gives a bit for
 * each key that is real. */
LF_DEVICE uint32_t load_tile(const team *self, const LF_GLOBAL chunk *chunks, word left,
                             word *keys) {
    if (WIDE || self->job->plan.key_size == WORD_BYTES)
        return load_chunks(chunks, left, keys, WORD_BYTES);
    return self->job->plan.key_size == 2 ? load_chunks(chunks, left, keys, 2)
                                         : load_chunks(chunks, left, keys, 1);
}

/* Has the cache fetch the `length` chunks from `first` on, as far as there are `count`. */
LF_DEVICE void prefetch_tile(const LF_GLOBAL chunk *chunks, word first, word count,
                             uint32_t length) {
    uint32_t own = own_rank() * (LF_CACHE_LINE / sizeof(chunk));
    if (own < length && first + own < count)
        lf_prefetch((const chunk *)(chunks + first + own));
}

/* The place in the tile of a thread's key, where chunks have 2^levels. */
LF_DEVICE uint32_t place_of(uint32_t slot, uint32_t levels) {
    uint32_t group = slot / LEAST_CHUNK_KEYS * LEAST_CHUNK_KEYS;
    return slot + (((group >> levels) * (THREADS - 1) + own_rank()) << levels);
}

/* A bit for each of a thread's keys that lies before `index`. The tile starts at `start`. */
LF_DEVICE uint32_t keys_before(word index, word start, uint32_t levels) {
    if (index <= start || index - start >= TILE)
        return index <= start ? 0 : ~0U;
    uint32_t place = (uint32_t)(index - start), each = 1U << levels;
    int32_t rest = (int32_t)((place & (THREADS * each - 1)) - own_rank() * each);
    uint32_t whole = (place >> levels) / THREADS * each;
    return (1U << (whole + LF_MINIMUM((uint32_t)LF_MAXIMUM(rest, 0), each))) - 1;
}

/* A bit for each whose entry is less than `bound`. Keys before its index may have its number, and
 * the others need a lesser one. Most tiles have keys of one kind, and take one round. */
LF_DEVICE uint32_t keys_below(const word *numbers, entry bound, word start, uint32_t levels) {
    uint32_t earlier = keys_before(index_in(bound), start, levels), found = 0;
    uint32_t left = number_in(bound) > 0 ? ~0U : earlier;
    LF_ROLLED
    while (left) {
        bool ties = left & earlier;
        uint32_t taken = ties ? earlier : left, passed = 0;
        LF_UNROLL
        for (uint32_t i = 0; i < KEYS_EACH; i++)
            passed |= numbers[i] <= number_in(bound) - !ties ? 1U << i : 0;
        found |= passed & taken;
        left &= ~taken;
    }
    return found;
}
