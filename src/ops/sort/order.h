/* The order of keys, as run-time values, so that a kernel depends on the keys' width alone. For
 * host and device code. */
#pragma once

#include <lanefold/kernel/vendor/compiler.h>

#include <stdint.h>

typedef struct lf_sort_order {
    uint64_t mask; /* the highest number: `bits` ones */
    uint64_t flip; /* all of `mask` when descending; and the sign bit of an integer, toggled */
    /* When `floating`, a key is a sign and a magnitude, and a magnitude past `largest` is a NaN.
     * A bool has no sign, and its true values are the NaNs. */
    uint64_t sign, magnitude, largest;
    uint8_t shift; /* an integer's lowest bit that counts */
    uint8_t bits;  /* of a number: 1 to 64 */
    bool floating;
    bool nan_for_minus_zero; /* in keys of one byte only */
    bool descending;
} lf_sort_order;

/* The number that sorts a key: rising numbers are the order asked for, and equal keys have equal
 * numbers. `key` is extended with zeros. `size` is its bytes; as a constant under 8, it keeps the
 * arithmetic to 32 bits.
 *
 * A number does not give back its key if the order is `floating` (both zeros have one number, and
 * so have all NaNs), or has fewer `bits` than the key. Otherwise key = number ^ flip. */
LF_INLINE uint64_t lf_sort_number(const lf_sort_order *order, uint64_t key, uint32_t size) {
    bool wide = size == 8;
    uint64_t number = (wide ? key >> order->shift : (uint32_t)key >> order->shift) & order->mask;
    if (order->floating) {
        uint64_t magnitude = key & order->magnitude, sign = key & order->sign;
        bool nan =
            wide ? magnitude > order->largest : (uint32_t)magnitude > (uint32_t)order->largest;
        bool negative = wide ? sign != 0 : (uint32_t)sign != 0;
        nan |= size == 1 && order->nan_for_minus_zero && key == 0x80;
        number = nan ? order->mask : order->sign + (negative ? -magnitude : magnitude);
    }
    number ^= order->flip;
    return wide ? number : (uint32_t)number;
}
