/* Looking up many items at once in a table that lies in registers, where the CPU can. */
#pragma once

#include "backend/cpu/intrinsics.h"

#ifdef __AVX512BW__
#define LF_LOOKS_UP 1

typedef int16_t lf_entries __attribute__((vector_size(LF_VECTOR_BYTES), aligned(1)));

/* The table has two vectors, and higher bits of an index are ignored. */
LF_INLINE lf_entries lf_look_up(const lf_entries *table, lf_entries indices) {
    return __builtin_ia32_vpermi2varhi512(table[0], indices, table[1]);
}

LF_INLINE lf_entries lf_choose(lf_entries mask, lf_entries set, lf_entries clear) {
    return (set & mask) | (clear & ~mask);
}
#else
#define LF_LOOKS_UP 0
#endif
