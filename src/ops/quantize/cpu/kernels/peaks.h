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

/* If `hasty`, every magnitude counts. That is right unless one then comes out that should not. */
LF_INLINE vector peaks_in(uint32_t size, vector items, counting counts, bool hasty) {
    typedef uint16_t unsigned_halves __attribute__((vector_size(LF_VECTOR_BYTES)));
    vector magnitudes = items & (size == 2 ? 0x7FFF7FFFU : 0x7FFFFFFFU);
    if (hasty)
        return magnitudes;
    if (size == 4)
        return magnitudes &
               (vector)((vector_bits)(magnitudes + counts.bias) > (vector_bits)counts.floor);
    return magnitudes & (vector)((halves)((unsigned_halves)magnitudes +
                                          (unsigned_halves)counts.bias) > (halves)counts.floor);
}

LF_INLINE bool all_count(uint32_t size, vector found, counting counts) {
    return !mask_to_bits((vector_bits)(peaks_in(size, found, counts, false) != found));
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

/* Lane i of the result is the greatest of vector i. From the second level on, it is that of the low
 * half of vector i, and the lanes after those have the high halves'. */
LF_INLINE vector highest_of_each(uint32_t size, vector *each, int first_level) {
    LF_UNROLL
    for (int level = 1; level <= VECTOR_LEVELS; level++) {
        int distance = VECTOR_LANES >> level;
        LF_UNROLL
        for (int i = 0; i < VECTOR_LANES / 2; i++)
            if (i < distance && level >= first_level) {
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
                             bool hasty, const int64_t *ahead) {
    vector found = {};
    for (; bytes > LF_VECTOR_BYTES; bytes -= LF_VECTOR_BYTES, items += LF_VECTOR_BYTES) {
        if (ahead)
            prefetch(items, *ahead);
        found = higher(size, found, peaks_in(size, vector_load(items), counts, hasty));
    }
    return higher(size, found,
                  peaks_in(size, vector_load(items) & first_bytes(bytes), counts, hasty));
}

/* The hasty peaks of as many blocks of one length as a vector has lanes. */
LF_INLINE vector even_peaks(uint32_t size, size_t bytes, const char *items) {
    vector each[VECTOR_LANES];
    LF_UNROLL
    for (int i = 0; i < VECTOR_LANES; i++, items += bytes)
        each[i] = block_peaks(size, items, bytes, (counting){}, true, nullptr);
    return highest_of_each(size, each, 1);
}

/* The same where a vector holds two blocks. */
LF_INLINE vector paired_peaks(uint32_t size, const char *items) {
    vector each[VECTOR_LANES] = {}, ordered = {};
    LF_UNROLL
    for (int i = 0; i < VECTOR_LANES / 2; i++, items += LF_VECTOR_BYTES)
        each[i] = peaks_in(size, vector_load(items), (counting){}, true);
    vector found = highest_of_each(size, each, 2);
    LF_UNROLL
    for (int i = 0; i < VECTOR_LANES; i++)
        ordered[i] = found[i / 2 + i % 2 * VECTOR_LANES / 2];
    return ordered;
}

/* A place among blocks. Lengths are in bytes here. */
typedef struct walk {
    const char *next, *end;
    size_t rest, width, block; /* the first is of the line */
    uint32_t *peaks;
} walk;

/* The peaks of as many blocks of any lengths as a vector has lanes, or of those that are left. */
LF_INLINE vector next_peaks(uint32_t size, walk *at, counting counts, bool hasty, int64_t ahead) {
    vector each[VECTOR_LANES];
    int count = 0;
    for (; count < VECTOR_LANES && at->next < at->end; count++) {
        size_t length = LF_MINIMUM(at->rest, at->block);
        each[count] = block_peaks(size, at->next, length, counts, hasty, &ahead);
        at->next += length;
        at->rest = at->rest > length ? at->rest - length : at->width;
    }
    at->peaks += count;
    if (count == 1)
        return (vector){__builtin_reduce_max(in_words(size, each[0]))};
    for (int i = count; i < VECTOR_LANES; i++)
        each[i] = (vector){};
    return highest_of_each(size, each, 1);
}

LF_INLINE vector next_hasty_peaks(uint32_t size, walk *at, int64_t ahead) {
    size_t block = at->block, all = block * VECTOR_LANES;
    if (at->rest < all || (block > LF_VECTOR_BYTES && block != 32 * size))
        return next_peaks(size, at, (counting){}, true, ahead);
    const char *items = at->next;
    at->next += all;
    at->rest = at->rest > all ? at->rest - all : at->width;
    at->peaks += VECTOR_LANES;
    if (block == 32 * size)
        return even_peaks(size, 32 * size, items);
    if (block == LF_VECTOR_BYTES / 2)
        return paired_peaks(size, items);
    return even_peaks(size, LF_MINIMUM(block, LF_VECTOR_BYTES), items);
}

/* Lines of whole blocks pass as one. */
LF_INLINE void peaks_along_as(uint32_t size, const lf_batch *batch, size_t block, counting counts,
                              uint32_t *peaks) {
    size_t width = (size_t)batch->width * size, all = width * (size_t)batch->lines;
    width = width % block ? width : all;
    for (walk at = {batch->items, batch->items + all, width, width, block, peaks};
         at.next < at.end;) {
        walk first = at;
        vector found = next_hasty_peaks(size, &at, batch->ahead);
        peaks = first.peaks;
        if (!all_count(size, found, counts))
            found = next_peaks(size, &first, counts, false, 0);
        raise_peaks(peaks, found);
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
            found.whole =
                higher(size, found.whole, peaks_in(size, vector_load(items), counts, false));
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
