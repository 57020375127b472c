/* What the kernels along memory do with a piece: 32 neighbours in one thread's registers. Every
 * step branches once for the whole piece. Device code. */
#pragma once

#include "ops/quantize/gpu/along/arguments.h"
#include "ops/quantize/gpu/values.h"

#include <lanefold/kernel/extrema.h>

/* The offset of a sheet's row, by the scales' strides. */
LF_DEVICE int64_t nested_row(const lf_quantize_job *job, const lf_sheet_axes *nest, int64_t row) {
    int64_t offset = 0;
    LF_ROLLED
    for (int32_t i = 0; i < nest->count; i++) {
        uint32_t rest = lf_divide((uint32_t)row, &nest->axes[i].length);
        offset += ((uint32_t)row - rest * nest->axes[i].length.value) * nest->axes[i].stride;
        row = rest;
    }
    return offset + row * job->sheet.strides[LF_SCALES];
}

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
    if (by_power) /* or the products of both ways are made first, and all need registers */
        LF_FORGET(scale.reciprocal);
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
    return scale_as(type, code, tensor_scale, fears_underflow(type, plan) ? 0x1p40F : 0x1p100F);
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

/* Packs a piece's codes into as many words as a code has `bits`, which is a constant. */
LF_DEVICE void pack_piece(uint32_t bits, const codes *groups, uint32_t *words) {
    LF_KEEP_BRANCH(bits);
    LF_UNROLL
    for (int i = 0; i < PIECE_GROUPS; i++) {
        if (bits == 8) {
            words[2 * i] = groups[i].words[0], words[2 * i + 1] = groups[i].words[1];
        } else if (bits == 4) {
            words[i] = nibbles(groups[i]);
        } else if (i % 2 == 0) {
            uint32_t a = sixes(groups[i].words[0]), b = sixes(groups[i].words[1]);
            uint32_t c = sixes(groups[i + 1].words[0]), d = sixes(groups[i + 1].words[1]);
            words[i / 2 * 3] = PICK_BYTES(a, b, 0, 1, 2, 4);
            words[i / 2 * 3 + 1] = PICK_BYTES(b, c, 1, 2, 4, 5);
            words[i / 2 * 3 + 2] = PICK_BYTES(c, d, 2, 4, 5, 6);
        }
    }
}

/* What the address of a packed piece must be a multiple of. */
LF_DEVICE uint32_t piece_alignment(uint32_t bits) { return bits == 6 ? CHUNK / 2 : CHUNK; }

LF_DEVICE void store_packed(uint32_t bits, char *first, const uint32_t *words) {
    typedef uint32_t two_words __attribute__((vector_size(8)));
    LF_UNROLL
    for (uint32_t i = 0; i < bits; i += piece_alignment(bits) / 4)
        if (bits == 6)
            ((two_words *)first)[i / 2] = (two_words){words[i], words[i + 1]};
        else
            ((chunk *)first)[i / 4] = (chunk){words[i], words[i + 1], words[i + 2], words[i + 3]};
}

LF_DEVICE void store_piece_as(uint32_t bits, char *first, const codes *groups) {
    uint32_t words[2 * PIECE_GROUPS];
    pack_piece(bits, groups, words);
    store_packed(bits, first, words);
}

LF_DEVICE void store_piece(char *first, uint32_t bits, const codes *groups) {
    if (bits == 8)
        store_piece_as(8, first, groups);
    else if (bits == 4)
        store_piece_as(4, first, groups);
    else
        store_piece_as(6, first, groups);
}
