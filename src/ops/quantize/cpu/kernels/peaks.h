/* Peaks, and the spreading of scales over their items. */
#pragma once

#include "ops/common/cpu/kernels/vector.h"
#include "ops/quantize/cpu/kernels.h"

LF_INLINE void prefetch(const char *item, int64_t ahead) {
    __builtin_prefetch((const void *)((uintptr_t)item + (uintptr_t)ahead), 0, 2);
}

/* What counts towards a peak: a magnitude, if its distance above infinity's, which wraps around, is
 * more than `floor`. */
typedef struct counting {
    vector infinity, floor;
} counting;

LF_INLINE counting counting_for(lf_type type, bool ignores_nan) {
    return (counting){vector_splat(lf_infinity_code(type)),
                      vector_splat(ignores_nan ? LF_MAGNITUDE_BITS : 0)};
}

LF_INLINE vector peaks_at(uint32_t size, const char *items, counting counts) {
    typedef uint16_t halves __attribute__((vector_size(LF_VECTOR_BYTES / 2), aligned(2)));
    vector magnitudes = size == 2 ? __builtin_convertvector(*(const halves *)items, vector) & 0x7FFF
                                  : vector_load(items) & 0x7FFFFFFF;
    return magnitudes & (vector)(magnitudes - counts.infinity > counts.floor);
}

/* Magnitudes have no sign, and every instruction set compares signed lanes. */
LF_INLINE vector higher(vector a, vector b) {
    return (vector)LF_MAXIMUM((vector_bits)a, (vector_bits)b);
}

LF_INLINE void raise_peaks(uint32_t *peaks, vector found) {
    vector_store(peaks, higher(vector_load(peaks), found));
}

/* Lane i of the result is the greatest of vector i. */
LF_INLINE vector highest_of_each(vector *each) {
    LF_UNROLL
    for (int level = 1; level <= VECTOR_LEVELS; level++) {
        int distance = VECTOR_LANES >> level;
        LF_UNROLL
        for (int i = 0; i < VECTOR_LANES / 2; i++)
            if (i < distance) {
                vector_pair pair = vector_transpose(each[i], each[i + distance], distance);
                each[i] = higher(pair.low, pair.high);
            }
    }
    return each[0];
}

LF_INLINE vector block_peaks(uint32_t size, const char *items, int32_t length, counting counts,
                             int64_t ahead) {
    vector found = {};
    for (; length >= 2 * VECTOR_LANES;
         length -= 2 * VECTOR_LANES, items += 2 * VECTOR_LANES * size) {
        prefetch(items, ahead);
        found = higher(found, higher(peaks_at(size, items, counts),
                                     peaks_at(size, items + VECTOR_LANES * size, counts)));
    }
    if (length >= VECTOR_LANES) {
        found = higher(found, peaks_at(size, items, counts));
        length -= VECTOR_LANES, items += VECTOR_LANES * size;
    }
    return length ? higher(found, peaks_at(size, items, counts) & (vector)mask_first(length))
                  : found;
}

/* Blocks of a constant length, which fill their lines. */
LF_INLINE void even_peaks(uint32_t size, int32_t block, const lf_batch *batch, counting counts,
                          uint32_t *peaks) {
    const char *items = batch->items;
    for (int32_t left = batch->lines * batch->width / block; left > 0; left -= VECTOR_LANES) {
        vector each[VECTOR_LANES];
        LF_UNROLL
        for (int i = 0; i < VECTOR_LANES; i++, items += block * (int32_t)size)
            each[i] = block_peaks(size, items, block, counts, 0);
        raise_peaks(peaks, highest_of_each(each));
        peaks += VECTOR_LANES;
    }
}

LF_INLINE void peaks_along_as(uint32_t size, const lf_batch *batch, int32_t block, counting counts,
                              uint32_t *peaks) {
    int32_t width = batch->width, items = batch->lines * width;
    bool even = width % block == 0 && items % (block * VECTOR_LANES) == 0;
    if (even && block == 16)
        return even_peaks(size, 16, batch, counts, peaks);
    if (even && block == 32)
        return even_peaks(size, 32, batch, counts, peaks);
    const char *next = batch->items, *end = next + (size_t)items * size;
    int64_t ahead = batch->ahead;
    for (int32_t rest = width; next < end; peaks += VECTOR_LANES) {
        vector each[VECTOR_LANES];
        int count = 0;
        for (; count < VECTOR_LANES && next < end; count++) {
            int32_t length = LF_MINIMUM(rest, block);
            each[count] = block_peaks(size, next, length, counts, ahead);
            next += (size_t)length * size;
            rest = rest > length ? rest - length : width;
        }
        if (count == 1) {
            *peaks = lf_greater(*peaks, __builtin_reduce_max(each[0]));
            return;
        }
        for (; count < VECTOR_LANES; count++)
            each[count] = (vector){};
        raise_peaks(peaks, highest_of_each(each));
    }
}

static void peaks_along(const lf_batch *batch, int32_t block, bool ignores_nan, uint32_t *peaks) {
    counting counts = counting_for(batch->type, ignores_nan);
    if (batch->type == LF_F32)
        peaks_along_as(4, batch, block, counts, peaks);
    else
        peaks_along_as(2, batch, block, counts, peaks);
}

LF_INLINE void peaks_across_as(uint32_t size, const lf_batch *given, uint32_t *peaks) {
    lf_batch batch = *given;
    counting counts = counting_for(batch.type, false);
    for (int32_t column = 0; column < batch.width; column += VECTOR_LANES) {
        const char *items = batch.items + (size_t)column * size;
        vector found = {};
        for (int32_t line = 0; line < batch.lines; line++, items += (size_t)batch.width * size) {
            prefetch(items, batch.ahead);
            found = higher(found, peaks_at(size, items, counts));
        }
        raise_peaks(peaks + column, found & (vector)mask_first(batch.width - column));
    }
}

static void peaks_across(const lf_batch *batch, uint32_t *peaks) {
    if (batch->type == LF_F32)
        peaks_across_as(4, batch, peaks);
    else
        peaks_across_as(2, batch, peaks);
}

/* What a store leaves past its block or line, the next one replaces. */
LF_INLINE void fill(float *each, int32_t count, const float *scale) {
    vector all = vector_splat(lf_f32_bits(*scale));
    int32_t done = 0;
    do
        vector_store(each + done, all);
    while ((done += VECTOR_LANES) < count);
}

static void spread_along(const lf_batch *batch, int32_t block, const float *scales, float *each) {
    int32_t width = batch->width;
    const float *end = each + batch->lines * width;
    if (width % block == 0 && block <= 16) {
        for (; each < end; each += block)
            fill(each, 16, scales++);
    } else if (width % block == 0 && block <= 32) {
        for (; each < end; each += block, scales++)
            fill(each, 16, scales), fill(each + 16, 16, scales);
    } else {
        for (int32_t rest = width; each < end;) {
            int32_t length = LF_MINIMUM(rest, block);
            fill(each, length, scales++);
            each += length;
            rest = rest > length ? rest - length : width;
        }
    }
}

static void spread_across(const lf_batch *batch, const float *scales, float *each) {
    for (int32_t line = batch->lines, width = batch->width; line > 0; line--, each += width)
#pragma clang loop vectorize(disable)
        for (int32_t column = 0; column < width; column += VECTOR_LANES)
            vector_store(each + column, vector_load(scales + column));
}
