/* The flags of a chunk's items, the first in the lowest bit. Items narrower than a word are worked
 * on a word at a time, as lanes whose top bits hold the answers. `size` and `floating` are
 * constants. */
#pragma once

#include "ops/select/gpu/stage.h"

#include <lanefold/formats/basic.h>

typedef enum flag_kind {
    OF_BYTES,
    OF_INTEGERS,
    OF_FLOATS,
    OF_INTEGER_KEYS,
    OF_FLOAT_KEYS
} flag_kind;

/* A word with the value in each lane. */
LF_DEVICE uint32_t in_lanes(uint32_t size, uint64_t value) {
    return (uint32_t)value * (size == 1 ? 0x01010101U : size == 2 ? 0x00010001U : 1);
}

LF_DEVICE uint32_t tops(uint32_t size) { return in_lanes(size, 1U << (8 * size - 1)); }

/* Top bits: whether a lane is not 0. */
LF_DEVICE uint32_t nonzero(uint32_t size, uint32_t word) {
    return word | ((word & ~tops(size)) + ~tops(size));
}

/* Shifts the top bits of a word's lanes into the flags, from below. */
LF_DEVICE uint32_t push_tops(uint32_t size, uint32_t flags, uint32_t word) {
    uint32_t gathered = (word & tops(size)) * (size == 1 ? 0x00204081U : 0x8001U);
    return flags << 4 / size | gathered >> (32 - 4 / size);
}

LF_DEVICE uint32_t nonzero_bytes(chunk items) {
    uint32_t flags = 0;
    LF_UNROLL
    for (int i = 3; i >= 0; i--)
        flags = push_tops(1, flags, nonzero(1, items[i]));
    return flags;
}

LF_DEVICE uint64_t long_item(chunk items, uint32_t index) {
    return (uint64_t)items[2 * index + 1] << 32 | items[2 * index];
}

/* As lf_is_on_arc. A narrow item is compared at the top of a word, where the bits below it cannot
 * change the answer. */
LF_DEVICE uint32_t on_arc(uint32_t size, bool floating, const lf_arc *given, chunk items) {
    lf_arc arc = *given;
    uint32_t flags = 0;
    arc.magnitude = floating ? arc.magnitude : 0;
    if (size >= 4) {
        LF_UNROLL
        for (uint32_t i = 0; i < LF_STAGE_CHUNK / size; i++)
            flags |= (uint32_t)lf_is_on_arc(&arc, size == 8 ? long_item(items, i) : items[i], size)
                     << i;
        return flags;
    }
    uint32_t below = 32 - 8 * size, padding = size == 1 ? arc.padding : 0;
    uint32_t low = (uint32_t)arc.low << below, span = ~(~(uint32_t)arc.span << below);
    LF_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t word =
            size == 1 ? (items[i] & in_lanes(1, 0xFFU >> padding)) << padding : items[i];
        uint32_t signs = word & tops(size);
        word ^= (signs - (signs >> (8 * size - 1))) & in_lanes(size, arc.magnitude);
        LF_UNROLL
        for (uint32_t lane = 0; lane < 4 / size; lane++)
            flags |= (uint32_t)((word << (below - 8 * size * lane)) - low <= span)
                     << (4 / size * i + lane);
    }
    if (size == 1 && floating && arc.stray < 256)
        flags &= nonzero_bytes(items ^ in_lanes(1, arc.stray));
    return flags;
}

/* Top bits: whether the keys in two words' lanes differ. */
LF_DEVICE uint32_t lanes_differ(uint32_t size, bool floating, const lf_sort_order *order,
                                uint32_t a, uint32_t b) {

    uint32_t differ = nonzero(size, size == 1 ? (a ^ b) & in_lanes(1, order->mask) : a ^ b);
    if (!floating)
        return differ;
    uint32_t magnitude = in_lanes(size, order->magnitude);
    uint32_t excess = ~tops(size) - in_lanes(size, order->largest);
    uint32_t nans = ((a & magnitude) + excess) & ((b & magnitude) + excess);
    return differ & (((a | b) & magnitude) + ~tops(size)) & ~nans;
}

LF_DEVICE bool keys_differ(uint32_t size, bool floating, uint64_t a, uint64_t b) {
    if (!floating)
        return size == 8 ? a != b : (uint32_t)a != (uint32_t)b;
    if (size == 8) {
        double x = lf_f64_from_bits(a), y = lf_f64_from_bits(b);
        return (x != y) & !(__builtin_isnan(x) && __builtin_isnan(y));
    }
    float x = lf_f32_from_bits((uint32_t)a), y = lf_f32_from_bits((uint32_t)b);
    return (x != y) & !(__builtin_isnan(x) && __builtin_isnan(y));
}

/* The keys that differ from the one before. `before` is the word or key before the chunk. */
LF_DEVICE uint32_t heads(uint32_t size, bool floating, const lf_sort_order *order, chunk keys,
                         uint64_t before) {
    uint32_t flags = 0;
    if (size >= 4) {
        LF_UNROLL
        for (uint32_t i = 0; i < LF_STAGE_CHUNK / size; i++) {
            uint64_t key = size == 8 ? long_item(keys, i) : keys[i];
            flags |= (uint32_t)keys_differ(size, floating, key, before) << i;
            before = key;
        }
        return flags;
    }
    if (size == 1 && floating && order->sign == 0) { /* bools */
        flags = nonzero_bytes(keys);
        return (flags ^ (flags << 1 | (before >> 24 != 0))) & 0xFFFF;
    }
    LF_UNROLL
    for (int i = 3; i >= 0; i--) {
        uint32_t lower = i > 0 ? keys[i - 1] : (uint32_t)before;
        uint32_t earlier = keys[i] << 8 * size | lower >> (32 - 8 * size);
        flags = push_tops(size, flags, lanes_differ(size, floating, order, keys[i], earlier));
    }
    return flags;
}
