/* Looking up many items at once in a table that lies in registers, where the CPU can. */
#pragma once

#include "backend/cpu/words.h"

#ifdef __AVX512BW__
#define LF_LOOKS_UP 1

/* In both, the table has two vectors, and higher bits of an index are ignored. */
LF_INLINE lf_words lf_look_up(const lf_words *table, lf_words indices) {
    return (lf_words)__builtin_ia32_vpermi2varhi512(
        (lf_signed_words)table[0], (lf_signed_words)indices, (lf_signed_words)table[1]);
}

LF_INLINE lf_quads lf_look_up_quads(const lf_quads *table, lf_quads indices) {
    typedef int32_t quads __attribute__((vector_size(LF_VECTOR_BYTES)));
    return (lf_quads)__builtin_ia32_vpermi2vard512((quads)table[0], (quads)indices,
                                                   (quads)table[1]);
}
#else
#define LF_LOOKS_UP 0
#endif
