/* The comparisons and predicates that both sides run. */
#pragma once

#include <lanefold/kernel/vendor/compiler.h>

#include <stddef.h>
#include <stdint.h>

typedef uint32_t word;
typedef uint64_t wide;
typedef struct point {
    uint32_t x, y, z, tag;
} point;

LF_INLINE bool precedes_word(word one, word other) { return one < other; }
LF_INLINE bool precedes_wide(wide one, wide other) { return one < other; }
LF_INLINE bool precedes_point(point one, point other) { return one.x + one.y < other.x + other.y; }

/* Each keeps half of random items. */
LF_INLINE bool keeps_word(word item) { return item % 2; }
LF_INLINE bool keeps_wide(wide item) { return item % 2; }
LF_INLINE bool keeps_point(point item) { return item.x < item.y; }

#define ITEMS(X) X(word) X(wide) X(point)

/* It sorts if `selected` is null. */
typedef int function_peer(void *scratch, size_t *bytes, const void *input, void *output, int count,
                          int64_t *selected);
