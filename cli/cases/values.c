#include "cases/values.h"

#include <lanefold/formats.h>

#include <math.h>
#include <string.h>

const lf_type all_types[TYPE_COUNT] = {
    LF_F32,         LF_F16,         LF_BF16,      LF_F64,      LF_I32,      LF_U8,
    LF_I64,         LF_I8,          LF_U16,       LF_BOOL,     LF_U32,      LF_I16,
    LF_U64,         LF_E4M3FN,      LF_E5M2,      LF_E4M3FNUZ, LF_E5M2FNUZ, LF_E8M0,
    LF_E2M3,        LF_E3M2,        LF_E2M1,      LF_I4,       LF_U4,       LF_E2M3_PADDED,
    LF_E3M2_PADDED, LF_E2M1_PADDED, LF_I4_PADDED, LF_U4_PADDED};

const char *const data_style_names[DATA_STYLES] = {"ordinary", "factors", "ties", "special",
                                                   "bits",     "tiny",    "huge", "zeros",
                                                   "negative", "missing", "edges"};

uint64_t item_from(lf_type type, double value) {
    if (is_float(type))
        return item_from_double(type, value);
    uint64_t whole = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    return whole & ~0ULL >> (64 - width_of(type));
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

/* A float of 8 bits or fewer. Those that are padded get noise above their codes. */
static uint64_t draw_narrow_float(generator *random, data_style style, bool rare, lf_type type) {
    lf_format format = lf_format_of(type);
    uint64_t bits = random_bits(random), kept = bits & (~lf_code_mask(type) | format.sign);
    switch (style) {
    case DATA_ANY_BITS:
    case DATA_EDGES: return bits;
    case DATA_TINY: return kept | (bits & ((2U << format.fraction_bits) - 1));
    case DATA_HUGE: return kept | (format.largest - (bits & 3));
    default:
    }
    float value = lf_f32_from_bits((uint32_t)draw_float(random, style, rare, LF_F32));
    return (bits & ~lf_code_mask(type)) | item_from(type, format.sign ? value : fabsf(value));
}

/* Mostly within the narrow formats' reach, and else anywhere in f32's or that of the integers. */
static int draw_exponent(generator *random) {
    static const int ranges[][2] = {{-4, 9},     {-26, 17},  {-26, 17}, {-152, -120},
                                    {-152, 129}, {125, 129}, {20, 66}};
    const int *range = PICK(random, ranges);
    return (int)random_between(random, range[0], range[1]);
}

typedef struct edge_run {
    int exponent;  /* the items are under 2 to this power */
    bool has_nans; /* beside zeros and infinities. One would hide all that shares its scale */
} edge_run;

/* A tie of some narrower type is a number of one more digit than that has. */
static uint64_t draw_edge(generator *random, edge_run run, lf_type type) {
    static const int lengths[] = {1, 2, 3, 3, 4, 4, 5, 5, 8, 9, 12, 25, 54};
    uint64_t bits = random_bits(random), nudge = bits % 5 == 0 ? 1 : bits % 5 == 1 ? ~0ULL : 0;
    int digits = PICK(random, lengths);
    uint64_t fraction = one_in(random, 8) ? ~0ULL : random_bits(random) | 1ULL << 63;
    fraction &= ~0ULL << (64 - digits);
    if (is_float(type)) {
        double value =
            ldexp((double)(fraction >> 11), run.exponent - 53 - __builtin_ctzll(bits >> 8 | 64));
        uint64_t exact = item_from(type, bits >> 63 ? -value : value);
        return !run.has_nans && isnan(item_to_double(type, exact + nudge)) ? exact : exact + nudge;
    }
    uint64_t whole = (fraction >> (64 - width_of(type)) >> (bits >> 8) % width_of(type)) + nudge;
    return bits >> 63 ? 0 - whole : whole;
}

static uint64_t draw_item(generator *random, data_style style, bool rare, edge_run run,
                          lf_type type) {
    if (is_float(type) && is_storage_format(type))
        return draw_narrow_float(random, style, rare, type);
    if (style == DATA_EDGES)
        return draw_edge(random, run, type);
    return is_float(type) ? draw_float(random, style, rare, type)
                          : draw_integer(random, style, rare, type);
}

void fill_items(generator *random, data_style style, int64_t rarity, lf_type type, void *items,
                int64_t count) {
    /* Repeating a prime number of items is quick, and in step with no tile or row. */
    enum { PERIOD = 1000003 };
    generator local = *random;
    edge_run run = {.has_nans = style == DATA_EDGES && one_in(&local, 2)};
    for (int64_t i = 0; i < MIN(count, PERIOD); i++) {
        bool rare = one_in(&local, rarity);
        if (style == DATA_EDGES && (rare || i == 0))
            run.exponent = draw_exponent(&local);
        set_item(type, items, i, draw_item(&local, style, rare, run, type));
    }
    size_t period = bytes_of(type, PERIOD), bytes = bytes_of(type, (size_t)count);
    for (size_t done = period; done < bytes; done += period)
        memcpy((char *)items + done, items, MIN(bytes - done, period));
    /* Without this, a minimum or maximum would never lie past the first period. */
    if (count > PERIOD && style == DATA_ORDINARY)
        for (int sign = -1; sign <= 1; sign += 2)
            set_item(type, items, random_between(&local, 0, count - 1),
                     item_from(type, 120 * sign));
    *random = local;
}
