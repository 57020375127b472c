/* The arithmetic of scheme.h, in loops that clang vectorises. */
#include "ops/quantize/cpu/kernels/peaks.h"

#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety) interleave(disable)")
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
    INDEPENDENT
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
    INDEPENDENT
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

typedef enum task { ENCODE, DIVIDE, DECODE } task;

typedef struct operands {
    lf_batch batch;
    const float *scales;
    void *narrow; /* codes, or quotients */
    float largest;
} operands;

LF_INLINE void convert_item(task what, lf_type type, lf_type values, operands all, size_t i) {
    uint8_t *codes = all.narrow;
    if (what == DECODE) {
        lf_store_bits(all.batch.items + i * lf_item_size(type), lf_item_size(type),
                      lf_dequantized(type, values, codes[i], all.scales[i]));
        return;
    }
    float quotient = item_at(type, all.batch.items, i) / all.scales[i];
    if (what == ENCODE)
        codes[i] = (uint8_t)lf_value_code(values, quotient, LF_NEAREST_EVEN, 0);
    else
        ((float *)all.narrow)[i] = quotient < -all.largest ? -all.largest : quotient;
}

/* Memory is kept busy meanwhile, with what a later batch will read. */
LF_INLINE void convert_as(task what, lf_type type, lf_type values, operands all) {
    size_t count = in_steps(all.batch.lines * all.batch.width), size = lf_item_size(type);
    for (size_t first = 0; first < count; first += LF_STEP) {
        LF_UNROLL
        for (size_t at = 0; what != DECODE && at < LF_STEP * size; at += LF_CACHE_LINE)
            prefetch(all.batch.items + first * size + at, all.batch.ahead);
        INDEPENDENT
        for (size_t i = 0; i < LF_STEP; i++)
            convert_item(what, type, values, all, first + i);
    }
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

static void encode(const lf_batch *batch, const float *scales, lf_type values, uint8_t *codes) {
    convert(ENCODE, values, (operands){*batch, scales, codes});
}

static void divide(const lf_batch *batch, const float *scales, float largest, float *quotients) {
    convert_to(DIVIDE, LF_F32, (operands){*batch, scales, quotients, largest});
}

static void decode(const lf_batch *batch, const float *scales, lf_type values,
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

enum { SIDE = 16 };
typedef uint8_t side __attribute__((vector_size(SIDE), aligned(1)));

/* Four perfect shuffles turn a square. */
LF_INLINE void turn_square(side *square) {
    LF_UNROLL
    for (int round = 0; round < 4; round++) {
        side mixed[SIDE];
        LF_UNROLL
        for (int i = 0; i < SIDE / 2; i++) {
            side a = square[i], b = square[i + SIDE / 2];
            mixed[2 * i] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21,
                                                   6, 22, 7, 23);
            mixed[2 * i + 1] = __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28,
                                                       13, 29, 14, 30, 15, 31);
        }
        LF_UNROLL
        for (int i = 0; i < SIDE; i++)
            square[i] = mixed[i];
    }
}

/* The last lines go first, so what their stores leave past a column's end is replaced. */
static void turn(uint8_t *to, const uint8_t *from, int32_t lines, int32_t width) {
    for (int32_t line = (lines - 1) & -SIDE; line >= 0; line -= SIDE)
        for (int32_t column = 0; column < width; column += SIDE) {
            side square[SIDE];
            LF_UNROLL
            for (int32_t i = 0; i < SIDE; i++)
                square[i] =
                    *(const side *)(from + LF_MINIMUM(line + i, lines - 1) * width + column);
            turn_square(square);
            LF_UNROLL
            for (int32_t i = 0; i < SIDE; i++)
                *(side *)(to + LF_MINIMUM(column + i, width) * lines + line) = square[i];
        }
}

const lf_quantize_kernels LF_KERNEL_NAME(lf_cpu) = {
    peaks_along, peaks_across, encode_scales, decode_scales, spread_along, spread_across,
    encode,      divide,       decode,        narrow,        widen,        turn};
