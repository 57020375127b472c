/* What the kernels of a gather are given. */
#pragma once

#include "ops/gather/gpu/sweep.h"

/* After those for units of 1, 2, 4, 8 and 16 bytes. */
enum { LF_MOVE_RAGGED = 5 };

typedef struct lf_move_arguments {
    lf_index_source source;
    char *list;
    const char *table, *low, *high;
    uint64_t fill;
    int64_t row_bytes;
    bool winners; /* see lf_gpu_move */
    lf_sweep sweep;
} lf_move_arguments;
