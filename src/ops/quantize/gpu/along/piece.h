/* What the kernels along memory do with a piece: 32 neighbours in one thread's registers. Every
 * step branches once for the whole piece. Device code. */
#pragma once

#include "ops/quantize/gpu/along/arguments.h"
#include "ops/quantize/gpu/values.h"

#include <lanefold/kernel/extrema.h>

enum { PREFETCH_BYTES = 64 };

/* A quick way to a peak, which fails if it meets an item that is not finite. Both 16-bit types pass
 * as f16, so it also fails on the few largest binades of bf16. */
LF_DEVICE uint32_t greatest_with(uint32_t size, uint32_t greatest, chunk items) {
    LF_UNROLL
    for (int i = 0; i < 4; i++)
        greatest = size == 2
                       ? lf_pair_greater_magnitudes(greatest, items[i])
                       : lf_f32_bits(lf_larger_f32(lf_f32_from_bits(greatest),
                                                   lf_f32_magnitude(lf_f32_from_bits(items[i]))));
    return greatest;
}

/* Gives the peak; or, if that failed, the bits of infinity or more. */
LF_DEVICE uint32_t peak_from_greatest(lf_type type, uint32_t size, uint32_t greatest) {
    if (size == 4)
        return greatest;
    uint32_t code = lf_pair_greater_magnitudes(greatest, lf_pair_swap(greatest)) & 0x7FFF;
    uint32_t peak = type == LF_F16 ? lf_f32_bits(lf_f16_to_f32((uint16_t)code)) : code << 16;
    return code < lf_infinity_code(LF_F16) ? peak : LF_F32_NAN;
}

LF_DEVICE void unpack_piece(lf_type type, const chunk *chunks, float *items) {
    LF_KEEP_BRANCH(type);
    LF_UNROLL
    for (uint32_t i = 0; i < PIECE_GROUPS; i++)
        unpack_chunks(type, chunks + i * lf_item_size(type) / 2, items + i * LF_GROUP);
}

/* A power of two's reciprocal is exact, and needs no correction. */
LF_DEVICE void divide_items(bool by_power, int count, lf_scale scale, float *items) {
    LF_UNROLL
    for (int i = 0; i < count; i++)
        items[i] = by_power ? items[i] * scale.reciprocal : quotient(items[i], scale);
}

LF_DEVICE lf_scale tensor_divisor(float tensor_scale) {
    return scale_as(LF_F32, lf_f32_bits(tensor_scale), 1, 0x1p100F);
}

/* lf_scale_code, for a constant type. NVFP4's divisions take the quick way where they can. */
LF_DEVICE uint32_t scale_code_as(lf_type type, const lf_quantize_plan *plan, uint32_t peak,
                                 lf_scale tensor_scale) {
    lf_scaling scaling = plan->scaling;
    scaling.type = type;
    float wanted =
        quotient(quotient(lf_f32_from_bits(peak), (lf_scale){6, 1.0F / 6}), tensor_scale);
    if (type == LF_E4M3FN && __builtin_expect(wanted == wanted, true))
        return lf_block_scale_code(wanted);
    return lf_scale_code(scaling, peak, tensor_scale.value);
}

/* Rounding up or down tells the least quotient from 0, and the quick division does not. So under
 * those it takes neither large scales nor tiny items. */
LF_DEVICE bool fears_underflow(lf_type scales, const lf_quantize_plan *plan) {
    return scales != LF_E8M0 && (plan->rounding == LF_UP || plan->rounding == LF_DOWN);
}

LF_DEVICE lf_scale guarded_scale(lf_type type, const lf_quantize_plan *plan, uint32_t code,
                                 float tensor_scale) {
    return scale_as(type, code, tensor_scale, fears_underflow(type, plan) ? 0x1p40F : 0x1p120F);
}

LF_DEVICE bool has_tiny(const float *items) {
    uint32_t least = UINT32_MAX; /* of the magnitudes but 0, doubled */
    LF_KEEP_BRANCH(0);
    LF_UNROLL
    for (int i = 0; i < LF_PIECE; i++)
        least = lf_lesser(least, 2 * lf_f32_bits(items[i]) - 2);
    return least < 2 * lf_f32_bits(0x1p-100F);
}

/* Four codes of 6 bits, in the low three bytes. */
LF_DEVICE uint32_t sixes(uint32_t bytes) {
    uint32_t pairs = lf_bits_merged(0x003F003F, bytes, bytes >> 2);
    return lf_bits_merged(0xFFF, pairs, pairs >> 4);
}

/* `first` is aligned to 16 bytes, or to 8 for values of 6 bits. */
LF_DEVICE void store_piece(char *first, uint32_t bits, const codes *groups) {
    uint32_t words[2 * PIECE_GROUPS];
    LF_UNROLL
    for (int i = 0; i < 2 * PIECE_GROUPS; i++)
        words[i] = groups[i / 2].words[i % 2];
    if (bits == 8) {
        ((chunk *)first)[0] = (chunk){words[0], words[1], words[2], words[3]};
        ((chunk *)first)[1] = (chunk){words[4], words[5], words[6], words[7]};
    } else if (bits == 4) {
        LF_KEEP_BRANCH(4);
        *(chunk *)first =
            (chunk){nibbles(groups[0]), nibbles(groups[1]), nibbles(groups[2]), nibbles(groups[3])};
    } else {
        typedef uint32_t two_words __attribute__((vector_size(8)));
        uint32_t packed[6];
        LF_KEEP_BRANCH(6);
        LF_UNROLL
        for (int i = 0; i < 2; i++) {
            const uint32_t *four = words + 4 * i;
            packed[3 * i] = PICK_BYTES(sixes(four[0]), sixes(four[1]), 0, 1, 2, 4);
            packed[3 * i + 1] = PICK_BYTES(sixes(four[1]), sixes(four[2]), 1, 2, 4, 5);
            packed[3 * i + 2] = PICK_BYTES(sixes(four[2]), sixes(four[3]), 2, 4, 5, 6);
        }
        LF_UNROLL
        for (int i = 0; i < 3; i++)
            ((two_words *)first)[i] = (two_words){packed[2 * i], packed[2 * i + 1]};
    }
}
