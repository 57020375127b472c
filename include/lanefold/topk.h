/* The first k keys of a stable sort, or its k-th, without the sort. docs/topk.md defines every
 * result.
 *
 * Keys have the types and the order of sort.h. `values` has the keys' type, and `indices` is i32 or
 * i64 and counts from the start of the axis, in a segment too. Either may be null, and neither may
 * overlap another operand. A place that no key fills gets a value of zero bits, and the index -1.
 */
#ifndef LANEFOLD_TOPK_H
#define LANEFOLD_TOPK_H

#include "context.h"
#include "tensor.h"

typedef struct lf_topk_options {
    size_t size;     /* sizeof(lf_topk_options) */
    int32_t axis;    /* of the keys; negative from the end; default: 0 */
    bool descending; /* takes the largest keys, not the smallest */
    /* Each segment of 1-D keys is a line, which may be shorter than k. As in lf_sort_options. */
    const lf_tensor *offsets;
    /* The line is the first `count` of 1-D keys. One i32 or i64, which stays on the device. */
    const lf_tensor *count;
    /* A k for each line, from 0 to the call's k: i32 or i64, which stay on the device. It has the
     * shape of lf_kth's outputs. */
    const lf_tensor *each_k;
} lf_topk_options;

/* Gives each line's first k keys in order; of equal keys, the earliest. The outputs have the keys'
 * shape with k along the axis, or with offsets the shape (segments, k). */
LF_API lf_status lf_topk(lf_context *context, const lf_tensor *keys, int64_t k,
                         const lf_tensor *values, const lf_tensor *indices,
                         const lf_topk_options *options);

/* Gives the last of those k keys alone, so k counts from 1. The outputs have the keys' shape
 * without the axis, or with offsets the shape (segments); or else lf_topk's for a k of 1. */
LF_API lf_status lf_kth(lf_context *context, const lf_tensor *keys, int64_t k,
                        const lf_tensor *values, const lf_tensor *indices,
                        const lf_topk_options *options);

#endif
