/* The arithmetic of scheme.h, in loops that clang vectorises. */
#pragma clang diagnostic ignored "-Wpass-failed" /* some instruction sets cannot vectorise some */

#include "ops/quantize/cpu/kernels/decode.h"
#include "ops/quantize/cpu/kernels/encode.h"
#include "ops/quantize/cpu/kernels/peaks.h"

/* Before a loop over runs of 16 items, whose outputs lie apart from its inputs. */
#define IN_SIXTEENS                                                                                \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(16) interleave(disable)")

/* Counts in whole steps, which spares a loop its remainder. */
LF_INLINE size_t in_steps(int32_t count) {
    return ((size_t)count + LF_STEP - 1) / LF_STEP * LF_STEP;
}

LF_INLINE void encode_scales_as(lf_type scales, lf_scaling scaling, float tensor_scale,
                                const uint32_t *peaks, size_t count, char *codes) {
    scaling.type = scales;
    IN_SIXTEENS
    for (size_t i = 0; i < count; i++)
        lf_store_bits(codes + i * lf_item_size(scales), lf_item_size(scales),
                      lf_scale_code(scaling, peaks[i], tensor_scale));
}

static void encode_scales(lf_scaling scaling, float tensor_scale, lf_type type, uint32_t *peaks,
                          int32_t count, void *codes) {
    size_t steps = in_steps(count);
    if (type == LF_F16)
        for (size_t i = 0; i < steps; i++)
            peaks[i] = lf_f32_bits(lf_decode(LF_F16, peaks[i]));
    if (type == LF_BF16)
        for (size_t i = 0; i < steps; i++)
            peaks[i] = lf_f32_bits(lf_decode(LF_BF16, peaks[i]));
    if (scaling.type == LF_E8M0)
        encode_scales_as(LF_E8M0, scaling, tensor_scale, peaks, steps, codes);
    else if (scaling.type == LF_F32)
        encode_scales_as(LF_F32, scaling, tensor_scale, peaks, steps, codes);
    else
        encode_scales_as(LF_E4M3FN, scaling, tensor_scale, peaks, steps, codes);
}

LF_INLINE void decode_scales_as(lf_type type, float tensor_scale, const char *codes, size_t count,
                                float *scales) {
    uint32_t size = lf_item_size(type);
    IN_SIXTEENS
    for (size_t i = 0; i < count; i++)
        scales[i] =
            lf_scale_value(type, (uint32_t)lf_load_bits(codes + i * size, size), tensor_scale);
}

/* An e8m0's reciprocal has the opposite exponent, and the code of NaN is its own opposite. */
static bool invert_scales(const uint8_t *codes, int32_t count, float *scales) {
    uint32_t bias = lf_format_of(LF_E8M0).bias;
    int32_t extremes = 0;
    IN_SIXTEENS
    for (int32_t i = 0; i < (int32_t)in_steps(count); i++) {
        scales[i] = lf_decode(LF_E8M0, 2 * bias - codes[i]);
        extremes |= (i < count) & ((codes[i] < LF_LEAST_MODERATE) | (codes[i] > LF_MOST_MODERATE));
    }
    return !extremes;
}

static void decode_scales(lf_type type, float tensor_scale, const void *codes, int32_t count,
                          float *scales) {
    if (type == LF_E8M0)
        decode_scales_as(LF_E8M0, tensor_scale, codes, in_steps(count), scales);
    else if (type == LF_F32)
        decode_scales_as(LF_F32, tensor_scale, codes, in_steps(count), scales);
    else
        decode_scales_as(LF_E4M3FN, tensor_scale, codes, in_steps(count), scales);
}

/* What a store leaves past its block or line, the next one replaces. */
static void spread_along(const lf_batch *batch, int32_t block, const float *scales, float *each) {
    int32_t width = batch->width;
    const float *end = each + (ptrdiff_t)batch->lines * width;
    if (block <= VECTOR_LANES && width % block == 0)
        for (; each < end; each += block)
            vector_store(each, vector_splat(lf_f32_bits(*scales++)));
    for (int32_t rest = width; each < end;) {
        int32_t length = LF_MINIMUM(rest, block), done = 0;
        vector all = vector_splat(lf_f32_bits(*scales++));
        do
            vector_store(each + done, all);
        while ((done += VECTOR_LANES) < length);
        each += length;
        rest = rest > length ? rest - length : width;
    }
}

static void spread_across(const lf_batch *batch, const float *scales, float *each) {
    for (int32_t line = batch->lines, width = batch->width; line > 0; line--, each += width)
        for (int32_t column = 0; column < width; column += VECTOR_LANES)
            vector_store(each + column, vector_load(scales + column));
}

static void narrow(float *restrict to, const double *restrict from, int32_t count) {
    for (size_t i = 0; i < in_steps(count); i++)
        to[i] = lf_wide_value(LF_F64, lf_f64_bits(from[i]));
}

static void widen(double *restrict to, const float *restrict from, int32_t count) {
    for (size_t i = 0; i < in_steps(count); i++)
        to[i] = lf_f64_from_bits(lf_convert_f32(LF_F64, from[i], (lf_rule){}));
}

const lf_quantize_kernels LF_KERNEL_NAME(lf_cpu) = {
    peaks_along,   peaks_across, encode_scales, decode_scales, invert_scales, spread_along,
    spread_across, encode,       divide,        decode,        narrow,        widen};
