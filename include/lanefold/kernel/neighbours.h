/* Passing items to other threads, and comparing the neighbours in a blocked tile.
 *
 * lf_group_shuffle(group, value, source, storage)
 *     replaces the variable `value` with that of the thread of rank `source`, if there is one
 * lf_group_previous(group, items, output, before, storage)    output[i] is the item before items[i]
 * lf_group_next(group, items, output, after, storage)         or the one after it
 * lf_group_difference_left(group, subtract, items, output, count, before, storage)
 * lf_group_difference_right(group, subtract, items, output, count, after, storage)
 *     output[i] = subtract(items[i], its neighbour)
 * lf_group_flag_heads(group, differ, items, flags, count, before, storage)
 * lf_group_flag_tails(group, differ, items, flags, count, after, storage)
 *     flags[i] = differ(the earlier, the later) of items[i] and its neighbour
 *
 * `before` and `after` point to the item beside the tile's real ones, and only the thread at that
 * end reads it. If it is null, the item at that end is copied, or its flag is 1.
 *
 * `subtract` and `differ` are functions or macros, and see real items only. `output` may be
 * `items`. The storage is LF_SHUFFLE_BYTES, which is 0 for a warp. */
#ifndef LANEFOLD_KERNEL_NEIGHBOURS_H
#define LANEFOLD_KERNEL_NEIGHBOURS_H

#include "load.h"
#include "warp.h"

#define LF_SHUFFLE_BYTES(group, type) (LF_IS_WARP(group) ? 0 : LF_THREADS(group) * sizeof(type))

LF_DEVICE void lf_tile_shuffle(lf_group group, size_t size, const void *given, void *taken,
                               uint32_t source, void *storage) {
    uint32_t threads = lf_group_threads(group), rank = lf_group_rank(group);
    source = source < threads ? source : rank;
    if (LF_IS_WARP(group)) {
        if (taken != given)
            LF_COPY_BYTES(taken, given, size);
        lf_warp_shuffle(taken, size, source, threads);
        return;
    }
    lf_staging stage = lf_stage_plain(storage, size);
    lf_stage_put(stage, rank, given);
    lf_group_barrier(group);
    lf_stage_get(stage, source, taken);
}

/* Fills `others` with each item's neighbour. Returns the slot whose item has none, if this thread
 * has it. */
LF_DEVICE uint32_t lf_tile_neighbours(lf_tile_shape shape, bool later, const void *items,
                                      void *others, uint32_t count, const void *edge,
                                      void *storage) {
    const char *own = (const char *)items;
    uint32_t rank = lf_group_rank(shape.group), size = shape.size, last = shape.each - 1;
    LF_UNROLL
    for (uint32_t i = 0; i < shape.each; i++)
        LF_COPY_BYTES((char *)others + i * size,
                      own + (later ? lf_smaller(i + 1, last) : lf_larger(i, 1) - 1) * size, size);
    lf_tile_shuffle(shape.group, size, own + (later ? 0 : last * size),
                    (char *)others + (later ? last * size : 0), later ? rank + 1 : rank - 1,
                    storage);

    uint32_t end = later ? lf_smaller(count, lf_tile_items(shape)) - 1 : 0;
    uint32_t slot = rank == end / shape.each && count > 0 ? end % shape.each : shape.each;
    LF_UNROLL
    for (uint32_t i = 0; i < shape.each; i++)
        if (i == slot && edge)
            lf_move_bytes(false, (char *)edge, (char *)others + i * size, size,
                          lf_access_width(shape.alignment));
    return edge ? shape.each : slot;
}

#define lf_group_shuffle(group, value, source, storage)                                            \
    do {                                                                                           \
        LF_ENTER("lf_group_shuffle", group);                                                       \
        LF_ASSERT_STORAGE(storage, LF_SHUFFLE_BYTES(group, value));                                \
        void *lf_value = &(value);                                                                 \
        lf_tile_shuffle(group, sizeof(value), lf_value, lf_value, (uint32_t)(source), storage);    \
    } while (0)

/* Sets each real output to `alone` or `paired`, which may name LF_OTHER. Going towards the
 * neighbour lets an output take its item's register. */
#define LF_NEIGHBOURS(name, later, upwards, alone, paired, group, items, output, count, edge,      \
                      storage)                                                                     \
    do {                                                                                           \
        LF_ENTER(name, group);                                                                     \
        LF_ASSERT_ARRAY(items);                                                                    \
        LF_ASSERT_ALIKE(items, output);                                                            \
        LF_ASSERT_STORAGE(storage, LF_SHUFFLE_BYTES(group, (items)[0]));                           \
        const __typeof__((items)[0]) *lf_edge = (edge);                                            \
        uint32_t lf_count = LF_COUNT(count);                                                       \
        uint32_t lf_real = lf_own_count(group, LF_EACH(items), lf_count);                          \
        __attribute__((aligned(__alignof__(items)))) char lf_others[sizeof(items)];                \
        uint32_t lf_lone = lf_tile_neighbours(LF_SHAPE_OF(group, items), later, items, lf_others,  \
                                              lf_count, lf_edge, storage);                         \
        LF_UNROLL                                                                                  \
        for (uint32_t lf_turn = 0; lf_turn < LF_EACH(items); lf_turn++) {                          \
            uint32_t lf_slot = (upwards) ? lf_turn : LF_EACH(items) - 1 - lf_turn;                 \
            if (lf_slot < lf_real)                                                                 \
                (output)[lf_slot] = lf_slot == lf_lone ? (__typeof__((output)[0]))(alone)          \
                                                       : (__typeof__((output)[0]))(paired);        \
        }                                                                                          \
    } while (0)

#define LF_OTHER ((__typeof__(lf_edge))lf_others)[lf_slot]

#define lf_group_previous(group, items, output, ...)                                               \
    LF_NEIGHBOURS("lf_group_previous", false, false, (items)[lf_slot], LF_OTHER, group, items,     \
                  output, LF_WHOLE, __VA_ARGS__)
#define lf_group_next(group, items, output, ...)                                                   \
    LF_NEIGHBOURS("lf_group_next", true, true, (items)[lf_slot], LF_OTHER, group, items, output,   \
                  LF_WHOLE, __VA_ARGS__)
#define lf_group_difference_left(group, subtract, items, ...)                                      \
    LF_NEIGHBOURS("lf_group_difference_left", false, false, (items)[lf_slot],                      \
                  subtract((items)[lf_slot], LF_OTHER), group, items, __VA_ARGS__)
#define lf_group_difference_right(group, subtract, items, ...)                                     \
    LF_NEIGHBOURS("lf_group_difference_right", true, true, (items)[lf_slot],                       \
                  subtract((items)[lf_slot], LF_OTHER), group, items, __VA_ARGS__)
#define lf_group_flag_heads(group, differ, items, ...)                                             \
    LF_NEIGHBOURS("lf_group_flag_heads", false, true, 1, differ(LF_OTHER, (items)[lf_slot]),       \
                  group, items, __VA_ARGS__)
#define lf_group_flag_tails(group, differ, items, ...)                                             \
    LF_NEIGHBOURS("lf_group_flag_tails", true, true, 1, differ((items)[lf_slot], LF_OTHER), group, \
                  items, __VA_ARGS__)

#endif
