/* The host's side of the GPU kernels of quantisation. */
#pragma once

#include "backend/launch.h"
#include "ops/quantize/gpu/arguments.h"

typedef enum lf_quantize_kernel {
    LF_QUANTIZE_PIECES,
    LF_QUANTIZE_PEAKS,
    LF_DEQUANTIZE_PIECES,
} lf_quantize_kernel;

/* Starts a job whose units are whole blocks, and whose bands are single rows. */
void lf_quantize_job_start(const lf_quantize_plan *plan, lf_quantize_job *job);

/* Cuts rows into units of `blocks`, or blocks into `parts` of `items`, and counts the units. */
void lf_quantize_job_cut(lf_quantize_job *job, int64_t blocks, int64_t parts, int64_t items);

lf_count lf_count_of(int64_t value);

/* The `or` of an operand's strides from row to row, which says what its rows are aligned to. */
int64_t lf_row_strides(const lf_quantize_job *job, int operand);

enum { LF_WIDEST_ACCESS = 16 }; /* bytes */

LF_INLINE int64_t lf_staged_size(const lf_quantize_plan *plan) {
    return staged_size(plan->wide_type);
}

/* The arguments start with a job. */
lf_status lf_quantize_launch(lf_context *context, lf_quantize_kernel kernel, int64_t blocks,
                             int64_t shared_bytes, const void *arguments, size_t bytes);

/* Queues the finding of scales alone. */
lf_status lf_quantize_find(lf_context *context, const lf_quantize_plan *plan, lf_peak_use use);

/* Whether the kernels in along/ take a plan, and the longest block that the second reads once. */
bool lf_fits_held(const lf_quantize_plan *plan);
bool lf_fits_runs(const lf_quantize_plan *plan);
int64_t lf_longest_run(const lf_processor *processor, const lf_quantize_plan *plan);

/* These queue one pass, which finds the scales if the plan says so. */
lf_status lf_queue_held(lf_context *context, const lf_quantize_plan *plan, bool backwards);
lf_status lf_queue_runs(lf_context *context, const lf_quantize_plan *plan, bool backwards);
lf_status lf_queue_pieces(lf_context *context, const lf_quantize_plan *plan);

/* Whether blocks run along memory, but their scales lie side by side from row to row. */
bool lf_scatters_scales(const lf_quantize_plan *plan);

/* These also queue one pass, or else return false if their kernels in box/ do not suit the plan. */
bool lf_try_spread(lf_context *context, const lf_quantize_plan *plan, lf_status *status);
bool lf_try_turn(lf_context *context, const lf_quantize_plan *plan, lf_status *status);
bool lf_try_columns(lf_context *context, const lf_quantize_plan *plan, lf_status *status);
