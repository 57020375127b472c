#include "ops/select/cpu/kernels.h"

#include "backend/cpu/compress.h"
#include "backend/cpu/cpu.h"
#include "ops/common/variant.h"
#include "ops/select/cpu/tuning.h"

#include <string.h>

typedef uint8_t item_u8;
typedef uint16_t item_u16;
typedef uint32_t item_u32;
typedef uint64_t item_u64;
typedef LF_PASTE(item_, LF_LANE) item;

enum {
    SIZE = sizeof(item),
    TOP = 8 * SIZE - 1,
    TESTED = SIZE == 1   ? 64
             : SIZE == 2 ? 32
                         : 16,                     /* items whose flags are gathered together */
    PACKED = LF_VECTOR_BYTES / (SIZE == 8 ? 8 : 4) /* and those that are packed together */
};

typedef item tested __attribute__((ext_vector_type(TESTED), aligned(1)));
typedef bool answers __attribute__((ext_vector_type(TESTED)));
typedef item packed __attribute__((ext_vector_type(PACKED), aligned(1)));

LF_INLINE uint64_t bits_of(answers given) {
    uint64_t bits = 0;
    memcpy(&bits, &given, TESTED / 8);
    return bits;
}

#define BITS_OF(comparison) bits_of(__builtin_convertvector(comparison, answers))

LF_INLINE void prefetch_word(const item *items) {
    LF_UNROLL
    for (int line = 0; line < SIZE; line++)
        __builtin_prefetch((const char *)((uintptr_t)items + LF_COMPACT_PREFETCH_BYTES +
                                          (uintptr_t)line * LF_CACHE_LINE));
}

/* As lf_is_on_arc. */
LF_INLINE uint64_t on_arc(const lf_arc *arc, bool plain, const item *items) {
    tested given = *(const tested *)items, places = given;
    if (!plain) {
        places = SIZE == 1 ? given << (tested)arc->padding : given;
        places ^= -(places >> TOP) & (item)arc->magnitude;
    }
    uint64_t on = BITS_OF(places - (item)arc->low <= (item)arc->span);
    return SIZE == 1 && !plain && arc->stray < 256 ? on & BITS_OF(given != (item)arc->stray) : on;
}

LF_INLINE void test_as(bool plain, uint64_t *flags, const item *items, int32_t words, lf_arc arc) {
    for (int32_t word = 0; word < words; word++, items += LF_WORD) {
        uint64_t on = 0;
        prefetch_word(items);
        LF_UNROLL
        for (int at = 0; at < LF_WORD; at += TESTED)
            on |= on_arc(&arc, plain, items + at) << at;
        flags[word] = arc.outside ? ~on : on;
    }
}

static void test(uint64_t *flags, const void *items, int32_t words, const lf_arc *arc) {
    if (arc->magnitude || arc->padding)
        test_as(false, flags, items, words, *arc);
    else
        test_as(true, flags, items, words, *arc);
}

/* A bool is a float whose true values are NaNs. */
LF_INLINE uint64_t differ(const lf_sort_order *order, bool by_value, const item *keys) {
    tested a = *(const tested *)keys, b = *(const tested *)(keys - 1);
    item magnitude = (item)order->magnitude, largest = (item)order->largest;
    uint64_t bits =
        SIZE == 1 ? BITS_OF(((a ^ b) & (item)(order->mask | magnitude)) != 0) : BITS_OF(a != b);
    if (!by_value)
        return bits;
    return bits & BITS_OF((((a | b) & magnitude) != 0) &
                          (__builtin_elementwise_min(a & magnitude, b & magnitude) <= largest));
}

LF_INLINE void heads_as(bool by_value, uint64_t *flags, const item *keys, int32_t words,
                        lf_sort_order order) {
    for (int32_t word = 0; word < words; word++, keys += LF_WORD) {
        uint64_t found = 0;
        prefetch_word(keys);
        LF_UNROLL
        for (int at = 0; at < LF_WORD; at += TESTED)
            found |= differ(&order, by_value, keys + at) << at;
        flags[word] = found;
    }
}

static void heads(uint64_t *flags, const void *keys, int32_t words, const lf_sort_order *order) {
    if (lf_equals_by_value(order))
        heads_as(true, flags, keys, words, *order);
    else
        heads_as(false, flags, keys, words, *order);
}

#if LF_COMPRESSES
/* Narrow items are packed as 32-bit lanes. */
LF_INLINE packed compress(packed items, uint32_t chosen) {
    typedef typeof(__builtin_choose_expr(SIZE == 8, (uint64_t)0, (uint32_t)0)) lane;
    typedef lane lanes __attribute__((ext_vector_type(PACKED)));
    lf_vector_i32 wide = (lf_vector_i32) __builtin_convertvector(items, lanes);
    return __builtin_convertvector((lanes)lf_compress(wide, chosen, sizeof(lane)), packed);
}
#else
LF_INLINE packed compress(packed items, [[maybe_unused]] uint32_t chosen) { return items; }
#endif

/* Packs the items, or if they are null, the numbers from `base` on. Whole vectors are stored only
 * where the items that follow will cover what is left over. */
LF_INLINE void pack_words(item *to, const item *items, uint64_t base, const uint64_t *flags,
                          int32_t count, bool numbers) {
    static const item steps[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const item *end = to + count;
    for (int32_t first = 0; to < end; first += LF_WORD) {
        uint64_t word = *flags++;
        int set = __builtin_popcountll(word);
        if (!numbers && set > 0)
            prefetch_word(items + first);
        if (set <= LF_SPARSE_WORD || end - to < set + PACKED || (!LF_COMPRESSES && set < LF_WORD)) {
            for (; word && to < end; word &= word - 1) {
                int32_t at = first + __builtin_ctzll(word);
                *to++ = numbers ? (item)(base + (uint64_t)at) : items[at];
            }
            continue;
        }
        prefetch_word(to);
        if (!numbers && set == LF_WORD) {
            memcpy(to, items + first, sizeof(item[LF_WORD]));
            to += LF_WORD;
            continue;
        }
        LF_UNROLL
        for (int at = 0; at < LF_WORD; at += PACKED) {
            uint32_t chosen = word >> at & ((1 << PACKED) - 1);
            packed some = numbers ? *(const packed *)steps + (item)(base + (uint64_t)(first + at))
                                  : *(const packed *)(items + first + at);
            *(packed *)to = compress(some, chosen);
            to += __builtin_popcount(chosen);
        }
    }
}

static void pack(void *to, const void *items, const uint64_t *flags, int32_t count) {
    pack_words(to, items, 0, flags, count, false);
}

static void list(void *to, int64_t base, const uint64_t *flags, int32_t count) {
    pack_words(to, nullptr, (uint64_t)base, flags, count, true);
}

static void differences(void *to, const int32_t *places, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        ((item *)to)[i] = (item)(places[i + 1] - places[i]);
}

static int32_t count_set(const uint64_t *flags, int32_t words) {
    int32_t total = 0;
    for (int32_t word = 0; word < words; word++)
        total += __builtin_popcountll(flags[word]);
    return total;
}

const lf_compact_kernels LF_KERNEL_NAME(lf_compact) = {
    test, heads, pack, SIZE >= 4 ? list : nullptr, SIZE >= 4 ? differences : nullptr, count_set};
