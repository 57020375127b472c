/* A group is the threads that call a primitive together. It is named by an integer constant, which
 * hosts can read too.
 *
 * 256                      a block of 256 threads
 * LF_BLOCK_OF(16, 8, 2)    a block of two or three dimensions; x counts fastest in a thread's rank
 * LF_WARP_OF(8)            8 neighbouring lanes: a power of two up to the wave size
 * LF_SLICED(block)         the block, taking turns at a smaller storage; see exchange.h
 */
#ifndef LANEFOLD_KERNEL_SHAPE_H
#define LANEFOLD_KERNEL_SHAPE_H

#include <stdint.h>

typedef uint32_t lf_group;

/* Bits 0-11 are the threads, 12-21 are y - 1, and 22-27 are z - 1. What cannot be launched has no
 * threads. */
#define LF_SHAPED_BIT 0x10000000U
#define LF_WARP_BIT 0x20000000U
#define LF_SLICED_BIT 0x40000000U
#define LF_MOST_THREADS 1024

#define LF_WITHIN(value, most) ((value) >= 1 && (value) <= (most))
#define LF_PICK_THREE(x, y, z, ...) LF_BLOCK_OF_THREE(x, y, z)
#define LF_BLOCK_OF_THREE(x, y, z)                                                                 \
    ((x) >= 1 && (y) >= 1 && LF_WITHIN(z, 64) && 1LL * (x) * (y) * (z) <= LF_MOST_THREADS          \
         ? LF_SHAPED_BIT | (lf_group)((x) * (y) * (z) | ((y) - 1) << 12 | ((z) - 1) << 22)         \
         : 0U)

#define LF_BLOCK_OF(...) LF_PICK_THREE(__VA_ARGS__, 1, 1, 1)
#define LF_WARP_OF(width) (LF_WARP_BIT | (LF_WITHIN(width, 64) ? (lf_group)(width) : 0U))
#define LF_SLICED(block) ((lf_group)(block) | LF_SLICED_BIT)

#define LF_IS_WARP(group) (((lf_group)(group) & LF_WARP_BIT) != 0)
#define LF_IS_SLICED(group) (((lf_group)(group) & LF_SLICED_BIT) != 0)

#define LF_THREADS(group) ((lf_group)(group) & 4095U)
#define LF_EXTENT_Y(group) (((lf_group)(group) >> 12 & 1023U) + 1)
#define LF_EXTENT_Z(group) (((lf_group)(group) >> 22 & 63U) + 1)
#define LF_EXTENT_X(group) (LF_THREADS(group) / LF_EXTENT_Y(group) / LF_EXTENT_Z(group))
#define LF_EXTENT(group, axis)                                                                     \
    ((axis) == 0 ? LF_EXTENT_X(group) : (axis) == 1 ? LF_EXTENT_Y(group) : LF_EXTENT_Z(group))

/* A plain number that is too large must not pass for a shape. */
#define LF_IS_BLOCK(group)                                                                         \
    (LF_THREADS(group) - 1 < LF_MOST_THREADS &&                                                    \
     ((lf_group)(group) & ~LF_SLICED_BIT) <                                                        \
         ((lf_group)(group) & LF_SHAPED_BIT ? LF_WARP_BIT : 4096))

#endif
