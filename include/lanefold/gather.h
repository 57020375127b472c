/* Moves by index: gather, scatter and batched copy. docs/gather.md defines every result.
 *
 * Items may have any type but a packed one, and indices are i32 or i64. An index is bad if it is
 * negative or past the axis. No output may overlap another operand. */
#ifndef LANEFOLD_GATHER_H
#define LANEFOLD_GATHER_H

#include "context.h"
#include "operator.h"

typedef struct lf_gather_options {
    size_t size;  /* sizeof(lf_gather_options) */
    int32_t axis; /* of the input; negative from the end; default: 0 */
    /* Each line along the axis has indices of its own, as in NumPy's take_along_axis. */
    bool along;
    /* One item of the input's type, in host memory, which a bad index gives. Without it a bad index
     * gives zeros, and is an error. */
    const void *fill;
    /* Takes the first `count` of 1-D indices, and leaves the rest of the output alone. One i32 or
     * i64, which stays on the device. */
    const lf_tensor *count;
} lf_gather_options;

/* output[i, j, k] = input[i, indices[j], k], where j stands for all the axes of the indices. With
 * `along` it is input[i, indices[i, j, k], k]: the indices' axes are then the input's first ones,
 * and a length of 1 in either is broadcast. */
LF_API lf_status lf_gather(lf_context *context, const lf_tensor *input, const lf_tensor *indices,
                           const lf_tensor *output, const lf_gather_options *options);

/* The rank and shape of the output that these arguments call for. Looks at no data or device. */
LF_API lf_status lf_gather_shape(const lf_tensor *input, const lf_tensor *indices,
                                 const lf_gather_options *options, int32_t *rank,
                                 int64_t shape[LF_MAX_RANK]);

typedef struct lf_scatter_options {
    size_t size;  /* sizeof(lf_scatter_options) */
    int32_t axis; /* of the output; negative from the end; default: 0 */
    bool along;   /* as in a gather; without it the indices have rank 0 or 1 */
    bool skip;    /* a bad index, whose values are always left out, is no error */
    /* In lf_scatter_reduce, an item of the output takes no part in its own result. */
    bool replace;
    const lf_tensor *count; /* as in a gather */
} lf_scatter_options;

/* output[i, indices[j], k] = values[i, j, k]. The last of equal indices wins, and items that no
 * index names stay as they are. The values have the output's type, and the shape of a gather from
 * it, or else rank 0. */
LF_API lf_status lf_scatter(lf_context *context, const lf_tensor *values, const lf_tensor *indices,
                            const lf_tensor *output, const lf_scatter_options *options);

/* The same, but combines each item of the output with all the values that are sent to it. Takes
 * sum, prod, min and max; mean for floats; and, or and xor for integers and bool. */
LF_API lf_status lf_scatter_reduce(lf_context *context, lf_operator op, const lf_tensor *values,
                                   const lf_tensor *indices, const lf_tensor *output,
                                   const lf_scatter_options *options);

typedef struct lf_copy_options {
    size_t size;            /* sizeof(lf_copy_options) */
    const lf_tensor *count; /* copies the first `count` ranges; one i32 or i64 on the device */
} lf_copy_options;

/* Range r is lengths[r] steps along axis 0, from input_starts[r] of the input to output_starts[r]
 * of the output. Those three are 1-D, and each is i32 or i64. Any further axes of the input and the
 * output are alike, dense and row-major. Ranges must not overlap in the output. */
LF_API lf_status lf_copy_ranges(lf_context *context, const lf_tensor *input,
                                const lf_tensor *input_starts, const lf_tensor *lengths,
                                const lf_tensor *output_starts, const lf_tensor *output,
                                const lf_copy_options *options);

#endif
