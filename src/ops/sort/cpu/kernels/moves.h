/* Writing indices, and transposing. Items are as wide as a word. */
#pragma once

#include "ops/sort/cpu/kernels/word.h"

LF_INLINE word_vector indices_at(lf_sort_indices indices, int32_t i) {
    if (indices.places)
        return load_places(indices.order + i) - lane_numbers() - i +
               load_places(indices.places + i);
    return places_at(indices.order, i) + (word)indices.first;
}

static void write_indices(char *to, int64_t stride, const lf_sort_indices *given, int32_t count) {
    lf_sort_indices indices = *given;
    int64_t ahead = indices.backwards ? -count * stride : LF_SORT_PREFETCH_BYTES;
    int32_t i = 0;
    for (; stride == LANE_BYTES && i + VECTOR_LANES <= count; i += VECTOR_LANES) {
        __builtin_prefetch(to + i * stride + ahead, 1);
        store((word *)to + i, indices_at(indices, i));
    }
    LF_ROLLED
    for (; i < count; i++)
        *(word *)(to + i * stride) = indices_at(indices, i)[0];
}

/* The last tile of each direction overlaps the one before. */
static void transpose(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                      int64_t rows, int64_t columns) {
    bool tall = rows > columns;
    int64_t outer_length = tall ? rows : columns, inner_length = tall ? columns : rows;
    for (int64_t outer = 0; outer < outer_length; outer += VECTOR_LANES)
        for (int64_t inner = 0; inner < inner_length; inner += VECTOR_LANES) {
            int64_t row = LF_MINIMUM(tall ? outer : inner, rows - VECTOR_LANES);
            int64_t column = LF_MINIMUM(tall ? inner : outer, columns - VECTOR_LANES);
            enum { AHEAD = LF_SORT_TILES_AHEAD * LF_CACHE_LINE / LANE_BYTES };
            int64_t next_row = row + (tall ? AHEAD : 0), next_column = column + (tall ? 0 : AHEAD);
            LF_UNROLL
            for (int i = 0; i < VECTOR_LANES; i++) {
                __builtin_prefetch(from + (next_row + i) * from_stride + next_column * LANE_BYTES,
                                   0, 2);
                __builtin_prefetch(to + (next_column + i) * to_stride + next_row * LANE_BYTES, 0,
                                   2);
            }
            word_vector v[VECTOR_LANES];
            LF_UNROLL
            for (int i = 0; i < VECTOR_LANES; i++)
                v[i] =
                    (word_vector)vector_load(from + (row + i) * from_stride + column * LANE_BYTES);
            transpose_vectors(v, VECTOR_LANES);
            LF_UNROLL
            for (int i = 0; i < VECTOR_LANES; i++)
                vector_store(to + (column + i) * to_stride + row * LANE_BYTES, (vector)v[i]);
        }
}
