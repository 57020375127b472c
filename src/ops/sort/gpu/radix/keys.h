/* The keys of this module, which differ from others' in width alone, and their digits. */
#pragma once

#include "core/arithmetic.h"
#include "ops/sort/gpu/radix/arguments.h"

#include <lanefold/kernel/operators.h>
#include <lanefold/kernel/vendor/relay.h>

enum { BYTES_u8 = 1, BYTES_u16 = 2, BYTES_u32 = 4, BYTES_u64 = 8 };
enum { KEY_BYTES = LF_JOIN(BYTES_, LF_LANE), KEY_BITS = 8 * KEY_BYTES };

typedef typeof(_Generic((char (*)[KEY_BYTES]) nullptr,
                   char (*)[1]: (uint8_t)0,
                   char (*)[2]: (uint16_t)0,
                   char (*)[4]: (uint32_t)0,
                   default: (uint64_t)0)) stored_key;
typedef typeof((stored_key)0 + 0U) word; /* a key in a register */
typedef typeof(_Generic((word)0, uint32_t: (int32_t)0, default: (int64_t)0)) signed_word;

typedef LF_FOUR_WORDS chunk;

LF_DEVICE void clear_chunks(void *memory, int64_t bytes, uint32_t first, uint32_t step) {
    LF_ROLLED
    for (uint32_t at = first; at < bytes / (int64_t)sizeof(chunk); at += step)
        ((chunk *)memory)[at] = (chunk){};
}

enum { MENDS = KEY_BYTES >= LF_RADIX_MENDED_SIZE };

static constexpr word SIGN = (word)1 << (KEY_BITS - 1);

/* A word that rises with the key, once it is masked and flipped. `floating` is a constant. */
LF_DEVICE word rising(const lf_sort_order *order, word key, bool floating) {
    if (!floating)
        return key;
    if (KEY_BYTES < 4) {
        lf_sort_order plain = *order;
        plain.floating = true;
        plain.flip = 0;
        return (word)lf_sort_number(&plain, key, KEY_BYTES);
    }
    /* The same number, in half the instructions. */
    word magnitude = (word)__builtin_elementwise_abs((signed_word)key);
    bool nan = KEY_BYTES == 4 ? __builtin_isnan(__builtin_bit_cast(float, (uint32_t)key))
                              : __builtin_isnan(__builtin_bit_cast(double, (uint64_t)key));
    return nan ? ~(word)0 : magnitude | (~key & SIGN);
}

/* The float of a rising word, if it has 2 bytes or more and is not a NaN or -0. */
LF_DEVICE word restored(word risen) { return risen & SIGN ? risen ^ SIGN : -risen; }

/* Some bits of a rising word, left where they are. */
typedef struct field {
    word mask, flip;
} field;

/* All that the order compares. */
LF_DEVICE field whole_field(const lf_sort_order *order) {
    return (field){(word)order->mask << order->shift, (word)order->flip << order->shift};
}

LF_DEVICE field field_at(const lf_sort_order *order, uint32_t positions) {
    word mask = 0;
    LF_UNROLL
    for (uint32_t position = 0; position < KEY_BYTES; position++)
        mask |= positions >> position & 1 ? (word)(LF_RADIX - 1) << position * LF_RADIX_BITS : 0;
    field whole = whole_field(order);
    mask = mask << order->shift & whole.mask;
    return (field){mask, whole.flip & mask};
}

LF_DEVICE word field_of(field bits, word risen) { return (risen & bits.mask) ^ bits.flip; }

typedef struct digit_rule {
    uint32_t shift, mask, flip;
} digit_rule;

LF_DEVICE digit_rule rule_at(const lf_sort_order *order, uint32_t position) {
    uint32_t low = position * LF_RADIX_BITS;
    return (digit_rule){order->shift + low, (uint8_t)(order->mask >> low),
                        (uint8_t)(order->flip >> low)};
}

LF_DEVICE uint32_t digit_of(digit_rule rule, word risen) {
    return ((uint32_t)(risen >> rule.shift) & rule.mask) ^ rule.flip;
}
