#include "cases/values.h"

#include <math.h>
#include <string.h>

const lf_type all_types[TYPE_COUNT] = {LF_F32, LF_F16, LF_BF16, LF_F64, LF_I32, LF_U8, LF_I64,
                                       LF_I8,  LF_U16, LF_BOOL, LF_U32, LF_I16, LF_U64};

const char *const data_style_names[DATA_STYLES] = {"ordinary", "factors", "ties", "special",
                                                   "bits",     "tiny",    "huge", "zeros",
                                                   "negative", "missing"};

uint64_t item_from(lf_type type, double value) {
    return is_float(type) ? item_from_double(type, value)
                          : (uint64_t)(int64_t)value & ~0ULL >> (64 - width_of(type));
}

static uint64_t draw_float(generator *random, data_style style, bool rare, lf_type type) {
    uint64_t bits = random_bits(random), top = 1ULL << (width_of(type) - 1);
    uint64_t sign = bits & top, infinity = item_from(type, INFINITY), normal = infinity & -infinity;
    double fraction = random_fraction(random);
    switch (style) {
    case DATA_FACTORS: return sign | item_from(type, 1 + (fraction - 0.5) / 64);
    case DATA_TIES: return sign | item_from(type, rare ? 3 : (double)(bits & 3) / 2);
    case DATA_ANY_BITS: return bits;
    case DATA_TINY: return sign | (bits & (4 * normal - 1));
    case DATA_HUGE: return sign | (infinity - 1 - (bits & (8 * normal - 1)));
    case DATA_ZEROS: return rare ? 0 : top;
    case DATA_NEGATIVE: return item_from(type, -100 - fraction);
    default:
    }
    if (style == DATA_MISSING && !rare)
        return bits | infinity | 1;
    const uint64_t specials[] = {infinity, infinity + 1, infinity | bits | 1, infinity - 1, 0, 1};
    if (style == DATA_SPECIAL && rare)
        return sign | PICK(random, specials);
    return sign | item_from(type, fraction * (double)(1 << (bits & 7)) / 16);
}

static uint64_t draw_integer(generator *random, data_style style, bool rare, lf_type type) {
    uint64_t bits = random_bits(random), top = 1ULL << (width_of(type) - 1);
    uint64_t one_bit = rare ? top >> bits % width_of(type) : 0;
    const uint64_t extremes[] = {top, top - 1, top + 1, ~0ULL, 0};
    switch (style) {
    case DATA_FACTORS: return bits | 1;
    case DATA_TIES: return bits % 5 - 2;
    case DATA_ANY_BITS: return bits;
    case DATA_TINY: return one_bit;
    case DATA_HUGE: return ~one_bit;
    case DATA_ZEROS: return 0;
    case DATA_NEGATIVE: return bits | top;
    default:
    }
    if (style == DATA_MISSING && !rare)
        return top;
    if (style == DATA_SPECIAL && rare)
        return PICK(random, extremes);
    return type == LF_BOOL ? bits & 1 : bits % 201 - 100;
}

void fill_items(generator *random, data_style style, int64_t rarity, lf_type type, void *items,
                int64_t count) {
    /* Repeating a prime number of items is quick, and in step with no tile or row. */
    enum { PERIOD = 1000003 };
    generator local = *random;
    for (int64_t i = 0; i < MIN(count, PERIOD); i++) {
        bool rare = one_in(&local, rarity);
        set_item(type, items, i,
                 is_float(type) ? draw_float(&local, style, rare, type)
                                : draw_integer(&local, style, rare, type));
    }
    int64_t size = (int64_t)lf_type_size(type);
    for (int64_t done = PERIOD; done < count; done += PERIOD)
        memcpy((char *)items + done * size, items, (size_t)(MIN(count - done, PERIOD) * size));
    /* Without this, a minimum or maximum would never lie past the first period. */
    if (count > PERIOD && style == DATA_ORDINARY)
        for (int sign = -1; sign <= 1; sign += 2)
            set_item(type, items, random_between(&local, 0, count - 1),
                     item_from(type, 120 * sign));
    *random = local;
}
