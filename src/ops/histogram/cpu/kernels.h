/* The kernels that find bins on the CPU: one set for each width of word and instruction set. */
#pragma once

#include "backend/cpu/cpu.h"
#include "ops/histogram/binning.h"
#include "ops/histogram/cpu/tuning.h"

/* Finds one channel's bins from `first_bin` on. */
typedef struct lf_bin_finder {
    lf_binning binning;
    lf_bin_rule rule;
    uint32_t first_bin, bins;
    uint32_t cells;
    void *memory; /* for a table: see lf_finder_bytes */
} lf_bin_finder;

enum { LF_TABLE_HEAD_BYTES = 128 + (4 << LF_HISTOGRAM_TREE_LEVELS) };

LF_INLINE int64_t lf_finder_bytes(int64_t bins, int64_t cells, int64_t word_size) {
    return LF_TABLE_HEAD_BYTES + (bins + 3) * word_size + (cells + 1) * (int64_t)sizeof(uint32_t);
}

/* A bin counts from the finder's first, and a sample that is left out gets its `bins`. */
typedef struct lf_bin_kernels {
    void (*build_table)(const lf_bin_finder *finder);
    /* Takes up to a batch of words, and has room for a whole one. */
    void (*find)(const lf_bin_finder *finder, const void *words, int32_t count, uint32_t *bins);
    /* The same for the codes of samples of one byte, with no table. */
    void (*find_bytes)(const lf_bin_finder *finder, const uint32_t *codes, int32_t count,
                       uint32_t *bins);
    /* Adds to `few_bins` counters or fewer, by comparing all samples with each bin. It rounds
     * their number up to a multiple of four. */
    void (*tally_few)(uint32_t *counters, uint32_t bin_count, const uint32_t *bins, int32_t count);
    /* Drops the samples that are left out, and counts the others. */
    int32_t (*keep_inside)(uint32_t *bins, int32_t count, uint32_t outside);
    uint32_t few_bins;
} lf_bin_kernels;
