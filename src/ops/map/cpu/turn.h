/* Turns rectangles, by squares of 16 bytes a side. A vector holds a square in each quarter, so that
 * it reads a longer piece of a column, and no shuffle leaves a quarter:
 *
 *     column 0   | a0 a1 | a2 a3 |          rows 0 and 2   | a0 b0 | a2 b2 |
 *     column 1   | b0 b1 | b2 b3 |          rows 1 and 3   | a1 b1 | a3 b3 |
 */
#pragma once

#include "backend/cpu/words.h"
#include "ops/map/cpu/kernels.h"
#include "ops/map/tuning.h"

typedef uint64_t square_side __attribute__((vector_size(LF_SQUARE_BYTES), aligned(1)));

/* Interleaves the items of one half of each quarter of `a` and `b`. */
LF_INLINE lf_bytes zip(lf_bytes a, lf_bytes b, int size, int half) {
    lf_bytes both = {};
    LF_UNROLL
    for (int i = 0; i < LF_VECTOR_BYTES; i++) {
        int in_side = i % LF_SQUARE_BYTES;
        int place =
            i - in_side + half * LF_SQUARE_BYTES / 2 + in_side / (2 * size) * size + i % size;
        both[i] = i / size % 2 ? b[place] : a[place];
    }
    return lf_hide(both);
}

LF_INLINE lf_bytes load_sides(const char *from, int squares) {
    if (squares == LF_QUARTERS)
        return lf_hide(*(const lf_bytes *)from);
    square_side side = *(const square_side *)from;
    return lf_hide((lf_bytes)(lf_vector_u64){side[0], side[1]});
}

LF_INLINE void turn_squares(char *to, const char *from, lf_turning shape, int size, int squares) {
    int count = LF_SQUARE_BYTES / size;
    lf_bytes sides[LF_SQUARE_BYTES] = {}, zipped[LF_SQUARE_BYTES];
    LF_UNROLL
    for (int i = 0; i < count; i++)
        sides[i] = load_sides(from + i * shape.column_stride, squares);
    LF_UNROLL
    for (int level = 1; level < count; level *= 2) {
        LF_UNROLL
        for (int i = 0; i < count; i += 2) {
            zipped[i] = zip(sides[i / 2], sides[i / 2 + count / 2], size, 0);
            zipped[i + 1] = zip(sides[i / 2], sides[i / 2 + count / 2], size, 1);
        }
        LF_UNROLL
        for (int i = 0; i < count; i++)
            sides[i] = zipped[i];
    }
    LF_UNROLL
    for (int square = 0; square < squares; square++) {
        LF_UNROLL
        for (int i = 0; i < count; i++, to += shape.row_stride) {
            lf_vector_u64 row = (lf_vector_u64)sides[i];
            *(square_side *)to = (square_side){row[2 * square], row[2 * square + 1]};
        }
    }
}

/* A walk down the columns, one after another, a cache line at a time. */
typedef struct column_walk {
    uintptr_t column;
    int64_t done;
} column_walk;

LF_INLINE void prefetch_columns(column_walk *at, lf_turning shape, int size, int64_t lines) {
    for (; lines > 0; lines--) {
        __builtin_prefetch((const void *)(at->column + (uintptr_t)at->done), 0, 2);
        at->done += LF_CACHE_LINE;
        if (at->done >= shape.rows * size + (int64_t)(at->column % LF_CACHE_LINE))
            *at = (column_walk){at->column + (uintptr_t)shape.column_stride};
    }
}

/* The last squares overlap those before them. Meanwhile later columns are prefetched, on into the
 * next rectangle. */
LF_INLINE void turn_by(char *to, const char *from, lf_turning shape, int size, int squares) {
    int64_t count = LF_SQUARE_BYTES / size, height = count * squares;
    int64_t lines = 0, ahead = 0, bytes = shape.rows * size;
    if (shape.prefetches) {
        lines = lf_divide_up(bytes + (int64_t)((uintptr_t)from % LF_CACHE_LINE), LF_CACHE_LINE);
        lines = lf_divide_up(count * lines, lf_divide_up(shape.rows, height));
        ahead = count + lf_divide_up(LF_MAP_AHEAD_BYTES, bytes);
    }
    for (int64_t i = 0; i < shape.columns; i += count) {
        int64_t column = LF_MINIMUM(i, shape.columns - count);
        const char *first = from + column * shape.column_stride;
        column_walk walk = {(uintptr_t)first + (uintptr_t)(ahead * shape.column_stride)};
        for (int64_t j = 0; j < shape.rows; j += height) {
            int64_t row = LF_MINIMUM(j, shape.rows - height);
            prefetch_columns(&walk, shape, size, lines);
            turn_squares(to + row * shape.row_stride + column * size, first + row * size, shape,
                         size, squares);
        }
    }
}

LF_INLINE void turn_sized(char *to, const char *from, lf_turning shape, int size) {
    if (shape.rows * size >= LF_VECTOR_BYTES || LF_QUARTERS == 1)
        turn_by(to, from, shape, size, LF_QUARTERS);
    else
        turn_by(to, from, shape, size, 1);
}

static void turn(char *to, const char *from, const lf_turning *shape) {
    switch (shape->size) {
    case 1: turn_sized(to, from, *shape, 1); break;
    case 2: turn_sized(to, from, *shape, 2); break;
    case 4: turn_sized(to, from, *shape, 4); break;
    default: turn_sized(to, from, *shape, 8);
    }
}
