/* The order of keys as a few steps with no branch, which are the same for every type. The numbers
 * rise and tie as those of lf_sort_number do, in half of its instructions. */
#pragma once

#include "ops/sort/order.h"

/* A key's `bits` past `last_positive` are multiplied by `slope` and moved by `turn`, which gives
 * its signed value. `zero` lifts that to 0 or more; NaNs then lie past `highest`, or wrap to there,
 * and are brought down to it. `direction` is 1 or -1. A module takes the low word of each field. */
typedef struct lf_topk_numbering {
    uint64_t bits, last_positive, slope, turn, zero, highest, direction, first;
    bool padded; /* a key has other bits too */
} lf_topk_numbering;

static inline lf_topk_numbering lf_topk_numbering_for(const lf_sort_order *order, uint32_t size) {
    uint64_t sign =
        order->floating ? order->sign : order->flip ^ (order->descending ? order->mask : 0);
    lf_topk_numbering self = {.last_positive = sign - 1 + order->nan_for_minus_zero};
    self.bits = order->floating ? order->magnitude | sign : order->mask;
    self.slope = order->floating ? ~0ULL : 1;
    self.turn = order->floating ? sign : 0 - 2 * sign;
    self.zero = order->floating ? order->largest : sign;
    self.highest = order->floating ? 2 * order->largest + 1 : order->mask;
    self.direction = order->descending ? ~0ULL : 1;
    self.first = order->descending ? self.highest : 0;
    self.padded = self.bits != ~0ULL >> (64 - 8 * size);
    return self;
}
