/* What a loop between floats and bytes takes in a turn: a vector of those, and four of f32. */
#pragma once

#include "backend/cpu/words.h"
#include "core/type.h"

#include <lanefold/formats/format.h>

enum { LF_TURN = LF_VECTOR_BYTES, LF_FLOATS = LF_TURN / 4 };

typedef union lf_floats {
    float each[LF_TURN];
    lf_vector_f32 vectors[4];
    lf_quads bits[4];
} lf_floats;

/* Before a loop over a turn's items, whose outputs lie apart from its inputs. It leaves no loop. */
#define LF_AT_ONCE                                                                                 \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(LF_FLOATS) interleave_count(4)")
#pragma clang diagnostic ignored "-Wpass-failed" /* some instruction sets cannot vectorise some */

/* From f32, f16 or bf16. */
LF_INLINE lf_floats lf_load_floats(lf_type type, const char *items) {
    uint32_t size = lf_item_size(type);
    lf_floats turn;
    LF_AT_ONCE
    for (size_t i = 0; i < LF_TURN; i++)
        turn.each[i] = lf_decode(type, (uint32_t)lf_load_bits(items + i * size, size));
    return turn;
}
