/* Arrangements of keys that a sort may treat apart, or that may unbalance it. */
#pragma once

#include "cases/values.h"

typedef enum key_pattern {
    KEYS_AS_DRAWN,
    KEYS_UNIFORM, /* floats from 0 to 1; integers of any bits */
    KEYS_NORMAL,
    KEYS_RISING, /* these four are so in memory order */
    KEYS_FALLING,
    KEYS_NEARLY_RISING,
    KEYS_SAWTOOTH,
    KEYS_FEW,
    KEYS_EQUAL,
    KEYS_HEAVY,  /* half or more are one key */
    KEYS_NARROW, /* one run of bits varies, in all but the rare ones */
    KEYS_SPARSE, /* few bits are set */
    KEY_PATTERNS
} key_pattern;

extern const char *const key_pattern_names[KEY_PATTERNS];

/* Rewrites keys that fill_items drew. Some patterns keep a few of those. */
void arrange_keys(generator *random, key_pattern pattern, int64_t rarity, lf_type type, void *keys,
                  int64_t count);
