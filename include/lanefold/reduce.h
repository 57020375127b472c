/* Reduction over axes or segments. docs/reduce.md defines every result. */
#ifndef LANEFOLD_REDUCE_H
#define LANEFOLD_REDUCE_H

#include "context.h"
#include "mask.h"
#include "operator.h"

typedef enum lf_nan_policy { LF_NAN_PROPAGATE = 0, LF_NAN_IGNORE = 1 } lf_nan_policy;

/* output = alpha * result + beta * output. With beta 0 the output is not read. Indices are never
 * scaled. For an integer output both must be whole numbers, and the arithmetic wraps. */
typedef struct lf_scale {
    double alpha;
    double beta;
} lf_scale;

typedef struct lf_reduce_options {
    size_t size;         /* sizeof(lf_reduce_options) */
    const int32_t *axes; /* in any order, negative ones from the end; default: all */
    int32_t axis_count;
    lf_nan_policy nan;
    /* Reduces a 1-D input by segments: segment s is the items from offsets[s] up to offsets[s + 1].
     * 1-D, i32 or i64, never falling, within the input. The output has one item a segment. */
    const lf_tensor *offsets;
    /* Reduces the first `count` items of a 1-D input, as one segment. One i32 or i64, which stays
     * on the device. */
    const lf_tensor *count;
    const lf_scale *scale;
    double ddof;         /* var and std divide by max(items - ddof, 0) */
    lf_type accumulator; /* LF_F64 widens narrower floats; so does an f64 output */
    /* An item whose flag is clear is a null: it keeps its index, and takes no part. */
    lf_mask valid;
} lf_reduce_options;

/* The output has the input's shape without the reduced axes, or with 1 in their places. Its type
 * picks the result type. It must not overlap any input. */
LF_API lf_status lf_reduce(lf_context *context, lf_operator op, const lf_tensor *input,
                           const lf_tensor *output, const lf_reduce_options *options);

/* Two results from one read of the input, in either order: min and max; mean and var or std;
 * min and argmin; max and argmax; absmax and argabsmax. */
LF_API lf_status lf_reduce_pair(lf_context *context, lf_operator first_op, lf_operator second_op,
                                const lf_tensor *input, const lf_tensor *first_output,
                                const lf_tensor *second_output, const lf_reduce_options *options);

/* The rank and shape of the output that these arguments call for. Looks at no data or device. */
LF_API lf_status lf_reduce_shape(const lf_tensor *input, const lf_reduce_options *options,
                                 bool keep_axes, int32_t *rank, int64_t shape[LF_MAX_RANK]);

#endif
