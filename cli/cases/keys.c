#include "cases/keys.h"

#include <math.h>

const char *const key_pattern_names[KEY_PATTERNS] = {
    "drawn",    "uniform", "normal", "rising", "falling", "nearly-rising",
    "sawtooth", "few",     "equal",  "heavy",  "narrow",  "sparse"};

/* The key that lies so far, from 0 to 1, through the middle of the type's order. */
static uint64_t key_at(lf_type type, double share) {
    uint64_t top = 1ULL << (width_of(type) - 1);
    uint64_t place = (uint64_t)((0.125 + 0.75 * share) * 0x1p64) >> (64 - width_of(type));
    if (type == LF_BOOL)
        return share >= 0.5;
    if (kind_of(type) == KIND_UNSIGNED || type == LF_E8M0)
        return place;
    return is_float(type) && place < top ? ~place : place ^ top;
}

static uint64_t normal_key(generator *random, lf_type type) {
    double value = -2; /* the sum of four fractions is near enough */
    for (int i = 0; i < 4; i++)
        value += random_fraction(random);
    return is_float(type) ? item_from(type, value)
                          : (uint64_t)(int64_t)ldexp(value, (int)width_of(type) - 3);
}

/* What a pattern draws once. */
typedef struct choices {
    int64_t count, period;
    uint64_t common, varying;
} choices;

static uint64_t arranged_key(generator *random, key_pattern pattern, bool rare, const choices *with,
                             lf_type type, const void *keys, int64_t i) {
    uint64_t bits = random_bits(random), drawn = item_at(type, keys, i);
    double share = (double)i / (double)with->count;
    switch (pattern) {
    case KEYS_UNIFORM: return is_float(type) ? item_from(type, random_fraction(random)) : bits;
    case KEYS_NORMAL: return normal_key(random, type);
    case KEYS_RISING: return key_at(type, share);
    case KEYS_FALLING: return key_at(type, 1 - share);
    case KEYS_NEARLY_RISING: return rare ? drawn : key_at(type, share);
    case KEYS_SAWTOOTH: return key_at(type, (double)(i % with->period) / (double)with->period);
    case KEYS_FEW:
        return item_at(type, keys, (int64_t)(bits % (uint64_t)MIN(with->period % 64 + 2, i + 1)));
    case KEYS_EQUAL: return item_at(type, keys, 0);
    case KEYS_HEAVY: return rare && bits & 1 ? drawn : with->common;
    case KEYS_NARROW: return rare && i % 2 ? drawn : with->common ^ (bits & with->varying);
    case KEYS_SPARSE:
        for (int64_t more = with->period % 4; more >= 0; more--)
            bits &= random_bits(random);
        return bits;
    default: return drawn;
    }
}

void arrange_keys(generator *random, key_pattern pattern, int64_t rarity, lf_type type, void *keys,
                  int64_t count) {
    if (pattern == KEYS_AS_DRAWN || count == 0)
        return;
    int64_t width = (int64_t)width_of(type), run = random_between(random, 1, width);
    choices with = {count, random_magnitude(random, count)};
    with.common = random_bits(random);
    with.varying = ~0ULL >> (64 - run);
    with.varying <<= one_in(random, 2) ? 0 : random_between(random, 0, width - run);
    for (int64_t i = 0; i < count; i++) {
        bool rare = one_in(random, rarity);
        set_item(type, keys, i, arranged_key(random, pattern, rare, &with, type, keys, i));
    }
}
