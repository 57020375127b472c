/* Scans, by an operator from operators.h or combine.h.
 *
 * result = lf_group_scan(group, combine, value, count, storage, options...)
 * lf_group_scan_items(group, combine, items, count, storage, options...)    blocked, in place
 *
 * The options are designated initialisers, in this order, and the same in every thread:
 *
 * .exclusive = true      a result leaves out its own item. With nothing before it, the first is the
 *                        identity.
 * .prefix = &running     comes before the tile, and is advanced past it in every thread
 * .total = &total        gets the tile's own total in every thread
 * .look_back = function, .state = pointer
 *                        in place of a prefix: the group's first 32 threads call
 *                        function(total, state) together, and rank 0's result comes before the tile
 * .context = ...         for an operator that takes one
 *
 * Items past `count` stay as they are, and the operator never sees them. The order depends on the
 * group, the items and their size, and not on the device. The storage is LF_SCAN_BYTES: 0 for a
 * warp, about an item a thread for a block, and an item for 32 threads if the block is LF_SLICED.
 */
#ifndef LANEFOLD_KERNEL_SCAN_H
#define LANEFOLD_KERNEL_SCAN_H

#include "reduce.h"

/* Whole rows, and the total. */
#define LF_SCAN_ROWS_BYTES(partials, size)                                                         \
    ((LF_ROUND_UP(partials, LF_DIVIDE_UP(partials, LF_TEAM_LANES)) + 1) * (size))
#define LF_SCAN_BYTES(group, type)                                                                 \
    (LF_IS_ONE_TEAM(group) ? 0 : LF_SCAN_ROWS_BYTES(LF_PARTIALS(group, type), sizeof(type)))

#define LF_SCAN(name, group, combine, items, count, storage, ...)                                  \
    LF_ENTER(name, group);                                                                         \
    LF_ASSERT_ITEMS(combine, items);                                                               \
    LF_ASSERT_STORAGE(storage, LF_SCAN_BYTES(group, (items)[0]));                                  \
    LF_CONVERTED(LF_ITEM_OF(combine), lf_terms, items);                                            \
    LF_JOIN(combine, _scan_tile)(group, lf_terms, LF_EACH(items), LF_COUNT(count), storage,        \
                                 LF_OPTIONS(combine, __VA_ARGS__));                                \
    LF_ASSERT_WRITABLE((items)[0]);                                                                \
    LF_COPY_BYTES(items, lf_terms, sizeof lf_terms)

#define lf_group_scan_items(...)                                                                   \
    do {                                                                                           \
        LF_SCAN("lf_group_scan_items", __VA_ARGS__);                                               \
    } while (0)

#define lf_group_scan(group, combine, value, ...)                                                  \
    __extension__({                                                                                \
        LF_ITEM_OF(combine) lf_values[1];                                                          \
        lf_values[0] = (value);                                                                    \
        LF_SCAN("lf_group_scan", group, combine, lf_values, __VA_ARGS__);                          \
        lf_values[0];                                                                              \
    })

#endif
