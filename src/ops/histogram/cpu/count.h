/* Adding a batch of bins to counters. */
#pragma once

#include "ops/histogram/operands.h"

/* One channel's counters, in a thread's own memory. Neighbouring samples go to different copies. */
typedef struct lf_tally {
    uint32_t *counters;
    uint32_t copies; /* a power of two */
    uint32_t pitch;  /* from one copy to the next */
} lf_tally;

/* These prefetch as many samples of `size` bytes from `ahead` on. */
void lf_tally_bins(const lf_tally *tally, const uint32_t *bins, int32_t count, uintptr_t ahead,
                   uint32_t size);
void lf_tally_bytes(const lf_tally *tally, const uint8_t *codes, int32_t count, uintptr_t ahead);

/* Leaves the sums of all copies in the first. */
void lf_tally_merge(const lf_tally *tally);

LF_INLINE void lf_add_to_count(char *count, uint32_t size, uint64_t amount) {
    lf_store_bits(count, size, lf_load_bits(count, size) + amount);
}

/* Adds bins to a row of counts. */
void lf_count_directly(const lf_counts *row, const uint32_t *bins, int32_t count);

/* Adds `count` amounts to a row of counts, or stores them. Null stands for zeros to store. */
void lf_write_counts(const lf_counts *row, const uint32_t *amounts, uint32_t count, bool adds);
