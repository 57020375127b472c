/* From groups of quotients to the codes of values. Device code.
 *
 * lf_value_code is the definition. The quick way gives the same bits for any finite quotient, with
 * the type as numbers (lf_coder), and does the signs of four codes at once. */
#pragma once

#include "ops/quantize/gpu/carried.h"
#include "ops/quantize/gpu/scales.h"
#include "ops/quantize/gpu/wide.h"

enum { PIECE_GROUPS = LF_PIECE / LF_GROUP };

/* A group's codes, with a byte each. */
typedef struct codes {
    uint32_t words[2];
} codes;

/* The row-major indices of a group's items. */
typedef struct indices {
    uint64_t first, step;
} indices;

LF_DEVICE indices indices_at(const lf_quantize_plan *plan, int64_t offset) {
    return (indices){plan->first_index + (uint64_t)offset, (uint64_t)plan->along.strides[LF_INDEX]};
}

LF_DEVICE uint32_t random_word(const lf_quantize_plan *plan, indices at, int32_t i) {
    uint64_t index = at.first + (uint64_t)i * at.step;
    return lf_random_at(plan->key, (uint32_t)index, (uint32_t)(index >> 32));
}

#if LF_NATIVE_FP8
LF_DEVICE void encode_natively(lf_type type, bool lowered, const lf_coder *coder, int groups,
                               const float *quotients, codes *result) {
    LF_KEEP_BRANCH(type);
    LF_UNROLL
    for (int i = 0; i < 2 * groups; i++)
        result[i / 2].words[i % 2] =
            carried_word(type, lf_carrier(type), lowered, coder, quotients + 4 * i);
}
#endif

/* The last place of each sum is 1. */
LF_DEVICE void encode_integers(const lf_coder *coder, int groups, const float *quotients,
                               codes *result) {
    LF_KEEP_BRANCH(LF_I8);
    LF_UNROLL
    for (int i = 0; i < 2 * groups; i++) {
        uint32_t sums[4];
        LF_UNROLL
        for (int j = 0; j < 4; j++)
            sums[j] = lf_f32_bits(lf_f32_within(quotients[4 * i + j], coder->high) + 0x1.8p23F);
        result[i / 2].words[i % 2] =
            PICK_BYTES(PICK_BYTES(sums[0], sums[1], 0, 4, 0, 4),
                       PICK_BYTES(sums[2], sums[3], 0, 4, 0, 4), 0, 1, 4, 5) &
            coder->flip * 0x01010101;
    }
}

/* The codes of magnitudes, and apart from them the signs. An integer's range is symmetric here, so
 * it passes as a float. The indices must stay_low. */
LF_DEVICE void encode_magnitudes(lf_manner manner, const lf_quantize_job *job, int groups,
                                 const float *quotients, indices at, codes *result,
                                 uint32_t *signs) {
    LF_KEEP_BRANCH(manner);
    LF_UNROLL
    for (int i = 0; i < 2 * groups; i++) {
        uint32_t random[4] = {};
        LF_UNROLL
        for (uint32_t j = 0; j < 4 && manner == LF_AT_RANDOM; j++)
            random[j] = lf_random_at(job->plan.key,
                                     (uint32_t)at.first + (4 * (uint32_t)i + j) * (uint32_t)at.step,
                                     (uint32_t)(at.first >> 32));
        signs[i] = signs_of(quotients + 4 * i);
        result[i / 2].words[i % 2] =
            unsigned_bytes(&job->coder, false, manner, quotients + 4 * i, random);
    }
}

LF_DEVICE void give_signs(const lf_quantize_job *job, int groups, const uint32_t *signs,
                          codes *result) {
    const lf_coder *coder = &job->coder;
    if (coder->never_signless || coder->signless) { /* what saturates is no NaN */
        uint32_t shift = 8 - lf_code_bits(job->plan.value_type), bits = 0x80808080U >> shift;
        LF_KEEP_BRANCH(0);
        LF_UNROLL
        for (int i = 0; i < 2 * groups; i++)
            result[i / 2].words[i % 2] |= signs[i] >> shift & bits;
        return;
    }
    uint32_t carries = lf_type_is_integer(job->plan.value_type);
    LF_KEEP_BRANCH(1);
    LF_UNROLL
    for (int i = 0; i < 2 * groups; i++) {
        uint32_t *word = &result[i / 2].words[i % 2];
        uint32_t negative = (signs[i] & (*word + 0x7F7F7F7F) & 0x80808080U) >> 7;
        *word = (*word ^ negative * coder->flip) + negative * carries;
    }
}

/* Encodes a constant number of groups, and branches once for them all. If `lowered`, the quotients
 * come times lf_lowering, wherever the hardware has conversions to fp8 and they round to nearest.
 */
LF_DEVICE void encode_groups_as([[maybe_unused]] bool lowered, const lf_quantize_job *job,
                                lf_manner manner, int groups, const float *quotients, indices at,
                                codes *result) {
    lf_type type = lf_unpadded(job->plan.value_type);
    uint32_t signs[2 * PIECE_GROUPS];
    if (manner == LF_TO_NEAREST) {
        if (lf_type_is_integer(type))
            return encode_integers(&job->coder, groups, quotients, result);
#if LF_NATIVE_FP8
        if (type == LF_E2M1)
            return encode_natively(LF_E2M1, lowered, &job->coder, groups, quotients, result);
        if (type == LF_E4M3FN)
            return encode_natively(LF_E4M3FN, lowered, &job->coder, groups, quotients, result);
        if (type == LF_E5M2)
            return encode_natively(LF_E5M2, lowered, &job->coder, groups, quotients, result);
        if (type == LF_E2M3)
            return encode_natively(LF_E2M3, lowered, &job->coder, groups, quotients, result);
        if (type == LF_E3M2)
            return encode_natively(LF_E3M2, lowered, &job->coder, groups, quotients, result);
#endif
        encode_magnitudes(LF_TO_NEAREST, job, groups, quotients, at, result, signs);
    } else if (manner == LF_AT_RANDOM) {
        encode_magnitudes(LF_AT_RANDOM, job, groups, quotients, at, result, signs);
    } else {
        encode_magnitudes(LF_DIRECTED, job, groups, quotients, at, result, signs);
    }
    give_signs(job, groups, signs, result);
}

LF_DEVICE void encode_groups(const lf_quantize_job *job, lf_manner manner, int groups,
                             const float *quotients, indices at, codes *result) {
    encode_groups_as(false, job, manner, groups, quotients, at, result);
}

/* Whether the indices of `count` items have the same upper half. */
LF_DEVICE bool stay_low(indices at, int32_t count) {
    return (uint32_t)at.first + (uint64_t)(count - 1) * at.step <= UINT32_MAX;
}

/* Returns false if a quotient is not finite, or the quick way fails for a rarer reason. */
LF_DEVICE bool encode_quickly(const lf_quantize_job *job, const float *items,
                              const float *quotients, indices at, codes *result) {
    lf_manner manner = lf_manner_of(job->plan.rounding);
    bool trusted = seem_finite(quotients, LF_GROUP);
    if (manner == LF_AT_RANDOM)
        trusted &= stay_low(at, LF_GROUP);
    LF_UNROLL
    for (int i = 0; i < LF_GROUP && manner == LF_DIRECTED; i++)
        trusted &= items[i] == 0 || lf_f32_magnitude(quotients[i]) > 0x1p-60F;
    encode_groups(job, manner, 1, quotients, at, result);
    return trusted;
}

/* Which scales a group's items have: the first's, and a bit for each that starts a block. */
typedef struct sharing {
    const lf_scale *scale;
    uint32_t starts;
} sharing;

LF_DEVICE codes encode_slowly(const lf_quantize_plan *plan, lf_rounding rounding,
                              spaced_items items, range wanted, sharing shared, indices at) {
    uint64_t all = 0;
    LF_ROLLED
    for (int32_t i = LF_MAXIMUM(wanted.from, 0); i < LF_MINIMUM(wanted.to, LF_GROUP); i++) {
        shared.scale += shared.starts >> i & 1;
        float quotient = spaced_item(plan->wide_type, items, i) / shared.scale->value;
        uint64_t code =
            lf_value_code(plan->value_type, quotient, rounding, random_word(plan, at, i));
        all |= code << 8 * i;
    }
    return (codes){{(uint32_t)all, (uint32_t)(all >> 32)}};
}

/* A power of two's reciprocal is exact, and needs no correction. */
LF_DEVICE void divide_all(const lf_quantize_plan *plan, const float *items, lf_scale scale,
                          float *quotients) {
    if (plan->scaling.type == LF_E8M0) {
        LF_UNROLL
        for (int i = 0; i < LF_GROUP; i++)
            quotients[i] = items[i] * scale.reciprocal;
        return;
    }
    LF_KEEP_BRANCH(0);
    LF_UNROLL
    for (int i = 0; i < LF_GROUP; i++)
        quotients[i] = quotient(items[i], scale);
}
