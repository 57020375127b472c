/* Which keys end a run. A thread compares an octet of keys with the keys after them, and gives a
 * byte. Sheets are shifted so that the octets of neighbouring keys are aligned. Device code. */
#pragma once

#include "ops/keyed/gpu/arguments.h"
#include "ops/scan/gpu/ticket.h"

#include <lanefold/kernel/warp.h>

LF_DEVICE uint32_t sheet_lane(void) { return lf_thread_index() % LF_WARP; }

/* The keys that count, in the order that they are taken. */
typedef struct line {
    const char *keys;
    int64_t stride, items;
    int32_t shift; /* how far before the first key its sheet starts: less than an octet */
} line;

LF_DEVICE line open_line(const lf_keyed_input *input, int64_t items, bool reverse) {
    line self = {input->keys.data, input->keys.stride, items};
    if (reverse && items > 0) {
        self.keys += (items - 1) * self.stride;
        self.stride = -self.stride;
    }
    uint32_t item = (uint32_t)(uintptr_t)self.keys >> __builtin_ctz(input->key_size);
    self.shift = (int32_t)((self.stride < 0 ? ~item : item) % LF_OCTET);
    return self;
}

/* Gives both zeros one pattern, and all NaNs another. See sort/order.h. */
LF_DEVICE uint64_t canonical(const lf_sort_order *order, uint64_t key, uint32_t size) {
    uint64_t magnitude = key & lf_order_field(&order->magnitude, size);
    uint64_t nan = size == 8 ? UINT64_MAX : UINT32_MAX;
    return magnitude > lf_order_field(&order->largest, size) ? nan : magnitude == 0 ? 0 : key;
}

/* `keys` has one more than an octet, and is used up. Here and below, `size` is constant. */
LF_DEVICE uint32_t compare_keys(const lf_sort_order *order, uint32_t size, uint64_t *keys) {
    if (order->floating) {
        LF_KEEP_BRANCH(0);
        LF_UNROLL
        for (int i = 0; i <= LF_OCTET; i++)
            keys[i] = canonical(order, keys[i], size);
    }
    uint32_t tails = 0;
    LF_UNROLL
    for (int i = 0; i < LF_OCTET; i++)
        tails |= (keys[i] ^ keys[i + 1]) & (size == 1 ? (uint32_t)order->mask : UINT64_MAX)
                     ? 1U << i
                     : 0;
    return tails;
}

/* Reads an aligned octet, and the key after it. `step` is the stride, and constant. */
LF_DEVICE void load_octet(uint32_t size, int32_t step, const char *first, bool last,
                          uint64_t *keys) {
    const char *lowest = step < 0 ? first + (LF_OCTET - 1) * step : first;
    alignas(LF_CHUNK) uint64_t words[LF_OCTET];
    LF_UNROLL
    for (size_t i = 0; i < size / 2; i++)
        ((chunk *)words)[i] = ((const chunk *)lowest)[i];
    if (size == 1)
        words[0] = *(const uint64_t *)lowest;
    keys[LF_OCTET] = lf_load_bits(last ? first : first + LF_OCTET * step, size);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_OCTET; i++)
        keys[step < 0 ? LF_OCTET - 1 - i : i] =
            words[i * size / 8] >> i * size % 8 * 8 & ~0ULL >> (64 - 8 * size);
}

/* For a whole sheet of neighbours, from `first` on. */
LF_DEVICE void tails_of_neighbours(const lf_sort_order *order, uint32_t size, int32_t step,
                                   const line *self, int64_t first, uint8_t *tails) {
    enum { OCTETS = LF_SHEET / LF_OCTET, MOST = OCTETS / LF_WARP };
    int at_once = (int)LF_MINIMUM(LF_KEY_THREAD_BYTES / (LF_OCTET * size), MOST);
    uint32_t last = first + LF_SHEET == self->items ? OCTETS - 1 : OCTETS;
    const char *sheet = self->keys + first * step;
    LF_ROLLED
    for (uint32_t done = 0; done < OCTETS; done += (uint32_t)at_once * LF_WARP) {
        uint64_t keys[MOST][LF_OCTET + 1];
        LF_UNROLL
        for (int i = 0; i < at_once; i++) {
            uint32_t octet = done + (uint32_t)i * LF_WARP + sheet_lane();
            load_octet(size, step, sheet + (int32_t)octet * LF_OCTET * step, octet == last,
                       keys[i]);
        }
        LF_UNROLL
        for (int i = 0; i < at_once; i++) {
            uint32_t octet = done + (uint32_t)i * LF_WARP + sheet_lane();
            tails[octet] = (uint8_t)(compare_keys(order, size, keys[i]) | (uint32_t)(octet == last)
                                                                              << (LF_OCTET - 1));
        }
    }
}

/* For any stride, and for the ends of the line. A key outside it repeats the nearest. */
LF_DEVICE void tails_of_any(const lf_sort_order *order, uint32_t size, const line *self,
                            int64_t first, uint8_t *tails) {
    int32_t low = first < 0 ? (int32_t)-first : 0;
    int32_t high = (int32_t)LF_MINIMUM(self->items - 1 - first, LF_SHEET);
    LF_ROLLED
    for (int32_t done = 0; done < LF_SHEET; done += LF_WARP * LF_OCTET) {
        int32_t own = done + (int32_t)sheet_lane() * LF_OCTET;
        uint64_t keys[LF_OCTET + 1];
        LF_UNROLL
        for (int32_t i = 0; i <= LF_OCTET; i++) {
            int64_t item = first + LF_MINIMUM(LF_MAXIMUM(own + i, low), high);
            keys[i] = lf_load_bits(self->keys + item * self->stride, size);
        }
        uint32_t end = (uint32_t)(high - own) < LF_OCTET ? 1U << (high - own) : 0;
        tails[own / LF_OCTET] = (uint8_t)(compare_keys(order, size, keys) | end);
    }
}

/* The warp writes a bit for each key of a sheet that has some. */
LF_DEVICE void find_tails(const lf_sort_order *order, uint32_t size, const line *self,
                          int64_t first, uint8_t *tails) {
    bool whole = first >= 0 && first + LF_SHEET <= self->items;
    if (whole && self->stride == size)
        tails_of_neighbours(order, size, (int32_t)size, self, first, tails);
    else if (whole && self->stride == -(int64_t)size)
        tails_of_neighbours(order, size, -(int32_t)size, self, first, tails);
    else
        tails_of_any(order, size, self, first, tails);
}
