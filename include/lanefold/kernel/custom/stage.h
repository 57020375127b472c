/* A tile of small items in shared memory, where it can wait for earlier tiles without holding
 * registers. Each warp moves its own threads' runs, with neighbouring lanes on neighbouring bytes.
 *
 *     global    [ run 0 ][ run 1 ][ run 2 ] ...
 *     shared    [ run 0 ].[ run 1 ].[ run 2 ]. ...      padded if its vectors are even in number
 */
#ifndef LANEFOLD_KERNEL_CUSTOM_STAGE_H
#define LANEFOLD_KERNEL_CUSTOM_STAGE_H

#include "board_gpu.h"

enum {
    LF_RUN_BYTES = LF_RUN_ITEMS * LF_ITEM_BYTES,
    /* An item that asks for more than a vector's alignment keeps it. */
    LF_RUN_PADDING =
        LF_RUN_BYTES % (2 * LF_VECTOR_BYTES) == 0 && alignof(lf_item) <= LF_VECTOR_BYTES
            ? LF_VECTOR_BYTES
            : 0,
    LF_WARP_BYTES = LF_TEAM_RUNS * LF_RUN_BYTES,
    LF_WORD_BYTES = alignof(lf_item) < LF_VECTOR_BYTES ? alignof(lf_item) : LF_VECTOR_BYTES
};

typedef struct lf_staged_tile {
    alignas(LF_VECTOR_BYTES) alignas(
        lf_item) char bytes[LF_ITEM_IS_SMALL ? LF_CUSTOM_RUNS * (LF_RUN_BYTES + LF_RUN_PADDING)
                                             : 1];
} lf_staged_tile;

LF_DEVICE lf_item *lf_staged_run(lf_staged_tile *stage, uint32_t run) {
    return (lf_item *)(stage->bytes + run * (LF_RUN_BYTES + LF_RUN_PADDING));
}

LF_DEVICE bool lf_is_vector_aligned(const void *pointer) {
    return (uintptr_t)pointer % LF_VECTOR_BYTES == 0;
}

typedef struct lf_item_word {
    alignas(LF_WORD_BYTES) char bytes[LF_WORD_BYTES];
} lf_item_word;

/* Copies this warp's share of a tile of `count` items, in vectors if the tile is aligned. */
LF_DEVICE void lf_copy_runs(lf_staged_tile *stage, lf_item *tile, uint32_t count, bool inward) {
    char *shared = (char *)lf_staged_run(stage, lf_custom_warp() * LF_TEAM_RUNS);
    char *global = (char *)tile + lf_custom_warp() * LF_WARP_BYTES;
    uint32_t bytes = lf_part_items(count * LF_ITEM_BYTES, lf_custom_warp(), LF_WARP_BYTES);
    uint32_t in_vectors = lf_is_vector_aligned(tile) ? bytes - bytes % LF_VECTOR_BYTES : 0;
    LF_UNROLL
    for (uint32_t round = 0; round < LF_WARP_BYTES; round += LF_TEAM_RUNS * LF_VECTOR_BYTES) {
        uint32_t at = round + lf_custom_lane() * LF_VECTOR_BYTES;
        char *staged = shared + at + at / LF_RUN_BYTES * LF_RUN_PADDING;
        if (at < in_vectors && inward)
            lf_copy_async(staged, global + at);
        else if (at < in_vectors)
            *(lf_bits128 *)(global + at) = *(lf_bits128 *)staged;
    }
    for (uint32_t at = in_vectors + lf_custom_lane() * LF_WORD_BYTES; at < bytes;
         at += LF_TEAM_RUNS * LF_WORD_BYTES) {
        lf_item_word *staged = (lf_item_word *)(shared + at + at / LF_RUN_BYTES * LF_RUN_PADDING);
        if (inward)
            *staged = *(lf_item_word *)(global + at);
        else
            *(lf_item_word *)(global + at) = *staged;
    }
}

/* Returns this thread's run. Large items stay where they are. */
LF_DEVICE const lf_item *lf_load_runs(lf_staged_tile *stage, const lf_item *tile, uint32_t count) {
    if (!LF_ITEM_IS_SMALL)
        return tile + lf_thread_index() * LF_RUN_ITEMS;
    lf_copy_runs(stage, (lf_item *)tile, count, true);
    lf_copy_wait();
    lf_warp_barrier(LF_TEAM_RUNS);
    return lf_staged_run(stage, lf_thread_index());
}

/* Where this thread writes its run, before lf_store_runs. */
LF_DEVICE lf_item *lf_output_run(lf_staged_tile *stage, lf_item *tile) {
    return LF_ITEM_IS_SMALL ? lf_staged_run(stage, lf_thread_index())
                            : tile + lf_thread_index() * LF_RUN_ITEMS;
}

/* lf_walk_run for what lf_load_runs gave. A whole run moves as vectors if it can. */
LF_DEVICE lf_item lf_walk_own_run(lf_prefix prefix, const lf_item *run, uint32_t count, bool scans,
                                  lf_item *output, bool exclusive) {
    count = lf_part_items(count, lf_thread_index(), LF_RUN_ITEMS);
    if (!LF_ITEM_IS_SMALL || LF_RUN_ITEMS % LF_RUN_STEP != 0 || count < LF_RUN_ITEMS)
        return lf_walk_run(prefix, run, count, scans, output, exclusive);
    for (uint32_t first = 0; first < LF_RUN_ITEMS; first += LF_RUN_STEP) {
        lf_item items[LF_RUN_STEP];
        lf_move_bytes(false, (char *)&run[first], (char *)items, sizeof items, LF_VECTOR_BYTES);
        LF_UNROLL
        for (uint32_t i = 0; i < LF_RUN_STEP; i++)
            prefix = lf_scan_item(prefix, &items[i], exclusive);
        if (scans)
            lf_move_bytes(true, (char *)&output[first], (char *)items, sizeof items,
                          LF_VECTOR_BYTES);
    }
    return prefix.item;
}

LF_DEVICE void lf_store_runs(lf_staged_tile *stage, lf_item *tile, uint32_t count) {
    if (!LF_ITEM_IS_SMALL)
        return;
    lf_warp_barrier(LF_TEAM_RUNS);
    lf_copy_runs(stage, tile, count, false);
}

#endif
