/* Radix sorts, ranks and histograms. */
#include "frame.h"

typedef LF_STORAGE(LF_LARGER(LF_RADIX_SORT_BYTES(GROUP, EACH, item),
                             LF_RADIX_SORT_BYTES(GROUP, EACH, other))) sort_storage;
typedef LF_STORAGE(LF_RANK_BYTES(GROUP, LF_BLOCKED, COLUMN_BITS(BITS))) column_storage;
typedef LF_STORAGE(LF_RANK_BYTES(GROUP, LF_WARP_STRIPED, BITS)) row_storage;
typedef uint32_t bin_counters[MOST_BINS];

LF_DEVICE void sort_tile(work self, uint32_t form, sort_storage *storage) {
    task chosen = {};
    if (form & OPTIONS)
        chosen = *self.task;
#define SORT_OPTIONS                                                                               \
    .descending = chosen.descending != 0, .begin_bit = chosen.begin_bit,                           \
    .end_bit = chosen.end_bit, .type = (lf_type)chosen.type, .from = (lf_arrangement)FROM(form),   \
    .to = (lf_arrangement)TO(form)
    item keys[EACH];
    other values[EACH];
    READ(keys, ITEMS);
    READ(values, OTHERS);
    if (form & PAIRS)
        lf_group_radix_sort_pairs(GROUP, keys, values, COUNT, storage, SORT_OPTIONS);
    else if (form & OPTIONS)
        lf_group_radix_sort(GROUP, keys, COUNT, storage, SORT_OPTIONS);
    else
        lf_group_radix_sort(GROUP, keys, COUNT, storage);
    WRITE(keys, ITEMS);
    WRITE(values, OTHERS);
}

LF_DEVICE void rank_tile(work self, uint32_t form, column_storage *columns, row_storage *rows) {
    uint32_t digits[EACH], ranks[EACH], *starts = form & STARTS ? AREA(uint32_t, EXTRAS) : NULL;
    READ(digits, NUMBERS);
    if (FROM(form) == LF_BLOCKED)
        lf_group_radix_rank(GROUP, LF_BLOCKED, COLUMN_BITS(BITS), digits, ranks, COUNT, starts,
                            columns);
    else
        lf_group_radix_rank(GROUP, LF_WARP_STRIPED, BITS, digits, ranks, COUNT, starts, rows);
    WRITE(digits, NUMBERS);
    WRITE(ranks, OTHERS);
}

LF_DEVICE void count_tile(work self, uint32_t form, uint32_t *counters) {
    uint8_t narrow[EACH];
    int32_t wide[EACH];
    uint32_t bins = self.task->given;
    READ(narrow, ITEMS);
    READ(wide, NUMBERS);
    lf_group_histogram(GROUP, narrow, COUNT, counters, bins);
    if (form & ADDS) {
        lf_group_histogram_add(GROUP, wide, COUNT, counters, bins);
        lf_group_barrier(GROUP);
    }
    for (uint32_t bin = self.rank; bin < bins; bin += THREADS)
        AREA(uint32_t, EXTRAS)[bin] = counters[bin];
}

LF_KERNEL(radix_sort, BLOCK, job) {
    OWN_SHARED(sort_storage, storage);
#define CALL(form) sort_tile(self, form, storage)
    RUN_TASKS(RADIX_FORMS)
#undef CALL
}

LF_KERNEL(radix_rank, BLOCK, job) {
    OWN_SHARED(column_storage, columns);
    OWN_SHARED(row_storage, rows);
#define CALL(form) rank_tile(self, form, columns, rows)
    RUN_TASKS(RANK_FORMS)
#undef CALL
}

LF_KERNEL(histogram, BLOCK, job) {
    OWN_SHARED(bin_counters, counters);
#define CALL(form) count_tile(self, form, *counters)
    RUN_TASKS(HISTOGRAM_FORMS)
#undef CALL
}
