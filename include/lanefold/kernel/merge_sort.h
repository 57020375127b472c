/* A stable sort of a blocked tile, by a comparison from compare.h.
 *
 * lf_group_merge_sort(group, comparison, keys, count, storage)
 * lf_group_merge_sort_pairs(group, comparison, keys, values, count, storage)
 *
 * Items past `count` stay as they are, and the comparison never sees them. Either may end with
 * `.context = ...`. The storage is LF_MERGE_SORT_BYTES of the larger of the two types. */
#ifndef LANEFOLD_KERNEL_MERGE_SORT_H
#define LANEFOLD_KERNEL_MERGE_SORT_H

#include "reduce.h"

#define LF_MERGE_SORT_BYTES(group, each, type) (LF_THREADS(group) * (each) * sizeof(type))

LF_DEVICE void lf_swap_if(bool condition, void *one, void *other, size_t size) {
    LF_UNROLL
    for (size_t at = 0; at < size; at += 4) {
        size_t bytes = size - at < 4 ? size - at : 4;
        uint32_t words[2] = {};
        LF_COPY_BYTES(&words[0], (char *)one + at, bytes);
        LF_COPY_BYTES(&words[1], (char *)other + at, bytes);
        uint32_t first = condition ? words[1] : words[0], second = condition ? words[0] : words[1];
        LF_COPY_BYTES((char *)one + at, &first, bytes);
        LF_COPY_BYTES((char *)other + at, &second, bytes);
    }
}

/* A barrier among each aligned `threads` threads, at least. */
LF_DEVICE void lf_merge_barrier(lf_group group, uint32_t threads) {
    if (threads <= LF_WAVE_SIZE)
        lf_warp_barrier(lf_group_width(group));
    else
        lf_group_barrier(group);
}

#define LF_MERGE_SORT(name, group, comparison, keys, values, value_size, count, storage, ...)      \
    LF_ENTER(name, group);                                                                         \
    LF_ASSERT_ITEMS(comparison, keys);                                                             \
    LF_ASSERT_STORAGE(storage, LF_MERGE_SORT_BYTES(group, LF_EACH(keys), (keys)[0]));              \
    uint32_t lf_sources[LF_EACH(keys)];                                                            \
    LF_JOIN(comparison, _sort_tile)(LF_SHAPE_OF(group, keys), keys, (char *)(values), value_size,  \
                                    LF_COUNT(count), lf_sources, storage,                          \
                                    LF_OPTIONS(comparison, __VA_ARGS__))

#define lf_group_merge_sort(group, comparison, keys, ...)                                          \
    do {                                                                                           \
        LF_MERGE_SORT("lf_group_merge_sort", group, comparison, keys, keys, 0, __VA_ARGS__);       \
    } while (0)

#define lf_group_merge_sort_pairs(group, comparison, keys, values, count, storage, ...)            \
    do {                                                                                           \
        LF_ASSERT_ALIKE(keys, values);                                                             \
        LF_ASSERT_STORAGE(storage, LF_MERGE_SORT_BYTES(group, LF_EACH(keys), (values)[0]));        \
        LF_MERGE_SORT("lf_group_merge_sort_pairs", group, comparison, keys, values,                \
                      sizeof((values)[0]), count, storage, __VA_ARGS__);                           \
    } while (0)

#endif
