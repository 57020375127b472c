/* Looking up many items at once in a table that lies in registers, where the CPU can. Higher bits
 * of an index are ignored, unless it says otherwise. */
#pragma once

#include "backend/cpu/words.h"

typedef int32_t lf_indices __attribute__((vector_size(LF_VECTOR_BYTES)));

#if defined(__AVX512BW__)
#define LF_WORD_ENTRIES 64
#define LF_QUAD_ENTRIES 32

LF_INLINE lf_words lf_look_up_words(const lf_words *table, lf_words indices) {
    return (lf_words)__builtin_ia32_vpermi2varhi512(
        (lf_signed_words)table[0], (lf_signed_words)indices, (lf_signed_words)table[1]);
}

LF_INLINE lf_quads lf_look_up_quads(const lf_quads *table, lf_quads indices) {
    return (lf_quads)__builtin_ia32_vpermi2vard512((lf_indices)table[0], (lf_indices)indices,
                                                   (lf_indices)table[1]);
}

#elif defined(__AVX2__)
#define LF_QUAD_ENTRIES 8
#define LF_BYTE_ENTRIES 16

LF_INLINE lf_quads lf_look_up_quads(const lf_quads *table, lf_quads indices) {
    return (lf_quads)__builtin_ia32_permvarsi256((lf_indices)table[0], (lf_indices)indices);
}

/* Each quarter has the table. A negative index gives 0. */
LF_INLINE lf_bytes lf_look_up_bytes(lf_bytes table, lf_bytes indices) {
    typedef char chars __attribute__((vector_size(LF_VECTOR_BYTES)));
    return (lf_bytes)__builtin_ia32_pshufb256((chars)table, (chars)indices);
}
#endif
