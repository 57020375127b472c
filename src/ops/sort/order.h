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

/* Reading only the low half of a field lets the compiler narrow what is done with it. */
LF_INLINE uint64_t lf_order_field(const uint64_t *field, uint32_t size) {
    return size == 8 ? *field : *(const uint32_t *)field;
}

/* The number that sorts a key: rising numbers are the order asked for, and equal keys have equal
 * numbers. `key` is extended with zeros. `size` is its bytes; as a constant under 8, it keeps the
 * arithmetic to 32 bits.
 *
 * A number does not give back its key if the order is `floating` (both zeros have one number, and
 * so have all NaNs), or has fewer `bits` than the key. Otherwise key = number ^ flip. */
LF_INLINE uint64_t lf_sort_number(const lf_sort_order *order, uint64_t key, uint32_t size) {
    uint64_t mask = lf_order_field(&order->mask, size), sign = lf_order_field(&order->sign, size);
    uint64_t number = (size == 8 ? key >> order->shift : (uint32_t)key >> order->shift) & mask;
    if (order->floating) {
        uint64_t magnitude = key & lf_order_field(&order->magnitude, size);
        bool nan = magnitude > lf_order_field(&order->largest, size);
        nan |= size == 1 && order->nan_for_minus_zero && key == 0x80;
        /* Such a format uses every magnitude, so the largest would have the NaN's number. */
        uint64_t zero = sign - order->nan_for_minus_zero;
        uint64_t wide = zero + (key & sign ? -magnitude : magnitude);
        uint32_t narrow =
            (uint32_t)zero + (key & sign ? -(uint32_t)magnitude : (uint32_t)magnitude);
        number = nan ? mask : size == 8 ? wide : narrow;
    }
    return number ^ lf_order_field(&order->flip, size);
}
