/* Stores a packed output whose rows start or end at any bit. Device code.
 *
 * The stage has the tile's rows packed end to end. Each is shifted into the aligned words of memory
 * that it covers, and then its loose bits are written:
 *
 *     memory   | . . . . . a a a | a a a a a a a a | a a a a a a a a | a a . . . . . . |
 *                         loose          word              word       loose
 *
 * A byte that a row has only a part of may be another tile's too, so atomics change it. */
#pragma once

#include "ops/map/bits.h"
#include "ops/map/gpu/walk.h"

#include <lanefold/kernel/vendor/bits.h>

/* Its places count bits from `memory`, which is aligned to a word. */
typedef struct ragged_row {
    char *memory;
    uint32_t first, end;
    uint32_t staged; /* plus a place is the same bit in the stage */
} ragged_row;

/* A row that a last tile lacks is empty. `origin` is the tile's first bit, from `memory`. */
LF_DEVICE ragged_row row_at(const lf_map_ragged *self, tile own, int64_t origin, uint32_t number) {
    uint32_t bits = self->bits - (own.last[0] ? self->lacks[0] : 0) -
                    (own.last[1] ? self->lacks[1] : 0),
             rest = number;
    LF_ROLLED
    for (uint32_t i = 0; i < self->axis_count; i++) {
        auto axis = &self->axes[i];
        uint32_t quotient = lf_map_quotient(rest, axis->reciprocal);
        uint32_t place = rest - quotient * axis->extent;
        bits = (axis->cut > 0 ? own.last[1] : own.last[0]) && place >= axis->last ? 0 : bits;
        origin += place * axis->stride;
        rest = quotient;
    }
    uint32_t first = (uint32_t)origin % 32;
    return (ragged_row){self->memory + (origin >> 5) * 4, first, first + bits,
                        number * self->bits - first};
}

LF_DEVICE void store_words(ragged_row row, const uint32_t *stage, uint32_t member, uint32_t team) {
    uint32_t place = (row.first + 31) / 32 * 32 + member * 32, shift = row.staged % 32;
    LF_ROLLED
    for (; place + 32 <= row.end; place += team * 32) {
        const uint32_t *words = stage + (row.staged + place) / 32;
        *(uint32_t *)(row.memory + place / 8) =
            __builtin_elementwise_fshr(words[shift != 0], words[0], shift);
    }
}

LF_DEVICE void store_loose(ragged_row row, const char *stage, bool leading) {
    uint32_t words_begin = LF_MINIMUM((row.first + 31) / 32 * 32, row.end);
    uint32_t place = leading ? row.first : LF_MAXIMUM(row.end / 32 * 32, words_begin);
    uint32_t end = leading ? words_begin : row.end;
    LF_ROLLED
    while (place < end) {
        uint32_t shift = place % 8, bits = LF_MINIMUM(8 - shift, end - place);
        uint32_t codes = lf_load_bits_at(stage, bits, row.staged + place);
        char *byte = row.memory + place / 8;
        if (bits == 8)
            *byte = (char)codes;
        else
            lf_atomic_replace_bits(byte, ((1U << bits) - 1) << shift, codes << shift);
        place += bits;
    }
}

LF_DEVICE void store_ragged(const lf_map_arguments *self, tile own) {
    const lf_map_ragged *ragged = &self->ragged;
    const char *stage = stage_of(self, LF_MAP_OUTPUT);
    int64_t origin = ragged->first_bit + (int64_t)tile_offset(self, LF_MAP_OUTPUT, own) *
                                             self->stages[LF_MAP_OUTPUT].bits;
    uint32_t shift = ragged->team_shift, member = lf_thread_index() & ((1U << shift) - 1);
    LF_ROLLED
    for (uint32_t row = lf_thread_index() >> shift; row < ragged->rows; row += LF_BLOCK >> shift)
        store_words(row_at(ragged, own, origin, row), (const uint32_t *)stage, member, 1U << shift);
    LF_ROLLED
    for (uint32_t edge = lf_thread_index(); edge < 2 * ragged->rows; edge += LF_BLOCK)
        store_loose(row_at(ragged, own, origin, edge / 2), stage, edge % 2 == 0);
}
