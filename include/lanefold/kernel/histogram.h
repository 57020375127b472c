/* Counting a tile's items in shared memory. Each item is an integer, the number of its bin.
 *
 * lf_group_histogram(group, items, count, counters, bins)
 *     clears `bins` counters of 32 bits, counts, and ends with a barrier
 * lf_group_histogram_add(group, items, count, counters, bins)
 *     counts on top of what they hold, with no barrier
 *
 * The tile is blocked, which matters only to `count`. */
#ifndef LANEFOLD_KERNEL_HISTOGRAM_H
#define LANEFOLD_KERNEL_HISTOGRAM_H

#include "group.h"

LF_DEVICE void lf_tile_histogram(lf_group group, const uint32_t *items, uint32_t each,
                                 uint32_t count, uint32_t *counters, uint32_t bins, bool afresh) {
    uint32_t real = lf_own_count(group, each, count), threads = lf_group_threads(group);
    if (afresh) {
        for (uint32_t first = 0; first < bins; first += threads) {
            uint32_t bin = first + lf_group_rank(group);
            if (bin < bins) {
                lf_note_access(&counters[bin], sizeof *counters, true);
                counters[bin] = 0;
            }
        }
        lf_group_barrier(group);
    }
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++)
        if (i < real) {
            LF_CHECK(items[i] < bins, "has the bin %d in slot %u, outside %u bins",
                     (int32_t)items[i], i, bins);
            lf_shared_add(&counters[items[i]], 1);
        }
    if (afresh)
        lf_group_barrier(group);
}

#define LF_HISTOGRAM(name, afresh, group, items, count, counters, bins)                            \
    do {                                                                                           \
        LF_ENTER(name, group);                                                                     \
        LF_ASSERT_ARRAY(items);                                                                    \
        LF_ASSERT(LF_IS_A(*(counters), uint32_t) || LF_IS_A(*(counters), int32_t),                 \
                  "counters are integers of 32 bits");                                             \
        LF_CONVERTED(uint32_t, lf_bins, items);                                                    \
        lf_tile_histogram(group, lf_bins, LF_EACH(items), LF_COUNT(count), (uint32_t *)(counters), \
                          (uint32_t)(bins), afresh);                                               \
    } while (0)

#define lf_group_histogram(...) LF_HISTOGRAM("lf_group_histogram", true, __VA_ARGS__)
#define lf_group_histogram_add(...) LF_HISTOGRAM("lf_group_histogram_add", false, __VA_ARGS__)

#endif
