/* Adjacent difference, find first and run-length decode. docs/sequence.md defines every result. */
#ifndef LANEFOLD_SEQUENCE_H
#define LANEFOLD_SEQUENCE_H

#include "context.h"
#include "mask.h"

typedef struct lf_difference_options {
    size_t size;  /* sizeof(lf_difference_options) */
    int32_t axis; /* negative from the end; default: 0 */
    bool right;   /* subtracts the next item, not the one before */
    /* Takes the first `count` items of a 1-D input, and leaves the rest of the output alone. One
     * i32 or i64, which stays on the device. */
    const lf_tensor *count;
} lf_difference_options;

/* Subtracts from each item its neighbour along the axis. Integers wrap, and bools give whether they
 * differ. The item that has no neighbour is copied; or it is dropped, as by NumPy's diff, if the
 * output is one shorter along the axis. The output has the input's type. It may be the input's own
 * items (in place) if it has their shape; other overlap is refused. */
LF_API lf_status lf_adjacent_difference(lf_context *context, const lf_tensor *input,
                                        const lf_tensor *output,
                                        const lf_difference_options *options);

typedef struct lf_find_options {
    size_t size; /* sizeof(lf_find_options) */
    /* Searches the first `count` items. One i32 or i64, which stays on the device. */
    const lf_tensor *count;
} lf_find_options;

/* `index`, one i32 or i64, gets the place of the first item of a 1-D input that passes; or, if none
 * does, the number of items. With a mask the input gives the length alone, and is not read. */
LF_API lf_status lf_find_first(lf_context *context, const lf_tensor *input,
                               const lf_condition *condition, const lf_tensor *index,
                               const lf_find_options *options);

typedef struct lf_decode_options {
    size_t size; /* sizeof(lf_decode_options) */
    /* Decodes the first `count` runs. One i32 or i64, which stays on the device. */
    const lf_tensor *count;
} lf_decode_options;

/* Writes values[i] lengths[i] times, for each i in turn, and leaves the rest of the output alone.
 * The lengths are 1-D, i32 or i64, and not negative. Values have any width, as in lf_sort_pairs.
 * `total`, one i32 or i64, gets the sum of the lengths, even if the output is too short for that,
 * which is an error. Either `output` or `total` may be null. */
LF_API lf_status lf_run_length_decode(lf_context *context, const lf_tensor *values,
                                      const lf_tensor *lengths, const lf_tensor *output,
                                      const lf_tensor *total, const lf_decode_options *options);

#endif
