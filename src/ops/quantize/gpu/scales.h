/* Reading, finding and writing scales. Device code. */
#pragma once

#include "ops/quantize/gpu/walk.h"

#include <lanefold/kernel/vendor/magnitudes.h>

LF_DEVICE float tensor_scale_of(const lf_quantize_plan *plan) {
    return plan->tensor_scale ? *plan->tensor_scale : 1;
}

LF_DEVICE uint32_t load_scale_at(lf_type type, const char *scales, int64_t offset) {
    return type == LF_F32 ? ((const uint32_t *)scales)[offset] : ((const uint8_t *)scales)[offset];
}

LF_DEVICE void store_scale_at(lf_type type, char *scales, int64_t offset, uint32_t code) {
    if (type == LF_F32)
        ((uint32_t *)scales)[offset] = code;
    else
        ((uint8_t *)scales)[offset] = (uint8_t)code;
}

LF_DEVICE uint32_t load_scale(const lf_quantize_plan *plan, int64_t row, int64_t block) {
    return load_scale_at(plan->scaling.type, plan->scales, lf_scale_offset(plan, row, block));
}

LF_DEVICE void store_scale(const lf_quantize_plan *plan, int64_t row, int64_t block,
                           uint32_t code) {
    store_scale_at(plan->scaling.type, plan->scales, lf_scale_offset(plan, row, block), code);
}

/* Within these limits, the remainder in `quotient` is exact wherever a code could depend on it. */
LF_DEVICE lf_scale scale_as(lf_type type, uint32_t code, float tensor_scale, float most) {
    float value = lf_scale_value(type, code, tensor_scale);
    if (type == LF_E8M0)
        return (lf_scale){value, lf_f32_from_bits(code < 254 ? (254 - code) << 23 : LF_F32_NAN)};
    bool moderate = value >= 0x1p-56F && value <= most;
    return (lf_scale){value,
                      moderate ? lf_f32_moderate_reciprocal(value) : lf_f32_from_bits(LF_F32_NAN)};
}

LF_DEVICE lf_scale scale_for(const lf_quantize_plan *plan, uint32_t code, float tensor_scale) {
    return scale_as(plan->scaling.type, code, tensor_scale, 0x1p120F);
}

/* The correctly rounded item / scale, by Markstein's correction of a product; or else NaN, which an
 * infinite item or quotient gives too. The signs are so placed that -0 stays -0. */
LF_DEVICE float quotient(float item, lf_scale scale) {
    float guess = item * scale.reciprocal, excess = __builtin_fmaf(guess, scale.value, -item);
    return __builtin_fmaf(-excess, scale.reciprocal, guess);
}

/* Thread t is in team t % teams, and gets the greatest of its team's peaks. The whole block calls
 * this, with a barrier between any two calls. */
LF_DEVICE uint32_t team_peak(uint32_t peak, uint32_t teams, uint32_t *shared) {
    if (teams == LF_BLOCK)
        return peak;
    LF_ROLLED
    for (uint32_t distance = teams; distance < LF_WARP; distance *= 2)
        peak = lf_greater(peak, lf_shuffle_xor_word(peak, distance, LF_WARP));
    shared[lf_thread_index()] = peak;
    lf_block_barrier();
    uint32_t step = lf_greater(teams, LF_WARP);
    LF_ROLLED
    for (uint32_t other = step; other < LF_BLOCK; other += step)
        peak = lf_greater(peak, shared[lf_thread_index() ^ other]);
    return peak;
}

/* The same for teams of 2^level neighbours. `shared` has a word for each warp. */
LF_DEVICE uint32_t neighbours_peak(uint32_t peak, uint32_t level, uint32_t *shared) {
    uint32_t size = 1U << level, warp = lf_thread_index() / LF_WARP;
    LF_UNROLL
    for (uint32_t distance = 1; distance < LF_WARP; distance *= 2) {
        if (distance >= size)
            return peak;
        peak = lf_greater(peak, lf_shuffle_xor_word(peak, distance, LF_WARP));
    }
    if (size == LF_WARP)
        return peak;
    if (lf_thread_index() % LF_WARP == 0)
        shared[warp] = peak;
    lf_block_barrier();
    peak = shared[warp ^ (lf_thread_index() & (size / LF_WARP - 1))];
    LF_UNROLL
    for (uint32_t distance = 1; distance < LF_WARPS; distance *= 2)
        peak = lf_greater(peak, lf_shuffle_xor_word(peak, distance, LF_WARP));
    return peak;
}

/* The grid's threads write the padding of tiled scales: after each row, and after the last. */
LF_DEVICE void pad_scales(const lf_quantize_plan *plan) {
    int64_t columns = plan->padded_columns, rows = plan->row_count;
    int64_t beside = columns > plan->blocks ? rows : 0;
    int64_t below = rows % LF_TILE_ROWS ? columns / LF_TILE_COLUMNS * LF_TILE_ROWS : 0;
    LF_ROLLED
    for (int64_t i = (int64_t)lf_block_index() * LF_BLOCK + lf_thread_index(); i < below + beside;
         i += (int64_t)lf_block_count(0) * LF_BLOCK) {
        int64_t row = i < below ? (rows & -LF_TILE_ROWS) + (i & 127) : i - below;
        int64_t column = i < below ? (i >> 7) * LF_TILE_COLUMNS : columns - LF_TILE_COLUMNS;
        int64_t used = row < rows ? plan->blocks - column : 0;
        char *four = plan->scales + lf_tiled_row(row, columns) + lf_tiled_column(column);
        LF_UNROLL
        for (int j = 0; j < LF_TILE_COLUMNS; j++)
            if (j >= used)
                four[j] = 0;
    }
}
