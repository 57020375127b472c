/* What the kernels of a batched copy are given. */
#pragma once

#include "ops/common/gpu/header.h"
#include "ops/gather/copy/plan.h"
#include "ops/gather/gpu/tuning.h"

/* One word counts the tiles that have joined the queue, and above that their shares. */
enum { LF_QUEUE_SHIFT = 28 };

typedef struct lf_copy_entry {
    uint64_t first_share;
    int64_t tile;
} lf_copy_entry;

typedef struct lf_copy_arguments {
    lf_copy_plan plan;
    int64_t row_words;   /* that a row may meet, if the rows are not dense; else 0 */
    uint32_t tile;       /* ranges */
    uint32_t most_words; /* of a tile that needs no queue */
    lf_copy_entry *queue;
    lf_scratch_header *header;
    uint64_t *fault;
} lf_copy_arguments;

enum { LF_COPY_TILES, LF_COPY_SHARES };
