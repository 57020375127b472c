/* What the kit's tests share with their kernels.
 *
 * A task is one call of a primitive by one group, on a few areas of memory of its own. A launch
 * holds many, with different forms and counts. Each group does ROUNDS of them on one storage, and
 * the warps of a wave go their own ways. */
#pragma once

#include <lanefold/kernel/vendor/compiler.h>

#include <stdbool.h>
#include <stdint.h>

enum { ROUNDS = 2 };

/* Item i of the thread of rank r is number r * each + i of an area, whatever the arrangement. */
typedef enum area { ITEMS, OTHERS, NUMBERS, EXTRAS, AREAS } area;

typedef struct task {
    int64_t count;
    uint32_t form;
    uint32_t given; /* an offset, a position, a mask or a number of bins */
    uint32_t descending, begin_bit, end_bit, type;
    uint32_t fault; /* set by an operator that meets what is no item */
} task;

typedef struct job {
    task *tasks;
    char *areas;
    uint32_t area_bytes;
} job;

/* A form is a sum of these. The first lines are one choice each. */
/* clang-format off */
enum {
    FROM_STRIPES = 1, FROM_WARP_STRIPES = 2,
    TO_STRIPES = 4, TO_WARP_STRIPES = 8,
    STORES = 1 << 4, TRANSPOSED = 1 << 5,
    SCATTER = 1 << 4, GATHER = 1 << 5, GUARDED = 1 << 6, FLAGGED = 1 << 7,
    EVERYWHERE = 1 << 4, QUICK = 1 << 5, SEGMENTS = 1 << 6, BY_TAILS = 1 << 7,
    EXCLUSIVE = 1 << 4, PREFIX = 1 << 5, TOTAL = 1 << 6, LOOK_BACK = 1 << 7,
    LATER = 1 << 4, DIFFERENCE = 1 << 5, FLAGS = 1 << 6, SHUFFLE = 1 << 7, EDGE = 1 << 8,
    PAIRS = 1 << 4, OPTIONS = 1 << 5, STARTS = 1 << 6, OFFSETS = 1 << 7, ADDS = 1 << 8,
    SINGLE = 1 << 9, /* one value a thread */
    WHOLE = 1 << 10, /* the count is the constant LF_WHOLE */
    APART = 1 << 11, /* the output is another array */
};

#define MOVE_FORMS(X)                                                                              \
    X(0) X(FROM_STRIPES) X(FROM_WARP_STRIPES) X(TRANSPOSED) X(WHOLE) X(TRANSPOSED | WHOLE)         \
    X(STORES) X(STORES | FROM_STRIPES) X(STORES | FROM_WARP_STRIPES) X(STORES | TRANSPOSED)
#define EXCHANGE_FORMS(X)                                                                          \
    X(TO_STRIPES) X(TO_WARP_STRIPES) X(FROM_STRIPES) X(FROM_STRIPES | TO_WARP_STRIPES)             \
    X(FROM_WARP_STRIPES) X(FROM_WARP_STRIPES | TO_STRIPES)                                         \
    X(SCATTER) X(SCATTER | TO_STRIPES) X(SCATTER | GUARDED | TO_WARP_STRIPES)                      \
    X(SCATTER | FLAGGED | TO_STRIPES) X(GATHER | FROM_STRIPES) X(GATHER | FROM_WARP_STRIPES)
#define CONVERT_FORMS(X) X(APART | FROM_STRIPES) X(APART | SCATTER | GUARDED) X(APART | GATHER)
#define REDUCE_FORMS(X)                                                                            \
    X(0) X(QUICK) X(WHOLE) X(QUICK | WHOLE) X(SINGLE) X(EVERYWHERE) X(EVERYWHERE | WHOLE)          \
    X(EVERYWHERE | SINGLE | QUICK)
#define SEGMENT_FORMS(X) X(SEGMENTS | SINGLE | WHOLE) X(SEGMENTS | BY_TAILS | SINGLE | WHOLE)
#define SCAN_FORMS(X)                                                                              \
    X(0) X(EXCLUSIVE | TOTAL) X(PREFIX | TOTAL) X(EXCLUSIVE | PREFIX | WHOLE) X(LOOK_BACK)         \
    X(SINGLE | WHOLE) X(SINGLE | PREFIX) X(SINGLE | EXCLUSIVE | LOOK_BACK | TOTAL)
#define NEIGHBOUR_FORMS(X)                                                                         \
    X(SHUFFLE) X(WHOLE) X(EDGE | APART | WHOLE) X(LATER | WHOLE | APART) X(LATER | EDGE | WHOLE)   \
    X(DIFFERENCE) X(DIFFERENCE | EDGE | APART) X(DIFFERENCE | LATER | APART)                       \
    X(DIFFERENCE | LATER | EDGE) X(FLAGS) X(FLAGS | EDGE) X(FLAGS | LATER) X(FLAGS | LATER | EDGE)
#define RUN_FORMS(X) X(0) X(OFFSETS)
#define MERGE_FORMS(X) X(0) X(PAIRS)
#define RADIX_FORMS(X)                                                                             \
    X(WHOLE) X(OPTIONS | FROM_STRIPES | TO_WARP_STRIPES) X(PAIRS | OPTIONS)                        \
    X(PAIRS | FROM_WARP_STRIPES | TO_STRIPES)
#define RANK_FORMS(X) X(STARTS) X(WHOLE) X(FROM_WARP_STRIPES | STARTS) X(FROM_WARP_STRIPES | WHOLE)
#define HISTOGRAM_FORMS(X) X(0) X(ADDS)
#define LANE_FORMS(X) X(0) X(1) X(2) X(3) /* by index, by exclusive or, up and down */
#define READY_FORMS(X) X(0)
#define READY_TYPES(X) X(0, i32) X(1, u32) X(2, i64) X(3, u64) X(4, f32) X(5, f64)
/* clang-format on */

#define FROM(form) ((form) & 3)
#define TO(form) ((form) >> 2 & 3)

/* The items a thread decodes from runs, and the bits of a blocked tile's digits. */
#define WINDOW_EACH(each) ((each) / 2 + 3)
#define COLUMN_BITS(bits) (((bits) + 1) / 2)
enum { WINDOWS = 2, MOST_BINS = 70, MATCHED_BITS = 3, READY_OPERATORS = 18 };

/* What a lane learns of its warp. */
typedef struct votes {
    uint64_t ballot, same;
    uint32_t any, first;
} votes;

/* The first byte of a real item is from 1 to this, which zeros and the emulator's poisons are not.
 */
enum { MOST_REAL = 120 };

LF_INLINE bool is_real(const void *item) {
    return *(const uint8_t *)item >= 1 && *(const uint8_t *)item <= MOST_REAL;
}

/* What items of any type are compared by. */
LF_INLINE uint32_t key_of(const void *item, uint32_t size) {
    return *(const uint8_t *)item | (uint32_t)((const uint8_t *)item)[size - 1] << 8;
}

/* Sets `later` to the product of the two. Each word, or else each byte, is a member of a dihedral
 * group: so the order matters, and no item can be lost or repeated unseen. */
LF_INLINE void twist(const void *earlier, void *later, uint32_t size) {
    uint32_t width = size % 4 == 0 ? 4 : 1;
    for (uint32_t at = 0; at < size; at += width) {
        uint32_t a = 0, b = 0;
        LF_COPY_BYTES(&a, (const char *)earlier + at, width);
        LF_COPY_BYTES(&b, (char *)later + at, width);
        b += b & 1 ? 0 - a : a;
        LF_COPY_BYTES((char *)later + at, &b, width);
    }
}
