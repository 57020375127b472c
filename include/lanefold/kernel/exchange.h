/* Rearranging a tile through shared memory.
 *
 * lf_group_exchange(group, from, to, input, output, storage)     between any two arrangements
 * lf_group_scatter(group, to, input, output, ranks, storage)     input[i] goes to position ranks[i]
 * lf_group_scatter_guarded(...)                                  the same, unless ranks[i] < 0
 * lf_group_scatter_flagged(group, to, input, output, ranks, flags, storage)    or unless !flags[i]
 * lf_group_gather(group, from, input, output, ranks, storage)    output[i] is position ranks[i]
 *
 * `output` may be `input`, or have another type, to which items are converted before they move.
 * Positions that no rank names get any bits. The storage is LF_EXCHANGE_BYTES of the output's type.
 *
 * A group made with LF_SLICED moves one wave's share of the tile at a time, so its storage is that
 * small, at two barriers a wave. */
#ifndef LANEFOLD_KERNEL_EXCHANGE_H
#define LANEFOLD_KERNEL_EXCHANGE_H

#include "stage.h"

#define LF_SLICE_THREADS(group)                                                                    \
    (LF_IS_SLICED(group) ? LF_SMALLER(LF_THREADS(group), LF_WAVE_SIZE) : LF_THREADS(group))
#define LF_EXCHANGE_BYTES(group, each, type) (LF_SLICE_THREADS(group) * (each) * sizeof(type))
#define LF_EXCHANGE_STORAGE(name, group, each, type)                                               \
    LF_SHARED_STORAGE(name, LF_EXCHANGE_BYTES(group, each, type))

/* One end of an exchange: where this thread's items lie in the tile. */
typedef struct lf_places {
    lf_arrangement arrangement;
    bool ranked, flagged;
    const int32_t *ranks; /* if `ranked`, they take the arrangement's place */
    const bool *flags;    /* if `flagged`, only the items with one move */
    uint32_t unit;        /* see lf_stage_at */
} lf_places;

LF_DEVICE lf_places lf_arranged(lf_arrangement arrangement) {
    return (lf_places){arrangement, false, false, NULL, NULL, LF_WIDEST_ACCESS};
}

LF_DEVICE lf_places lf_ranked(const int32_t *ranks) {
    return (lf_places){LF_STRIPED, true, false, ranks, NULL, 0};
}

LF_DEVICE lf_places lf_flagged(const int32_t *ranks, const bool *flags) {
    return (lf_places){LF_STRIPED, true, true, ranks, flags, 0};
}

/* Sets `flags` where a rank is not negative. */
LF_DEVICE lf_places lf_guarded(const int32_t *ranks, bool *flags, uint32_t each) {
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++)
        flags[i] = ranks[i] >= 0;
    return lf_flagged(ranks, flags);
}

/* Moves those of this thread's items that lie in a slice, which is `threads` rows from row `first`.
 * `whole` says that all of them do. */
LF_DEVICE void lf_move_slice(lf_staging stage, bool writes, lf_tile_shape shape, lf_places places,
                             char *items, uint32_t first, uint32_t threads, bool whole) {
    uint32_t row = lf_group_rank(shape.group) - first;
    uint32_t start = first * shape.each, length = threads * shape.each;
    if (places.arrangement == LF_BLOCKED) {
        /* A slice is a wave, so the lane names the row by one address in every slice. */
        if (whole || row < threads)
            lf_stage_access(stage, writes, (whole ? row : lf_lane_index()) * stage.row, 0, items,
                            stage.row);
        return;
    }
    lf_positions own = lf_group_positions(shape.group, places.arrangement, shape.each);
    LF_UNROLL
    for (uint32_t i = 0; i < shape.each; i++) {
        if (places.flagged && !places.flags[i])
            continue;
        uint32_t base = places.ranked ? (uint32_t)places.ranks[i] : own.first;
        uint32_t step = places.ranked ? 0 : i * own.step;
        LF_CHECK(base < lf_tile_items(shape),
                 "has the rank %d in slot %u, outside a tile of %u items", (int32_t)base, i,
                 lf_tile_items(shape));
        if (whole || base + step - start < length)
            lf_stage_access(stage, writes, (base - (whole ? start : 0)) * shape.size,
                            (step - (whole ? 0 : start)) * shape.size, items + i * shape.size,
                            shape.size);
    }
}

/* `output` may be `input` unless the group is sliced. */
LF_DEVICE void lf_tile_exchange(lf_tile_shape shape, lf_places from, lf_places to,
                                const void *input, void *output, void *storage) {
    uint32_t threads = lf_group_threads(shape.group), slice = LF_SLICE_THREADS(shape.group);
    bool within_waves = from.arrangement != LF_STRIPED && to.arrangement != LF_STRIPED;
    lf_staging stage = lf_stage_at(storage, shape, from.ranked ? from.unit : to.unit);
    if (output != input) /* an output with no value yet takes new registers in each slice */
        LF_COPY_BYTES(output, input, stage.row);
    if (within_waves) {
        uint32_t own = slice == threads ? 0 : lf_group_rank(shape.group) / slice * slice;
        LF_UNROLL
        for (uint32_t first = 0; first < threads; first += slice) {
            if (first > 0)
                lf_group_barrier(shape.group);
            if (first != own)
                continue;
            if (slice < threads && shape.each > 2)
                LF_KEEP_BRANCH(0);
            lf_move_slice(stage, true, shape, from, (char *)output, own, slice, true);
            lf_warp_barrier(lf_group_width(shape.group));
            lf_move_slice(stage, false, shape, to, (char *)output, own, slice, true);
        }
        return;
    }
    LF_UNROLL
    for (uint32_t first = 0; first < threads; first += slice) {
        if (first > 0)
            lf_group_barrier(shape.group);
        lf_move_slice(stage, true, shape, from, (char *)input, first, slice, slice == threads);
        lf_group_barrier(shape.group);
        lf_move_slice(stage, false, shape, to, (char *)output, first, slice, slice == threads);
    }
}

#define LF_EXCHANGE(name, group, from, to, input, output, storage)                                 \
    LF_ENTER(name, group);                                                                         \
    LF_ASSERT_ARRAY(output);                                                                       \
    LF_ASSERT_ALIKE(output, input);                                                                \
    LF_ASSERT_STORAGE(storage, LF_EXCHANGE_BYTES(group, LF_EACH(output), (output)[0]));            \
    LF_CONVERTED(__typeof__((output)[0]), lf_input, input);                                        \
    lf_tile_exchange(LF_SHAPE_OF(group, output), from, to, lf_input, output, storage)

#define LF_TAKE_RANKS(items, ranks)                                                                \
    LF_ASSERT_ALIKE(items, ranks);                                                                 \
    LF_CONVERTED(int32_t, lf_ranks, ranks)

#define lf_group_exchange(group, from, to, input, output, storage)                                 \
    do {                                                                                           \
        LF_EXCHANGE("lf_group_exchange", group, lf_arranged(from), lf_arranged(to), input, output, \
                    storage);                                                                      \
    } while (0)

#define lf_group_scatter(group, to, input, output, ranks, storage)                                 \
    do {                                                                                           \
        LF_TAKE_RANKS(input, ranks);                                                               \
        LF_EXCHANGE("lf_group_scatter", group, lf_ranked(lf_ranks), lf_arranged(to), input,        \
                    output, storage);                                                              \
    } while (0)

#define lf_group_scatter_guarded(group, to, input, output, ranks, storage)                         \
    do {                                                                                           \
        LF_TAKE_RANKS(input, ranks);                                                               \
        bool lf_flags[LF_EACH(ranks)];                                                             \
        LF_EXCHANGE("lf_group_scatter_guarded", group,                                             \
                    lf_guarded(lf_ranks, lf_flags, LF_EACH(ranks)), lf_arranged(to), input,        \
                    output, storage);                                                              \
    } while (0)

#define lf_group_scatter_flagged(group, to, input, output, ranks, flags, storage)                  \
    do {                                                                                           \
        LF_TAKE_RANKS(input, ranks);                                                               \
        LF_ASSERT_ALIKE(input, flags);                                                             \
        LF_CONVERTED(bool, lf_flags, flags);                                                       \
        LF_EXCHANGE("lf_group_scatter_flagged", group, lf_flagged(lf_ranks, lf_flags),             \
                    lf_arranged(to), input, output, storage);                                      \
    } while (0)

#define lf_group_gather(group, from, input, output, ranks, storage)                                \
    do {                                                                                           \
        LF_TAKE_RANKS(output, ranks);                                                              \
        LF_EXCHANGE("lf_group_gather", group, lf_arranged(from), lf_ranked(lf_ranks), input,       \
                    output, storage);                                                              \
    } while (0)

#endif
