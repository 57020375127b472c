/* A block's tile, and the copying of its inputs to shared memory. */
#pragma once

#include "ops/common/variant.h"
#include "ops/select/gpu/arguments.h"

#include <lanefold/kernel/vendor/copy.h>

enum { PLAIN_any, PLAIN_plain };
enum { BYTES_u8 = 1, BYTES_u16 = 2, BYTES_u32 = 4, BYTES_u64 = 8 };
enum { PLAIN = LF_PASTE(PLAIN_, LF_CLASS), WIDTH = PLAIN ? LF_PASTE(BYTES_, LF_LANE) : 0 };

static constexpr bool PACKS = WIDTH == 1 || WIDTH == 2;

typedef uint32_t chunk __attribute__((vector_size(LF_STAGE_CHUNK), may_alias));

typedef struct tile {
    uint32_t number, slice;
    int64_t first;
    uint32_t length;
    bool last, absent; /* a count may leave it no work */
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

LF_DEVICE uint32_t warp_total(uint32_t word) {
#if LF_WAVE_FOLDS
    return lf_wave_fold(LF_FOLD_SUM, word);
#else
    LF_UNROLL
    for (uint32_t bit = 1; bit < LF_WARP; bit *= 2)
        word += lf_shuffle_xor_word(word, bit, LF_WARP);
    return word;
#endif
}

LF_DEVICE uint32_t highest_bit(uint32_t word) { return 31 ^ (uint32_t)__builtin_clz(word); }

LF_DEVICE int64_t tile_start(const lf_compact_arguments *arguments, uint32_t number) {
    return (int64_t)number * arguments->tile_items - (number > 0 ? arguments->skipped : 0);
}

/* For a step that may not be taken: its arithmetic cannot be hoisted out of an outer loop. */
LF_DEVICE uint32_t fresh_thread_index(void) {
    uint32_t thread = lf_thread_index();
    LF_FORGET(thread);
    return thread % LF_BLOCK;
}

/* The items from `begin` on, one by one. */
LF_DEVICE void stage_singly(uint32_t size, const lf_staging *input, const uint8_t *from,
                            uint32_t begin, uint32_t end) {
    uint32_t item = begin + fresh_thread_index(), at_once = size < 4 ? 8 : 4;
    int64_t step = input->stride * LF_BLOCK, at = input->stride * item;
    LF_ROLLED
    for (; item < end; item += at_once * LF_BLOCK) {
        uint8_t *to = shared_at(input->offset + item * size);
        uint32_t held[8] = {};
        LF_UNROLL
        for (uint32_t i = 0; i < at_once; i++, at += step)
            if (item + i * LF_BLOCK < end && size >= 4)
                lf_copy_async_cached(to + i * LF_BLOCK * size, from + at, size);
            else if (item + i * LF_BLOCK < end)
                held[i] = (uint32_t)lf_load_bits(from + at, size);
        LF_UNROLL
        for (uint32_t i = 0; i < at_once && size < 4; i++)
            if (item + i * LF_BLOCK < end)
                lf_store_bits(to + i * LF_BLOCK * size, size, held[i]);
    }
}

LF_DEVICE void stage_chunks(uint32_t stage, const uint8_t *from, uint32_t bytes) {
    enum { ROUND = LF_BLOCK * LF_STAGE_CHUNK, AT_ONCE = 4 };
    LF_ROLLED
    for (uint32_t at = lf_thread_index() * LF_STAGE_CHUNK; at < bytes; at += AT_ONCE * ROUND) {
        uint8_t *to = shared_at(stage + at);
        const uint8_t *next = from + at;
        LF_UNROLL
        for (uint32_t i = 0; i < AT_ONCE * ROUND; i += ROUND)
            if (i < bytes - at)
                lf_copy_async(to + i, next + i);
    }
}

LF_DEVICE void stage_input(const lf_staging *input, const tile *self) {
    const uint8_t *from = input->data + self->first * input->stride;
    bool in_chunks = input->dense && (uintptr_t)from % LF_STAGE_CHUNK == 0;
    uint32_t bytes = self->length * input->size;
    uint32_t whole = in_chunks ? bytes & -(uint32_t)LF_STAGE_CHUNK : 0;
    stage_chunks(input->offset, from, whole);
    if (whole < bytes)
        WITH_SIZE(input->size, stage_singly, input, from, whole >> __builtin_ctz(input->size),
                  self->length);
}

/* In its stage, a bitmap starts with the tile's first item. */
LF_DEVICE void stage_bitmap(const lf_flags *mask, uint32_t stage, const tile *self) {
    LF_ROLLED
    for (uint32_t item = fresh_thread_index() * LF_WORD_ITEMS; item < self->length;
         item += LF_BLOCK * LF_WORD_ITEMS)
        *(uint32_t *)shared_at(stage + item / 8) = lf_flags_of_bitmap(
            mask, self->first + item, LF_MINIMUM(self->length - item, LF_WORD_ITEMS));
}

/* The key before the tile goes just before its stage. */
LF_DEVICE void stage_tile(const lf_compact_arguments *arguments, const tile *self) {
    uint32_t quick =
        self->length % LF_STAGE_CHUNK == 0 && (self->number > 0 || arguments->skipped == 0)
            ? arguments->quick_stagings
            : 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_QUICK_STAGINGS; i++) {
        const lf_staging *input = &arguments->stagings[i];
        if (i < quick)
            stage_chunks(input->offset, input->data + self->first * input->size,
                         self->length * input->size);
    }
    LF_ROLLED
    for (uint32_t i = quick; i < arguments->staging_count; i++)
        stage_input(&arguments->stagings[i], self);
    LF_ROLLED
    for (uint32_t i = 0; arguments->bitmaps >> i; i++)
        if (arguments->bitmaps >> i & 1)
            stage_bitmap(lf_mask_of(&arguments->plan, i), arguments->mask_stages[i], self);
    const lf_staging *keys = &arguments->stagings[0];
    uint32_t size = PLAIN ? WIDTH : keys->size;
    if (arguments->plan.test_count == 0 && self->number > 0 && lf_thread_index() == LF_BLOCK - 1)
        lf_store_bits(shared_at(keys->offset - size), size,
                      lf_load_bits(keys->data + (self->first - 1) * keys->stride, size));
}
