/* The arithmetic of scheme.h, in loops that clang vectorises. */
#include "ops/quantize/cpu/kernels/peaks.h"

/* Before a loop over runs of 16 items, whose outputs lie apart from its inputs. */
#define IN_SIXTEENS                                                                                \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(16) interleave(disable)")
#pragma clang diagnostic ignored "-Wpass-failed" /* some instruction sets cannot vectorise some */

/* Counts in whole steps, which spares a loop its remainder. */
LF_INLINE size_t in_steps(int32_t count) {
    return ((size_t)count + LF_STEP - 1) / LF_STEP * LF_STEP;
}

LF_INLINE float item_at(lf_type type, const char *items, size_t i) {
    return lf_decode(type,
                     (uint32_t)lf_load_bits(items + i * lf_item_size(type), lf_item_size(type)));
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

typedef enum task { ENCODE, DIVIDE, DECODE } task;

typedef struct operands {
    lf_batch batch;
    lf_item_scales scales;
    void *narrow; /* codes, or quotients */
    float largest;
} operands;

LF_INLINE void convert_item(task what, lf_type type, lf_type values, operands all, size_t i,
                            float scale) {
    uint8_t *codes = all.narrow;
    if (what == DECODE) {
        lf_store_bits(all.batch.items + i * lf_item_size(type), lf_item_size(type),
                      lf_dequantized(type, values, codes[i], scale));
        return;
    }
    float quotient = item_at(type, all.batch.items, i) / scale;
    if (what == ENCODE)
        codes[i] = (uint8_t)lf_value_code(values, quotient, LF_NEAREST_EVEN, 0);
    else
        ((float *)all.narrow)[i] = quotient < -all.largest ? -all.largest : quotient;
}

/* Memory is kept busy meanwhile, with what a later batch will read. */
LF_INLINE void convert_by(task what, lf_type type, lf_type values, bool shared, operands all) {
    enum { RUN = 1 << LF_LEAST_SHIFT };
    size_t count = (size_t)all.batch.lines * (size_t)all.batch.width;
    size_t width = shared && all.scales.in_line ? (size_t)all.batch.width : count;
    const float *scales = all.scales.first;
    for (size_t line = 0; line < count; line += width, scales += all.scales.in_line)
        for (size_t column = 0; column < width; column += RUN) {
            size_t first = line + column;
            float scale = shared ? scales[column >> all.scales.shift] : 0;
            prefetch(what == DECODE ? (char *)all.narrow + first
                                    : all.batch.items + first * lf_item_size(type),
                     all.batch.ahead);
            IN_SIXTEENS
            for (size_t i = 0; i < RUN; i++)
                convert_item(what, type, values, all, first + i,
                             shared ? scale : scales[column + i]);
        }
}

LF_INLINE void convert_as(task what, lf_type type, lf_type values, operands all) {
    if (all.scales.shift)
        convert_by(what, type, values, true, all);
    else
        convert_by(what, type, values, false, all);
}

LF_INLINE void convert_to(task what, lf_type values, operands all) {
    if (all.batch.type == LF_F32)
        convert_as(what, LF_F32, values, all);
    else if (all.batch.type == LF_F16)
        convert_as(what, LF_F16, values, all);
    else
        convert_as(what, LF_BF16, values, all);
}

LF_INLINE void convert(task what, lf_type values, operands all) {
    switch (lf_unpadded(values)) {
    case LF_E4M3FN: return convert_to(what, LF_E4M3FN, all);
    case LF_E5M2: return convert_to(what, LF_E5M2, all);
    case LF_E4M3FNUZ: return convert_to(what, LF_E4M3FNUZ, all);
    case LF_E5M2FNUZ: return convert_to(what, LF_E5M2FNUZ, all);
    case LF_E2M3: return convert_to(what, LF_E2M3, all);
    case LF_E3M2: return convert_to(what, LF_E3M2, all);
    case LF_E2M1: return convert_to(what, LF_E2M1, all);
    case LF_I8: return convert_to(what, LF_I8, all);
    default: return convert_to(what, LF_I4, all);
    }
}

static void encode(const lf_batch *batch, lf_item_scales scales, lf_type values, uint8_t *codes) {
    convert(ENCODE, values, (operands){*batch, scales, codes});
}

static void divide(const lf_batch *batch, lf_item_scales scales, float largest, float *quotients) {
    convert_to(DIVIDE, LF_F32, (operands){*batch, scales, quotients, largest});
}

static void decode(const lf_batch *batch, lf_item_scales scales, lf_type values,
                   const uint8_t *codes) {
    convert(DECODE, values, (operands){*batch, scales, (uint8_t *)codes});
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
    peaks_along, peaks_across, encode_scales, decode_scales, spread_along, spread_across,
    encode,      divide,       decode,        narrow,        widen};
