/* A test such as "> 0.5", as people type it. */
#pragma once

#include "arguments/options.h"

#include <lanefold/mask.h>

typedef struct comparison {
    lf_comparison sign;
    const char *number; /* as text, until a type is known */
} comparison;

flag_reader read_comparison; /* comparison */

/* The number as an item of this type. Returns why not, which lasts until the next call, or null. */
const char *compared_item(const comparison *self, lf_type type, uint64_t *bits);
