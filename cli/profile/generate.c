#include "profile/generate.h"

#include "base/item.h"
#include "base/random.h"

#include <math.h>

static const unsigned REACH = 5; /* numbers lie in [-REACH, REACH) */

static uint64_t make_item(lf_type type, fill_pattern pattern, bool for_product, uint64_t random) {
    if (pattern == FILL_RANDOM && !is_float(type))
        return random | for_product; /* an odd product never wraps to 0 */
    if (pattern == FILL_RANDOM) {
        double unit = (double)(int64_t)random * 0x1p-63;
        unit = type == LF_E8M0 ? fabs(unit) : unit;
        return item_from_double(type, for_product ? 1 + unit / 1024 : unit * REACH);
    }
    int64_t whole = pattern == FILL_ONES;
    if (pattern == FILL_SMALL_INTEGERS)
        whole = (int64_t)(random % REACH) - (int64_t)(random >> 63) * REACH;
    return is_float(type) ? item_from_double(type, (double)whole) : (uint64_t)whole;
}

void fill(const array *items, fill_pattern pattern, bool for_product, uint64_t seed) {
    generator random = {seed};
    int64_t count = (int64_t)array_items(items);
    uint64_t mask = items->type == LF_BOOL ? 1 : UINT64_MAX >> (64 - width_of(items->type));
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = make_item(items->type, pattern, for_product, random_bits(&random));
        set_item(items->type, items->data, i, bits & mask);
    }
}
