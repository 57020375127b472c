/* From a group of quotients to the codes of values. Device code.
 *
 * lf_value_code is the definition. The quick way gives the same bits for any quotient but NaN, with
 * the type as numbers (lf_coder), and does the signs of four codes at once. */
#pragma once

#include "ops/quantize/gpu/scales.h"
#include "ops/quantize/gpu/wide.h"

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

LF_DEVICE float clamped(const lf_quantize_job *job, float quotient) {
    return lf_f32_at_most(lf_f32_magnitude(quotient), job->plan.scaling.largest);
}

/* Two words' bytes, as `pick` numbers them. */
typedef uint8_t word_bytes __attribute__((vector_size(4)));
#define PICK(a, b, ...)                                                                            \
    ((uint32_t)__builtin_shufflevector((word_bytes)(a), (word_bytes)(b), __VA_ARGS__))

/* Taking a magnitude from a multiple of itself whose last place is the format's rounds it
 * (Veltkamp). Scaled so that the format's subnormals are those of f32, the result has its code in
 * its upper half. */
LF_DEVICE uint32_t nearest_magnitudes(const lf_quantize_job *job, const float *quotients) {
    const lf_coder *coder = &job->coder;
    uint32_t bits[4], spare = 7 - coder->format.fraction_bits;
    LF_UNROLL
    for (int i = 0; i < 4; i++) {
        float magnitude = clamped(job, quotients[i]);
        float normal =
            lf_f32_from_bits(lf_greater(lf_f32_bits(magnitude), lf_f32_bits(coder->floor)));
        float sum = __builtin_fmaf(-normal, coder->lift, magnitude);
        bits[i] = lf_f32_bits(__builtin_fmaf(normal, coder->lift, sum) * coder->drop);
    }
    return PICK(bits[0], bits[2], 2, 3, 6, 7) >> spare | PICK(bits[1], bits[3], 2, 3, 6, 7)
                                                             << (8 - spare);
}

LF_DEVICE uint32_t magnitudes_by(lf_rounding rounding, const lf_quantize_job *job,
                                 const float *quotients, indices at, int32_t first) {
    uint32_t word = 0;
    LF_UNROLL
    for (int32_t i = 0; i < 4; i++) {
        lf_rule rule = {rounding, true, random_word(&job->plan, at, first + i)};
        float quotient = quotients[first + i];
        word |= lf_byte_pushed(job->coder.format, clamped(job, quotient),
                               lf_f32_bits(quotient) >> 31, rule)
                << 8 * i;
    }
    return word;
}

/* The top bit of each byte is the sign of a quotient. */
LF_DEVICE uint32_t top_bytes(const float *quotients) {
    uint32_t low = PICK(lf_f32_bits(quotients[0]), lf_f32_bits(quotients[1]), 3, 7, 3, 7);
    uint32_t high = PICK(lf_f32_bits(quotients[2]), lf_f32_bits(quotients[3]), 3, 7, 3, 7);
    return PICK(low, high, 0, 1, 4, 5);
}

LF_DEVICE codes native_codes(lf_type type, const float *quotients) {
    codes result = {};
    LF_KEEP_BRANCH(type);
    LF_UNROLL
    for (int i = 0; i < LF_GROUP; i += 2)
        result.words[i / 4] |=
            lf_encode_pair(type, quotients[i], quotients[i + 1], (lf_rule){.saturate = true}, 0)
            << i % 4 * 8;
    return result;
}

LF_DEVICE bool are_numbers(const float *quotients) {
    float sum = quotients[0];
    LF_UNROLL
    for (int i = 1; i < LF_GROUP; i++)
        sum += quotients[i];
    return sum == sum;
}

LF_DEVICE codes signed_codes(const lf_coder *coder, uint32_t low, uint32_t high,
                             const float *quotients) {
    uint32_t signs[] = {top_bytes(quotients), top_bytes(quotients + 4)};
    codes result = {{low, high}};
    if (coder->signs) {
        LF_UNROLL
        for (int i = 0; i < 2; i++)
            result.words[i] |= signs[i] >> coder->sign_shift & coder->signs;
        return result;
    }
    LF_KEEP_BRANCH(0);
    LF_UNROLL
    for (int i = 0; i < 2; i++) {
        uint32_t negative = (signs[i] & (result.words[i] + 0x7F7F7F7F) & 0x80808080U) >> 7;
        result.words[i] = (result.words[i] ^ negative * coder->flip) + negative * coder->add;
    }
    return result;
}

LF_DEVICE codes encode_nearest(const lf_quantize_job *job, const float *quotients) {
    if (LF_NATIVE_FP8 && job->plan.value_type == LF_E4M3FN)
        return native_codes(LF_E4M3FN, quotients);
    if (LF_NATIVE_FP8 && job->plan.value_type == LF_E5M2)
        return native_codes(LF_E5M2, quotients);
    return signed_codes(&job->coder, nearest_magnitudes(job, quotients),
                        nearest_magnitudes(job, quotients + 4), quotients);
}

LF_DEVICE codes encode_by(lf_rounding rounding, const lf_quantize_job *job, const float *quotients,
                          indices at) {
    return signed_codes(&job->coder, magnitudes_by(rounding, job, quotients, at, 0),
                        magnitudes_by(rounding, job, quotients, at, 4), quotients);
}

/* Returns false if a quotient is NaN, or too small to trust. */
LF_DEVICE bool encode_quickly(const lf_quantize_job *job, const float *items,
                              const float *quotients, indices at, codes *result) {
    lf_rounding rounding = job->plan.rounding;
    bool trusted = are_numbers(quotients);
    if (rounding == LF_NEAREST_EVEN) {
        *result = encode_nearest(job, quotients);
    } else if (rounding == LF_STOCHASTIC) {
        *result = encode_by(LF_STOCHASTIC, job, quotients, at);
    } else {
        *result = encode_by(rounding, job, quotients, at);
        LF_UNROLL
        for (int i = 0; i < LF_GROUP; i++)
            trusted &= items[i] == 0 || lf_f32_magnitude(quotients[i]) > 0x1p-60F;
    }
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
