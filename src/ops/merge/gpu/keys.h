/* The keys of this module's width, and the quickest ways to compare them. */
#pragma once

#include "ops/common/gpu/counts.h"
#include "ops/common/lane.h"
#include "ops/merge/gpu/arguments.h"

#include <lanefold/kernel/vendor/relay.h>

typedef lane_bits key;

#if LANE_WIDTH == 64
typedef uint64_t number;
typedef double real;
#else
typedef uint32_t number;
typedef float real;
#endif

enum : uint32_t { WARP = 32, KEY_SIZE = sizeof(key), PIECE_KEYS = 16 / KEY_SIZE };

typedef LF_FOUR_WORDS four_words;

/* A constant, for which a loop is compiled. Only keys of 32 or 64 bits are compared as floats. */
typedef enum key_kind { INTEGERS, CODES, RISING_FLOATS, FALLING_FLOATS } key_kind;

/* Calls `function` with the order's kind as its first argument. */
#define FOR_KIND_OF(order, function, ...)                                                          \
    (!(order)->floating    ? function(INTEGERS, __VA_ARGS__)                                       \
     : KEY_SIZE < 4        ? function(CODES, __VA_ARGS__)                                          \
     : (order)->descending ? function(FALLING_FLOATS, __VA_ARGS__)                                 \
                           : function(RISING_FLOATS, __VA_ARGS__))

LF_DEVICE number number_of(key_kind kind, const lf_sort_order *order, key bits) {
    lf_sort_order known = *order;
    known.shift = 0;
    known.floating = kind != INTEGERS;
    if (KEY_SIZE > 1) {
        known.mask = (key)-1;
        known.sign = LANE_TOP_BIT;
        known.magnitude = LANE_TOP_BIT - 1;
        known.nan_for_minus_zero = false;
    }
    return (number)lf_sort_number(&known, bits, KEY_SIZE);
}

/* What `precedes` compares. */
LF_DEVICE number rank_of(key_kind kind, const lf_sort_order *order, key bits) {
    return kind >= RISING_FLOATS ? bits : number_of(kind, order, bits);
}

LF_DEVICE bool precedes(key_kind kind, number a, number b) {
    if (kind < RISING_FLOATS)
        return a < b;
    real low = __builtin_bit_cast(real, kind == RISING_FLOATS ? a : b);
    real high = __builtin_bit_cast(real, kind == RISING_FLOATS ? b : a);
    return !(low >= high) & (low == low);
}

LF_DEVICE key key_at(lf_line line, int64_t index) {
    return *(const key *)(line.data + index * line.stride);
}
