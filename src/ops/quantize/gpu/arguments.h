/* What the host tells the kernels of quantisation.
 *
 * The innermost axis of the plan's rows is set apart: the rows along it make a sheet. A row is cut
 * into units, each of some whole blocks, or else one part of a long block. */
#pragma once

#include "ops/cast/coder.h"
#include "ops/common/gpu/divisor.h"
#include "ops/common/gpu/tuning.h"
#include "ops/quantize/plan.h"

enum { LF_GROUP = 8 }; /* items that a thread converts at once: whole bytes, however packed */

enum { LF_PIECE = 32 }; /* neighbours that a thread holds at once */

/* In a stage, an f64 has become an f32. */
LF_INLINE uint32_t staged_size(lf_type type) { return lf_item_size(type) == 2 ? 2 : 4; }

/* The float of 8 bits whose conversion can make a type's codes. */
LF_INLINE lf_type lf_carrier(lf_type type) {
    return type == LF_E2M3 ? LF_E4M3FN : type == LF_E3M2 || type == LF_E2M1 ? LF_E5M2 : type;
}

/* The factor from the type's least normal value to its carrier's. */
LF_INLINE float lf_lowering(lf_type type) {
    return 1 / (float)(1U << (lf_format_of(lf_carrier(type)).bias - lf_format_of(type).bias));
}

/* A length that numbers are split by. */
typedef struct lf_count {
    int64_t value;
    lf_divisor divisor;
} lf_count;

typedef struct lf_scale {
    alignas(8) float value;
    float reciprocal; /* NaN if the quick division does not hold */
} lf_scale;

typedef struct lf_quantize_job {
    lf_quantize_plan plan; /* its rows lack the sheet's axis, and may have none */
    lf_axis sheet;
    lf_count lengths[LF_MAX_RANK]; /* of the plan's rows */
    lf_count bands;                /* in a sheet: its rows, or the tiles' runs of them */
    lf_count units, parts;         /* in a row, and in a block */
    int64_t unit_blocks, unit_items;
    int64_t total;  /* units in all, for the kernels that give each to a team of threads */
    uint32_t teams; /* in a block of threads: a power of two */
    uint32_t bits;  /* that a value takes */
    lf_coder coder;
} lf_quantize_job;

typedef struct lf_pieces_arguments {
    lf_quantize_job job;
    uint32_t block_items; /* of one block, in a piece */
    bool side_by_side;    /* neighbouring rows' values make up whole bytes, in each column */
} lf_pieces_arguments;

typedef enum lf_peak_use { LF_BLOCK_SCALES, LF_ONE_SCALE, LF_TENSOR_SCALE } lf_peak_use;

typedef struct lf_peaks_arguments {
    lf_quantize_job job;
    lf_peak_use use;
    bool across;      /* neighbouring threads take neighbouring rows, not items of a row */
    uint32_t sharers; /* blocks of threads whose peaks the last of them merges */
    uint32_t *arrivals, *peaks;
} lf_peaks_arguments;
