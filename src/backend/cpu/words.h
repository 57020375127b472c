/* Vectors of 16-bit words, and what clang has no quick portable spelling for on them. x86 works on
 * each 16 bytes of a vector, a *quarter* of the widest, as if that were a vector of its own. */
#pragma once

#include "backend/cpu/intrinsics.h"
#include "core/arithmetic.h"

enum { LF_WORDS = LF_VECTOR_BYTES / 2, LF_QUARTERS = LF_VECTOR_BYTES / 16 };

typedef uint16_t lf_words __attribute__((vector_size(LF_VECTOR_BYTES), aligned(1)));
typedef int16_t lf_signed_words __attribute__((vector_size(LF_VECTOR_BYTES), aligned(1)));
typedef int8_t lf_bytes __attribute__((vector_size(LF_VECTOR_BYTES), aligned(1)));
typedef uint32_t lf_quads __attribute__((vector_size(LF_VECTOR_BYTES), aligned(1)));
typedef uint64_t lf_octets __attribute__((vector_size(LF_VECTOR_BYTES), aligned(1)));

LF_INLINE lf_words lf_all_words(uint32_t value) { return (lf_words){} + (uint16_t)value; }
LF_INLINE lf_bytes lf_all_bytes(uint32_t value) { return (lf_bytes){} + (int8_t)value; }

/* Keeps clang from looking through a value, where it would "simplify" that into more instructions.
 */
LF_INLINE lf_bytes lf_hide(lf_bytes bytes) {
    __asm__("" : "+" LF_VECTOR_REGISTER(bytes));
    return bytes;
}

LF_INLINE lf_quads lf_hide_quads(lf_quads quads) { return (lf_quads)lf_hide((lf_bytes)quads); }

LF_INLINE lf_words lf_hidden_words(uint32_t value) {
    return (lf_words)lf_hide((lf_bytes)lf_all_words(value));
}

LF_INLINE lf_words lf_choose_words(lf_signed_words mask, lf_words set, lf_words clear) {
    return (set & (lf_words)mask) | (clear & ~(lf_words)mask);
}

LF_INLINE lf_bytes lf_choose_bytes(lf_bytes mask, lf_bytes set, lf_bytes clear) {
    return (set & mask) | (clear & ~mask);
}

/* Of words under 2^15, which every instruction set can compare. */
LF_INLINE lf_words lf_lesser_words(lf_words a, lf_words b) {
    return (lf_words)LF_MINIMUM((lf_signed_words)a, (lf_signed_words)b);
}

/* Shifts each word left by its own number of places, 7 at most. */
LF_INLINE lf_words lf_raise_words(lf_words words, lf_words places) {
#if defined(__x86_64__) && LF_VECTOR_BYTES == 32
    typedef char chars __attribute__((vector_size(32)));
    chars powers = (chars)((lf_octets){} + 0x8040201008040201U);
    return words * (lf_words)__builtin_ia32_pshufb256(powers, (chars)(places | 0x8000));
#else
    return words << places;
#endif
}

#ifdef __x86_64__
#if LF_VECTOR_BYTES == 64
#define LF_X86_PACK(kind, a, b) __builtin_ia32_pack##kind##wb512(a, b)
#elif LF_VECTOR_BYTES == 32
#define LF_X86_PACK(kind, a, b) __builtin_ia32_pack##kind##wb256(a, b)
#else
#define LF_X86_PACK(kind, a, b) __builtin_ia32_pack##kind##wb128(a, b)
#endif
#endif

/* Each quarter gets a byte for each word of that quarter of `a`, and then of `b`. The words are
 * under 256; or else, if `signs`, only their signs are wanted. */
LF_INLINE lf_bytes lf_pack_words(lf_words a, lf_words b, bool signs) {
#ifdef __x86_64__
    lf_signed_words first = (lf_signed_words)a, second = (lf_signed_words)b;
    return (lf_bytes)(signs ? LF_X86_PACK(ss, first, second) : LF_X86_PACK(us, first, second));
#else
    lf_bytes packed = {};
    LF_UNROLL
    for (int i = 0; i < LF_VECTOR_BYTES; i++)
        packed[i] = ((lf_bytes)(i < LF_WORDS ? a : b))[i % LF_WORDS * 2 + signs];
    return packed;
#endif
}

/* The same from the low or the high half of each 32 bits. */
LF_INLINE lf_words lf_pack_quads(lf_quads a, lf_quads b, bool high) {
    lf_words packed = {};
    LF_UNROLL
    for (int i = 0; i < LF_WORDS; i++)
        packed[i] = ((lf_words)(i & 4 ? b : a))[i / 8 * 8 + i % 4 * 2 + high];
    return packed;
}

/* Puts in order what was packed from 2 or 4 vectors. */
LF_INLINE lf_bytes lf_order_packed(lf_bytes packed, int vectors) {
    lf_quads ordered = {};
    int each = 4 / vectors;
    LF_UNROLL
    for (int i = 0; i < 4 * LF_QUARTERS; i++)
        ordered[i] =
            ((lf_quads)
                 packed)[i / each % LF_QUARTERS * 4 + i / (each * LF_QUARTERS) * each + i % each];
    return (lf_bytes)ordered;
}
