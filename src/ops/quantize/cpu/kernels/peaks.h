/* The peaks of blocks. */
#pragma once

#include "ops/common/cpu/kernels/vector.h"
#include "ops/quantize/cpu/kernels.h"

LF_INLINE void prefetch(const char *item, int64_t ahead) {
    __builtin_prefetch((const void *)((uintptr_t)item + (uintptr_t)ahead), 0, 2);
}

/* Items of 16 bits stay in lanes of that size for as long as they can. */
typedef int16_t halves __attribute__((vector_size(LF_VECTOR_BYTES)));

/* A magnitude counts if its excess over infinity's, which wraps around, is above `floor`. The
 * comparison is an unsigned one, which the sign bit in both numbers makes of a signed one. */
typedef struct counting {
    vector bias, floor;
} counting;

LF_INLINE counting counting_for(lf_type type, bool ignores_nan) {
    uint32_t sign = lf_format_of(type).sign, lanes = type == LF_F32 ? 1 : 0x10001;
    return (counting){vector_splat((sign - lf_infinity_code(type)) * lanes),
                      vector_splat((ignores_nan ? 2 * sign - 1 : sign) * lanes)};
}

LF_INLINE vector peaks_in(uint32_t size, vector items, counting counts) {
    typedef uint16_t unsigned_halves __attribute__((vector_size(LF_VECTOR_BYTES)));
    vector magnitudes = items & (size == 2 ? 0x7FFF7FFFU : 0x7FFFFFFFU);
    if (size == 4)
        return magnitudes &
               (vector)((vector_bits)(magnitudes + counts.bias) > (vector_bits)counts.floor);
    return magnitudes & (vector)((halves)((unsigned_halves)magnitudes +
                                          (unsigned_halves)counts.bias) > (halves)counts.floor);
}

/* Magnitudes have no sign, and every instruction set compares signed lanes. */
LF_INLINE vector higher(uint32_t size, vector a, vector b) {
    return size == 2 ? (vector)LF_MAXIMUM((halves)a, (halves)b)
                     : (vector)LF_MAXIMUM((vector_bits)a, (vector_bits)b);
}

LF_INLINE vector in_words(uint32_t size, vector found) {
    return size == 2 ? higher(2, found >> 16, found & 0xFFFF) : found;
}

LF_INLINE void raise_peaks(uint32_t *peaks, vector found) {
    vector_store(peaks, higher(4, vector_load(peaks), found));
}

/* Lane i of the result is the greatest of vector i. */
LF_INLINE vector highest_of_each(uint32_t size, vector *each) {
    LF_UNROLL
    for (int level = 1; level <= VECTOR_LEVELS; level++) {
        int distance = VECTOR_LANES >> level;
        LF_UNROLL
        for (int i = 0; i < VECTOR_LANES / 2; i++)
            if (i < distance) {
                vector_pair pair = vector_transpose(each[i], each[i + distance], distance);
                each[i] = higher(size, pair.low, pair.high);
            }
    }
    return in_words(size, each[0]);
}

/* The first `bytes` of a vector. */
LF_INLINE vector first_bytes(size_t bytes) {
    static const uint64_t masks[2 * LF_WIDEST_VECTOR / 8] = {[0 ... LF_WIDEST_VECTOR / 8 - 1] =
                                                                 ~0ULL};
    return vector_load((const char *)masks + LF_WIDEST_VECTOR - bytes);
}

LF_INLINE vector block_peaks(uint32_t size, const char *items, size_t bytes, counting counts,
                             const int64_t *ahead) {
    vector found = {};
    for (; bytes > LF_VECTOR_BYTES; bytes -= LF_VECTOR_BYTES, items += LF_VECTOR_BYTES) {
        if (ahead)
            prefetch(items, *ahead);
        found = higher(size, found, peaks_in(size, vector_load(items), counts));
    }
    return higher(size, found, peaks_in(size, vector_load(items) & first_bytes(bytes), counts));
}

/* As many blocks of one length as a vector has lanes. Gives the items after them. */
LF_INLINE const char *even_peaks(uint32_t size, size_t bytes, const char *items, counting counts,
                                 uint32_t *peaks) {
    vector each[VECTOR_LANES];
    LF_UNROLL
    for (int i = 0; i < VECTOR_LANES; i++, items += bytes)
        each[i] = block_peaks(size, items, bytes, counts, nullptr);
    raise_peaks(peaks, highest_of_each(size, each));
    return items;
}

/* Lengths are in bytes here. Lines of whole blocks pass as one. */
LF_INLINE void peaks_along_as(uint32_t size, const lf_batch *batch, size_t block, counting counts,
                              uint32_t *peaks) {
    size_t width = (size_t)batch->width * size, all = width * (size_t)batch->lines;
    const char *next = batch->items, *end = next + all;
    int64_t ahead = batch->ahead;
    width = width % block ? width : all;
    size_t even = block <= LF_VECTOR_BYTES || block == 32 * size ? block * VECTOR_LANES : SIZE_MAX;
    for (size_t rest = width; next < end; rest = rest ? rest : width) {
        if (rest >= even) {
            if (block <= LF_VECTOR_BYTES)
                next = even_peaks(size, block, next, counts, peaks);
            else
                next = even_peaks(size, 32 * size, next, counts, peaks);
            rest -= even, peaks += VECTOR_LANES;
            continue;
        }
        vector each[VECTOR_LANES];
        int count = 0;
        for (; count < VECTOR_LANES && next < end && rest < even; count++) {
            size_t length = LF_MINIMUM(rest, block);
            each[count] = block_peaks(size, next, length, counts, &ahead);
            next += length;
            rest = rest > length ? rest - length : width;
        }
        if (count == 1) {
            *peaks = lf_greater(*peaks, __builtin_reduce_max(in_words(size, each[0])));
        } else {
            for (int i = count; i < VECTOR_LANES; i++)
                each[i] = (vector){};
            raise_peaks(peaks, highest_of_each(size, each));
        }
        peaks += count;
    }
}

static void peaks_along(const lf_batch *batch, int32_t block, bool ignores_nan, uint32_t *peaks) {
    counting counts = counting_for(batch->type, ignores_nan);
    if (batch->type == LF_F32)
        peaks_along_as(4, batch, 4 * (size_t)block, counts, peaks);
    else
        peaks_along_as(2, batch, 2 * (size_t)block, counts, peaks);
}

LF_INLINE void peaks_across_as(uint32_t size, const lf_batch *given, uint32_t *peaks) {
    typedef uint16_t half_vector __attribute__((vector_size(LF_VECTOR_BYTES / 2)));
    lf_batch batch = *given;
    counting counts = counting_for(batch.type, false);
    size_t width = (size_t)batch.width * size;
    for (size_t at = 0; at < width; at += LF_VECTOR_BYTES, peaks += LF_VECTOR_BYTES / size) {
        union {
            vector whole;
            half_vector halves[2];
        } found = {};
        const char *items = batch.items + at;
        for (int32_t line = 0; line < batch.lines; line++, items += batch.pitch) {
            prefetch(items, batch.ahead);
            found.whole = higher(size, found.whole, peaks_in(size, vector_load(items), counts));
        }
        found.whole &= first_bytes(LF_MINIMUM(width - at, LF_VECTOR_BYTES));
        raise_peaks(peaks,
                    size == 4 ? found.whole : __builtin_convertvector(found.halves[0], vector));
        if (size == 2)
            raise_peaks(peaks + VECTOR_LANES, __builtin_convertvector(found.halves[1], vector));
    }
}

static void peaks_across(const lf_batch *batch, uint32_t *peaks) {
    if (batch->type == LF_F32)
        peaks_across_as(4, batch, peaks);
    else
        peaks_across_as(2, batch, peaks);
}
