/* A checked and normalised quantisation or dequantisation, as every back end receives it.
 *
 * The tensor is a nest of rows, each cut into blocks that share a scale. With one scale for the
 * whole tensor, a row is the innermost axis of the nest and one block, and no scale stride moves.
 */
#pragma once

#include "core/axes.h"
#include "ops/quantize/scheme.h"

#include <lanefold/quantize.h>

/* Whose stride it is; all are in items. The wide operand is the input of a quantisation, or the
 * output of a dequantisation. Along a row, the scales' stride is from block to block. Tiled scales
 * have strides that count their rows and columns. The last is the row-major index, which has
 * strides only under stochastic rounding. */
enum { LF_WIDE, LF_VALUES, LF_SCALES, LF_INDEX };

typedef struct lf_quantize_plan {
    char *wide, *values, *scales;
    const char *wide_low, *wide_high; /* the bytes that it spans */
    float *tensor_scale;              /* or null */
    lf_type wide_type, value_type;
    lf_scaling scaling;
    lf_rounding rounding;
    uint64_t key, first_index; /* of the random words */
    int64_t block;             /* 1 or more, and no longer than a row that has items */
    int64_t blocks;            /* in a row */
    int64_t padded_columns;    /* of tiled scales; else 0 */
    int64_t row_count;         /* 0 only if just the tensor scale is to be written */
    bool dequantizes, per_tensor;
    bool finds_scales, finds_tensor_scale;
    lf_axis along;
    lf_axes rows;
} lf_quantize_plan;

/* The offset of a block's scale. `row` is the row's offset by the scales' strides. */
LF_INLINE int64_t lf_scale_offset(const lf_quantize_plan *plan, int64_t row, int64_t block) {
    if (plan->padded_columns)
        return lf_tiled_row(row, plan->padded_columns) + lf_tiled_column(block);
    return row + block * plan->along.strides[LF_SCALES];
}

LF_INLINE int64_t lf_tiled_bytes(const lf_quantize_plan *plan) {
    return lf_round_up(plan->row_count, LF_TILE_ROWS) * plan->padded_columns;
}

/* Makes a plan of one scale from one whose rows hold every axis, and are normalised. */
void lf_plan_per_tensor(lf_quantize_plan *plan, int64_t items);

/* The input alone as such a plan, in as few rows as its strides allow. */
lf_quantize_plan lf_whole_input(const lf_quantize_plan *plan);

/* Whether the wide operand's items are nearest along a row, and not from row to row. */
bool lf_runs_along_memory(const lf_quantize_plan *plan);

/* Each of these honours a dry run. */
lf_status lf_quantize_reference(lf_context *context, const lf_quantize_plan *plan);
lf_status lf_quantize_cpu(lf_context *context, const lf_quantize_plan *plan);
lf_status lf_quantize_gpu(lf_context *context, const lf_quantize_plan *given);
