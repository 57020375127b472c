/* Writes a sorted piece, and checks the order that atomics gave it. Threads take aligned quads of
 * items, each with the item after it; and a few take the single items at the ends.
 *
 * A bucket is right if its numbers rise, and its tags among equal ones. After a split, tags must
 * rise within each digit's run; neighbouring runs differ in their tags' top bit. Bare keys may have
 * any order there. */
#pragma once

#include "ops/sort/gpu/buckets/pieces/block.h"

enum { QUAD = 4, QUADS = LF_PIECE_QUADS, WIDE_BATCH = 2 * QUAD };

LF_DEVICE uint32_t slot_of(uint32_t tag) { return FINISHES ? tag : tag & TAG_SLOT; }
LF_DEVICE uint32_t key_of(uint32_t item) { return TAGGED ? state()->keys[slot_of(item)] : item; }

/* Of two neighbours in the stage. `floating` is a constant. */
LF_DEVICE bool falls(const lf_bucket_arguments *job, const uint32_t *items, const uint32_t *keys,
                     bool floating) {
    if (!FINISHES)
        return TAGGED && items[0] - items[1] < LF_PIECE;
    return ((uint64_t)number_of(job, keys[1], floating) << 32 | (TAGGED ? items[1] : 0)) <
           ((uint64_t)number_of(job, keys[0], floating) << 32 | (TAGGED ? items[0] : 0));
}

/* Where the stage's first place goes; or null, for what is not written with the rest. */
typedef struct targets {
    uint32_t *keys, *values;
} targets;

/* Returns whether any falls. */
LF_DEVICE bool write_quads(const lf_bucket_arguments *job, targets to, uint32_t begin, uint32_t end,
                           bool floating) {
    typedef staged_item staged_quad __attribute__((ext_vector_type(QUAD), may_alias));
    const block_state *own = state();
    bool fallen = false;
    LF_ROLLED
    for (uint32_t first = begin + this_thread(); first < end; first += QUADS * THREADS) {
        uint32_t items[QUADS][QUAD + 1], keys[QUADS][QUAD + 1];
        chunk values[QUADS];
        LF_UNROLL
        for (uint32_t q = 0; q < QUADS; q++) {
            uint32_t quad = lf_smaller(first + q * THREADS, end - 1);
            staged_quad staged = ((const staged_quad *)own->stage)[quad];
            LF_UNROLL
            for (uint32_t i = 0; i < QUAD; i++)
                items[q][i] = staged[i];
            items[q][QUAD] = own->stage[QUAD * quad + QUAD];
        }
        LF_UNROLL
        for (uint32_t q = 0; q < QUADS; q++) {
            LF_UNROLL
            for (uint32_t i = 0; i <= QUAD; i++) {
                keys[q][i] = key_of(items[q][i]);
                if (TAGGED && i < QUAD)
                    values[q][i] = own->values[slot_of(items[q][i])];
            }
        }
        LF_UNROLL
        for (uint32_t q = 0; q < QUADS; q++) {
            bool exists = first + q * THREADS < end;
            lf_store_words_if(exists & (!TAGGED || to.keys),
                              (uintptr_t)to.keys + first * sizeof(chunk), q * THREADS,
                              (chunk){keys[q][0], keys[q][1], keys[q][2], keys[q][3]});
            if (TAGGED)
                lf_store_words_if(exists & !!to.values,
                                  (uintptr_t)to.values + first * sizeof(chunk), q * THREADS,
                                  values[q]);
            LF_UNROLL
            for (uint32_t i = 0; i < QUAD; i++)
                fallen |= falls(job, items[q] + i, keys[q] + i, floating);
        }
    }
    return fallen;
}

LF_DEVICE bool write_single(const lf_bucket_arguments *job, targets to, uint32_t place, bool last) {
    uint32_t items[] = {state()->stage[place], state()->stage[place + !last]};
    uint32_t keys[] = {key_of(items[0]), key_of(items[1])};
    if (to.keys)
        to.keys[place] = keys[0];
    if (to.values)
        to.values[place] = state()->values[slot_of(items[0])];
    return !last && falls(job, items, keys, job->order.floating);
}

LF_DEVICE void write_wide_indices(const lf_bucket_arguments *job, load part) {
    uint64_t *target = (uint64_t *)lf_global(job->values.output) + (part.target - shift_of(part));
    uint32_t end = shift_of(part) + part.count;
    LF_ROLLED
    for (uint32_t first = this_thread(); first < end; first += WIDE_BATCH * THREADS) {
        uint32_t indices[WIDE_BATCH];
        LF_UNROLL
        for (uint32_t i = 0; i < WIDE_BATCH; i++)
            indices[i] = state()->values[slot_of(state()->stage[LF_MAXIMUM(
                lf_smaller(first + i * THREADS, end - 1), shift_of(part))])];
        LF_UNROLL
        for (uint32_t i = 0; i < WIDE_BATCH; i++)
            lf_store_if(first + i * THREADS - shift_of(part) < part.count, target + first,
                        (int32_t)(i * THREADS), indices[i], sizeof *target);
    }
}

LF_DEVICE void write_piece(const lf_bucket_arguments *job, load part) {
    uint32_t begin = shift_of(part), end = begin + part.count, origin = part.target - begin;
    bool widens = TAGGED && is_last(job) && job->widens;
    bool drops_keys = TAGGED && is_last(job) && job->drops_keys && !part.more;
    targets to = {};
    if (!drops_keys)
        to.keys = (uint32_t *)lf_global(target_of(job, &job->keys)) + origin;
    if (TAGGED && !widens)
        to.values = (uint32_t *)lf_global(target_of(job, &job->values)) + origin;
    uint32_t first = LF_DIVIDE_UP(begin, QUAD), last = LF_MAXIMUM((end - 1) / QUAD, first);
    bool fallen = FINISHES && job->order.floating ? write_quads(job, to, first, last, true)
                                                  : write_quads(job, to, first, last, false);
    uint32_t rank = THREADS - 1 - this_thread(); /* the last threads have had the fewest quads */
    uint32_t place = (rank < QUAD ? QUAD * (first - 1) : QUAD * (last - 1)) + rank;
    if (rank < 2 * QUAD && place - begin < part.count)
        fallen |= write_single(job, to, place, place + 1 == end);
    if (fallen)
        state()->disordered = true;
    if (widens)
        write_wide_indices(job, part);
}
