/* fp8 items become f16, which holds all their values, and are reduced as that. The rows and columns
 * kernels widen what they load. A branch in each of the other kernels' many loops would cost too
 * much code and too many registers, so those widen their stage where it lies, from the top down:
 *
 *     staged     |abcdefgh|........|
 *     round 0    |abcd....|eeffgghh|
 *     round 1    |aabbccdd|eeffgghh|
 */
#pragma once

#include "ops/common/gpu/items.h"
#include "ops/reduce/gpu/arguments.h"

#include <lanefold/kernel/vendor/convert.h>

/* The word's low or high two bytes, as the upper bytes of two halves. */
LF_DEVICE uint32_t spread_bytes(uint32_t word, bool high) {
    typedef uint8_t bytes __attribute__((vector_size(4)));
    bytes given = (bytes)word, zeros = {};
    return (uint32_t)(high ? __builtin_shufflevector(given, zeros, 4, 2, 4, 3)
                           : __builtin_shufflevector(given, zeros, 4, 0, 4, 1));
}

/* Two codes of a word, in any format without infinities. Placed in an f32, a magnitude is too small
 * by a power of two, whether or not it is subnormal; the product leaves the bits of an f16 there.
 */
LF_DEVICE uint32_t widen_by_product(lf_widening format, uint32_t word, bool high) {
    enum : uint32_t { EACH = 0x01010101, SIGNS = 0x80 * EACH, F16_PLACE = 13 };
    uint32_t tested = (word ^ format.nan_flips) | format.nan_ignores;
    uint32_t nans = ((tested & ~SIGNS) + EACH) & tested & SIGNS;
    uint32_t pair = spread_bytes((word & SIGNS) | (nans - (nans >> 7)), high);
    LF_UNROLL
    for (int i = 0; i < 2; i++) {
        float placed = lf_f32_from_bits((word >> 8 * (2 * high + i) & 0x7F) << format.place);
        uint32_t bits = lf_f32_bits(placed * format.rebias);
        pair |= i ? bits << (16 - F16_PLACE) : bits >> F16_PLACE;
    }
    return pair;
}

/* Turns each word of four codes into two pairs of f16. */
LF_DEVICE void widen_words(lf_widening format, int count, const uint32_t *words, uint32_t *pairs) {
    if (format.type == LF_E5M2) {
        LF_UNROLL
        for (int i = 0; i < 2 * count; i++)
            pairs[i] = spread_bytes(words[i / 2], i % 2);
        return;
    }
#if LF_NATIVE_FP8
    if (format.type == LF_E4M3FN) {
        LF_UNROLL
        for (int i = 0; i < 2 * count; i++)
            pairs[i] = lf_native_widen_e4m3fn((uint16_t)(words[i / 2] >> i % 2 * 16));
        return;
    }
#endif
    LF_KEEP_BRANCH(0);
    LF_UNROLL
    for (int i = 0; i < 2 * count; i++)
        pairs[i] = widen_by_product(format, words[i / 2], i % 2);
}

/* A thread's slots, from words of four. */
LF_DEVICE void widen_slots(lf_widening format, const uint32_t *words, lane *items) {
    uint32_t pairs[LF_MOST_SLOTS / 2];
    widen_words(format, LF_MOST_SLOTS / 4, words, pairs);
    LF_UNROLL
    for (int slot = 0; slot < LF_MOST_SLOTS; slot++)
        items[slot] = lane_decode(LF_F16, pairs[slot / 2] >> slot % 2 * 16 & 0xFFFF);
}

LF_DEVICE bool widens(const lf_reduce_ends *ends) { return LANE_IS_FLOAT && ends->widening.type; }

/* Of the items in global memory. */
LF_DEVICE uint32_t input_size(const lf_reduce_ends *ends) {
    return widens(ends) ? 1 : lf_item_size(ends->rule.reading.type);
}

/* The whole block widens a stage that has arrived, of whole chunks from `start` on. Returns where
 * the item at `origin` has gone. */
LF_DEVICE int32_t widen_stage(lf_widening format, int32_t start, int32_t bytes, int32_t origin) {
    enum { EACH = LF_CHUNK / 2, ROUND = EACH * LF_BLOCK };
    LF_ROLLED
    for (int32_t end = bytes; end > 0; end -= ROUND) {
        int32_t at = end - ROUND + (int32_t)lf_thread_index() * EACH;
        alignas(LF_CHUNK) uint32_t words[2], pairs[4];
        *(uint64_t *)words = *(const uint64_t *)shared_at(start + LF_MAXIMUM(at, 0));
        widen_words(format, 2, words, pairs);
        lf_block_barrier();
        if (at >= 0)
            *(chunk *)shared_at(start + 2 * at) = *(const chunk *)pairs;
    }
    lf_block_barrier();
    return 2 * origin - start;
}
