/* Finds the bins of a batch of words, in loops that clang vectorises: see words.h and table.h. */
#include "ops/histogram/cpu/kernels.h"

#include "backend/cpu/compress.h"
#include "ops/histogram/cpu/look_up.h"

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

static void find_bytes(const lf_bin_finder *finder, const uint32_t *codes, int32_t count,
                       uint32_t *bins) {
    const lf_binning binning = finder->binning;
    word words[LF_HISTOGRAM_BATCH];
    LF_ROLLED
    for (int32_t i = 0; i < count; i++)
        if (binning.method == LF_BINS_TABLE)
            bins[i] = LF_MINIMUM(
                search_edges(&binning, &finder->rule, 0, widened(binning.type, codes[i])),
                finder->bins);
        else
            words[i] = binning.type == LF_U8 ? codes[i] : widened(binning.type, codes[i]);
    if (binning.method != LF_BINS_TABLE)
        find(finder, words, count, bins);
}

static void tally_few(uint32_t *counters, uint32_t bin_count, const uint32_t *bins, int32_t count) {
    for (uint32_t first = 0; first < bin_count; first += 4) {
        uint32_t sums[4] = {};
        for (int32_t i = 0; i < count; i++) {
            LF_UNROLL
            for (uint32_t next = 0; next < 4; next++)
                sums[next] += bins[i] == first + next;
        }
        LF_UNROLL
        for (uint32_t next = 0; next < 4; next++)
            counters[first + next] += sums[next];
    }
}

static int32_t keep_inside(uint32_t *bins, int32_t count, uint32_t outside) {
    int32_t kept = 0, i = 0;
#if LF_COMPRESSES
    enum { LANES = LF_VECTOR_BYTES / sizeof *bins };
    typedef bool flags __attribute__((ext_vector_type(LANES)));
    for (lf_vector_i32 own; i + LANES <= count; i += LANES) {
        __builtin_memcpy(&own, bins + i, sizeof own);
        flags inside = __builtin_convertvector(own < (int32_t)outside, flags);
        uint32_t chosen = 0;
        __builtin_memcpy(&chosen, &inside, sizeof inside);
        chosen %= 1U << LANES;
        own = lf_compress(own, chosen, sizeof *bins);
        __builtin_memcpy(bins + kept, &own, sizeof own);
        kept += __builtin_popcount(chosen);
    }
#endif
    for (; i < count; i++) {
        uint32_t bin = bins[kept] = bins[i];
        kept += bin < outside;
    }
    return kept;
}

const lf_bin_kernels LF_KERNEL_NAME(lf_cpu) = {
    build_table, find,        WORD_BITS == 32 ? find_bytes : nullptr,
    tally_few,   keep_inside, LF_VECTOR_BYTES / sizeof(uint32_t)};
