/* Items of any type, and seeded data. */
#pragma once

#include "base/item.h"
#include "base/random.h"

#include <lanefold.h>

/* First come the floats, then the other types that are computed in, then fp8, e8m0, the packed
 * types and the padded ones. These say where the groups end. */
enum {
    FLOAT_TYPE_COUNT = 4,
    ORDINARY_TYPE_COUNT = 13,
    REDUCED_TYPE_COUNT = 17,
    WHOLE_BYTE_TYPE_COUNT = 18,
    PADDED_TYPES_START = 23,
    TYPE_COUNT = 28
};
extern const lf_type all_types[TYPE_COUNT];

/* An item's bits. For an integer type `value` must be whole. */
uint64_t item_from(lf_type type, double value);

typedef enum data_style {
    DATA_ORDINARY, /* fractions of mixed sizes, whose sum shows its order; small integers */
    DATA_FACTORS,  /* near 1, or odd: a long product neither vanishes nor overflows */
    DATA_TIES,     /* a few values, with both zeros */
    DATA_SPECIAL,  /* ordinary, with NaN, infinities, subnormals or extreme integers among it */
    DATA_ANY_BITS,
    DATA_TINY,     /* around the smallest normal float; integers with hardly a bit set */
    DATA_HUGE,     /* around the largest float; integers with hardly a bit clear */
    DATA_ZEROS,    /* -0, and sometimes +0 */
    DATA_NEGATIVE, /* below any padding of zeros */
    DATA_MISSING,  /* NaN, or the lowest integer, with some ordinary values among it */
    DATA_EDGES,    /* of few digits or just beside those, as ties are; in runs of like size */
    DATA_STYLES
} data_style;

extern const char *const data_style_names[DATA_STYLES];

/* What a style has only now and then comes once in `rarity` items. */
void fill_items(generator *random, data_style style, int64_t rarity, lf_type type, void *items,
                int64_t count);
