#include "ops/topk/cpu/kernels.h"

#include "ops/sort/cpu/kernels/word.h"
#include "ops/topk/cpu/tuning.h"

/* The places of up to 16 words, which may be two vectors of those, make one vector. */
enum { PLACES = LF_VECTOR_BYTES / sizeof(int32_t) };
typedef int32_t place_vector __attribute__((vector_size(LF_VECTOR_BYTES)));

/* The words are shifted so that the range starts at the least. */
LF_INLINE uint32_t within(const word *words, lane shift, word top) {
    uint32_t bits = 0;
    LF_UNROLL
    for (int i = 0; i < PLACES; i += VECTOR_LANES)
        bits |= (uint32_t)mask_to_bits((word_vector)(vector_load(words + i) + shift) <= top) << i;
    return bits;
}

LF_INLINE int32_t *append(int32_t *places, place_vector own, uint32_t chosen) {
#if LF_COMPRESSES
    place_vector packed = lf_compress(own, chosen, sizeof(int32_t));
    __builtin_memcpy(places, &packed, sizeof packed);
    return places + __builtin_popcount(chosen);
#else
    for (; chosen; chosen &= chosen - 1)
        *places++ = own[0] + __builtin_ctz(chosen);
    return places;
#endif
}

static int32_t list(int32_t *places, const void *given, int32_t count, int64_t low, int64_t high) {
    const word *words = given, *end = words + count;
    lane shift = (lane)LEAST - (lane)low;
    word top = (word)((lane)high + shift);
    int32_t *next = places;
    place_vector own = {};
    LF_UNROLL
    for (int i = 0; i < PLACES; i++)
        own[i] = i;
#pragma clang loop unroll_count(2)
    for (; end - words > PLACES; words += PLACES, own += PLACES)
        next = append(next, own, within(words, shift, top));
    next = append(next, own, within(words, shift, top) & ((1U << (end - words)) - 1));
    return (int32_t)(next - places);
}

static void count(const void *given, int32_t count, int64_t pivot, lf_topk_census *census) {
    const word *words = given;
    int32_t whole = count & -VECTOR_LANES;
    vector_bits rest = mask_first(count - whole);
    word_vector less = -(rest & (load(words + whole) < (word)pivot));
    word_vector equal = -(rest & (load(words + whole) == (word)pivot));
    for (int32_t i = 0; i < whole; i += VECTOR_LANES) {
        less = count_in(load(words + i) < (word)pivot, less);
        equal = count_in(load(words + i) == (word)pivot, equal);
    }
    census->less += __builtin_reduce_add(less);
    census->equal += __builtin_reduce_add(equal);
}

static void minima(void *found, int32_t groups, const void *given, int32_t count) {
    const word *words = given;
    for (int32_t group = 0; group < groups; group += VECTOR_LANES) {
        word_vector least = load(words + group);
        for (int32_t i = group + groups; i + VECTOR_LANES <= count; i += groups)
            least = __builtin_elementwise_min(least, load(words + i));
        store((word *)found + group, least);
    }
}

/* A word goes before the first that is greater, or that is not there yet. */
LF_INLINE void insert_one(int ranks, word_vector *best, word_vector *places, word_vector next,
                          int32_t place, bool filling) {
    vector_bits before = {};
    word_vector earlier = next, earlier_place = splat(place);
    LF_UNROLL
    for (int rank = 0; rank < ranks; rank++) {
        word_vector own = best[rank], own_place = places[rank];
        vector_bits moves = filling && rank >= place ? splat(-1) : next < own;
        places[rank] = choose(moves, choose(before, earlier_place, splat(place)), own_place);
        best[rank] = __builtin_elementwise_min(own, __builtin_elementwise_max(earlier, next));
        before = moves, earlier = own, earlier_place = own_place;
    }
}

LF_INLINE void insert_as(int ranks, int32_t *ranked, const word *tile, int64_t pitch,
                         int32_t length) {
    word_vector best[LF_TOPK_INSERTED], places[LF_TOPK_INSERTED];
    LF_UNROLL
    for (int rank = 0; rank < ranks; rank++)
        best[rank] = splat(GREATEST), places[rank] = splat(0);
    LF_UNROLL
    for (int place = 0; place < ranks; place++)
        if (place < length)
            insert_one(place + 1, best, places, load(tile + place * pitch), place, true);
    for (int32_t place = ranks; place < length; place++)
        insert_one(ranks, best, places, load(tile + place * pitch), place, false);
    LF_UNROLL
    for (int rank = 0; rank < ranks; rank++)
        *(digit_vector *)(ranked + rank * pitch) =
            __builtin_convertvector(places[rank], digit_vector);
}

static void insert(int32_t *ranked, const void *given, int32_t pitch, int32_t lines, int32_t length,
                   int32_t k) {
    const word *tile = given;
    for (int32_t line = 0; line < lines; line += VECTOR_LANES)
        if (k <= LF_TOPK_INSERTED / 4)
            insert_as(LF_TOPK_INSERTED / 4, ranked + line, tile + line, pitch, length);
        else if (k <= LF_TOPK_INSERTED / 2)
            insert_as(LF_TOPK_INSERTED / 2, ranked + line, tile + line, pitch, length);
        else
            insert_as(LF_TOPK_INSERTED, ranked + line, tile + line, pitch, length);
}

const lf_topk_kernels LF_KERNEL_NAME(lf_topk) = {list, count, minima, insert, VECTOR_LANES};
