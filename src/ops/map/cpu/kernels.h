/* What the CPU's maps compile for each instruction set. */
#pragma once

#include "backend/cpu/cpu.h"
#include "ops/map/cpu/ahead.h"

/* Evenly spaced pieces of memory, to be prefetched. */
typedef struct lf_pieces_ahead {
    uintptr_t first;
    int64_t count, bytes, stride;
} lf_pieces_ahead;

/* A rectangle whose columns are contiguous in the source, and whose rows are in the target. It is
 * turned in squares, so each side has LF_SQUARE_BYTES or more. Strides are in bytes. Rows that
 * overlap are written in order, if they are no longer than that. */
enum { LF_SQUARE_BYTES = 16 };
typedef struct lf_turning {
    int64_t rows, columns, size;
    int64_t row_stride, column_stride;
    lf_pieces_ahead ahead;
} lf_turning;

typedef struct lf_map_kernels {
    /* Between packed items that start at a whole byte, and items with a byte each. The packed side
     * is not touched past its last item, not even in the same byte. */
    void (*unpack)(uint8_t *to, const char *from, int32_t count, uint32_t bits);
    void (*pack)(char *to, const uint8_t *from, int32_t count, uint32_t bits);
    /* The random words at the indices first, first + step, and so on; and up to 15 too many. */
    void (*draw)(uint32_t *to, int32_t count, uint64_t key, uint64_t first, int64_t step,
                 const lf_ahead *ahead);
    /* Copies whole cache lines, with stores that bypass the cache. */
    void (*stream)(char *to, const char *from, uint32_t bytes);
    void (*turn)(char *to, const char *from, const lf_turning *shape);
} lf_map_kernels;

const lf_map_kernels *lf_map_kernels_for(lf_isa isa);
