/* The CPU kernels of quantisation. Items are neighbours, of f32, f16 or bf16, and codes have a byte
 * each. Unless it says otherwise, a kernel may read and write up to LF_STEP items past the end. */
#pragma once

#include "backend/cpu/cpu.h"
#include "ops/quantize/scheme.h"

enum { LF_STEP = 64 };

/* A rectangle of items, line after line. */
typedef struct lf_batch {
    char *items;
    lf_type type;
    int32_t lines, width;
    int64_t ahead; /* from an item or code that is read to one needed soon, in bytes */
} lf_batch;

/* Item i of a batch has scale i >> shift; or, if each line has `in_line` scales, item i of a line
 * has that one of them. The shift is 0, or else LF_LEAST_SHIFT or more. */
enum { LF_LEAST_SHIFT = 4 };
typedef struct lf_item_scales {
    const float *first;
    int32_t shift, in_line;
} lf_item_scales;

typedef struct lf_quantize_kernels {
    /* These raise peaks, which are in the items' own type: one for each block of each line, or one
     * for each column. */
    void (*peaks_along)(const lf_batch *batch, int32_t block, bool ignores_nan, uint32_t *peaks);
    void (*peaks_across)(const lf_batch *batch, uint32_t *peaks);

    /* From such peaks to the scales' codes, each of its own size, and from those to scales. */
    void (*encode_scales)(lf_scaling scaling, float tensor_scale, lf_type type, uint32_t *peaks,
                          int32_t count, void *codes);
    void (*decode_scales)(lf_type type, float tensor_scale, const void *codes, int32_t count,
                          float *scales);

    /* These give each item its scale, from one for each block of each line, or for each column. */
    void (*spread_along)(const lf_batch *batch, int32_t block, const float *scales, float *each);
    void (*spread_across)(const lf_batch *batch, const float *scales, float *each);

    /* `encode` rounds to nearest; for other roundings, a cast finishes what `divide` gives. These
     * go past the end of no line that has a multiple of 2^LF_LEAST_SHIFT items. */
    void (*encode)(const lf_batch *batch, lf_item_scales scales, lf_type values, uint8_t *codes);
    void (*divide)(const lf_batch *batch, lf_item_scales scales, float largest, float *quotients);
    void (*decode)(const lf_batch *batch, lf_item_scales scales, lf_type values,
                   const uint8_t *codes);

    /* Between f64 and f32. */
    void (*narrow)(float *to, const double *from, int32_t count);
    void (*widen)(double *to, const float *from, int32_t count);
} lf_quantize_kernels;
