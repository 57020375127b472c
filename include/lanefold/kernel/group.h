/* What all primitives share: a thread's rank, tiles and their arrangements, storage, and the checks
 * of constants. shape.h says what a group is.
 *
 * A tile is the items that a group holds, the same number in each thread's array. With 4 threads
 * of 2 items, and waves of 2 lanes, the positions in the tile are:
 *
 *     thread             0     1     2     3
 *     LF_BLOCKED        0 1   2 3   4 5   6 7
 *     LF_STRIPED        0 4   1 5   2 6   3 7
 *     LF_WARP_STRIPED   0 2   1 3   4 6   5 7
 *
 * A `count` says that only the tile's first positions hold real items. It is the same in every
 * thread, and may be negative or past the tile's end.
 *
 * `storage` points to shared memory of at least a stated size. A primitive neither starts nor ends
 * with a barrier, so put lf_group_barrier between two uses of one storage. Each warp that is a
 * group needs a storage of its own. */
#ifndef LANEFOLD_KERNEL_GROUP_H
#define LANEFOLD_KERNEL_GROUP_H

#include "numbers.h"

typedef enum lf_arrangement { LF_BLOCKED, LF_STRIPED, LF_WARP_STRIPED } lf_arrangement;

#define LF_WHOLE INT32_MAX /* a count */

#define LF_SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LF_LARGER(a, b) ((a) > (b) ? (a) : (b))
#define LF_DIVIDE_UP(value, step) (((value) + (step) - 1) / (step))
#define LF_ROUND_UP(value, step) (LF_DIVIDE_UP(value, step) * (step))
#define LF_JOIN_TOKENS(a, b) a##b
#define LF_JOIN(a, b) LF_JOIN_TOKENS(a, b)

/* A type, for a member of a union or for LF_SHARED. */
#define LF_STORAGE(bytes)                                                                          \
    struct {                                                                                       \
        __attribute__((aligned(16))) char contents[LF_LARGER((size_t)(bytes), 1)];                 \
    }
#define LF_SHARED_STORAGE(name, bytes) LF_SHARED(LF_STORAGE(bytes), name)
#define LF_NO_STORAGE ((char *)0) /* where the stated size is 0 */

#define LF_EACH(items) ((uint32_t)(sizeof(items) / (sizeof((items)[0]))))

/* The constants of a tile. */
typedef struct lf_tile_shape {
    lf_group group;
    uint32_t each, size, alignment;
} lf_tile_shape;

#define LF_SHAPE_OF(group, items)                                                                  \
    lf_shape_of(group, LF_EACH(items), sizeof((items)[0]), __alignof__(__typeof__((items)[0])))

#define LF_ASSERT_GROUP(group)                                                                     \
    LF_ASSERT(LF_IS_WARP(group) || LF_IS_BLOCK(group),                                             \
              "a block has 1 to 1024 threads, and at most 64 along z");                            \
    LF_ASSERT(!LF_IS_WARP(group) || (LF_WITHIN(LF_THREADS(group), LF_WAVE_SIZE) &&                 \
                                     (LF_THREADS(group) & (LF_THREADS(group) - 1)) == 0),          \
              "a warp's width is a power of two, up to the wave size");                            \
    LF_ASSERT(LF_KERNEL_BLOCK == 0 || LF_IS_WARP(group) ||                                         \
                  (((lf_group)(group) ^ (lf_group)LF_KERNEL_BLOCK) & (LF_SHAPED_BIT - 1)) == 0,    \
              "this block is not the one that LF_KERNEL names");                                   \
    LF_ASSERT(!LF_IS_WARP(group) || (LF_THREADS(LF_KERNEL_BLOCK) & (LF_THREADS(group) - 1)) == 0,  \
              "the kernel's threads do not divide into warps of this width")

#define LF_ASSERT_STORAGE(storage, bytes)                                                          \
    LF_ASSERT(sizeof *(storage) >= (bytes) + 0 * sizeof *(storage),                                \
              "the storage is too small: it must point to " #bytes " bytes");                      \
    LF_ASSERT((bytes) == 0 || __alignof__(__typeof__(*(storage))) >= 16,                           \
              "the storage must be aligned to 16 bytes, as LF_STORAGE is")

#define LF_ASSERT_ARRAY(items)                                                                     \
    LF_ASSERT(!LF_SAME_TYPE(items, &(items)[0]) &&                                                 \
                  !LF_SAME_TYPE(items, *(__typeof__(&(items)[0]) __restrict__ *)0),                \
              #items " must be an array, not a pointer")

#define LF_ASSERT_WRITABLE(item)                                                                   \
    LF_ASSERT(!LF_SAME_TYPE(&(item), (const __typeof__(item) *)0), #item " must not be const")

#define LF_ASSERT_ALIKE(items, others)                                                             \
    LF_ASSERT_ARRAY(others);                                                                       \
    LF_ASSERT(LF_EACH(items) == LF_EACH(others), #items " and " #others " differ in length")

/* Opens every primitive's macro. */
#define LF_ENTER(name, group)                                                                      \
    LF_ASSERT_GROUP(group);                                                                        \
    LF_NOTE_CALL(name, group)

/* Declares `name` as a copy of the array `from`, with each item converted to `type`. */
#define LF_CONVERTED(type, name, from)                                                             \
    type name[LF_EACH(from)];                                                                      \
    LF_UNROLL                                                                                      \
    for (uint32_t lf_slot = 0; lf_slot < LF_EACH(from); lf_slot++)                                 \
    (name)[lf_slot] = (type)(from)[lf_slot]

LF_DEVICE lf_tile_shape lf_shape_of(lf_group group, uint32_t each, size_t size, size_t alignment) {
    return (lf_tile_shape){group, each, (uint32_t)size, (uint32_t)alignment};
}

/* Functions where macros would have the compiler read their arguments again and again. */
LF_DEVICE uint32_t lf_smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }
LF_DEVICE uint32_t lf_larger(uint32_t a, uint32_t b) { return a > b ? a : b; }
LF_DEVICE uint32_t lf_parts(uint32_t count, uint32_t each) { return LF_DIVIDE_UP(count, each); }
LF_DEVICE uint32_t lf_group_threads(lf_group group) { return LF_THREADS(group); }
LF_DEVICE uint32_t lf_tile_items(lf_tile_shape shape) {
    return lf_group_threads(shape.group) * shape.each;
}

/* The least power of two that is `value` or more, up to 2^16. */
LF_DEVICE uint32_t lf_power_above(uint32_t value) {
    uint32_t ones = value - 1;
    ones |= ones >> 1, ones |= ones >> 2, ones |= ones >> 4, ones |= ones >> 8;
    return ones + 1;
}

LF_DEVICE uint32_t lf_group_rank(lf_group group) {
    uint32_t threads = lf_group_threads(group), rank = lf_thread_coordinate(0);
    if (LF_IS_WARP(group))
        return lf_lane_index() & (threads - 1);
    if (LF_EXTENT_Y(group) > 1)
        rank += LF_EXTENT_X(group) * lf_thread_coordinate(1);
    if (LF_EXTENT_Z(group) > 1)
        rank += LF_EXTENT_X(group) * LF_EXTENT_Y(group) * lf_thread_coordinate(2);
    LF_ASSUME(rank < threads);
    return rank;
}

/* The width of the warps that the group's shuffles span. */
LF_DEVICE uint32_t lf_group_width(lf_group group) {
    return LF_IS_WARP(group) ? lf_group_threads(group) : LF_WAVE_SIZE;
}

LF_DEVICE void lf_group_barrier(lf_group group) {
    if (lf_group_threads(group) <= LF_WAVE_SIZE)
        lf_warp_barrier(lf_group_width(group));
    else
        lf_block_barrier();
}

/* This thread's items are at `first`, `first + step` and so on. */
typedef struct lf_positions {
    uint32_t first, step;
} lf_positions;

LF_DEVICE lf_positions lf_group_positions(lf_group group, lf_arrangement arrangement,
                                          uint32_t each) {
    uint32_t threads = lf_group_threads(group), rank = lf_group_rank(group);
    if (arrangement == LF_BLOCKED)
        return (lf_positions){rank * each, 1};
    if (arrangement == LF_STRIPED || threads <= LF_WAVE_SIZE)
        return (lf_positions){rank, threads};
    uint32_t lane = rank % LF_WAVE_SIZE, lanes = LF_WAVE_SIZE;
    if (threads % LF_WAVE_SIZE != 0)
        lanes = lf_smaller(lanes, threads - (rank - lane));
    return (lf_positions){(rank - lane) * each + lane, lanes};
}

/* A caller's count, as a number from 0 to LF_WHOLE. */
LF_DEVICE uint32_t lf_clamp_count(int64_t count) {
    return count < 0 ? 0 : count > LF_WHOLE ? LF_WHOLE : (uint32_t)count;
}
#define LF_COUNT(count) lf_clamp_count((int64_t)(count))

/* How many of this thread's items are real, in a blocked tile. */
LF_DEVICE uint32_t lf_own_count(lf_group group, uint32_t each, uint32_t count) {
    uint32_t first = lf_group_rank(group) * each;
    return count >= lf_group_threads(group) * each
               ? each
               : lf_smaller(lf_larger(count, first) - first, each);
}

#endif
