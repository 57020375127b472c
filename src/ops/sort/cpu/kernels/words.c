/* The kernels that depend on the width of a word alone. */
#include "ops/sort/cpu/kernels/quicksort.h"

static void sort(void *sorted, const void *words, int32_t count, void *stack) {
    quicksort(sorted, words, count, stack, (bounds){LEAST, GREATEST});
}

static int64_t pivot(const void *words, int32_t count) { return sample_pivot(words, count); }

/* A word moves back by the greater words before it in its row, and on by the lesser ones after it.
 * Vectors take no notice of where rows end. */
static void sort_tiny_rows(word *restrict sorted, const word *restrict words, const int32_t *places,
                           int32_t count, int32_t longest, word *restrict targets) {
    for (int32_t i = 0; i < count; i += VECTOR_LANES) {
        word_vector own = load(words + i), place = load_places(places + i);
        word_vector target = lane_numbers() + i, reach = {};
        for (int64_t distance = 1; distance < longest; distance++, reach += 1) {
            target += (place > reach) & (load(words + i - distance) > own);
            target -=
                (load_places(places + i + distance) > reach) & (load(words + i + distance) < own);
        }
        store(targets + i, target);
    }
#pragma clang loop vectorize(disable) unroll_count(4)
    for (int32_t i = 0; i < count; i++)
        sorted[targets[i]] = words[i];
}

/* A network leaves the way to memory idle, so that is the time to use it. */
LF_INLINE void fetch_ahead(lf_sort_ahead *ahead, int32_t count) {
    LF_UNROLL
    for (size_t i = 0; i < LF_LENGTH(ahead->streams); i++) {
        uintptr_t next = ahead->streams[i].next,
                  end = next + (uintptr_t)(count * ahead->streams[i].bytes);
        ahead->streams[i].next = end;
        for (; next < end; next += LF_CACHE_LINE)
            __builtin_prefetch((const void *)next, 0, 2);
    }
}

static void sort_rows(void *sorted, const void *words, const lf_sort_rows *rows, void *stack,
                      lf_sort_ahead *ahead) {
    if (!rows->places)
        return sort(sorted, words, rows->items, stack);
    if (rows->longest <= LF_SORT_TINY_ROW)
        return sort_tiny_rows(sorted, words, rows->places, rows->items, rows->longest, stack);
    const int32_t *length = rows->lengths;
    for (int32_t first = 0, count; first < rows->items; first += count) {
        word *to = (word *)sorted + first;
        const word *from = (const word *)words + first;
        int32_t longest = count = *length++;
        if (count <= LF_SORT_TINY_ROW) {
            for (; first + count < rows->items && *length <= LF_SORT_TINY_ROW; length++)
                count += *length, longest = LF_MAXIMUM(longest, *length);
            sort_tiny_rows(to, from, rows->places + first, count, longest, stack);
        } else if (count <= NETWORK_WORDS) {
            fetch_ahead(ahead, count);
            sort_by_network(to, from, count);
        } else {
            sort(to, from, count, stack);
        }
    }
}

static bool falls(const void *given, int32_t count) {
    const word *words = given;
    for (int32_t i = 0; i < count - 1; i += VECTOR_LANES) {
        uint64_t fallen = mask_to_bits(load(words + i) > load(words + i + 1));
        if (fallen)
            return i + __builtin_ctzll(fallen) < count - 1;
    }
    return false;
}

static bool turn(int32_t *order, const void *given, int32_t count) {
    const word *words = given;
    int32_t tied = count; /* nothing before it is */
    digit_vector index = __builtin_convertvector(count - 1 - lane_numbers(), digit_vector);
    for (int32_t i = 0; i < count; i += VECTOR_LANES, index -= VECTOR_LANES) {
        word_vector own = load(words + i), next = load(words + i + 1);
        *(digit_vector *)(order + i) = index;
        if (__builtin_expect(!mask_to_bits(own <= next), 1))
            continue;
        if (mask_to_bits((own < next) & mask_first(count - 1 - i)))
            return false;
        tied = LF_MINIMUM(tied, i);
    }
    for (int32_t first = tied; first < count;) {
        uint64_t ties = mask_to_bits(load(words + first) == load(words + first + 1));
        first += __builtin_ctzll(ties | 1ULL << VECTOR_LANES);
        int32_t end = first;
        while (ties && end < count && words[end] == words[first])
            end++;
#pragma clang loop vectorize(disable)
        for (int32_t *place = order + count - end; first < end; first++)
            *place++ = first;
    }
    return true;
}

/* With the top bit flipped, distances from zero compare as words do. */
static void survey(const void *given, int32_t count, int64_t zero, lf_sort_extent *extent) {
    const word *words = given;
    word_vector low = splat(GREATEST), high = splat(LEAST), above = low, below = low;
    lane after = ((lane)zero + 1) ^ (lane)LEAST, before = ((lane)zero - 1) ^ (lane)LEAST;
    word_vector each = choose(mask_first(count % VECTOR_LANES),
                              load(words + (count & -VECTOR_LANES)), splat(words[0]));
    for (int32_t i = 0; i <= count; each = load(words + i), i += VECTOR_LANES) {
        low = __builtin_elementwise_min(low, each);
        high = __builtin_elementwise_max(high, each);
        above = __builtin_elementwise_min(above, (word_vector)((vector)each - after));
        below = __builtin_elementwise_min(below, (word_vector)(before - (vector)each));
    }
    extent->low = LF_MINIMUM(extent->low, __builtin_reduce_min(low));
    extent->high = LF_MAXIMUM(extent->high, __builtin_reduce_max(high));
    extent->above = LF_MINIMUM(extent->above, (lane)(__builtin_reduce_min(above) ^ LEAST));
    extent->below = LF_MINIMUM(extent->below, (lane)(__builtin_reduce_min(below) ^ LEAST));
}

LF_INLINE digit_vector digits_of(lf_sort_scale scale, word_vector below, word_vector above) {
    below = __builtin_elementwise_min(below, splat((word)scale.gap_low));
    above = __builtin_elementwise_max(above, splat((word)scale.gap_high));
    vector closed = (vector)below + (vector)above - ((lane)scale.low + (lane)scale.gap_high);
    return __builtin_convertvector(closed >> (lane)scale.shift, digit_vector);
}

static void digits(int32_t *found, const void *words, int32_t count, const lf_sort_scale *given) {
    lf_sort_scale scale = *given;
    for (int32_t i = 0; i < count; i += VECTOR_LANES) {
        word_vector own = load((const word *)words + i);
        *(digit_vector *)(found + i) =
            digits_of(scale, __builtin_elementwise_max(own, splat((word)scale.low)),
                      __builtin_elementwise_min(own, splat((word)scale.high)));
    }
}

enum { TOGETHER = 8 }; /* listed words, or vectors, that are held in registers */

static bool tally(int64_t *counts, void *given, int32_t count, const int64_t *list,
                  int32_t length) {
    word *words = given;
    int32_t padding = -count & (VECTOR_LANES - 1), missing = count + padding;
    store(words + count, splat((word)list[0]));
    counts[0] -= padding;
    for (int32_t first = 0; first < length; first += TOGETHER) {
        word_vector found[TOGETHER] = {}, sought[TOGETHER];
        LF_UNROLL
        for (int j = 0; j < TOGETHER; j++)
            sought[j] = splat((word)list[first + j]);
        for (int32_t i = 0; i < count; i += VECTOR_LANES) {
            word_vector own = load(words + i);
            LF_UNROLL
            for (int j = 0; j < TOGETHER; j++)
                found[j] = count_in(own == sought[j], found[j]);
        }
        LF_UNROLL
        for (int j = 0; j < TOGETHER; j++) {
            int32_t sum = first + j < length ? (int32_t)__builtin_reduce_add(found[j]) : 0;
            counts[first + j] += sum;
            missing -= sum;
        }
    }
    return missing == 0;
}

static void look_up(int32_t *found, const void *words, int32_t count, const int64_t *list,
                    int32_t length) {
    for (int32_t i = 0; i < count; i += TOGETHER * VECTOR_LANES) {
        word_vector own[TOGETHER], below[TOGETHER] = {};
        LF_UNROLL
        for (int j = 0; j < TOGETHER; j++)
            own[j] = load((const word *)words + i + j * VECTOR_LANES);
        for (int32_t place = 0; place < length - 1; place++) {
            LF_UNROLL
            for (int j = 0; j < TOGETHER; j++)
                below[j] = count_in(own[j] > (word)list[place], below[j]);
        }
        LF_UNROLL
        for (int j = 0; j < TOGETHER; j++)
            *(digit_vector *)(found + i + j * VECTOR_LANES) =
                __builtin_convertvector(below[j], digit_vector);
    }
}

static void tag(int32_t *tags, const void *words, const lf_sort_rows *rows,
                const lf_sort_scale *given, int32_t place_bits) {
    const int32_t *places = rows->places;
    lf_sort_scale scale = *given;
    digit_vector counted = __builtin_convertvector(lane_numbers(), digit_vector);
    for (int32_t i = 0, items = rows->items; i < items;
         i += VECTOR_LANES, counted += VECTOR_LANES) {
        word_vector own = load((const word *)words + i);
        digit_vector place = places ? *(const digit_vector *)(places + i) : counted;
        *(digit_vector *)(tags + i) =
            (digits_of(scale, own, own) << (uint32_t)place_bits | place) ^ 1U << 31;
    }
}

#if LANE_WIDTH == 32
static int32_t untag(int32_t *order, int32_t *ties, const int32_t *tags, const lf_sort_rows *rows,
                     int32_t place_bits) {
    const int32_t *places = rows->places;
    int32_t items = rows->items, mask = (1 << place_bits) - 1, count = 0;
    for (int32_t i = 0; i < items; i += VECTOR_LANES) {
        word_vector own = load(tags + i), index = lane_numbers() + i;
        store(order + i, index - places_at(places, i) + (own & mask));
        if (!ties)
            continue;
        uint32_t tied =
            (uint32_t)mask_to_bits((((own ^ load(tags + i + 1)) & ~mask) == 0) &
                                   (places_at(places, i + 1) > 0) & (index < items - 1));
        if (LF_COMPRESSES || tied) {
            store(ties + count, compress(index, tied));
            count += __builtin_popcount(tied);
        }
    }
    return count;
}

static void number_places(lf_sort_rows *rows, int32_t *places) {
    const int32_t *length = rows->lengths;
    int32_t items = rows->items, longest = 0;
    for (int32_t first = 0; first < items; first += *length++) {
        store(places + first, lane_numbers());
        for (int32_t i = VECTOR_LANES; i < *length; i += VECTOR_LANES)
            store(places + first + i, lane_numbers() + i);
        longest = LF_MAXIMUM(longest, *length);
    }
    for (int32_t i = 0; i < LF_SORT_TINY_ROW; i += VECTOR_LANES)
        store(places + items + i, lane_numbers() + i);
    rows->places = places;
    rows->longest = longest;
}
#else
#define untag nullptr
#define number_places nullptr
#endif

LF_INLINE word_vector indices_at(lf_sort_indices indices, int32_t i) {
    if (indices.places)
        return load_places(indices.order + i) - lane_numbers() - i +
               load_places(indices.places + i);
    return places_at(indices.order, i) + (word)indices.first;
}

static void write_indices(char *to, int64_t stride, const lf_sort_indices *given, int32_t count) {
    lf_sort_indices indices = *given;
    int64_t ahead = indices.backwards ? -count * stride : LF_SORT_PREFETCH_BYTES;
    int32_t i = 0;
    for (; stride == LANE_BYTES && i + VECTOR_LANES <= count; i += VECTOR_LANES) {
        __builtin_prefetch(to + i * stride + ahead, 1);
        store((word *)to + i, indices_at(indices, i));
    }
    LF_ROLLED
    for (; i < count; i++)
        *(word *)(to + i * stride) = indices_at(indices, i)[0];
}

/* The last tile of each direction overlaps the one before. */
static void transpose(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                      int64_t rows, int64_t columns) {
    bool tall = rows > columns;
    int64_t outer_length = tall ? rows : columns, inner_length = tall ? columns : rows;
    for (int64_t outer = 0; outer < outer_length; outer += VECTOR_LANES)
        for (int64_t inner = 0; inner < inner_length; inner += VECTOR_LANES) {
            int64_t row = LF_MINIMUM(tall ? outer : inner, rows - VECTOR_LANES);
            int64_t column = LF_MINIMUM(tall ? inner : outer, columns - VECTOR_LANES);
            enum { AHEAD = LF_SORT_TILES_AHEAD * LF_CACHE_LINE / LANE_BYTES };
            int64_t next_row = row + (tall ? AHEAD : 0), next_column = column + (tall ? 0 : AHEAD);
            LF_UNROLL
            for (int i = 0; i < VECTOR_LANES; i++) {
                __builtin_prefetch(from + (next_row + i) * from_stride + next_column * LANE_BYTES,
                                   0, 2);
                __builtin_prefetch(to + (next_column + i) * to_stride + next_row * LANE_BYTES, 0,
                                   2);
            }
            word_vector v[VECTOR_LANES];
            LF_UNROLL
            for (int i = 0; i < VECTOR_LANES; i++)
                v[i] =
                    (word_vector)vector_load(from + (row + i) * from_stride + column * LANE_BYTES);
            transpose_vectors(v, VECTOR_LANES);
            LF_UNROLL
            for (int i = 0; i < VECTOR_LANES; i++)
                vector_store(to + (column + i) * to_stride + row * LANE_BYTES, (vector)v[i]);
        }
}

const lf_sort_word_kernels LF_KERNEL_NAME(lf_sort) = {
    sort,  sort_rows, split_far, pivot, falls,         turn,          survey,    digits,
    tally, look_up,   tag,       untag, number_places, write_indices, transpose, VECTOR_LANES};
