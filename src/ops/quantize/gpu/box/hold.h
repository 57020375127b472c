/* Taking a staged piece into registers. Items that it lacks are zeros. Device code. */
#pragma once

#include "ops/quantize/gpu/box/stages.h"

#include <lanefold/kernel/extrema.h>

LF_DEVICE void load_words(uint32_t size, bool whole, int32_t most, const piece *piece,
                          uint32_t step, uint32_t *words) {
    const char *item = piece->items;
    LF_KEEP_BRANCH(size + whole);
    LF_FORGET(step);
    LF_UNROLL
    for (int32_t i = 0; i < most; i++, item += step * size)
        words[i] = whole || i < piece->count ? (uint32_t)lf_load_bits(item, size) : 0;
}

LF_DEVICE void load_chunks(lf_type type, int32_t most, const piece *piece, float *items) {
    chunk chunks[LF_PIECE / 4];
    LF_KEEP_BRANCH(type);
    LF_UNROLL
    for (int32_t i = 0; i < most / chunk_items(type); i++)
        chunks[i] =
            i * chunk_items(type) < piece->count ? ((const chunk *)piece->items)[i] : (chunk){};
    LF_UNROLL
    for (int32_t i = 0; i < most; i += LF_GROUP)
        unpack_chunks(type, chunks + i / chunk_items(type), items + i);
}

LF_DEVICE void load_items(lf_type type, int32_t most, const piece *piece, uint32_t step,
                          float *items) {
    uint32_t words[LF_PIECE];
    bool whole = most > LF_GROUP && piece->count == most;
    if (type == LF_F32)
        whole ? load_words(4, true, most, piece, step, words)
              : load_words(4, false, most, piece, step, words);
    else
        whole ? load_words(2, true, most, piece, step, words)
              : load_words(2, false, most, piece, step, words);
    if (type == LF_BF16) {
        LF_KEEP_BRANCH(LF_BF16);
        LF_UNROLL
        for (int32_t i = 0; i < most; i++)
            words[i] <<= 16;
    }
    if (type == LF_F16) {
        LF_KEEP_BRANCH(LF_F16);
        LF_UNROLL
        for (int32_t i = 0; i < most; i++)
            words[i] = lf_f32_bits(lf_decode(LF_F16, words[i]));
    }
    LF_UNROLL
    for (int32_t i = 0; i < most; i++)
        items[i] = lf_f32_from_bits(words[i]);
}

/* Gives the greatest magnitude, which may be infinite or NaN. */
LF_DEVICE uint32_t hold(const lf_turn_arguments *self, int32_t most, const piece *piece,
                        float *items) {
    lf_type type = self->job.plan.wide_type;
    if (!self->stages.by_chunks)
        load_items(type, most, piece, self->stages.steps[LF_WIDE], items);
    else if (type == LF_BF16)
        load_chunks(LF_BF16, most, piece, items);
    else if (type == LF_F16)
        load_chunks(LF_F16, most, piece, items);
    else
        load_chunks(LF_F32, most, piece, items);
    float greatest[2] = {};
    LF_UNROLL
    for (int32_t i = 0; i < most; i++)
        greatest[i % 2] = lf_larger_f32(greatest[i % 2], lf_f32_magnitude(items[i]));
    return lf_f32_bits(lf_larger_f32(greatest[0], greatest[1]));
}
