#include "ops/histogram/cpu/count.h"

#include "core/arithmetic.h"
#include "ops/histogram/cpu/tuning.h"

#include <string.h>

enum { COPIES = LF_HISTOGRAM_COPIES };

LF_INLINE void tally_as(uint32_t bin_size, const lf_tally *tally, const char *bins, int64_t count,
                        uintptr_t ahead, uint32_t size) {
    uint32_t *copies[COPIES];
    for (uint32_t copy = 0; copy < COPIES; copy++)
        copies[copy] = tally->counters + (copy & (tally->copies - 1)) * tally->pitch;
    const char *whole = bins + count / COPIES * COPIES * bin_size, *end = bins + count * bin_size;
    LF_ROLLED
    for (; bins < whole; bins += COPIES * bin_size, ahead += COPIES * size) {
        __builtin_prefetch((const void *)ahead, 0, 2);
        uint64_t words[sizeof(uint32_t)];
        memcpy(words, bins, COPIES * bin_size);
        LF_UNROLL
        for (uint32_t copy = 0; copy < COPIES; copy++) {
            uint32_t bits = 8 * bin_size, at = copy * bits;
            copies[copy][words[at / 64] >> at % 64 & ((1ULL << bits) - 1)]++;
        }
    }
    for (; bins < end; bins += bin_size)
        copies[0][lf_load_bits(bins, bin_size)]++;
}

void lf_tally_bins(const lf_tally *tally, const uint32_t *bins, int32_t count, uintptr_t ahead,
                   uint32_t size) {
    tally_as(sizeof *bins, tally, (const char *)bins, count, ahead, size);
}

void lf_tally_bytes(const lf_tally *tally, const uint8_t *codes, int32_t count, uintptr_t ahead) {
    tally_as(1, tally, (const char *)codes, count, ahead, 1);
}

void lf_tally_merge(const lf_tally *tally) {
    uint32_t *counters = tally->counters;
    for (size_t copy = 1, pitch = tally->pitch; copy < tally->copies; copy++)
        for (size_t bin = 0; bin < pitch; bin++)
            counters[bin] += counters[copy * pitch + bin];
}

LF_INLINE void count_as(uint32_t size, char *counts, int64_t stride, const uint32_t *bins,
                        int32_t count) {
    int32_t ahead = LF_MINIMUM(count, LF_HISTOGRAM_LOOKAHEAD), i = 0;
    for (int32_t early = 0; early < ahead; early++)
        __builtin_prefetch(counts + bins[early] * stride, 0, 2);
    for (; i + ahead < count; i++) {
        __builtin_prefetch(counts + bins[i + ahead] * stride, 0, 2);
        lf_add_to_count(counts + bins[i] * stride, size, 1);
    }
    for (; i < count; i++)
        lf_add_to_count(counts + bins[i] * stride, size, 1);
}

void lf_count_directly(const lf_counts *row, const uint32_t *bins, int32_t count) {
    if (row->size == 8)
        count_as(8, row->data, row->stride, bins, count);
    else
        count_as(4, row->data, row->stride, bins, count);
}

LF_INLINE void write_as(uint32_t size, char *counts, int64_t stride, const uint32_t *amounts,
                        uint32_t count, bool adds) {
    for (uint32_t bin = 0; bin < count; bin++) {
        char *at = counts + bin * stride;
        lf_store_bits(at, size, (adds ? lf_load_bits(at, size) : 0) + (amounts ? amounts[bin] : 0));
    }
}

void lf_write_counts(const lf_counts *row, const uint32_t *amounts, uint32_t count, bool adds) {
    if (!amounts && row->stride == row->size)
        memset(row->data, 0, (size_t)count * row->size);
    else if (row->size == 8 && row->stride == 8)
        write_as(8, row->data, 8, amounts, count, adds);
    else
        write_as(row->size == 8 ? 8 : 4, row->data, row->stride, amounts, count, adds);
}
