/* How a kernel tells the host that it could not finish: one word of pinned memory, which holds a
 * cause and a number. The host reads it at the start of each call. */
#pragma once

#include <lanefold/kernel/vendor/compiler.h>

#include <stdint.h>

typedef enum lf_fault {
    LF_FAULT_OFFSETS = 1, /* the number is a segment's */
    LF_FAULT_COUNT,
    LF_FAULT_DEADLINE, /* the number is a block's */
    LF_FAULT_INDEX,    /* the place of an index that is out of range */
    LF_FAULT_K,        /* the line whose k is out of range */
    LF_FAULT_EDGES,    /* the first of two edges that are out of order */
    LF_FAULT_LENGTH,   /* the place of a run or copy whose length or extent is wrong */
    LF_FAULT_CAPACITY  /* the items that an output would have had to hold */
} lf_fault;

enum { LF_FAULT_SHIFT = 56, LF_DEADLINE_SECONDS = 20 };

LF_INLINE uint64_t lf_fault_word(lf_fault cause, int64_t number) {
    return (uint64_t)cause << LF_FAULT_SHIFT | (uint64_t)number;
}
