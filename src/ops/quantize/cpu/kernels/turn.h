/* What the loops between items and codes share. */
#pragma once

#include "ops/cast/cpu/floats.h"
#include "ops/quantize/cpu/kernels.h"

LF_INLINE lf_ahead by_turns(lf_ahead ahead) {
    return (lf_ahead){ahead.next, ahead.step / (LF_GROUP / LF_TURN)};
}

LF_INLINE void prefetch_turn(lf_ahead *ahead, uint32_t size) {
    lf_prefetch_step(ahead, LF_MAXIMUM(size * LF_TURN / LF_CACHE_LINE, 1), false);
}

/* If a turn is *split*, each half has its even items and then its odd ones, as bf16 widen best. */
LF_INLINE lf_floats split(lf_floats turn) {
    lf_floats parted = {};
    LF_UNROLL
    for (int i = 0; i < 4; i++) {
        lf_quads part = {};
        LF_UNROLL
        for (int j = 0; j < LF_FLOATS; j++)
            part[j] = turn.bits[(i & 2) + 2 * j / LF_FLOATS][2 * j % LF_FLOATS + i % 2];
        parted.bits[i] = part;
    }
    return parted;
}

LF_INLINE lf_words high_halves(lf_words a, lf_words b) {
    lf_words highs = {};
    LF_UNROLL
    for (int i = 0; i < LF_WORDS; i++)
        highs[i] = (2 * i < LF_WORDS ? a : b)[2 * i % LF_WORDS + 1];
    return highs;
}

/* One for each vector of a turn that is not split. */
LF_INLINE lf_floats four_scales(const float *scales, bool is_split) {
    typedef uint32_t four __attribute__((vector_size(16), aligned(4)));
    four all = *(const four *)scales;
    lf_quads loaded = lf_hide_quads((lf_quads){all[0], all[1], all[2], all[3]});
    lf_floats found = {};
    LF_UNROLL
    for (int i = 0; i < 4; i++) {
        lf_quads part = {};
        LF_UNROLL
        for (int j = 0; j < LF_FLOATS; j++)
            part[j] = loaded[is_split ? (i & 2) + 2 * j / LF_FLOATS : i];
        found.bits[i] = part;
    }
    return found;
}

/* `scales` start at the turn's line. */
LF_INLINE lf_floats scales_at(lf_item_scales scales, size_t column, bool is_split) {
    lf_floats found;
    if (!scales.shift) {
        LF_UNROLL
        for (size_t i = 0; i < 4; i++)
            found.bits[i] = ((const lf_quads *)(scales.first + column))[i];
        return is_split ? split(found) : found;
    }
    if (scales.shift >= __builtin_ctz(LF_TURN)) {
        lf_quads all = (lf_quads){} + lf_f32_bits(scales.first[column >> scales.shift]);
        return (lf_floats){.bits = {all, all, all, all}};
    }
    if (scales.shift == LF_LEAST_SHIFT && LF_FLOATS == 1 << LF_LEAST_SHIFT)
        return four_scales(scales.first + (column >> LF_LEAST_SHIFT), is_split);
    LF_UNROLL
    for (size_t i = 0; i < 4; i++) {
        size_t run = i * LF_FLOATS >> LF_LEAST_SHIFT << LF_LEAST_SHIFT;
        found.bits[i] = (lf_quads){} + lf_f32_bits(scales.first[(column + run) >> scales.shift]);
    }
    LF_UNROLL
    for (size_t i = 0; i < 4 && is_split; i += 2) {
        lf_quads both = {};
        LF_UNROLL
        for (size_t j = 0; j < LF_FLOATS; j++)
            both[j] = found.bits[i + 2 * j / LF_FLOATS][j];
        found.bits[i] = found.bits[i + 1] = both;
    }
    return found;
}

LF_INLINE void scale_by(lf_floats *items, lf_floats scales, bool divides) {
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
