/* Vectors of this translation unit's words. */
#pragma once

#include "backend/cpu/compress.h"
#include "ops/common/cpu/kernels/vector.h"
#include "ops/sort/cpu/kernels.h"
#include "ops/sort/cpu/tuning.h"

typedef signed_lane word;
typedef vector_bits word_vector;
typedef uint32_t digit_vector
    __attribute__((vector_size(4 * VECTOR_LANES), aligned(4))); /* or indices */

static constexpr word GREATEST = (word)((lane)-1 >> 1), LEAST = -GREATEST - 1;

LF_INLINE word_vector load(const word *from) { return (word_vector)vector_load(from); }
LF_INLINE void store(word *to, word_vector value) { vector_store(to, (vector)value); }
LF_INLINE word_vector splat(word value) { return (word_vector){} + value; }

LF_INLINE word_vector choose(vector_bits mask, word_vector set, word_vector clear) {
    return (mask & set) | (~mask & clear);
}

/* Hides where a vector came from. clang would join shuffles, and does it badly. */
LF_INLINE word_vector opaque(word_vector words) {
    __asm__("" : "+" LF_VECTOR_REGISTER(words));
    return words;
}

/* Adds 1 in the lanes of a mask. With AVX-512 that is one instruction, if the 1 is hidden. */
LF_INLINE word_vector count_in(vector_bits mask, word_vector counts) {
    return LF_VECTOR_BYTES == 64 ? choose(mask, counts + opaque(splat(1)), counts) : counts - mask;
}

LF_INLINE word_vector load_places(const int32_t *from) {
    typedef int32_t places __attribute__((vector_size(4 * VECTOR_LANES), aligned(4)));
    return __builtin_convertvector(*(const places *)from, word_vector);
}

/* The places of a vector of items of some rows. */
LF_INLINE word_vector places_at(const int32_t *places, int32_t first) {
    return places ? load_places(places + first) : lane_numbers() + first;
}

/* The lanes whose bit is set move to the front. */
LF_INLINE word_vector compress(word_vector words, uint32_t chosen) {
#if LF_COMPRESSES
    return (word_vector)lf_compress((lf_vector_i32)words, chosen, LANE_BYTES);
#else
    word_vector packed = {};
    for (int i = 0; chosen; chosen &= chosen - 1)
        packed[i++] = words[__builtin_ctz(chosen)];
    return packed;
#endif
}

/* In each group of lanes, takes from a and b in turn: first into a, and then into b. */
LF_INLINE void zip(word_vector *a, word_vector *b, int group) {
    word_vector even = opaque(*a), odd = opaque(*b);
    LF_UNROLL
    for (int i = 0; i < VECTOR_LANES; i++) {
        int from = i / group * group + i % group / 2;
        (*a)[i] = i & 1 ? odd[from] : even[from];
        (*b)[i] = i & 1 ? odd[from + group / 2] : even[from + group / 2];
    }
}

/* What ran down each lane in turn then runs along each vector in turn. Up to 16 rows. */
LF_INLINE void transpose_vectors(word_vector *v, int rows) {
    LF_UNROLL
    for (int distance = 8; distance > 0; distance /= 2) {
        LF_UNROLL
        for (int i = 0; i < rows; i++)
            if (distance < rows && !(i & distance))
                zip(&v[i], &v[i + distance], VECTOR_LANES);
    }
}
