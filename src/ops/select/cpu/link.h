/* A link is a stretch of the line that one thread compacts: it finds the flags, learns the ranks,
 * and writes. */
#pragma once

#include "backend/cpu/cpu.h"
#include "ops/select/cpu/kernels.h"
#include "ops/select/cpu/tuning.h"

enum { LF_BATCH_ITEMS = LF_BATCH_WORDS * LF_WORD };

/* What the links so far have found. */
typedef struct lf_tally {
    int64_t first, second; /* items of those parts */
    int64_t last_head;
} lf_tally;

typedef struct lf_link {
    const lf_compaction *plan;
    lf_isa isa;
    int64_t first;
    int32_t length, words;
    lf_tally before;
    int32_t sizes[LF_MOST_PARTS];
    uint64_t flags[LF_MOST_PARTS][LF_LINK_WORDS]; /* of each part; clear past the length */
} lf_link;

/* For items of 1, 2, 4 or 8 bytes. */
const lf_compact_kernels *lf_compact_kernels_for(lf_isa isa, int64_t size);

/* Copies the items at `first` plus each of the places; or if those are null, from `first` on.
 */
void lf_copy_items(uint8_t *to, int64_t to_stride, const lf_source *from, int64_t first,
                   const int32_t *places, int32_t count);

/* Fills in the flags and the sizes. */
void lf_link_flag(lf_link *self);

void lf_link_write(const lf_link *self);
