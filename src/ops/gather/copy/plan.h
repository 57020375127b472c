/* A checked batched copy, as every back end receives it. For host and device code. */
#pragma once

#include "ops/gather/count.h"

/* The input or the output, as rows along axis 0. */
typedef struct lf_copy_side {
    char *data;
    int64_t rows, stride; /* in bytes */
} lf_copy_side;

/* One of the three tensors that describe the ranges. */
typedef struct lf_copy_column {
    const char *data;
    int64_t stride;
    bool wide;
} lf_copy_column;

typedef struct lf_copy_plan {
    lf_copy_side input, output;
    const char *low, *high; /* the bytes of the input that may be read */
    int64_t row_bytes;      /* may be 0 */
    lf_copy_column from, to, lengths;
    int64_t ranges; /* never 0 */
    lf_segments count;
} lf_copy_plan;

/* In rows. */
typedef struct lf_copy_range {
    int64_t from, to, length;
} lf_copy_range;

LF_INLINE int64_t lf_copy_read(const lf_copy_column *column, int64_t number) {
    return lf_segments_read(column->data + number * column->stride, column->wide);
}

LF_INLINE lf_copy_range lf_copy_range_at(const lf_copy_plan *plan, int64_t number) {
    return (lf_copy_range){lf_copy_read(&plan->from, number), lf_copy_read(&plan->to, number),
                           lf_copy_read(&plan->lengths, number)};
}

LF_INLINE bool lf_copy_range_is_good(const lf_copy_plan *plan, lf_copy_range range) {
    return (range.from | range.to | range.length) >= 0 &&
           range.from <= plan->input.rows - range.length &&
           range.to <= plan->output.rows - range.length;
}

/* Finds the first bad range among those that the host can read, and fails with its message. */
lf_status lf_copy_explain(const lf_copy_plan *plan);

/* Each of these honours a dry run. On the CPU the count has been checked, and is `ranges`. */
lf_status lf_copy_reference(lf_context *context, const lf_copy_plan *plan);
lf_status lf_copy_cpu(lf_context *context, const lf_copy_plan *plan);
lf_status lf_copy_gpu(lf_context *context, const lf_copy_plan *plan);
