/* Run-length decoding, a window at a time.
 *
 * runs = lf_group_stage_runs(group, values, lengths, storage)
 *     takes a blocked tile of runs. Any may be empty, and `runs.total` must be below 2^32.
 * lf_group_decode_runs(group, runs, first, items)
 *     fills a blocked tile, of any length and of the values' type, from position `first`
 * lf_group_decode_runs_with_offsets(group, runs, first, items, offsets)
 *     and says how far into its run each item is
 *
 * Positions past the total get any value. The storage is LF_RUNS_BYTES, and holds the runs until
 * the last decoding. Decodings need no barrier before or between them. */
#ifndef LANEFOLD_KERNEL_RUNS_H
#define LANEFOLD_KERNEL_RUNS_H

#include "operators.h"

#define LF_RUNS_BYTES(group, each, type)                                                           \
    LF_LARGER(LF_THREADS(group) * (each) * (sizeof(type) + sizeof(uint32_t)),                      \
              LF_SCAN_BYTES(group, uint64_t))

/* The runs that have items come first, so that a step along the sequence passes one end at most. */
typedef struct lf_staged_runs {
    uint32_t total;
    uint32_t slots;
    lf_type kind;
    lf_staging ends, values;
} lf_staged_runs;

LF_DEVICE lf_staged_runs lf_tile_stage_runs(lf_tile_shape shape, lf_type kind, const void *values,
                                            const uint32_t *lengths, void *storage) {
    enum { RUN_SHIFT = 48 }; /* one scan counts items below this bit, and runs above it */
    uint32_t slots = lf_tile_items(shape), first = lf_group_rank(shape.group) * shape.each;
    uint64_t before = 0, total;
    LF_UNROLL
    for (uint32_t i = 0; i < shape.each; i++)
        before += lengths[i] | (uint64_t)(lengths[i] != 0) << RUN_SHIFT;
    lf_sum_u64_scan_tile(shape.group, &before, 1, LF_WHOLE, storage,
                         LF_OPTIONS(lf_sum_u64, .exclusive = true, .total = &total));
    LF_CHECK((uint16_t)(total >> 32) == 0, "has runs of 2^32 items or more in all");
    lf_group_barrier(shape.group);

    /* Whichever has the wider accesses goes first, where it is aligned. */
    bool wide = shape.size % sizeof(uint32_t) == 0;
    char *ends = (char *)storage + (wide ? slots * shape.size : 0);
    char *staged = (char *)storage + (wide ? 0 : slots * sizeof(uint32_t));
    lf_staged_runs runs = {(uint32_t)total, slots, kind, lf_stage_plain(ends, sizeof(uint32_t)),
                           lf_stage_plain(staged, shape.size)};
    uint32_t end = (uint32_t)before, run = (uint32_t)(before >> RUN_SHIFT);
    LF_UNROLL
    for (uint32_t i = 0; i < shape.each; i++) {
        end += lengths[i];
        uint32_t slot = lengths[i] ? run++ : slots - 1 - (first + i - run);
        uint32_t last = lengths[i] && end != runs.total ? end - 1 : UINT32_MAX;
        lf_stage_put(runs.ends, slot, &last);
        lf_stage_put(runs.values, slot, (const char *)values + i * shape.size);
    }
    lf_group_barrier(shape.group);
    return runs;
}

/* The run's last position. The last run goes on for ever. */
LF_DEVICE uint32_t lf_run_end(lf_staged_runs runs, uint32_t run) {
    uint32_t last;
    lf_stage_get(runs.ends, run, &last);
    return last;
}

/* `offsets` may be dropped by the caller, at no cost. */
LF_DEVICE void lf_tile_decode_runs(lf_tile_shape shape, lf_staged_runs runs, uint32_t first,
                                   char *items, uint32_t *offsets) {
    uint32_t position = first + lf_group_rank(shape.group) * shape.each, run = 0, start = 0;
    LF_UNROLL
    for (uint32_t length = runs.slots; length > 1; length -= length / 2) {
        uint32_t end = lf_run_end(runs, run + length / 2 - 1);
        start = end < position ? end + 1 : start;
        run += end < position ? length / 2 : 0;
    }
    uint32_t end = lf_run_end(runs, run);
    lf_stage_get(runs.values, run, items);
    offsets[0] = position - start;
    LF_UNROLL
    for (uint32_t i = 1; i < shape.each; i++) {
        LF_COPY_BYTES(items + i * shape.size, items + (i - 1) * shape.size, shape.size);
        if (position + i > end) {
            start = end + 1;
            end = lf_run_end(runs, ++run);
            lf_stage_get(runs.values, run, items + i * shape.size);
        }
        offsets[i] = position + i - start;
    }
}

#define lf_group_stage_runs(group, values, lengths, storage)                                       \
    __extension__({                                                                                \
        LF_ENTER("lf_group_stage_runs", group);                                                    \
        LF_ASSERT_ARRAY(values);                                                                   \
        LF_ASSERT_ALIKE(values, lengths);                                                          \
        LF_ASSERT_STORAGE(storage, LF_RUNS_BYTES(group, LF_EACH(values), (values)[0]));            \
        LF_CONVERTED(uint32_t, lf_lengths, lengths);                                               \
        lf_tile_stage_runs(LF_SHAPE_OF(group, values), LF_NUMBER_KIND((values)[0]), values,        \
                           lf_lengths, storage);                                                   \
    })

#define lf_group_decode_runs_with_offsets(group, runs, first, items, offsets)                      \
    do {                                                                                           \
        LF_ENTER("lf_group_decode_runs", group);                                                   \
        LF_ASSERT_ARRAY(items);                                                                    \
        LF_ASSERT_ALIKE(items, offsets);                                                           \
        lf_staged_runs lf_staged = (runs);                                                         \
        LF_CHECK(sizeof((items)[0]) == lf_staged.values.size &&                                    \
                     LF_NUMBER_KIND((items)[0]) == lf_staged.kind,                                 \
                 "decodes runs into items of another type");                                       \
        lf_tile_decode_runs(LF_SHAPE_OF(group, items), lf_staged, first, (char *)(items),          \
                            offsets);                                                              \
    } while (0)

#define lf_group_decode_runs(group, runs, first, items)                                            \
    do {                                                                                           \
        uint32_t lf_offsets[LF_EACH(items)];                                                       \
        lf_group_decode_runs_with_offsets(group, runs, first, items, lf_offsets);                  \
    } while (0)

#endif
