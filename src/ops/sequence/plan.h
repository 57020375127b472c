/* The checked calls of this family, as every back end receives them. For host and device code. */
#pragma once

#include "core/axes.h"
#include "ops/common/condition.h"
#include "ops/common/operands.h"

/* Strides are in bytes, and of any sign. */
typedef struct lf_difference_plan {
    lf_type type;
    bool right;
    bool trimmed; /* the output is one shorter than the input; else it may be the input */
    const char *input;
    const char *low, *high; /* the bytes that may be read */
    char *output;
    lf_count count; /* of the input's items along the axis; one on the device goes with one line */
    lf_axis along;  /* as long as that count's capacity, less 1 if trimmed; never 0 long */
    lf_axes lines;  /* the other axes */
    int64_t line_count;
} lf_difference_plan;

/* A mask of bytes is a line of items that must not be 0. So is a bitmap, of whose bytes `count`
 * counts the bits. */
typedef struct lf_find_plan {
    lf_arc arc;
    lf_line items;
    uint32_t size;
    bool bits;
    uint32_t first_bit; /* under 8 */
    lf_count count, index;
} lf_find_plan;

/* Whether an item's bits alone say where it lies on the arc. */
LF_INLINE bool lf_arc_is_plain(const lf_arc *arc, uint32_t size) {
    return size > 1 || (arc->padding == 0 && arc->stray > UINT8_MAX);
}

/* The first flag that is set in `bits`, which is byte `byte` of a bitmap; or else INT64_MAX. */
LF_INLINE int64_t lf_first_flag(const lf_find_plan *plan, int64_t byte, uint32_t bits) {
    bits &= ~0U << (byte == 0 ? plan->first_bit : 0);
    return bits ? 8 * byte + __builtin_ctz(bits) - plan->first_bit : INT64_MAX;
}

/* Sums of lengths stop here, and no total may reach it. */
static constexpr int64_t LF_TOTAL_LIMIT = (1LL << 56) - 1;

enum { LF_RUN_VALUES, LF_DECODED };

typedef struct lf_decode_plan {
    lf_line values[2]; /* both null if only the total is wanted */
    int64_t value_size;
    uint32_t value_alignment; /* see lf_alignment_of */
    bool wide;                /* the lengths are i64 */
    lf_line lengths;
    lf_count count;
    lf_count total; /* its capacity is the output's, and under the limit */
} lf_decode_plan;

LF_INLINE int64_t lf_run_length(const lf_decode_plan *plan, int64_t run) {
    return lf_segments_read(plan->lengths.data + run * plan->lengths.stride, plan->wide);
}

/* An i32 that cannot hold the total gets its largest value. */
LF_INLINE void lf_write_total(const lf_decode_plan *plan, int64_t total) {
    lf_count_write(&plan->total, plan->total.wide ? total : LF_MINIMUM(total, INT32_MAX));
}

/* Each of these honours a dry run. Those for the CPU get settled counts, and write none. */
lf_status lf_difference_reference(lf_context *context, const lf_difference_plan *plan);
lf_status lf_difference_cpu(lf_context *context, const lf_difference_plan *plan);
lf_status lf_difference_gpu(lf_context *context, const lf_difference_plan *plan);
lf_status lf_find_reference(lf_context *context, const lf_find_plan *plan, int64_t *index);
lf_status lf_find_cpu(lf_context *context, const lf_find_plan *plan, int64_t *index);
lf_status lf_find_gpu(lf_context *context, const lf_find_plan *plan);

/* A tally is a sum of lengths, up to the limit; or, if any is negative, the complement of the first
 * such run's number. Nothing is then written. */
typedef uint64_t lf_run_tally;

LF_INLINE lf_run_tally lf_tally_of(int64_t length, int64_t run) {
    return (lf_run_tally)(length < 0 ? ~run : LF_MINIMUM(length, LF_TOTAL_LIMIT));
}

LF_INLINE bool lf_tally_is_bad(lf_run_tally tally) { return tally > LF_TOTAL_LIMIT; }

LF_INLINE lf_run_tally lf_add_tallies(lf_run_tally a, lf_run_tally b) {
    lf_run_tally larger = LF_MAXIMUM(a, b);
    return lf_tally_is_bad(larger) ? larger : LF_MINIMUM(a + b, LF_TOTAL_LIMIT);
}

lf_status lf_decode_reference(lf_context *context, const lf_decode_plan *plan, lf_run_tally *tally);
lf_status lf_decode_cpu(lf_context *context, const lf_decode_plan *plan, lf_run_tally *tally);
lf_status lf_decode_gpu(lf_context *context, const lf_decode_plan *plan);
