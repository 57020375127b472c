/* Turns rectangles, by squares of 16 bytes a side. A vector holds a square in each quarter, so that
 * it reads a longer piece of a column, and no shuffle leaves a quarter:
 *
 *     column 0   | a0 a1 | a2 a3 |          rows 0 and 2   | a0 b0 | a2 b2 |
 *     column 1   | b0 b1 | b2 b3 |          rows 1 and 3   | a1 b1 | a3 b3 |
 */
#pragma once

#include "backend/cpu/words.h"
#include "ops/map/cpu/kernels.h"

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
    return lf_hide((lf_bytes)(lf_octets){side[0], side[1]});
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
            lf_octets row = (lf_octets)sides[i];
            *(square_side *)to = (square_side){row[2 * square], row[2 * square + 1]};
        }
    }
}

/* `done` counts the bytes of the first piece, from the start of its cache line. */
LF_INLINE void prefetch_pieces(lf_pieces_ahead *ahead, int64_t *done, int64_t lines) {
    for (; lines > 0 && ahead->count > 0; lines--) {
        __builtin_prefetch((const void *)(ahead->first + (uintptr_t)*done), 0, 2);
        *done += LF_CACHE_LINE;
        if (*done >= ahead->bytes + (int64_t)(ahead->first % LF_CACHE_LINE))
            ahead->first += (uintptr_t)ahead->stride, ahead->count--, *done = 0;
    }
}

/* The last squares overlap those before them. */
LF_INLINE void turn_by(char *to, const char *from, lf_turning shape, int size, int squares) {
    int64_t count = LF_SQUARE_BYTES / size, height = count * squares, done = 0;
    int64_t unaligned = (shape.ahead.first | (uintptr_t)shape.ahead.stride) % LF_CACHE_LINE != 0;
    int64_t lines =
        shape.ahead.count * (lf_divide_up(shape.ahead.bytes, LF_CACHE_LINE) + unaligned);
    if (lines)
        lines = lf_divide_up(lines,
                             lf_divide_up(shape.columns, count) * lf_divide_up(shape.rows, height));
    for (int64_t i = 0; i < shape.columns; i += count) {
        int64_t column = LF_MINIMUM(i, shape.columns - count);
        for (int64_t j = 0; j < shape.rows; j += height) {
            int64_t row = LF_MINIMUM(j, shape.rows - height);
            prefetch_pieces(&shape.ahead, &done, lines);
            turn_squares(to + row * shape.row_stride + column * size,
                         from + column * shape.column_stride + row * size, shape, size, squares);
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
