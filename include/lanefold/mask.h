/* Two ways to say which items count: a flag for each, or a comparison. */
#ifndef LANEFOLD_MASK_H
#define LANEFOLD_MASK_H

#include "tensor.h"

#include <stdbool.h>

/* With null `flags` there is no mask. */
typedef struct lf_mask {
    /* bool, i8 or u8, in the shape of the items: any byte but 0 is set. With `bits` it is a dense
     * 1-D u8 bitmap, as Arrow's: item i has bit (first_bit + i) % 8 of byte (first_bit + i) / 8. */
    const lf_tensor *flags;
    bool bits;
    int64_t first_bit; /* an Arrow array's offset */
} lf_mask;

/* As in C: a NaN is unequal to everything, and -0 equals +0. */
typedef enum lf_comparison {
    LF_NO_COMPARISON = 0,
    LF_LESS = 1,
    LF_LESS_EQUAL = 2,
    LF_GREATER = 3,
    LF_GREATER_EQUAL = 4,
    LF_EQUAL = 5,
    LF_NOT_EQUAL = 6
} lf_comparison;

/* An item passes if its flag is set, or if "item `comparison` value" holds. Give one of the two. */
typedef struct lf_condition {
    lf_mask mask;
    lf_comparison comparison;
    const void *value; /* one item of the compared type, in host memory */
} lf_condition;

#endif
