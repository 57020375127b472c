/* Reductions, by an operator from operators.h or combine.h.
 *
 * total = lf_group_reduce(group, combine, value, count, storage)          in the thread of rank 0
 * total = lf_group_reduce_items(group, combine, items, count, storage)    of a blocked tile
 * total = lf_group_all_reduce(...), lf_group_all_reduce_items(...)         in every thread
 * total = lf_group_reduce_segments(warp, combine, value, is_head)         in each segment's head
 * total = lf_group_reduce_segments_by_tails(warp, combine, value, is_tail)    likewise
 *
 * The order is a balanced tree of neighbours, within a thread and then across threads, so the bits
 * are the same at every wave size. The operator sees real items only. No items give the identity.
 *
 * The storage is LF_REDUCE_BYTES, which is 0 for a warp. With LF_QUICK_REDUCE_BYTES or more, a
 * reduction to rank 0 needs fewer shuffles, and gives the same bits.
 *
 * Each may end with `.context = ...`, for an operator that takes one. */
#ifndef LANEFOLD_KERNEL_REDUCE_H
#define LANEFOLD_KERNEL_REDUCE_H

#include "stage.h"
#include "warp.h"

/* A block works in warps of this width at either wave size. Its first warp combines the others'
 * partial results, of which each lane takes a row. */
enum { LF_TEAM_LANES = 32, LF_LONGEST_RAKE = 8, LF_MOST_PARTIALS = 256, LF_RAKED_BYTES = 16 };

#define LF_IS_ONE_TEAM(group) (LF_IS_WARP(group) || LF_THREADS(group) <= LF_TEAM_LANES)

/* The threads to a partial result: as few as one warp can rake, where there is room and
 * more than one other warp. */
#define LF_RAKED_SPAN(group, size)                                                                 \
    ((size) > LF_RAKED_BYTES || LF_IS_SLICED(group) || LF_THREADS(group) <= 2 * LF_TEAM_LANES      \
         ? (uint32_t)LF_TEAM_LANES                                                                 \
     : LF_THREADS(group) > 2 * LF_MOST_PARTIALS ? 4U                                               \
     : LF_THREADS(group) > LF_MOST_PARTIALS     ? 2U                                               \
                                                : 1U)
#define LF_PARTIALS(group, type) LF_DIVIDE_UP(LF_THREADS(group), LF_RAKED_SPAN(group, sizeof(type)))

#define LF_REDUCE_BYTES(group, type)                                                               \
    (LF_IS_ONE_TEAM(group) ? 0 : LF_DIVIDE_UP(LF_THREADS(group), LF_TEAM_LANES) * sizeof(type))
#define LF_QUICK_REDUCE_BYTES(group, type)                                                         \
    (LF_IS_ONE_TEAM(group) ? 0 : LF_PARTIALS(group, type) * sizeof(type))

LF_DEVICE bool lf_is_one_team(lf_group group) { return LF_IS_ONE_TEAM(group); }

LF_DEVICE uint32_t lf_raked_span(lf_group group, size_t size) { return LF_RAKED_SPAN(group, size); }

LF_DEVICE uint32_t lf_team_width(lf_group group) {
    return LF_IS_WARP(group) ? lf_group_threads(group) : (uint32_t)LF_TEAM_LANES;
}

/* Partial results in rows of `each`. Units move within their row, so a short last row rules that
 * out, and a single row has no need of it. Narrow items cost more to pack than to move singly. */
LF_DEVICE lf_staging lf_stage_partials(void *storage, lf_group group, uint32_t partials,
                                       uint32_t each, uint32_t size) {
    lf_staging stage = lf_stage_at(storage, lf_shape_of(group, each, size, 1), LF_WIDEST_ACCESS);
    if (partials % each != 0 || partials == each || size < LF_BANK_BYTES)
        stage.mask = 0;
    if (size < LF_BANK_BYTES)
        stage.unit = lf_access_width(size);
    return stage;
}

/* The threads of a blocked tile that hold a real item. */
LF_DEVICE uint32_t lf_real_threads(lf_group group, uint32_t each, uint32_t count) {
    return LF_DIVIDE_UP(lf_smaller(count, lf_group_threads(group) * each), each);
}

/* A flag marks the first lane of each segment or, if `tails`, the last. */
LF_DEVICE uint32_t lf_last_of_segment(lf_group warp, bool flag, bool tails) {
    uint32_t width = lf_group_threads(warp);
    lf_lanes ends = (lf_lanes)lf_warp_ballot(flag, width) >> !tails;
    return lf_first_lane((ends & ~(lf_lanes)0 << lf_group_rank(warp)) | (lf_lanes)1 << (width - 1));
}

/* Hides what is known of an item's first word. */
LF_DEVICE void lf_forget(void *item, size_t size) {
    uint32_t word = 0;
    LF_COPY_BYTES(&word, item, LF_SMALLER(size, sizeof word));
    LF_FORGET(word);
    LF_COPY_BYTES(item, &word, LF_SMALLER(size, sizeof word));
}

#define LF_ITEM_OF(combine) LF_JOIN(combine, _item)
#define LF_OPTIONS(combine, ...) ((LF_JOIN(combine, _options)){__VA_ARGS__})

#define LF_ASSERT_ITEMS(combine, items)                                                            \
    LF_ASSERT_ARRAY(items);                                                                        \
    LF_ASSERT(LF_ALIKE((items)[0], *(LF_ITEM_OF(combine) *)0),                                     \
              #items " is not of the type that " #combine " takes")

#define LF_REDUCE(name, everywhere, group, combine, items, count, storage, ...)                    \
    __extension__({                                                                                \
        LF_ENTER(name, group);                                                                     \
        LF_ASSERT_ITEMS(combine, items);                                                           \
        LF_ASSERT_STORAGE(storage, LF_REDUCE_BYTES(group, (items)[0]));                            \
        LF_CONVERTED(LF_ITEM_OF(combine), lf_terms, items);                                        \
        LF_JOIN(combine, _reduce_tile)(                                                            \
            group, lf_terms, LF_EACH(items), LF_COUNT(count), everywhere, storage,                 \
            sizeof *(storage) >= LF_QUICK_REDUCE_BYTES(group, (items)[0]) + 0 * sizeof *(storage), \
            LF_OPTIONS(combine, __VA_ARGS__));                                                     \
    })

#define LF_REDUCE_VALUE(name, everywhere, group, combine, value, ...)                              \
    __extension__({                                                                                \
        LF_ITEM_OF(combine) lf_values[1];                                                          \
        lf_values[0] = (value);                                                                    \
        LF_REDUCE(name, everywhere, group, combine, lf_values, __VA_ARGS__);                       \
    })

#define lf_group_reduce(...) LF_REDUCE_VALUE("lf_group_reduce", false, __VA_ARGS__)
#define lf_group_all_reduce(...) LF_REDUCE_VALUE("lf_group_all_reduce", true, __VA_ARGS__)
#define lf_group_reduce_items(...) LF_REDUCE("lf_group_reduce_items", false, __VA_ARGS__)
#define lf_group_all_reduce_items(...) LF_REDUCE("lf_group_all_reduce_items", true, __VA_ARGS__)

#define LF_REDUCE_SEGMENTS(name, tails, warp, combine, value, flag, ...)                           \
    __extension__({                                                                                \
        LF_ENTER(name, warp);                                                                      \
        LF_ASSERT(LF_IS_WARP(warp), "segments are reduced within a warp: use LF_WARP_OF");         \
        LF_JOIN(combine, _fold_down)(LF_THREADS(warp), LF_THREADS(warp), value,                    \
                                     lf_last_of_segment(warp, flag, tails),                        \
                                     LF_OPTIONS(combine, __VA_ARGS__));                            \
    })

#define lf_group_reduce_segments(...)                                                              \
    LF_REDUCE_SEGMENTS("lf_group_reduce_segments", false, __VA_ARGS__)
#define lf_group_reduce_segments_by_tails(...)                                                     \
    LF_REDUCE_SEGMENTS("lf_group_reduce_segments_by_tails", true, __VA_ARGS__)

#endif
