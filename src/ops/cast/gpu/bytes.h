/* Four floats to four codes of 8 bits or fewer, a byte each. Device code.
 *
 * lf_convert_f32 is the definition. A GPU has twice the float arithmetic that it has logic, so here
 * floats do the rounding, and the logic works on all four bytes at once. */
#pragma once

#include "ops/cast/coder.h"
#include "ops/common/gpu/pick.h"

LF_DEVICE uint32_t top_bytes_of(const uint32_t *words) {
    return PICK_BYTES(PICK_BYTES(words[0], words[1], 3, 7, 3, 7),
                      PICK_BYTES(words[2], words[3], 3, 7, 3, 7), 0, 1, 4, 5);
}

/* `integer` is the kind of the coder's type, as a constant. Only an integer's range is lopsided. */
LF_DEVICE float clamped_magnitude(const lf_coder *coder, bool integer, float value) {
    if (!integer)
        return lf_f32_at_most(lf_f32_magnitude(value), coder->high);
    return lf_f32_magnitude(lf_f32_at_most(-lf_f32_at_most(value, coder->high), -coder->low));
}

/* Taking a magnitude from a multiple of itself whose last place is the type's rounds it
 * (Veltkamp). */
LF_DEVICE float nearest_magnitude(const lf_coder *coder, bool integer, float magnitude) {
    float normal = lf_f32_from_bits(lf_greater(lf_f32_bits(magnitude), lf_f32_bits(coder->floor)));
    normal = integer ? coder->floor : normal;
    return __builtin_fmaf(normal, coder->lift, __builtin_fmaf(-normal, coder->lift, magnitude));
}

/* Scaled so that the type's subnormals are those of f32, a value has its code in its upper half. */
LF_DEVICE uint32_t codes_of_magnitudes(const lf_coder *coder, const float *rounded) {
    uint32_t bits[4], spare = 7 - coder->fraction_bits;
    LF_UNROLL
    for (int i = 0; i < 4; i++)
        bits[i] = lf_f32_bits(rounded[i] * coder->drop);
    return (PICK_BYTES(bits[0], bits[2], 2, 3, 6, 7) >> spare) +
           (PICK_BYTES(bits[1], bits[3], 2, 3, 6, 7) << (8 - spare));
}

/* A directed rounding is the nearest code, or the one beside it. The top bits of `under` and `over`
 * say where the nearest magnitude lies. */
LF_DEVICE uint32_t stepped(const lf_coder *coder, uint32_t codes, uint32_t signs, uint32_t under,
                           uint32_t over) {
    uint32_t away = (signs & coder->away_if_negative) | (~signs & coder->away);
    return codes + ((under & away) >> 7) - ((over & ~away & 0x80808080U) >> 7);
}

/* Counted in 2^-24 of its last place, a magnitude fits a word, whose top byte becomes the code. For
 * a directed rounding, what is too small to count is still not 0. */
LF_DEVICE uint32_t counted(const lf_coder *coder, bool integer, lf_manner manner, float magnitude) {
    float unit = lf_f32_from_bits(((278 + coder->fraction_bits) << 23) - coder->least_normal);
    float units = magnitude * (integer ? 0x1p24F : unit);
    uint32_t bits = lf_f32_bits(magnitude), normal = bits * coder->spread + coder->unbias;
    return integer || bits < coder->least_normal
               ? (uint32_t)(manner == LF_DIRECTED ? __builtin_ceilf(units) : units)
               : normal;
}

LF_DEVICE uint32_t with_signs(const lf_coder *coder, bool integer, uint32_t codes, uint32_t signs) {
    uint32_t takes_sign = ((codes ^ (integer ? 0 : coder->signless)) + 0x7F7F7F7F);
    if (!integer)
        return codes |
               ((signs & (takes_sign | coder->never_signless) & 0x80808080U) >> 7) * coder->flip;
    uint32_t negative = (signs & takes_sign & coder->signs) >> 7;
    return (codes ^ negative * coder->flip) + negative;
}

/* The top bit of each byte is the sign of a value. */
LF_DEVICE uint32_t signs_of(const float *values) {
    return top_bytes_of((uint32_t[]){lf_f32_bits(values[0]), lf_f32_bits(values[1]),
                                     lf_f32_bits(values[2]), lf_f32_bits(values[3])});
}

/* encode_bytes, before the codes get their signs. */
LF_DEVICE uint32_t unsigned_bytes(const lf_coder *coder, bool integer, lf_manner manner,
                                  const float *values, const uint32_t *random) {
    float rounded[4];
    uint32_t pushed[4];
    LF_UNROLL
    for (int i = 0; i < 4; i++) {
        float magnitude = clamped_magnitude(coder, integer, values[i]);
        if (manner == LF_TO_NEAREST) {
            rounded[i] = nearest_magnitude(coder, integer, magnitude);
            continue;
        }
        pushed[i] = counted(coder, integer, manner, magnitude);
        if (manner == LF_AT_RANDOM) {
            pushed[i] += random[i] >> 8;
            continue;
        }
        uint32_t negative = lf_f32_bits(values[i]) >> 31;
        LF_FORGET(negative); /* or the product becomes logic */
        pushed[i] += negative * coder->push_of_sign + coder->push;
    }
    return manner == LF_TO_NEAREST ? codes_of_magnitudes(coder, rounded) : top_bytes_of(pushed);
}

/* Right for finite values. `manner` is a constant, and `random` is read only if it calls for it. */
LF_DEVICE uint32_t encode_bytes(const lf_coder *coder, bool integer, lf_manner manner,
                                const float *values, const uint32_t *random) {
    return with_signs(coder, integer, unsigned_bytes(coder, integer, manner, values, random),
                      signs_of(values));
}

/* Rarely false of finite values too. */
LF_DEVICE bool seem_finite(const float *values, int count) {
    float sum = values[0];
    LF_UNROLL
    for (int i = 1; i < count; i++)
        sum += values[i];
    return lf_f32_magnitude(sum) < __builtin_inff();
}

/* Puts right the codes of those four values that are not finite. */
LF_DEVICE uint32_t mend_bytes(const lf_coder *coder, const float *values, uint32_t codes) {
    LF_UNROLL
    for (int i = 0; i < 4; i++) {
        float value = values[i];
        uint32_t code = value > 0   ? coder->plus_infinity
                        : value < 0 ? coder->minus_infinity
                                    : coder->nan;
        if (!(lf_f32_magnitude(value) < __builtin_inff()))
            codes = (codes & ~(0xFFU << 8 * i)) | code << 8 * i;
    }
    return codes;
}
