/* Items of any width in memory, for host and device code. */
#pragma once

#include "core/type.h"

/* The packed item that starts at a bit, which may be negative. Reads only bytes that it lies in. */
LF_INLINE uint32_t lf_load_bits_at(const char *data, uint32_t bits, int64_t bit) {
    const uint8_t *byte = (const uint8_t *)data + (bit >> 3);
    uint32_t shift = (uint32_t)(bit & 7), word = byte[0];
    if (shift + bits > 8)
        word |= (uint32_t)byte[1] << 8;
    return word >> shift & ((1U << bits) - 1);
}

/* Offsets count items. */
LF_INLINE uint32_t lf_load_packed(const char *data, uint32_t bits, int64_t offset) {
    return lf_load_bits_at(data, bits, offset * bits);
}

/* Replaces the bits of a byte that `mask` has. */
LF_INLINE void lf_store_masked(char *byte, uint32_t mask, uint32_t bits) {
    *(uint8_t *)byte = (uint8_t)((*(uint8_t *)byte & ~mask) | (bits & mask));
}

LF_INLINE void lf_store_packed(char *data, uint32_t bits, int64_t offset, uint32_t code) {
    char *byte = data + (offset * bits >> 3);
    uint32_t shift = (uint32_t)(offset * bits & 7), mask = ((1U << bits) - 1) << shift;
    lf_store_masked(byte, mask, code << shift);
    if (mask >> 8)
        lf_store_masked(byte + 1, mask >> 8, code << shift >> 8);
}

LF_INLINE uint64_t lf_load_item(const char *data, uint32_t bits, int64_t offset) {
    return bits < 8 ? lf_load_packed(data, bits, offset)
                    : lf_load_bits(data + offset * (bits / 8), bits / 8);
}

LF_INLINE void lf_store_item(char *data, uint32_t bits, int64_t offset, uint64_t code) {
    if (bits < 8)
        lf_store_packed(data, bits, offset, (uint32_t)code);
    else
        lf_store_bits(data + offset * (bits / 8), bits / 8, code);
}

/* Packs four codes of 4 or 6 bits, which have a byte each, into the low bits of a word. */
LF_INLINE uint32_t lf_squeeze(uint32_t bits, uint32_t bytes) {
    uint32_t pairs = (bytes & 0x00FF00FFU) | (bytes & 0xFF00FF00U) >> (8 - bits);
    return (pairs & 0xFFFFU) | pairs >> 16 << 2 * bits;
}

/* The opposite. Higher bits of `packed` are ignored. */
LF_INLINE uint32_t lf_spread(uint32_t bits, uint32_t packed) {
    uint32_t pair = (1U << 2 * bits) - 1, firsts = ((1U << bits) - 1) * 0x10001U;
    uint32_t pairs = (packed & pair) | (packed >> 2 * bits & pair) << 16;
    return (pairs & firsts) | (pairs >> bits & firsts) << 8;
}
