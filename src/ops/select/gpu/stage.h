/* A block's tile, and the copying of its inputs to shared memory. */
#pragma once

#include "ops/select/gpu/arguments.h"

#include <lanefold/kernel/vendor.h>

typedef uint32_t chunk __attribute__((vector_size(LF_STAGE_CHUNK), may_alias));

typedef struct tile {
    uint32_t number, slice;
    int64_t first;
    uint32_t length; /* less than the others' in the last tile alone */
    int64_t left;    /* from its first item to the line's end */
} tile;

/* Calls a function whose first argument must be a constant size. */
#define WITH_SIZE(size, function, ...)                                                             \
    ((size) == 4   ? function(4, __VA_ARGS__)                                                      \
     : (size) == 8 ? function(8, __VA_ARGS__)                                                      \
     : (size) == 2 ? function(2, __VA_ARGS__)                                                      \
                   : function(1, __VA_ARGS__))

LF_DEVICE uint8_t *shared_at(uint32_t offset) { return (uint8_t *)lf_shared_memory() + offset; }
LF_DEVICE lf_tile_notes *notes(void) { return (lf_tile_notes *)lf_shared_memory(); }
LF_DEVICE uint32_t warp_index(void) { return lf_thread_index() / LF_WARP; }
LF_DEVICE uint32_t warp_lane(void) { return lf_thread_index() % LF_WARP; }

/* For a step that may not be taken: its arithmetic cannot be hoisted out of an outer loop. */
LF_DEVICE uint32_t fresh_thread_index(void) {
    uint32_t thread = lf_thread_index();
    LF_FORGET(thread);
    return thread % LF_BLOCK;
}

LF_DEVICE void stage_singly(uint32_t size, const lf_staging *input, const uint8_t *from,
                            uint32_t begin, uint32_t end) {
    enum { AT_ONCE = 8 };
    begin += fresh_thread_index();
    int64_t step = input->stride * LF_BLOCK;
    int64_t at = input->stride * begin;
    LF_ROLLED
    for (uint32_t item = begin; item < end; item += AT_ONCE * LF_BLOCK) {
        uint64_t held[AT_ONCE];
        LF_UNROLL
        for (uint32_t i = 0; i < AT_ONCE; i++, at += step)
            held[i] = item + i * LF_BLOCK < end ? lf_load_bits(from + at, size) : 0;
        LF_UNROLL
        for (uint32_t i = 0; i < AT_ONCE; i++)
            if (item + i * LF_BLOCK < end)
                lf_store_bits(shared_at(input->offset + (item + i * LF_BLOCK) * size), size,
                              held[i]);
    }
}

LF_DEVICE void stage_input(const lf_staging *input, const tile *self, uint32_t ahead) {
    enum { ROUND = LF_BLOCK * LF_STAGE_CHUNK };
    const uint8_t *from = input->data + self->first * input->stride;
    uint32_t bytes = self->length * input->size, whole = 0;
    if (input->in_chunks) {
        whole = bytes & -(uint32_t)LF_STAGE_CHUNK;
        LF_ROLLED
        for (uint32_t at = lf_thread_index() * LF_STAGE_CHUNK; at < whole; at += 2 * ROUND) {
            lf_copy_async(shared_at(input->offset + at), from + at);
            if (at + ROUND < whole)
                lf_copy_async(shared_at(input->offset + at) + ROUND, from + at + ROUND);
        }
    }
    if (input->stride == input->size && ahead + self->length <= self->left) {
        LF_ROLLED
        for (uint32_t at = lf_thread_index() * LF_CACHE_LINE; at < bytes;
             at += LF_BLOCK * LF_CACHE_LINE)
            lf_prefetch(from + (ahead * input->size + at));
    }
    if (whole < bytes)
        WITH_SIZE(input->size, stage_singly, input, from, whole / input->size, self->length);
}

/* The key before the tile goes just before its stage. */
LF_DEVICE void stage_tile(const lf_compact_arguments *arguments, const tile *self) {
    LF_ROLLED
    for (uint32_t i = 0; i < arguments->staging_count; i++)
        stage_input(&arguments->stagings[i], self, arguments->ahead);
    const lf_staging *keys = &arguments->stagings[0];
    if (arguments->plan.test_count == 0 && self->first > 0 && lf_thread_index() == LF_BLOCK - 1)
        lf_store_bits(shared_at(keys->offset - keys->size), keys->size,
                      lf_load_bits(keys->data + (self->first - 1) * keys->stride, keys->size));
}
