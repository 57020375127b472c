/* Brings tiles and their flags to the kernels. One of neighbouring items is folded at once, if it
 * is not short. The others wait until they fill a panel. */
#pragma once

#include "ops/common/cpu/port.h"
#include "ops/reduce/cpu/nulls/kernels.h"
#include "ops/reduce/nulls.h"

typedef struct lf_nulls_job {
    const lf_reduce_plan *plan;
    const lf_nulls_kernels *kernels;
    lf_flags valid;
    lf_port port;
    lf_counted *kept; /* the tiles of outputs that have several */
    bool neighbours;  /* a tile's items are, and so are their flags */
    bool across;      /* neighbouring outputs lie closer than neighbouring items do */
} lf_nulls_job;

/* One thread's memory. */
typedef struct lf_batch {
    alignas(LF_CACHE_LINE) uint64_t lanes[LF_PANEL_COLUMNS * LF_TILE + LF_WIDEST_VECTOR];
    uint64_t items[LF_PANEL_COLUMNS * LF_TILE]; /* whichever of these two is free has the terms */
    uint8_t valid[LF_PANEL_COLUMNS * LF_TILE];
    int64_t values[LF_TILE], flags[LF_TILE]; /* offsets within a tile, */
    int32_t listed;                          /* of so many items */
    int32_t count;
    lf_piece pieces[LF_PANEL_COLUMNS];
    const lf_nulls_job *job;
} lf_batch;

lf_batch *lf_batch_start(const lf_nulls_job *job, char *memory);

/* Where the next piece is to be written, before lf_batch_add. */
LF_INLINE lf_piece *lf_batch_next(lf_batch *self) { return &self->pieces[self->count]; }
void lf_batch_add(lf_batch *self);

void lf_batch_flush(lf_batch *self);
