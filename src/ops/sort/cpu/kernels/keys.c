/* Between keys and words: the vector form of order.h, and its inverse. */
#include "ops/sort/cpu/kernels/word.h"

typedef uint8_t bytes __attribute__((vector_size(VECTOR_LANES), aligned(1)));
typedef uint16_t halves __attribute__((vector_size(2 * VECTOR_LANES), aligned(1)));

LF_INLINE word_vector load_keys(const char *keys, int size) {
    return size == 1   ? __builtin_convertvector(*(const bytes *)keys, word_vector)
           : size == 2 ? __builtin_convertvector(*(const halves *)keys, word_vector)
                       : (word_vector)vector_load(keys);
}

LF_INLINE void store_keys(char *keys, word_vector bits, int size) {
    if (size == 1)
        *(bytes *)keys = __builtin_convertvector(bits, bytes);
    else if (size == 2)
        *(halves *)keys = __builtin_convertvector(bits, halves);
    else
        vector_store(keys, (vector)bits);
}

/* Of a float, before any flip. */
LF_INLINE lane number_of_zero(lf_sort_order order) {
    return (lane)(lf_sort_number(&order, 0, LANE_BYTES) ^ order.flip);
}

/* Adds to `lossy` the lanes of -0 and NaN. */
LF_INLINE word_vector words_of(lf_sort_order order, word_vector keys, int size,
                               vector_bits *lossy) {
    word mask = (word)order.mask, sign = (word)order.sign, flip = (word)order.flip ^ LEAST;
    if (!order.floating)
        return ((word_vector)((vector)keys >> order.shift) & mask) ^ flip;
    word_vector magnitude = keys & (word)order.magnitude;
    vector_bits nan = magnitude > (word)order.largest, minus_zero = keys == sign;
    if (size == 1 && order.nan_for_minus_zero)
        nan |= minus_zero;
    *lossy |= size == 1 && sign == 0 ? keys > 1 : nan | minus_zero; /* a bool has no sign */
    lane zero = number_of_zero(order);
    vector_bits negative = size == LANE_BYTES ? keys < 0 : (keys & sign) != 0;
    word_vector number = choose(negative, (word_vector)(zero - (vector)magnitude),
                                opaque((word_vector)(zero + (vector)magnitude)));
    return choose(nan, splat(mask), number) ^ flip;
}

LF_INLINE word_vector keys_of(lf_sort_order order, word_vector words) {
    vector number = (vector)(words ^ ((word)order.flip ^ LEAST));
    if (!order.floating)
        return (word_vector)number;
    word_vector value = (word_vector)(number - number_of_zero(order));
    return choose(value < 0, (word_vector)((lane)order.sign - (vector)value), value);
}

/* There is a vector of keys at least, and the last one overlaps the one before. */
LF_INLINE bool encode_as(lf_sort_order order, bool floating, int size, word *words,
                         const char *keys, int64_t count) {
    order.floating = floating;
    vector_bits lossy = {};
    int64_t last = count - VECTOR_LANES;
    for (int64_t i = 0; i < last; i += VECTOR_LANES) {
        __builtin_prefetch(keys + i * size + LF_SORT_PREFETCH_BYTES);
        store(words + i, words_of(order, load_keys(keys + i * size, size), size, &lossy));
    }
    store(words + last, words_of(order, load_keys(keys + last * size, size), size, &lossy));
    return mask_to_bits(lossy);
}

LF_INLINE bool encode_sized(const lf_sort_order *order, int size, word *words, const char *keys,
                            int32_t count) {
    return order->floating ? encode_as(*order, true, size, words, keys, count)
                           : encode_as(*order, false, size, words, keys, count);
}

static bool encode(const lf_sort_order *order, uint32_t size, void *words, const void *keys,
                   int32_t count) {
    vector few;
    if (count < VECTOR_LANES) {
        few = vector_splat((lane)-1 / 0xFF); /* no -0 and no NaN at any width */
        keys = __builtin_memcpy(&few, keys, (size_t)count * size);
        count = VECTOR_LANES;
    }
    if (LANE_BYTES == 8 || size == 4)
        return encode_sized(order, LANE_BYTES, words, keys, count);
    return size == 2 ? encode_sized(order, 2, words, keys, count)
                     : encode_sized(order, 1, words, keys, count);
}

LF_INLINE void decode_as(lf_sort_order order, bool floating, int size, char *keys,
                         const word *words, int64_t count) {
    order.floating = floating;
    int64_t last = count - VECTOR_LANES;
    for (int64_t i = 0; i < last; i += VECTOR_LANES) {
        __builtin_prefetch(keys + i * size + LF_SORT_PREFETCH_BYTES, 1);
        store_keys(keys + i * size, keys_of(order, load(words + i)), size);
    }
    store_keys(keys + last * size, keys_of(order, load(words + last)), size);
}

LF_INLINE void decode_sized(const lf_sort_order *order, int size, char *keys, const word *words,
                            int32_t count) {
    if (order->floating)
        decode_as(*order, true, size, keys, words, count);
    else
        decode_as(*order, false, size, keys, words, count);
}

static void decode(const lf_sort_order *order, uint32_t size, void *keys, const void *words,
                   int32_t count) {
    vector few;
    char *to = count < VECTOR_LANES ? (char *)&few : keys;
    int32_t whole = LF_MAXIMUM(count, VECTOR_LANES);
    if (LANE_BYTES == 8 || size == 4)
        decode_sized(order, LANE_BYTES, to, words, whole);
    else if (size == 2)
        decode_sized(order, 2, to, words, whole);
    else
        decode_sized(order, 1, to, words, whole);
    if (count < VECTOR_LANES)
        __builtin_memcpy(keys, &few, (size_t)count * size);
}

LF_INLINE int32_t filter_sized(lf_sort_order order, int size, char *chosen, const char *keys,
                               int32_t count, word wanted) {
    order.floating = true;
    int64_t found = 0, i = 0;
    for (vector_bits lossy = {}; i + VECTOR_LANES <= count; i += VECTOR_LANES) {
        word_vector own = load_keys(keys + i * size, size);
        uint32_t hits = (uint32_t)mask_to_bits(words_of(order, own, size, &lossy) == wanted);
        store_keys(chosen + found * size, compress(own, hits), size);
        found += __builtin_popcount(hits);
    }
    LF_ROLLED
    for (; i < count; i++) {
        uint64_t key = lf_load_bits(keys + i * size, (uint32_t)size);
        lf_store_bits(chosen + found * size, (uint32_t)size, key);
        found += ((word)lf_sort_number(&order, key, (uint32_t)size) ^ LEAST) == wanted;
    }
    return (int32_t)found;
}

static int32_t filter(const lf_sort_order *order, uint32_t size, void *chosen, const void *keys,
                      int32_t count, int64_t wanted) {
    if (LANE_BYTES == 8 || size == 4)
        return filter_sized(*order, LANE_BYTES, chosen, keys, count, (word)wanted);
    return size == 2 ? filter_sized(*order, 2, chosen, keys, count, (word)wanted)
                     : filter_sized(*order, 1, chosen, keys, count, (word)wanted);
}

const lf_sort_key_kernels LF_KERNEL_NAME(lf_sort) = {encode, decode, filter};
