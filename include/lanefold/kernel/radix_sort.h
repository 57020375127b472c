/* A stable sort of a tile of numbers, by digits of 8 bits from the lowest.
 *
 * lf_group_radix_sort(group, keys, count, storage, options...)
 * lf_group_radix_sort_pairs(group, keys, values, count, storage, options...)
 *
 * Keys are integers or floats of up to 8 bytes, and values are of any type. NaNs of either sign
 * come last, -0 equals +0, and every key's bits are kept. Items past `count` keep their positions.
 * The options are designated initialisers, in this order:
 *
 * .descending = true            NaNs then come first
 * .begin_bit = b, .end_bit = e  only these bits of an integer count; an end of 0 is the key's
 * .type = LF_BF16               what the keys' bits mean, if they are held in integers
 * .from = ..., .to = ...        the arrangements before and after; LF_BLOCKED by default. The sort
 *                               works in LF_WARP_STRIPED.
 *
 * The storage is LF_RADIX_SORT_BYTES of the larger of the two types. */
#ifndef LANEFOLD_KERNEL_RADIX_SORT_H
#define LANEFOLD_KERNEL_RADIX_SORT_H

#include "exchange.h"
#include "rank.h"

typedef struct lf_radix_options {
    bool descending;
    uint32_t begin_bit, end_bit;
    lf_type type;
    lf_arrangement from, to;
} lf_radix_options;

/* A narrow warp takes fewer, so that it has not more counters than it can scan. */
#define LF_DIGIT_BITS(group) (LF_THREADS(group) >= 32 ? 8U : LF_THREADS(group) >= 8 ? 6U : 4U)

#define LF_RADIX_SORT_BYTES(group, each, type)                                                     \
    LF_LARGER(LF_RANK_BYTES(group, LF_WARP_STRIPED, LF_DIGIT_BITS(group)),                         \
              LF_THREADS(group) * (each) * sizeof(type))

/* 0 for an integer. */
LF_DEVICE uint32_t lf_fraction_bits(lf_type type) {
    return type == LF_F64    ? 52
           : type == LF_F32  ? 23
           : type == LF_F16  ? 10
           : type == LF_BF16 ? 7
                             : 0;
}

/* The bits of a key, as an unsigned number that orders as the key does. */
LF_DEVICE uint64_t lf_key_order(lf_type type, uint32_t size, const void *key) {
    uint64_t bits = 0, sign = 1ULL << (8 * size - 1);
    LF_COPY_BYTES(&bits, key, size);
    uint32_t fraction = lf_fraction_bits(type);
    if (fraction == 0)
        return type == LF_I8 || type == LF_I16 || type == LF_I32 || type == LF_I64 ? bits ^ sign
                                                                                   : bits;
    uint64_t magnitude = bits & (sign - 1), infinity = (sign - 1) >> fraction << fraction;
    uint64_t wide = sign + (bits & sign ? 0 - magnitude : magnitude);
    uint32_t small = (uint32_t)magnitude,
             narrow = (uint32_t)sign + (bits & sign ? 0 - small : small);
    wide = magnitude > infinity ? ~0ULL : wide;
    narrow = small > (uint32_t)infinity ? ~0U : narrow;
    return size > 4 ? wide : narrow;
}

LF_DEVICE void lf_take_digits(lf_tile_shape shape, const char *keys, uint32_t shift, uint32_t bits,
                              lf_radix_options options, uint32_t *digits) {
    LF_UNROLL
    for (uint32_t i = 0; i < shape.each; i++) {
        uint64_t order = lf_key_order(options.type, shape.size, keys + i * shape.size);
        uint32_t digit = shape.size > 4 ? (uint32_t)(order >> shift) : (uint32_t)order >> shift;
        digits[i] = (options.descending ? ~digit : digit) & ((1U << bits) - 1);
    }
}

/* Moves the keys, and the values if their size is not 0. */
LF_DEVICE void lf_move_pairs(lf_tile_shape shape, lf_places from, lf_places to, void *keys,
                             void *values, uint32_t value_size, void *storage) {
    lf_tile_exchange(shape, from, to, keys, keys, storage);
    if (value_size == 0)
        return;
    lf_group_barrier(shape.group);
    shape.size = value_size;
    lf_tile_exchange(shape, from, to, values, values, storage);
}

/* `spare` holds two words for each key. */
LF_DEVICE void lf_tile_radix_sort(lf_tile_shape shape, lf_type type, void *keys, void *values,
                                  uint32_t value_size, uint32_t count, uint32_t *spare,
                                  void *storage, lf_radix_options options) {
    uint32_t width = 8 * shape.size, end = options.end_bit ? options.end_bit : width;
    uint32_t shift = options.begin_bit, bits = LF_DIGIT_BITS(shape.group),
             *ranks = spare + shape.each;
    LF_CHECK(shift <= end && end <= width, "sorts by bits %u to %u of %u", shift, end, width);
    LF_CHECK(!options.type || (options.type >> 8 & 255) == width,
             "sorts keys of %u bits as a type of another size", width);
    options.type = options.type ? options.type : type;
    lf_group group = shape.group;
    shape.group &= ~LF_SLICED_BIT; /* the exchanges are in place */
    lf_places working = lf_arranged(LF_WARP_STRIPED), ranked = lf_ranked((int32_t *)ranks);
    ranked.unit = LF_WIDEST_ACCESS; /* these ranks seldom have the pattern of rows */

    /* Equal integers cannot be told apart, so their order before the sort does not matter. */
    bool any_order = value_size == 0 && count >= lf_tile_items(shape) && end - shift == width &&
                     lf_fraction_bits(options.type) == 0;
    if (options.from != LF_WARP_STRIPED && shape.each > 1 && !any_order) {
        lf_move_pairs(shape, lf_arranged(options.from), working, keys, values, value_size, storage);
        lf_group_barrier(shape.group);
    }
    LF_ROLLED
    while (true) {
        lf_take_digits(shape, (char *)keys, lf_smaller(shift, width - 1),
                       lf_smaller(bits, end - shift), options, spare);
        lf_tile_rank(group, LF_WARP_STRIPED, shape.each, bits, spare, ranks, count, NULL, storage);
        lf_group_barrier(shape.group);
        shift += bits;
        if (shift >= end)
            break;
        lf_move_pairs(shape, ranked, working, keys, values, value_size, storage);
        lf_group_barrier(shape.group);
    }
    lf_move_pairs(shape, ranked, lf_arranged(options.to), keys, values, value_size, storage);
}

#define LF_RADIX_SORT(name, group, keys, values, value_size, count, storage, ...)                  \
    LF_ENTER(name, group);                                                                         \
    LF_ASSERT_ARRAY(keys);                                                                         \
    LF_ASSERT_RANKABLE(group, keys);                                                               \
    LF_ASSERT(LF_NUMBER_KIND((keys)[0]) != LF_TYPE_DEFAULT,                                        \
              "a key is an integer of up to 8 bytes, or a float of 2, 4 or 8");                    \
    LF_ASSERT_STORAGE(storage, LF_RADIX_SORT_BYTES(group, LF_EACH(keys), (keys)[0]));              \
    uint32_t lf_spare[2 * LF_EACH(keys)];                                                          \
    lf_tile_radix_sort(LF_SHAPE_OF(group, keys), LF_NUMBER_KIND((keys)[0]), keys, values,          \
                       value_size, LF_COUNT(count), lf_spare, storage,                             \
                       (lf_radix_options){__VA_ARGS__})

#define lf_group_radix_sort(group, keys, ...)                                                      \
    do {                                                                                           \
        LF_RADIX_SORT("lf_group_radix_sort", group, keys, NULL, 0, __VA_ARGS__);                   \
    } while (0)

#define lf_group_radix_sort_pairs(group, keys, values, count, storage, ...)                        \
    do {                                                                                           \
        LF_ASSERT_ALIKE(keys, values);                                                             \
        LF_ASSERT_STORAGE(storage, LF_RADIX_SORT_BYTES(group, LF_EACH(keys), (values)[0]));        \
        LF_RADIX_SORT("lf_group_radix_sort_pairs", group, keys, values, sizeof((values)[0]),       \
                      count, storage, __VA_ARGS__);                                                \
    } while (0)

#endif
