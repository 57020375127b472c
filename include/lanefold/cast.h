/* Conversion between any two types. docs/formats.md defines every result. */
#ifndef LANEFOLD_CAST_H
#define LANEFOLD_CAST_H

#include "context.h"
#include "tensor.h"

typedef enum lf_rounding {
    LF_NEAREST_EVEN = 0,
    LF_TOWARD_ZERO = 1,
    LF_UP = 2,
    LF_DOWN = 3,
    LF_STOCHASTIC = 4
} lf_rounding;

/* "nearest_even", or null for a value that is no rounding. */
LF_API const char *lf_rounding_name(lf_rounding rounding);

/* Reads those names, with - or a space for _, and the likes of "nearest" and "rtz", in any case. */
LF_API lf_status lf_rounding_parse(const char *text, lf_rounding *rounding);

typedef struct lf_cast_options {
    size_t size; /* sizeof(lf_cast_options) */
    lf_rounding rounding;
    int32_t
        saturate; /* not 0: what is out of range, infinity too, gives the nearest finite value */
    /* Stochastic rounding gives the item at row-major index i lf_random(seed, first_index + i). So
     * a tensor that is cast in pieces can get the bits of the whole. */
    uint64_t seed, first_index;
} lf_cast_options;

/* The output has the input's shape. It may be the input's own items, if the types take as many
 * bits, and otherwise must not overlap it. */
LF_API lf_status lf_cast(lf_context *context, const lf_tensor *input, const lf_tensor *output,
                         const lf_cast_options *options);

#endif
