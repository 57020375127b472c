/* What the kernels of a gather are given. */
#pragma once

#include "ops/gather/gpu/sheet.h"
#include "ops/gather/gpu/sweep.h"

/* After those for units of 1, 2, 4, 8 and 16 bytes. */
enum { LF_MOVE_RAGGED = 5, LF_MOVE_STAGED, LF_MOVE_WINNERS };

typedef struct lf_move_arguments {
    lf_index_source source;
    const char *low, *high;
    uint64_t fill;
    int64_t row_bytes;
    bool winners; /* see lf_gpu_move */
    lf_sweep sweep;
} lf_move_arguments;

/* See stroll.h. Each pair is for the axis that is walked, and then the other. */
typedef struct lf_stroll {
    lf_divisor inner;     /* the threads along the face's inner axis */
    uint32_t spacings[2]; /* the box */
    uint32_t strides[2][LF_MOST_OPERANDS], hops[LF_MOST_OPERANDS];
    bool walks_inner, walks_along;
} lf_stroll;

typedef struct lf_staged_arguments {
    lf_index_source source;
    uint64_t fill;
    uint32_t size;       /* of a unit */
    uint32_t stage_unit; /* the bytes in which the table is staged; its face counts those */
    bool winners;
    lf_stroll stroll;
    lf_gpu_sheets sheets;
} lf_staged_arguments;

extern struct lf_module lf_move_module;

/* A gather whose row is cut into units. If it is not worth staging, `taken` stays false. */
lf_status lf_gpu_stage_table(lf_context *context, const lf_index_plan *plan, uint32_t unit,
                             bool winners, bool *taken);
