/* A checked and normalised top-k or k-th value, as every back end receives it. For host and device
 * code. */
#pragma once

#include "core/axes.h"
#include "core/type.h"
#include "ops/common/segments.h"
#include "ops/sort/order.h"

/* Which operand a stride belongs to. */
enum { LF_TOPK_KEYS, LF_TOPK_VALUES, LF_TOPK_INDICES, LF_TOPK_EACH_K };

/* Strides are in bytes, and have any sign. An absent operand is null, and its strides are 0. There
 * is an output, and each is apart from all other operands. */
typedef struct lf_topk_plan {
    lf_sort_order order; /* the first keys have the lowest numbers */
    lf_type type;        /* of the keys */
    uint32_t key_size;   /* 1, 2, 4 or 8 */
    uint32_t index_size; /* 4 or 8; 0 with no indices */
    bool wide_k;         /* each_k is i64, not i32 */
    bool last_only;      /* lf_kth: a line has one place in the outputs, not k */
    int64_t k;           /* 1 or more */
    const char *keys;
    const char *keys_low, *keys_high; /* the bytes that may be read */
    char *values, *indices;
    const char *each_k;
    /* The keys' length, which is 0 only with offsets. The outputs' strides lead from place to
     * place. */
    lf_axis along;
    int64_t line_count;   /* never 0 */
    lf_segments segments; /* a line each; offsets cover the keys, and a count need not */
    lf_axes lines;        /* with segments there is one axis, on which the keys' stride is 0 */
} lf_topk_plan;

/* One line, which has the keys from `begin` up to `end` along the axis. */
typedef struct lf_topk_line {
    lf_offsets start; /* of each operand, at index 0 of the axis */
    int64_t begin, end;
    int64_t k;
} lf_topk_line;

/* Gives the offsets and the k as the caller did, unchecked. */
LF_INLINE lf_topk_line lf_topk_line_at(const lf_topk_plan *plan, int64_t index) {
    lf_topk_line line = {lf_axes_locate(&plan->lines, index), 0, plan->along.length, plan->k};
    if (plan->segments.offsets) {
        line.begin = lf_segments_given(&plan->segments, index);
        line.end = lf_segments_given(&plan->segments, index + 1);
    }
    if (plan->each_k)
        line.k = lf_segments_read(plan->each_k + line.start.of[LF_TOPK_EACH_K], plan->wide_k);
    return line;
}

/* The places that a line has in the outputs. */
LF_INLINE int64_t lf_topk_places(const lf_topk_plan *plan) { return plan->last_only ? 1 : plan->k; }

/* How many of the first keys of a checked line its result depends on. */
LF_INLINE int64_t lf_topk_wanted(const lf_topk_plan *plan, const lf_topk_line *line) {
    int64_t length = line->end - line->begin;
    return line->k <= length ? line->k : plan->last_only ? 0 : length;
}

/* Writes a line's place: the key at `index` along the axis, or with -1 that there is none. */
LF_INLINE void lf_topk_write(const lf_topk_plan *plan, const lf_topk_line *line, int64_t place,
                             int64_t index) {
    const int64_t *start = line->start.of, *steps = plan->along.strides;
    if (plan->values) {
        int64_t key = start[LF_TOPK_KEYS] + index * steps[LF_TOPK_KEYS];
        lf_store_bits(plan->values + start[LF_TOPK_VALUES] + place * steps[LF_TOPK_VALUES],
                      plan->key_size,
                      index < 0 ? 0 : lf_load_bits(plan->keys + key, plan->key_size));
    }
    if (plan->indices)
        lf_store_bits(plan->indices + start[LF_TOPK_INDICES] + place * steps[LF_TOPK_INDICES],
                      plan->index_size, (uint64_t)index);
}

/* Checks the offsets, the count and each k, which the host must be able to read. */
lf_status lf_topk_check_data(const lf_topk_plan *plan);

/* Each of these honours a dry run. On the CPU they call lf_topk_check_data before they write. */
lf_status lf_topk_reference(lf_context *context, const lf_topk_plan *plan);
lf_status lf_topk_cpu(lf_context *context, const lf_topk_plan *plan);
lf_status lf_topk_gpu(lf_context *context, const lf_topk_plan *plan);
