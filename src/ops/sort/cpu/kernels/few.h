/* Comparing every word with each of a few. */
#pragma once

#include "ops/sort/cpu/kernels/word.h"

enum { TOGETHER = 8 }; /* listed words, or vectors, that are held in registers */

static bool tally(int64_t *counts, void *given, int32_t count, const int64_t *list,
                  int32_t length) {
    word *words = given;
    int32_t padding = -count & (VECTOR_LANES - 1), missing = count + padding;
    store(words + count, splat((word)list[0]));
    counts[0] -= padding;
    for (int32_t first = 0; first < length; first += TOGETHER) {
        word_vector found[TOGETHER] = {}, sought[TOGETHER];
        LF_UNROLL
        for (int j = 0; j < TOGETHER; j++)
            sought[j] = splat((word)list[first + j]);
        for (int32_t i = 0; i < count; i += VECTOR_LANES) {
            word_vector own = load(words + i);
            LF_UNROLL
            for (int j = 0; j < TOGETHER; j++)
                found[j] = count_in(own == sought[j], found[j]);
        }
        LF_UNROLL
        for (int j = 0; j < TOGETHER; j++) {
            int32_t sum = first + j < length ? (int32_t)__builtin_reduce_add(found[j]) : 0;
            counts[first + j] += sum;
            missing -= sum;
        }
    }
    return missing == 0;
}

static void look_up(int32_t *found, const void *words, int32_t count, const int64_t *list,
                    int32_t length) {
    for (int32_t i = 0; i < count; i += TOGETHER * VECTOR_LANES) {
        word_vector own[TOGETHER], below[TOGETHER] = {};
        LF_UNROLL
        for (int j = 0; j < TOGETHER; j++)
            own[j] = load((const word *)words + i + j * VECTOR_LANES);
        for (int32_t place = 0; place < length - 1; place++) {
            LF_UNROLL
            for (int j = 0; j < TOGETHER; j++)
                below[j] = count_in(own[j] > (word)list[place], below[j]);
        }
        LF_UNROLL
        for (int j = 0; j < TOGETHER; j++)
            *(digit_vector *)(found + i + j * VECTOR_LANES) =
                __builtin_convertvector(below[j], digit_vector);
    }
}
