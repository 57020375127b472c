/* A map as the CPU's threads see it. */
#pragma once

#include "backend/cpu/intrinsics.h"
#include "backend/cpu/tuning.h"
#include "ops/common/cpu/movers.h"
#include "ops/map/cpu/kernels.h"
#include "ops/map/cpu/run.h"
#include "ops/map/tuning.h"

typedef struct lf_map_task {
    const lf_map *map;
    lf_map_run *run;
    const void *job;
    const lf_mover *mover;
    const lf_map_kernels *kernels;
    int64_t stages[LF_MOST_OPERANDS], packed_stage, band; /* places in a member's memory */
    int32_t step;                                         /* items that the kernel gets at once */
    bool prefetches, streams;
    bool by_rows; /* tiles go row by row, and an operand is contiguous if each row is */
} lf_map_task;

LF_INLINE int64_t staged_size(const lf_map_operand *operand) { return (operand->bits + 7) / 8; }

LF_INLINE char *address(const lf_map_operand *operand, int64_t offset) {
    return operand->data + (offset * operand->bits >> 3);
}

/* Random words' offsets wrap around. */
LF_INLINE int64_t after(int64_t offset, int64_t items) {
    return (int64_t)((uint64_t)offset + (uint64_t)items);
}

LF_INLINE int64_t locate(const lf_map *map, int which, int64_t row, int64_t column) {
    int64_t offset = map->rows.count ? lf_axes_locate(&map->rows, row).of[which] : 0;
    return after(map->operands[which].start, offset + column * map->columns.strides[which]);
}

/* The map has several rows. */
LF_INLINE const lf_axis *inner_rows(const lf_map *map) {
    return &map->rows.axes[map->rows.count - 1];
}

/* Whether a tile's rows lie in the operand one after another, with gaps no longer than they are. */
LF_INLINE bool has_close_rows(const lf_map *map, int which) {
    int64_t spacing = map->rows.count ? inner_rows(map)->strides[which] : 0;
    return map->tiles_in_row == 1 && map->columns.strides[which] == 1 && spacing > 0 &&
           spacing <= 2 * map->columns.length;
}

/* Whether evenly spaced pieces of the output should bypass the cache. */
LF_INLINE bool streams_pieces(const lf_map_task *self, const char *first, int64_t bytes,
                              int64_t stride) {
    return self->streams && (((int64_t)(uintptr_t)first | bytes | stride) % LF_CACHE_LINE == 0 ||
                             bytes >= LF_LEAST_STREAM_BYTES);
}

LF_INLINE void prefetch(const char *items, int64_t ahead, int64_t bytes) {
    for (int64_t at = 0; at < bytes; at += LF_CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)items + (uintptr_t)(ahead + at)));
}

void lf_map_run_tile(const lf_map_task *self, lf_map_tile tile, char *memory);

/* From the stage for the output, and else to it. */
void lf_map_copy_tile(const lf_map_task *self, int which, lf_map_tile tile, char *memory);

/* squares.c. The first cuts a map anew, if it should go by rows. The second writes evenly spaced
 * rows of a stage, which are neighbours in the output, from `offset` on. */
enum {
    LF_MAP_BAND_PITCH = LF_MAP_PIECE_BYTES + LF_CACHE_LINE,
    LF_MAP_BAND_BYTES = LF_CACHE_LINE * LF_MAP_BAND_PITCH
};
bool lf_map_cut_squares(lf_map *map, int32_t threads);
void lf_map_put_turned(const lf_map_task *self, int64_t offset, int64_t rows, int64_t columns,
                       const char *stage, char *band);
