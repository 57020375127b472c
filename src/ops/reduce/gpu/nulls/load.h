/* Loads a step of a tile: eight items and their flags. See fold.h. */
#pragma once

#include "ops/reduce/gpu/nulls/arguments.h"

#include "ops/reduce/gpu/tile.h"
#include "ops/reduce/gpu/widen.h"

typedef struct source {
    const lf_masked_ends *masked;
    lf_distance start;        /* of its first item */
    const lf_distance *table; /* of the tile's items; null if they step evenly */
    uint32_t length;
    uint32_t lane_levels, step_levels; /* the same in the whole warp */
} source;

/* A thread's slots in one step. */
typedef struct step {
    const char *value; /* of the first slot, */
    int64_t bit;       /* and its flag */
    lf_distance apart;
    const lf_distance *table; /* unless null, has each slot's distance from those, */
    uint32_t levels;          /* 2^this entries apart */
    uint32_t slots;           /* that are in the tile */
} step;

/* `size` is constant. */
LF_DEVICE void load_sized(uint32_t size, step self, bool neighbours, lane_bits *bits) {
    LF_UNROLL
    for (uint32_t i = 0; i < LF_STEP_SLOTS; i++) {
        bits[i] = 0;
        if (i < self.slots)
            bits[i] = (lane_bits)lf_load_bits(
                self.value + (self.table ? self.table[i << self.levels].value : 0), size);
        if (!self.table)
            self.value += neighbours ? size * LF_TILE / LF_STEP_SLOTS : self.apart.value;
    }
}

LF_DEVICE void load_values(uint32_t size, step self, bool neighbours, lane_bits *bits) {
    if (size == 4)
        load_sized(4, self, neighbours, bits);
    else if (LANE_WIDTH == 64 && size == 8)
        load_sized(8, self, neighbours, bits);
    else if (size == 2)
        load_sized(2, self, neighbours, bits);
    else
        load_sized(1, self, neighbours, bits);
}

/* These two give a bit for each slot that is not null. Here the flags lie whole bytes apart. */
LF_DEVICE uint32_t load_even_flags(const lf_masked_ends *masked, step self, int64_t bytes) {
    const uint8_t *flag = masked->flags + (self.bit >> 3);
    uint32_t flags[LF_STEP_SLOTS] = {}, wanted = masked->flag_bits << (self.bit & 7), valid = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_STEP_SLOTS; i++, flag += bytes)
        if (i < self.slots)
            flags[i] = *flag;
    LF_UNROLL
    for (int i = 0; i < LF_STEP_SLOTS; i++)
        valid |= flags[i] & wanted ? 1U << i : 0;
    return valid;
}

LF_DEVICE uint32_t load_any_flags(const lf_masked_ends *masked, step self) {
    uint32_t flags[LF_STEP_SLOTS] = {}, wanted[LF_STEP_SLOTS] = {}, valid = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_STEP_SLOTS; i++) {
        int64_t bit = self.bit + (self.table ? self.table[i << self.levels].flag : 0);
        wanted[i] = masked->flag_bits << (bit & 7);
        if (i < self.slots)
            flags[i] = masked->flags[bit >> 3];
        if (!self.table)
            self.bit += self.apart.flag;
    }
    LF_UNROLL
    for (int i = 0; i < LF_STEP_SLOTS; i++)
        valid |= flags[i] & wanted[i] ? 1U << i : 0;
    return valid;
}

/* `whole` says that the warp's tiles are full, and that their items and flags are neighbours. Every
 * distance is then a constant. */
LF_DEVICE uint32_t load_step(const source *from, const team *one, bool whole, lane_bits *bits) {
    enum { APART = LF_TILE / LF_STEP_SLOTS };
    const lf_masked_ends *masked = from->masked;
    uint32_t size = input_size(&masked->ends), rank = from->table ? 0 : one->rank;
    step self = {
        masked->ends.input + (from->start.value + rank * masked->stride.value),
        from->start.flag + rank * masked->stride.flag,
        {masked->stride.value * (1LL << one->levels), masked->stride.flag * (1LL << one->levels)},
        .slots = LF_STEP_SLOTS};
    if (whole) {
        load_values(size, self, true, bits);
        return masked->flag_bits == 1 ? load_even_flags(masked, self, APART / 8)
                                      : load_even_flags(masked, self, APART);
    }
    self.slots = (from->length + (1U << one->levels) - 1 - one->rank) >> one->levels;
    if (from->table) {
        self.table = from->table + one->rank;
        self.levels = one->levels;
        __builtin_assume(self.table != nullptr);
        load_values(size, self, false, bits);
        return load_any_flags(masked, self);
    }
    load_values(size, self, false, bits);
    return self.apart.flag % 8 == 0 ? load_even_flags(masked, self, self.apart.flag >> 3)
                                    : load_any_flags(masked, self);
}

LF_DEVICE void decode_typed(lf_type type, const lane_bits *bits, lane *items) {
    LF_UNROLL
    for (int i = 0; i < LF_STEP_SLOTS; i++)
        items[i] = lane_decode(type, bits[i]);
}

LF_DEVICE void decode_items(const lf_reduce_ends *ends, lane_bits *bits, lane *items) {
    if (widens(ends)) {
        uint32_t words[LF_STEP_SLOTS / 4] = {}, pairs[LF_STEP_SLOTS / 2];
        LF_UNROLL
        for (int i = 0; i < LF_STEP_SLOTS; i++)
            words[i / 4] |= (uint32_t)bits[i] << i % 4 * 8;
        widen_words(ends->widening, LF_STEP_SLOTS / 4, words, pairs);
        LF_UNROLL
        for (int i = 0; i < LF_STEP_SLOTS; i++)
            bits[i] = pairs[i / 2] >> i % 2 * 16 & 0xFFFF;
    }
    WITH_TYPE(ends->rule.reading.type, decode_typed, bits, items);
    prepare_items(ends->rule.reading, LF_STEP_SLOTS, items);
}
