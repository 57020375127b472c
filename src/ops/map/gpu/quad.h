/* Four neighbouring items in a thread's registers. Device code. */
#pragma once

#include "core/type.h"
#include "ops/map/gpu/walk.h"

/* From the lowest bits on. Packed items have a byte each. */
typedef struct quad {
    alignas(16) uint32_t words[8];
} quad;

/* The `bits` of these functions is a constant. */
LF_DEVICE uint64_t quad_item(const quad *self, uint32_t bits, uint32_t i) {
    if (bits == 64)
        return self->words[2 * i] | (uint64_t)self->words[2 * i + 1] << 32;
    return self->words[i * bits / 32] >> i * bits % 32 & ~0U >> (32 - bits);
}

/* Items are set in order, and have no bits to spare. */
LF_DEVICE void set_quad_item(quad *self, uint32_t bits, uint32_t i, uint64_t code) {
    uint32_t *word = &self->words[i * bits / 32], shift = i * bits % 32;
    *word = (shift ? *word : 0) | (uint32_t)code << shift;
    if (bits == 64)
        word[1] = (uint32_t)(code >> 32);
}

LF_DEVICE void copy_words(uint32_t *to, const uint32_t *from, uint32_t count) {
    typedef uint32_t two_words __attribute__((vector_size(8)));
    if (count == 1)
        *to = *from;
    if (count == 2)
        *(two_words *)to = *(const two_words *)from;
    LF_UNROLL
    for (uint32_t i = 0; i + 4 <= count; i += 4)
        *(four_words *)(to + i) = *(const four_words *)(from + i);
}

/* From a constant 1, 2, 4, 8 or 16 bytes into words, and back. */
LF_DEVICE void copy_piece_in(uint32_t *words, const char *from, uint32_t bytes) {
    if (bytes < 4)
        *words = (uint32_t)lf_load_bits(from, bytes);
    else
        copy_words(words, (const uint32_t *)from, bytes / 4);
}

LF_DEVICE void copy_piece_out(char *to, const uint32_t *words, uint32_t bytes) {
    if (bytes < 4)
        lf_store_bits(to, bytes, *words);
    else
        copy_words((uint32_t *)to, words, bytes / 4);
}

/* Where a quad lies in a stage, among the spare ones. */
LF_DEVICE uint32_t with_gaps(uint32_t gap_shift, uint32_t number) {
    return number + (number >> gap_shift);
}
