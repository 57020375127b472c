/* Packing the chosen lanes of a vector together, where the CPU can. */
#pragma once

#include "backend/cpu/intrinsics.h"

#if defined(__AVX2__) || defined(__aarch64__)
#define LF_COMPRESSES 1

typedef int32_t lf_vector_i32 __attribute__((vector_size(LF_VECTOR_BYTES)));

/* For each set of eight lanes, their numbers in rising order, four bits each. */
#define LF_NIBBLE(set, n) (((set) >> (n) & 1U) * (n) << 4 * __builtin_popcount((set) % (1 << (n))))
#define LF_SET(s)                                                                                  \
    (LF_NIBBLE(s, 1) | LF_NIBBLE(s, 2) | LF_NIBBLE(s, 3) | LF_NIBBLE(s, 4) | LF_NIBBLE(s, 5) |     \
     LF_NIBBLE(s, 6) | LF_NIBBLE(s, 7))
#define LF_4_SETS(s) LF_SET(s), LF_SET((s) + 1), LF_SET((s) + 2), LF_SET((s) + 3)
#define LF_16_SETS(s) LF_4_SETS(s), LF_4_SETS((s) + 4), LF_4_SETS((s) + 8), LF_4_SETS((s) + 12)
#define LF_64_SETS(s)                                                                              \
    LF_16_SETS(s), LF_16_SETS((s) + 16), LF_16_SETS((s) + 32), LF_16_SETS((s) + 48)

/* The lanes of `size` bytes whose bit is set move to the front, in order. */
LF_INLINE lf_vector_i32 lf_compress(lf_vector_i32 lanes, uint32_t chosen, int size) {
    static const uint32_t sets[] = {LF_64_SETS(0), LF_64_SETS(64), LF_64_SETS(128),
                                    LF_64_SETS(192)};
#ifdef __AVX512F__
    if (size == 4)
        return __builtin_ia32_compresssi512_mask(lanes, lanes, (uint16_t)chosen);
    typedef long long wide __attribute__((vector_size(LF_VECTOR_BYTES)));
    wide nibbles = (wide)((lf_vector_i32){} + (int32_t)sets[chosen]);
    return (lf_vector_i32)__builtin_ia32_permvardi512(
        (wide)lanes, nibbles >> (wide){0, 4, 8, 12, 16, 20, 24, 28});
#else
    static const uint32_t pairs[] = {LF_SET(0x00), LF_SET(0x03), LF_SET(0x0C), LF_SET(0x0F),
                                     LF_SET(0x30), LF_SET(0x33), LF_SET(0x3C), LF_SET(0x3F),
                                     LF_SET(0xC0), LF_SET(0xC3), LF_SET(0xCC), LF_SET(0xCF),
                                     LF_SET(0xF0), LF_SET(0xF3), LF_SET(0xFC), LF_SET(0xFF)};
    lf_vector_i32 nibbles = (lf_vector_i32){} + (int32_t)(size == 4 ? sets : pairs)[chosen];
#ifdef __AVX2__
    return __builtin_ia32_permvarsi256(lanes,
                                       nibbles >> (lf_vector_i32){0, 4, 8, 12, 16, 20, 24, 28});
#else
    typedef int8_t bytes __attribute__((vector_size(LF_VECTOR_BYTES)));
    enum { SIXTEEN_BYTES = 32 }; /* clang's code for the type */
    lf_vector_i32 places = (nibbles >> (lf_vector_i32){0, 4, 8, 12} & 3) * 0x04040404 + 0x03020100;
    return (lf_vector_i32)__builtin_neon_vqtbl1q_v((bytes)lanes, (bytes)places, SIXTEEN_BYTES);
#endif
#endif
}
#else
#define LF_COMPRESSES 0
#endif
