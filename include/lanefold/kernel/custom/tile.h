/* How items are cut into runs and tiles, and the work on one run, for the CPU and the GPU alike.
 * The lengths depend on the item's size alone. They fix the order, so they are never tuned. */
#ifndef LANEFOLD_KERNEL_CUSTOM_TILE_H
#define LANEFOLD_KERNEL_CUSTOM_TILE_H

#include "job.h"

typedef LF_ITEM lf_item;

LF_ASSERT(sizeof(lf_item) >= 1 && sizeof(lf_item) <= LF_CUSTOM_MOST_BYTES,
          "a device-wide operator takes items of 1 to 2048 bytes");

/* A run has up to nine vectors: an odd stride keeps threads off each other's banks. It is a whole
 * number of them where it can be. */
enum {
    LF_VECTOR_BYTES = 16,
    LF_RUN_MOST_BYTES = 9 * LF_VECTOR_BYTES,
    LF_ITEM_BYTES = sizeof(lf_item),
    LF_ITEM_IS_SMALL = LF_ITEM_BYTES <= LF_RUN_MOST_BYTES,
    LF_RUN_STEP =
        LF_VECTOR_BYTES / ((LF_ITEM_BYTES | LF_VECTOR_BYTES) & -(LF_ITEM_BYTES | LF_VECTOR_BYTES)),
    LF_RUN_MOST_ITEMS = LF_RUN_MOST_BYTES / LF_ITEM_BYTES,
    LF_RUN_ITEMS = !LF_ITEM_IS_SMALL ? 4
                   : LF_RUN_MOST_ITEMS < LF_RUN_STEP
                       ? LF_RUN_MOST_ITEMS
                       : LF_RUN_MOST_ITEMS / LF_RUN_STEP * LF_RUN_STEP,
    LF_TEAM_RUNS = 32, /* a GPU gives them a warp of as many lanes, whatever its wave size */
    LF_TILE_TEAMS = LF_CUSTOM_RUNS / LF_TEAM_RUNS,
    LF_TILE_ITEMS = LF_CUSTOM_RUNS * LF_RUN_ITEMS,
#ifdef LF_COMMUTATIVE
    LF_REDUCES_STRIPES = LF_VECTOR_BYTES % LF_ITEM_BYTES == 0
#else
    LF_REDUCES_STRIPES = false
#endif
};

LF_INLINE lf_item lf_item_combine(lf_item lf_earlier, lf_item lf_later) {
    return LF_COMBINE(lf_earlier, lf_later);
}

/* The kernels' argument. */
typedef struct lf_custom_arguments {
    lf_custom_job job;
    unsigned char first[LF_ITEM_BYTES];
} lf_custom_arguments;

/* The runs that hold any of a tile's items. */
LF_INLINE uint32_t lf_count_runs(uint32_t count, bool striped) {
    uint32_t length = striped ? LF_RUN_STEP : LF_RUN_ITEMS;
    uint32_t runs = (count + length - 1) / length;
    return runs < LF_CUSTOM_RUNS ? runs : LF_CUSTOM_RUNS;
}

LF_INLINE uint32_t lf_count_teams(uint32_t runs) {
    return (runs + LF_TEAM_RUNS - 1) / LF_TEAM_RUNS;
}

/* A commutative reduction deals a tile's vectors out to the runs in turn. */
LF_INLINE uint32_t lf_stripe_place(uint32_t run, uint32_t index) {
    return (index / LF_RUN_STEP * LF_CUSTOM_RUNS + run) * LF_RUN_STEP + index % LF_RUN_STEP;
}

/* What comes before some item. Until it has `started`, it holds what an exclusive scan writes. */
typedef struct lf_prefix {
    lf_item item;
    bool started;
} lf_prefix;

LF_INLINE lf_prefix lf_prefix_of(const lf_custom_arguments *arguments) {
    lf_prefix prefix = {.started = arguments->job.has_initial};
    LF_COPY_BYTES(&prefix.item, arguments->first, sizeof prefix.item);
    return prefix;
}

LF_INLINE lf_prefix lf_prefix_then(lf_prefix prefix, lf_item item) {
    return (lf_prefix){prefix.started ? lf_item_combine(prefix.item, item) : item, true};
}

/* Writes the result for a reduction's tile of `count` items. */
LF_INLINE void lf_finish_tile(const lf_custom_arguments *arguments, uint32_t tile, uint32_t count,
                              lf_item total) {
    lf_prefix result = lf_prefix_of(arguments);
    ((lf_item *)arguments->job.output)[tile] =
        count ? lf_prefix_then(result, total).item : result.item;
}

/* Scans an item in its place. */
LF_INLINE lf_prefix lf_scan_item(lf_prefix prefix, lf_item *item, bool exclusive) {
    lf_prefix next = lf_prefix_then(prefix, *item);
    *item = exclusive ? prefix.item : next.item;
    return next;
}

/* Takes a run from left to right, and returns the prefix after it. It writes if it `scans`. */
LF_INLINE lf_item lf_walk_run(lf_prefix prefix, const lf_item *run, uint32_t count, bool scans,
                              lf_item *output, bool exclusive) {
    LF_ROLLED
    for (uint32_t i = 0; i < count; i++) {
        lf_item item = run[i];
        prefix = lf_scan_item(prefix, &item, exclusive);
        if (scans)
            output[i] = item;
    }
    return prefix.item;
}

LF_INLINE lf_item lf_stripe_total(const lf_item *tile, uint32_t count, uint32_t run) {
    lf_prefix total = {};
    LF_ROLLED
    for (uint32_t i = 0; lf_stripe_place(run, i) < count; i++)
        total = lf_prefix_then(total, tile[lf_stripe_place(run, i)]);
    return total.item;
}

#endif
