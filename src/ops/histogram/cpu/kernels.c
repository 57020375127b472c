/* Finds the bins of a batch of words, in loops that clang vectorises: see words.h and table.h. */
#include "ops/histogram/cpu/kernels.h"

#include "ops/histogram/table.h"

/* The table and its guide follow. */
typedef struct head {
    grid cells;
    uint32_t last;
    uint32_t reach; /* the most entries in a cell */
} head;

static_assert(sizeof(head) <= LF_TABLE_HEAD_BYTES);

static word *table_of(const lf_bin_finder *finder) {
    return (word *)((char *)finder->memory + LF_TABLE_HEAD_BYTES);
}

static uint32_t *guide_of(const lf_bin_finder *finder) {
    return (uint32_t *)(table_of(finder) + finder->bins + 2);
}

static void build_table(const lf_bin_finder *finder) {
    word *table = table_of(finder);
    uint32_t *guide = guide_of(finder), last = 0, filled = 0, reach = 1;
    for (table[0] = 0; last <= finder->bins; last++) {
        __int128 next = threshold_at(&finder->binning, &finder->rule, 0, finder->first_bin + last);
        if (next == KEYS)
            break;
        table[last + 1] = (word)next;
    }
    grid cells = grid_for(table, last, finder->cells, finder->binning.floating);
    for (uint32_t entry = 1; entry <= last; entry++) {
        uint32_t cell = cell_of_threshold(&cells, table[entry]);
#pragma clang loop vectorize(disable)
        for (; filled <= cell; filled++)
            guide[filled] = entry - 1;
        reach = LF_MAXIMUM(reach, entry - guide[cell]);
    }
    for (; filled < finder->cells; filled++)
        guide[filled] = last;
    *(head *)finder->memory = (head){cells, last, reach};
}

static void look_up(const lf_bin_finder *finder, const word *restrict words, int32_t count,
                    uint32_t *restrict bins) {
    const head made = *(const head *)finder->memory;
    const lf_binning binning = finder->binning;
    const word *table = table_of(finder);
    const uint32_t *guide = guide_of(finder), outside = finder->bins;
    word keys[LF_HISTOGRAM_BATCH];
    for (int32_t i = 0; i < count; i++)
        keys[i] = key_of(&binning, words[i]);
    if (made.cells.scale > 0)
        for (int32_t i = 0; i < count; i++)
            bins[i] = cell_by_value(&made.cells, words[i]);
    else
        for (int32_t i = 0; i < count; i++)
            bins[i] = cell_by_key(&made.cells, keys[i]);
    uint32_t step = first_step(made.reach);
#pragma clang loop vectorize(disable) unroll_count(4)
    for (int32_t i = 0; i < count; i++)
        bins[i] = advance(table, made.last, guide[bins[i]], step, keys[i]);
    while (step >>= 1) {
#pragma clang loop vectorize(disable) unroll_count(4)
        for (int32_t i = 0; i < count; i++)
            bins[i] = advance(table, made.last, bins[i], step, keys[i]);
    }
    for (int32_t i = 0; i < count; i++)
        bins[i] = LF_MINIMUM(bins[i] - 1, outside);
}

LF_INLINE void compute(lf_bin_method method, const lf_bin_finder *finder,
                       const word *restrict words, int32_t count, uint32_t *restrict bins) {
    const lf_bin_rule rule = finder->rule;
    uint32_t all = finder->binning.bins, first = finder->first_bin, outside = finder->bins;
    for (int32_t i = 0; i < count; i++)
        bins[i] = LF_MINIMUM(computed_bin(method, &rule, all, words[i]) - first, outside);
}

static void find(const lf_bin_finder *finder, const void *words, int32_t count, uint32_t *bins) {
    switch (finder->binning.method) {
    case LF_BINS_SHIFTED: return compute(LF_BINS_SHIFTED, finder, words, count, bins);
    case LF_BINS_SCALED: return compute(LF_BINS_SCALED, finder, words, count, bins);
    case LF_BINS_INTEGERS: return compute(LF_BINS_INTEGERS, finder, words, count, bins);
    case LF_BINS_FLOATS: return compute(LF_BINS_FLOATS, finder, words, count, bins);
    case LF_BINS_ROUGH_FLOATS: return compute(LF_BINS_ROUGH_FLOATS, finder, words, count, bins);
    default: return look_up(finder, words, count, bins);
    }
}

static uint32_t find_byte(const lf_bin_finder *finder, uint32_t code) {
    return LF_MINIMUM(bin_of_byte(&finder->binning, &finder->rule, 0, code), finder->bins);
}

const lf_bin_kernels LF_KERNEL_NAME(lf_cpu) = {build_table, find,
                                               WORD_BITS == 32 ? find_byte : nullptr};
