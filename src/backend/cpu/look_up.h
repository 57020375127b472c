/* Looking up many items at once in a table that lies in registers, where the CPU can. */
#pragma once

#include "backend/cpu/words.h"

#ifdef __AVX512BW__
#define LF_LOOKS_UP 1

/* The table has two vectors, and higher bits of an index are ignored. */
LF_INLINE lf_words lf_look_up(const lf_words *table, lf_words indices) {
    return (lf_words)__builtin_ia32_vpermi2varhi512(
        (lf_signed_words)table[0], (lf_signed_words)indices, (lf_signed_words)table[1]);
}
#else
#define LF_LOOKS_UP 0
#endif
