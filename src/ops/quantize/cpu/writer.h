/* Writes that a thread holds back, because each would stall the streamed stores around it. */
#pragma once

#include "backend/cpu/intrinsics.h"
#include "ops/map/cpu/kernels.h"

enum { LF_MOST_EDGES = 256 };

/* Some bits of a byte whose others another thread may be writing. */
typedef struct lf_edge {
    char *byte;
    uint8_t mask, bits;
} lf_edge;

typedef struct lf_writer {
    /* The start of a cache line, which the next run may complete: the bytes from `start` to `end`.
     */
    alignas(LF_CACHE_LINE) char line[2 * LF_CACHE_LINE];
    char *start, *end;
    const lf_map_kernels *kernels;
    int32_t edge_count;
    lf_edge edges[LF_MOST_EDGES];
} lf_writer;

void lf_writer_start(lf_writer *self, const lf_map_kernels *kernels);

/* Writes a cache line's bytes or more, past the cache. Reads up to a line too many. */
void lf_writer_stream(lf_writer *self, char *to, const char *from, int64_t bytes);

void lf_writer_merge(lf_writer *self, lf_edge edge);
void lf_writer_finish(lf_writer *self);
