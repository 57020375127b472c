/* What a loop between items and codes takes at once: a vector of codes, and four of f32. */
#pragma once

#include "backend/cpu/words.h"
#include "ops/quantize/cpu/kernels.h"

enum { TURN = LF_VECTOR_BYTES, FLOATS = TURN / 4 };

/* If a turn is *split*, each half has its even items and then its odd ones, as bf16 widen best. */
typedef union floats {
    float each[TURN];
    lf_vector_f32 vectors[4];
    lf_quads bits[4];
} floats;

/* Before a loop over a turn's items, whose outputs lie apart from its inputs. */
#define AT_ONCE                                                                                    \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(FLOATS) interleave_count(4)")

LF_INLINE lf_ahead by_turns(lf_ahead ahead) {
    return (lf_ahead){ahead.next, ahead.step / (LF_GROUP / TURN)};
}

LF_INLINE void prefetch_turn(lf_ahead *ahead, uint32_t size) {
    lf_prefetch_step(ahead, LF_MAXIMUM(size * TURN / LF_CACHE_LINE, 1), false);
}

LF_INLINE floats split(floats turn) {
    floats parted = {};
    LF_UNROLL
    for (int i = 0; i < 4; i++) {
        lf_quads part = {};
        LF_UNROLL
        for (int j = 0; j < FLOATS; j++)
            part[j] = turn.bits[(i & 2) + 2 * j / FLOATS][2 * j % FLOATS + i % 2];
        parted.bits[i] = part;
    }
    return parted;
}

/* `scales` start at the turn's line. */
LF_INLINE floats scales_at(lf_item_scales scales, size_t column, bool is_split) {
    floats found;
    if (!scales.shift) {
        LF_UNROLL
        for (size_t i = 0; i < 4; i++)
            found.bits[i] = ((const lf_quads *)(scales.first + column))[i];
        return is_split ? split(found) : found;
    }
    if (scales.shift >= __builtin_ctz(TURN)) {
        lf_quads all = (lf_quads){} + lf_f32_bits(scales.first[column >> scales.shift]);
        return (floats){.bits = {all, all, all, all}};
    }
    LF_UNROLL
    for (size_t i = 0; i < 4; i++) {
        size_t run = i * FLOATS >> LF_LEAST_SHIFT << LF_LEAST_SHIFT;
        found.bits[i] = (lf_quads){} + lf_f32_bits(scales.first[(column + run) >> scales.shift]);
    }
    LF_UNROLL
    for (size_t i = 0; i < 4 && is_split; i += 2) {
        lf_quads both = {};
        LF_UNROLL
        for (size_t j = 0; j < FLOATS; j++)
            both[j] = found.bits[i + 2 * j / FLOATS][j];
        found.bits[i] = found.bits[i + 1] = both;
    }
    return found;
}

LF_INLINE void scale_by(floats *items, floats scales, bool divides) {
    if (divides) {
        LF_UNROLL
        for (size_t i = 0; i < 4; i++)
            items->vectors[i] /= scales.vectors[i];
    } else {
        LF_UNROLL
        for (size_t i = 0; i < 4; i++)
            items->vectors[i] *= scales.vectors[i];
    }
}

/* Lines are taken one by one only if their scales need it. */
LF_INLINE size_t width_of(const lf_scaled_batch *self) {
    return (size_t)self->items.width * (size_t)(self->scales.in_line ? 1 : self->items.lines);
}
