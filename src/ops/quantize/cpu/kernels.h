/* The CPU kernels of quantisation. Items are neighbours, of f32, f16 or bf16, and codes have a byte
 * each. Unless it says otherwise, a kernel may read and write up to LF_STEP items past the end. */
#pragma once

#include "backend/cpu/cpu.h"
#include "ops/map/cpu/ahead.h"
#include "ops/quantize/scheme.h"

enum { LF_STEP = LF_GROUP };

/* A rectangle of items, line after line. */
typedef struct lf_batch {
    char *items;
    lf_type type;
    int32_t lines, width;
    int64_t pitch; /* bytes from line to line; only peaks_across allows gaps */
    int64_t ahead; /* from an item whose peak is taken to one needed soon, in bytes */
} lf_batch;

/* Item i of a batch has scale i >> shift; or, if each line has `in_line` scales, item i of a line
 * has that one of them. The shift is 0, or else LF_LEAST_SHIFT or more. */
enum { LF_LEAST_SHIFT = 4 };
typedef struct lf_item_scales {
    const float *first;
    int32_t shift, in_line;
} lf_item_scales;

/* The codes of the moderate powers of two. A subnormal bf16 over any of them is too small for every
 * format, but not so small that an f32 would be 0. */
enum { LF_LEAST_MODERATE = 127 - 100, LF_MOST_MODERATE = 127 + 16 };

/* Items with their scales and codes, and the memory to prefetch meanwhile. */
typedef struct lf_scaled_batch {
    lf_batch items;
    lf_item_scales scales;
    bool inverted;  /* the scales are reciprocals */
    bool moderate;  /* and of moderate powers of two */
    bool streams;   /* decoded items, which start at a cache line, bypass the cache */
    lf_type values; /* not marked as padded */
    uint8_t *codes;
    const uint32_t *random; /* a word for each item, if they round at random */
    lf_ahead items_ahead, codes_ahead;
} lf_scaled_batch;

typedef struct lf_quantize_kernels {
    /* These raise peaks, which are in the items' own type: one for each block of each line, or one
     * for each column. */
    void (*peaks_along)(const lf_batch *batch, int32_t block, bool ignores_nan, uint32_t *peaks);
    void (*peaks_across)(const lf_batch *batch, uint32_t *peaks);

    /* From such peaks to the scales' codes, each of its own size, and from those to scales.  */
    void (*encode_scales)(lf_scaling scaling, float tensor_scale, lf_type type, uint32_t *peaks,
                          int32_t count, void *codes);
    void (*decode_scales)(lf_type type, float tensor_scale, const void *codes, int32_t count,
                          float *scales);
    /* Or from e8m0 to the scales' reciprocals. Tells whether they are all moderate. */
    bool (*invert_scales)(const uint8_t *codes, int32_t count, float *scales);

    /* These give each item its scale, from one for each block of each line, or for each column. */
    void (*spread_along)(const lf_batch *batch, int32_t block, const float *scales, float *each);
    void (*spread_across)(const lf_batch *batch, const float *scales, float *each);

    /* `encode` rounds floats in any way, and integers to nearest. Else a cast
     * finishes the f32 that `divide` stores in place of codes. These go on to a multiple of LF_STEP
     * items: in each line if the scales count by lines, and else in all. */
    void (*encode)(const lf_scaled_batch *batch, lf_rounding rounding);
    void (*divide)(const lf_scaled_batch *batch);
    void (*decode)(const lf_scaled_batch *batch);

    /* Between f64 and f32. */
    void (*narrow)(float *to, const double *from, int32_t count);
    void (*widen)(double *to, const float *from, int32_t count);
} lf_quantize_kernels;
