/* Finding, loading and storing the quads of columns.h. Device code. */
#pragma once

#include "ops/quantize/gpu/along/piece.h"
#include "ops/quantize/gpu/box/walk.h"

typedef struct quad {
    const char *items;
    int32_t last; /* of its columns, which stands in for any later one; negative if it has none */
} quad;

LF_DEVICE lf_spot quad_at(const lf_columns_arguments *self, uint32_t number) {
    uint32_t lane = number & (self->spacing - 1);
    lf_spot spot = spot_at(&self->quads, number >> self->spacing_level);
    spot.memory[LF_WIDE] += lane;
    spot.memory[LF_VALUES] += lane;
    spot.memory[LF_SCALES] += lane * self->steps[LF_SCALES];
    return spot;
}

LF_DEVICE const char *column_of(const lf_columns_arguments *self, const quad *quad, uint32_t i) {
    return quad->items + (uint64_t)lf_lesser(i, (uint32_t)quad->last) * self->steps[LF_WIDE];
}

/* The item of column i and row r becomes number 4 i + r. */
LF_DEVICE void hold_quad(lf_type type, bool spaced, const lf_columns_arguments *self,
                         const quad *quad, float *items) {
    uint32_t size = lf_item_size(type);
    LF_KEEP_BRANCH(2 * type + spaced);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_GROUP; i++) {
        const char *first = column_of(self, quad, i);
        chunk words = {};
        if (!spaced && size == 4)
            words = *(const chunk *)first;
        uint64_t halves = !spaced && size == 2 ? *(const uint64_t *)first : 0;
        LF_UNROLL
        for (uint32_t row = 0; row < LF_QUAD; row++)
            items[i * LF_QUAD + row] = lf_decode(
                type, spaced ? (uint32_t)lf_load_bits(first + (size_t)row * LF_WARP * size, size)
                      : size == 4 ? words[row]
                                  : (uint32_t)(halves >> row / 2 * 32) >> row % 2 * 16);
    }
}

LF_DEVICE void hold_typed(bool spaced, const lf_columns_arguments *self, const quad *quad,
                          float *items) {
    if (self->job.plan.wide_type == LF_BF16)
        hold_quad(LF_BF16, spaced, self, quad, items);
    else if (self->job.plan.wide_type == LF_F16)
        hold_quad(LF_F16, spaced, self, quad, items);
    else
        hold_quad(LF_F32, spaced, self, quad, items);
}

/* Of each row; it may be infinite or NaN. */
LF_DEVICE chunk greatest_of(const float *items) {
    chunk greatest;
    LF_UNROLL
    for (int row = 0; row < LF_QUAD; row++) {
        float most = lf_f32_magnitude(items[row]);
        LF_UNROLL
        for (int i = 1; i < LF_GROUP; i++)
            most = lf_larger_f32(most, lf_f32_magnitude(items[i * LF_QUAD + row]));
        greatest[row] = lf_f32_bits(most);
    }
    return greatest;
}

LF_DEVICE float read_again(const lf_columns_arguments *self, const quad *quad, uint32_t i) {
    spaced_items items = {column_of(self, quad, i / LF_QUAD), self->spacing};
    return spaced_item(self->job.plan.wide_type, items, (int32_t)(i % LF_QUAD));
}

LF_DEVICE void find_peaks_again(const lf_columns_arguments *self, const quad *quad,
                                uint32_t *peaks) {
    LF_ROLLED
    for (uint32_t i = 0; i < LF_PIECE; i++)
        peaks[i % LF_QUAD] =
            lf_greater(i < LF_QUAD ? 0 : peaks[i % LF_QUAD], lf_peak_of(read_again(self, quad, i)));
}

/* Returns false if an item is not finite. */
LF_DEVICE bool load_quad(const lf_columns_arguments *self, const quad *quad, float *items,
                         chunk *peaks) {
    if (self->spacing > 1)
        hold_typed(true, self, quad, items);
    else
        hold_typed(false, self, quad, items);
    chunk greatest = *peaks = greatest_of(items);
    if (__builtin_reduce_max(greatest) < LF_INFINITY_BITS)
        return true;
    find_peaks_again(self, quad, (uint32_t *)peaks);
    return false;
}

LF_DEVICE void store_quad(uint32_t bits, bool spaced, const lf_columns_arguments *self,
                          int32_t last, int64_t offset, const codes *groups) {
    char *first = self->job.plan.values + (offset * bits >> 3);
    LF_KEEP_BRANCH(bits + spaced);
    LF_UNROLL
    for (int32_t i = 0; i < LF_GROUP; i++) {
        char *target = first + (uint64_t)(uint32_t)i * self->steps[LF_VALUES];
        uint32_t word = bits == 4   ? nibbles(groups[i / 2]) >> i % 2 * 16
                        : bits == 6 ? sixes(groups[i / 2].words[i % 2])
                                    : groups[i / 2].words[i % 2];
        if (i > last)
            continue;
        if (!spaced && bits != 6)
            lf_store_bits(target, bits / 2, word);
        LF_UNROLL
        for (uint32_t byte = 0; byte < bits / 2; byte++)
            if (spaced || bits == 6)
                target[spaced ? byte * LF_WARP : byte] = (char)(word >> 8 * byte);
    }
}
