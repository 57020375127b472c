/* Packing, random words and copies, for one instruction set. */
#include "ops/map/cpu/kernels.h"

#include "ops/common/cpu/kernels/vector.h"
#include "ops/map/bits.h"

#include <lanefold/formats/random.h>

typedef uint16_t loose_pair __attribute__((aligned(1)));
typedef uint32_t loose_quad __attribute__((aligned(1)));

typedef uint8_t side __attribute__((vector_size(LF_SQUARE_BYTES), aligned(1)));

/* Sixteen items of 6 bits take 12 bytes, which a shuffle deals out to words of four items. All but
 * the last twelve are moved as 16. */
enum { SEXTETS = 16, SEXTET_BYTES = 12, CHUNK = 512 };

LF_INLINE void deal(uint8_t *to, side bytes) {
    *(side *)to =
        __builtin_shufflevector(bytes, bytes, 0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11);
}

LF_INLINE side collect(const uint32_t *quads) {
    side bytes = *(const side *)quads;
    return __builtin_shufflevector(bytes, bytes, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0,
                                   0);
}

static void unpack_sextets(uint8_t *restrict to, const char *restrict from, int64_t count) {
#pragma clang loop unroll_count(4)
    for (int64_t i = 0; i < count - SEXTETS; i += SEXTETS, from += SEXTET_BYTES)
        deal(to + i, *(const side *)from);
    side last = {};
    __builtin_memcpy(&last, from, SEXTET_BYTES);
    deal(to + count - SEXTETS, last);
    for (int64_t i = 0; i < count / 4; i++)
        ((loose_quad *)to)[i] = lf_spread(6, ((loose_quad *)to)[i]);
}

static void pack_sextets(char *restrict to, const uint8_t *restrict from, int64_t count) {
    for (; count > 0; count -= CHUNK, from += CHUNK, to += SEXTET_BYTES) {
        alignas(LF_VECTOR_BYTES) uint32_t quads[CHUNK / 4];
        int64_t words = LF_MINIMUM(count, CHUNK) / 4, i;
        for (i = 0; i < words; i++)
            quads[i] = lf_squeeze(6, ((const loose_quad *)from)[i]);
#pragma clang loop unroll_count(4)
        for (i = 0; i < words - 4; i += 4, to += SEXTET_BYTES)
            *(side *)to = collect(quads + i);
        side last = collect(quads + i);
        __builtin_memcpy(to, &last, SEXTET_BYTES);
    }
}

static void unpack(uint8_t *restrict to, const char *restrict from, int32_t count, uint32_t bits) {
    int32_t done = count & (bits == 4 ? -2 : -SEXTETS);
    if (bits == 6 && done)
        unpack_sextets(to, from, done);
    else
        for (int32_t i = 0; i < done / 2; i++)
            ((loose_pair *)to)[i] = (uint16_t)((uint8_t)from[i] << 4 | (uint8_t)from[i]) & 0x0F0F;
    for (; done < count; done++)
        to[done] = (uint8_t)lf_load_packed(from, bits, done);
}

static void pack(char *restrict to, const uint8_t *restrict from, int32_t count, uint32_t bits) {
    int32_t done = count & (bits == 4 ? -2 : -SEXTETS);
    const loose_pair *pairs = (const loose_pair *)from;
    if (bits == 6)
        pack_sextets(to, from, done);
    else
        for (int32_t i = 0; i < done / 2; i++)
            to[i] = (char)(pairs[i] >> 4 | pairs[i]);
    for (; done < count; done++)
        lf_store_packed(to, bits, done, from[done]);
}

static void draw(uint32_t *to, int32_t count, uint64_t key, uint64_t first, int64_t step) {
    uint64_t last = first + (uint64_t)(step * (count - 1));
    if (first >> 32 == last >> 32) {
        for (uint32_t i = 0; i < (uint32_t)count; i++)
            to[i] = lf_random_at(key, (uint32_t)first + i * (uint32_t)step, first >> 32);
        return;
    }
    for (int32_t i = 0; i < count; i++, first += (uint64_t)step)
        to[i] = lf_random_at(key, (uint32_t)first, first >> 32);
}

static void stream(char *to, const char *from, uint32_t bytes) {
    for (size_t at = 0; at < bytes; at += LF_VECTOR_BYTES)
        __builtin_nontemporal_store(vector_load(from + at), (vector *)(to + at));
}

/* Interleaves the items of one half of `a` and `b`. */
LF_INLINE side zip(side a, side b, int size, int half) {
    side both = {};
    LF_UNROLL
    for (int i = 0; i < LF_SQUARE_BYTES; i++) {
        int place = half * LF_SQUARE_BYTES / 2 + i / (2 * size) * size + i % size;
        both[i] = i / size % 2 ? b[place] : a[place];
    }
    return both;
}

LF_INLINE void turn_square(char *to, const char *from, lf_turning shape, int size) {
    int count = LF_SQUARE_BYTES / size;
    side sides[LF_SQUARE_BYTES], zipped[LF_SQUARE_BYTES];
    LF_UNROLL
    for (int i = 0; i < count; i++)
        sides[i] = *(const side *)(from + i * shape.column_stride);
    LF_UNROLL
    for (int level = 1; level < count; level *= 2) {
        LF_UNROLL
        for (int i = 0; i < count; i++)
            zipped[i] = zip(sides[i / 2], sides[i / 2 + count / 2], size, i % 2);
        LF_UNROLL
        for (int i = 0; i < count; i++)
            sides[i] = zipped[i];
    }
    LF_UNROLL
    for (int i = 0; i < count; i++)
        *(side *)(to + i * shape.row_stride) = sides[i];
}

/* The last squares overlap those before them. The next rectangle's columns are prefetched. */
LF_INLINE void turn_sized(char *to, const char *from, lf_turning shape, int size) {
    int64_t count = LF_SQUARE_BYTES / size;
    for (int64_t i = 0; i < shape.columns; i += count) {
        int64_t column = LF_MINIMUM(i, shape.columns - count);
        const char *first = from + column * shape.column_stride;
        for (int64_t j = 0; j < count; j++)
            for (int64_t at = 0; at < shape.rows * size + LF_CACHE_LINE - 1; at += LF_CACHE_LINE)
                __builtin_prefetch(
                    (const void *)((uintptr_t)first +
                                   (uintptr_t)((shape.columns + j) * shape.column_stride +
                                               LF_MINIMUM(at, shape.rows * size - 1))),
                    0, 2);
        for (int64_t j = 0; j < shape.rows; j += count) {
            int64_t row = LF_MINIMUM(j, shape.rows - count);
            turn_square(to + row * shape.row_stride + column * size, first + row * size, shape,
                        size);
        }
    }
}

static void turn(char *to, const char *from, const lf_turning *shape) {
    switch (shape->size) {
    case 1: turn_sized(to, from, *shape, 1); break;
    case 2: turn_sized(to, from, *shape, 2); break;
    case 4: turn_sized(to, from, *shape, 4); break;
    default: turn_sized(to, from, *shape, 8);
    }
}

const lf_map_kernels LF_KERNEL_NAME(lf_cpu) = {unpack, pack, draw, stream, turn};
