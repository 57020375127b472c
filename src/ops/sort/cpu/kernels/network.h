/* Sorting networks in registers, for up to 16 vectors of words.
 *
 * Word e lies in vector e % rows and lane e / rows, so that most comparisons are between whole
 * vectors. Each lane is sorted down the vectors by Batcher's odd-even network. Bitonic merges then
 * join 2, 4, 8... lanes. To compare across lanes, two vectors trade halves, so that no comparison
 * is made twice.
 *
 *     vector 0:  0  4  8 12
 *     vector 1:  1  5  9 13
 *     vector 2:  2  6 10 14
 *     vector 3:  3  7 11 15 */
#pragma once

#include "ops/sort/cpu/kernels/word.h"

enum { MOST_ROWS = 16, NETWORK_WORDS = MOST_ROWS * VECTOR_LANES };

/* Intel's cores have one port for a minimum of 512 bits, and two for logic. */
LF_INLINE void compare(word_vector *low, word_vector *high) {
    word_vector a = *low, b = *high;
    *low = __builtin_elementwise_min(a, b);
    *high = LF_VECTOR_BYTES == 64 ? a ^ b ^ *low : __builtin_elementwise_max(a, b);
}

LF_INLINE void sort_lanes(word_vector *v, int rows) {
    /* Two vectors' numbers in each byte. The network for fewer vectors is the start of it. */
    static constexpr uint8_t pairs[] = {
        0x01, 0x23, 0x02, 0x13, 0x12, 0x45, 0x67, 0x46, 0x57, 0x56, 0x04, 0x26, 0x24,
        0x15, 0x37, 0x35, 0x12, 0x34, 0x56, 0x89, 0xAB, 0x8A, 0x9B, 0x9A, 0xCD, 0xEF,
        0xCE, 0xDF, 0xDE, 0x8C, 0xAE, 0xAC, 0x9D, 0xBF, 0xBD, 0x9A, 0xBC, 0xDE, 0x08,
        0x4C, 0x48, 0x2A, 0x6E, 0x6A, 0x24, 0x68, 0xAC, 0x19, 0x5D, 0x59, 0x3B, 0x7F,
        0x7B, 0x35, 0x79, 0xBD, 0x12, 0x34, 0x56, 0x78, 0x9A, 0xBC, 0xDE};
    int count = rows == 2 ? 1 : rows == 4 ? 5 : rows == 8 ? 19 : 63;
    LF_UNROLL
    for (int i = 0; i < count; i++)
        compare(&v[pairs[i] >> 4], &v[pairs[i] & 15]);
}

/* The steps of a merge that cross lanes, in groups of 2 * half lanes. Vector b mirrors a. */
LF_INLINE void merge_across(word_vector *a, word_vector *b, int half) {
    word_vector low = {}, high = {};
    *a = opaque(*a), *b = opaque(*b);
    LF_UNROLL
    for (int i = 0; i < VECTOR_LANES; i++) {
        int mirror = (i | half) ^ (half - 1);
        low[i] = i & half ? (*b)[i ^ half] : (*a)[i];
        high[i] = i & half ? (*a)[mirror] : (*b)[mirror];
    }
    compare(&low, &high);
    LF_UNROLL
    for (int level = VECTOR_LEVELS - 2; level >= 0; level--)
        if (1 << level < half) {
            vector_pair traded =
                vector_transpose((vector)opaque(low), (vector)opaque(high), 1 << level);
            low = (word_vector)traded.low, high = (word_vector)traded.high;
            compare(&low, &high);
        }
    *a = low, *b = high;
    zip(a, b, 2 * half);
}

LF_INLINE void merge(word_vector *v, int rows, int half) {
    if (half >= VECTOR_LANES)
        return;
    LF_UNROLL
    for (int i = 0; i < rows / 2; i++)
        merge_across(&v[i], &v[rows - 1 - i], half);
    LF_UNROLL
    for (int distance = MOST_ROWS / 2; distance > 0; distance /= 2) {
        LF_UNROLL
        for (int i = 0; i < rows; i++)
            if (distance < rows && !(i & distance))
                compare(&v[i], &v[i + distance]);
    }
}

/* Reads and writes whole vectors. But for the least network, over half of them are full. */
LF_INLINE void sort_vectors(word *sorted, const word *words, int32_t count, int rows) {
    word_vector v[MOST_ROWS];
    LF_UNROLL
    for (int i = 0; i < rows; i++) {
        v[i] = load(words + i * VECTOR_LANES);
        if (rows == 2 || i >= rows / 2)
            v[i] = choose(lane_numbers() + i * VECTOR_LANES < count, v[i], splat(GREATEST));
    }
    sort_lanes(v, rows);
    merge(v, rows, 1);
    merge(v, rows, 2);
    merge(v, rows, 4);
    merge(v, rows, 8);
    transpose_vectors(v, rows);
    LF_UNROLL
    for (int i = 0; i < rows; i++)
        store(sorted + i * VECTOR_LANES, v[i]);
}

[[gnu::noinline]] static void sort_by_network(word *sorted, const word *words, int32_t count) {
    if (count <= 2 * VECTOR_LANES)
        sort_vectors(sorted, words, count, 2);
    else if (count <= 4 * VECTOR_LANES)
        sort_vectors(sorted, words, count, 4);
    else if (count <= 8 * VECTOR_LANES)
        sort_vectors(sorted, words, count, 8);
    else
        sort_vectors(sorted, words, count, 16);
}
