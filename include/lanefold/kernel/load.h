/* A tile's way between memory and registers.
 *
 * lf_group_load(group, arrangement, items, source, count)
 * lf_group_store(group, arrangement, items, target, count)
 * lf_group_load_transposed(group, items, source, count, storage)
 * lf_group_store_transposed(group, items, target, count, storage)
 *
 * The pointer is to the tile's first item. Nothing past `count` is touched, in memory or in
 * `items`. A blocked row moves as vectors where its address allows.
 *
 * The transposed forms hold blocked items, but reach memory in stripes, which is quicker for long
 * rows. They take LF_EXCHANGE_BYTES. */
#ifndef LANEFOLD_KERNEL_LOAD_H
#define LANEFOLD_KERNEL_LOAD_H

#include "exchange.h"

LF_DEVICE void lf_move_bytes(bool writes, char *memory, char *own, uint32_t bytes, uint32_t width) {
    LF_UNROLL
    for (uint32_t at = 0; at < bytes; at += width)
        lf_access(writes, memory + at, own + at, width);
}

LF_DEVICE void lf_tile_move(lf_tile_shape shape, bool writes, lf_arrangement arrangement,
                            void *items, const void *memory, uint32_t count) {
    lf_positions own = lf_group_positions(shape.group, arrangement, shape.each);
    uint32_t row = shape.each * shape.size, width = lf_access_width(row);
    char *first = (char *)memory + (size_t)own.first * shape.size;
    bool vectors = arrangement == LF_BLOCKED && width > shape.alignment;
    if (vectors && (uintptr_t)memory % width == 0 && own.first + shape.each <= count) {
        lf_move_bytes(writes, first, (char *)items, row, width);
        return;
    }
    LF_UNROLL
    for (uint32_t i = 0; i < shape.each; i++)
        if ((int32_t)(i * own.step) < (int32_t)(count - own.first))
            lf_move_bytes(writes, first + (size_t)(i * own.step) * shape.size,
                          (char *)items + i * shape.size, shape.size,
                          lf_access_width(shape.alignment));
    if (vectors)
        LF_KEEP_ELSE();
    else if (!writes && (shape.size < LF_BANK_BYTES || shape.each > 16))
        LF_KEEP_BRANCH(0); /* or the assembler waits for each item before it asks for the next */
}

/* `spare` is as large as `items`. */
LF_DEVICE void lf_move_in_stripes(lf_tile_shape shape, bool writes, void *items, void *spare,
                                  const void *memory, uint32_t count, void *storage) {
    lf_places rows = lf_arranged(LF_BLOCKED), stripes = lf_arranged(LF_WARP_STRIPED);
    if (shape.each == 1) {
        lf_tile_move(shape, writes, LF_STRIPED, items, memory, count);
    } else if (writes) {
        lf_tile_exchange(shape, rows, stripes, items, spare, storage);
        lf_tile_move(shape, true, LF_WARP_STRIPED, spare, memory, count);
    } else {
        lf_tile_move(shape, false, LF_WARP_STRIPED, spare, memory, count);
        lf_tile_exchange(shape, stripes, rows, spare, items, storage);
    }
}

/* A wave whose share is whole and aligned moves it as if the items were vectors. Sliced waves meet
 * at barriers, so they all choose alike. `spares` is twice as large as `items`. */
LF_DEVICE void lf_tile_move_transposed(lf_tile_shape shape, bool writes, void *items, void *spares,
                                       const void *memory, uint32_t count, void *storage) {
    uint32_t row = shape.each * shape.size, width = lf_access_width(row);
    uint32_t threads = lf_group_threads(shape.group);
    if (!LF_IS_SLICED(shape.group))
        threads = lf_smaller(threads, (lf_group_rank(shape.group) | (LF_WAVE_SIZE - 1)) + 1);
    if ((width <= shape.alignment || (uintptr_t)memory % width == 0) &&
        threads * shape.each <= count) {
        lf_move_in_stripes(lf_shape_of(shape.group, row / width, width, width), writes, items,
                           spares, memory, LF_WHOLE, storage);
        return;
    }
    char *moved = (char *)spares + row;
    lf_move_in_stripes(shape, writes, writes ? items : moved, spares, memory, count, storage);
    uint32_t real = writes ? 0 : lf_own_count(shape.group, shape.each, count);
    LF_UNROLL
    for (uint32_t i = 0; i < shape.each; i++)
        if (i < real)
            LF_COPY_BYTES((char *)items + i * shape.size, moved + i * shape.size, shape.size);
    LF_KEEP_ELSE();
}

#define LF_ENTER_MOVE(name, written, group, items, memory)                                         \
    LF_ENTER(name, group);                                                                         \
    LF_ASSERT_ARRAY(items);                                                                        \
    LF_ASSERT_WRITABLE(written);                                                                   \
    LF_ASSERT(LF_ALIKE((items)[0], *(memory)), #items " and " #memory " differ in type")

#define LF_MOVE(name, writes, written, group, arrangement, items, memory, count)                   \
    do {                                                                                           \
        LF_ENTER_MOVE(name, written, group, items, memory);                                        \
        lf_tile_move(LF_SHAPE_OF(group, items), writes, arrangement, (void *)(items), memory,      \
                     LF_COUNT(count));                                                             \
    } while (0)

#define LF_MOVE_TRANSPOSED(name, writes, written, group, items, memory, count, storage)            \
    do {                                                                                           \
        LF_ENTER_MOVE(name, written, group, items, memory);                                        \
        LF_ASSERT_STORAGE(storage, LF_EXCHANGE_BYTES(group, LF_EACH(items), (items)[0]));          \
        char lf_spares[2 * sizeof(items)];                                                         \
        lf_tile_move_transposed(LF_SHAPE_OF(group, items), writes, (void *)(items), lf_spares,     \
                                memory, LF_COUNT(count), storage);                                 \
    } while (0)

#define lf_group_load(group, arrangement, items, source, count)                                    \
    LF_MOVE("lf_group_load", false, (items)[0], group, arrangement, items, source, count)
#define lf_group_store(group, arrangement, items, target, count)                                   \
    LF_MOVE("lf_group_store", true, *(target), group, arrangement, items, target, count)
#define lf_group_load_transposed(group, items, source, count, storage)                             \
    LF_MOVE_TRANSPOSED("lf_group_load_transposed", false, (items)[0], group, items, source, count, \
                       storage)
#define lf_group_store_transposed(group, items, target, count, storage)                            \
    LF_MOVE_TRANSPOSED("lf_group_store_transposed", true, *(target), group, items, target, count,  \
                       storage)

#endif
