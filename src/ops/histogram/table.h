/* Bins that a table finds. For host and device code.
 *
 * A sample's *key* is an unsigned number in the same order. An edge becomes a *threshold*, the
 * least key that reaches it, so one comparison of words serves every pair of types. A table's entry
 * 0 is reached by all keys, and entry i + 1 starts bin i. A *guide* cuts the keys into cells of
 * equal width, and has the last entry before each. A binary search over a cell's few entries ends
 * the job:
 *
 *     entries   0    1     2 3      4                5
 *     cells        |   |   |   |   |   |   |   |   |   |
 *     guide          0   1   1   3   3   4   4   4   4
 */
#pragma once

#include "ops/histogram/words.h"

static constexpr word SIGN = (word)1 << (WORD_BITS - 1);
static constexpr __int128 KEYS = (__int128)1 << WORD_BITS;

/* Cells are equally wide in keys, or if there is a scale in the floats' values. */
typedef struct grid {
    word origin;
    real start, scale;
    uint32_t shift, last;
} grid;

/* Makes the bits of floats rise as signed integers do, and undoes that. */
LF_INLINE word unfolded(word bits) {
    return bits ^ (word)((signed_word)bits >> (WORD_BITS - 1)) >> 1;
}

/* That of floats makes infinity the greatest key, so that all NaNs wrap round to below the rest. */
static constexpr word FLOAT_BIAS = SIGN + ((word)1 << (WORD_BITS == 32 ? 23 : 52)) - 1;

LF_INLINE word bias_of(const lf_binning *binning) {
    return binning->floating ? FLOAT_BIAS : lf_is_signed(lf_word_type(binning->type)) ? SIGN : 0;
}

LF_INLINE word key_of(const lf_binning *binning, word sample) {
    word folds = binning->floating ? ~SIGN : 0;
    return (sample ^ ((word)((signed_word)sample >> (WORD_BITS - 1)) & folds)) + bias_of(binning);
}

/* Whether the least value that reaches an edge, or passes it, follows the nearest one. */
LF_INLINE bool falls_short(double nearest, double edge, bool passing) {
    return passing ? nearest <= edge : nearest < edge;
}

LF_INLINE __int128 float_threshold(double edge, bool passing) {
    real nearest = (real)edge;
    bool after = falls_short(nearest, edge, passing);
    if (nearest == 0) /* the zeros unfold to -1 and 0 */
        return after ? 1 : -1;
    return (__int128)(signed_word)unfolded(__builtin_bit_cast(word, nearest)) + after;
}

LF_INLINE __int128 integer_threshold(double edge, bool passing) {
    double magnitude = __builtin_fabs(edge);
    uint64_t whole = magnitude < 0x1p64 ? (uint64_t)magnitude : UINT64_MAX;
    __int128 nearest = edge < 0 ? -(__int128)whole : whole;
    return nearest +
           (edge >= 0x1p64 || falls_short(__builtin_copysign((double)whole, edge), edge, passing));
}

/* The least key that reaches an edge, or passes the last one; or KEYS if there is none. */
LF_INLINE __int128 threshold_at(const lf_binning *binning, const lf_bin_rule *rule, int64_t channel,
                                uint32_t index) {
    const lf_edges *edges = &binning->edges;
    bool passing = index == binning->bins;
    uint64_t bits = edges->data ? lf_edge_bits(edges, channel, index) : 0;
    double edge =
        edges->data
            ? lf_edge_value(edges->type, bits)
            : lf_round_edge(binning->type, passing ? rule->high : index * rule->step + rule->low);
    if (binning->floating)
        return float_threshold(edge, passing) + FLOAT_BIAS;
    __int128 least = edges->data && !lf_is_float(edges->type)
                         ? lf_whole_value(edges->type, bits) + passing
                         : integer_threshold(edge, passing);
    least += bias_of(binning);
    return least < 0 ? 0 : least > KEYS ? KEYS : least;
}

/* One step of a binary search. No key reaches the entries after `last`. */
LF_INLINE uint32_t advance(const word *table, uint32_t last, uint32_t entry, uint32_t step,
                           word key) {
    uint32_t next = LF_MINIMUM(entry + step, last);
    return key >= table[next] ? next : entry;
}

/* The first step of one over so many entries. */
LF_INLINE uint32_t first_step(uint32_t entries) {
    return entries ? 1U << (31 - __builtin_clz(entries)) : 0;
}

/* These two never fall as a key rises. */
LF_INLINE uint32_t cell_by_key(const grid *cells, word key) {
    word beyond = LF_MAXIMUM(key, cells->origin) - cells->origin;
    return (uint32_t)LF_MINIMUM(beyond >> cells->shift, cells->last);
}

LF_INLINE uint32_t cell_by_value(const grid *cells, word sample) {
    real place = (real_of(sample) - cells->start) * cells->scale;
    place = place > 0 ? place : 0;
    return (uint32_t)(int32_t)(place < (real)cells->last ? place : (real)cells->last);
}

LF_INLINE word float_of_threshold(word threshold) { return unfolded(threshold - FLOAT_BIAS); }

LF_INLINE uint32_t cell_of_threshold(const grid *cells, word threshold) {
    return cells->scale > 0 ? cell_by_value(cells, float_of_threshold(threshold))
                            : cell_by_key(cells, threshold);
}

/* Lays `count` cells over the inner thresholds, with one to spare at each end for the outer ones,
 * which are often infinite. Floats get the kind that puts the quartiles nearer to their places. */
LF_INLINE grid grid_for(const word *table, uint32_t last, uint32_t count, bool floating) {
    word low = table[LF_MINIMUM(last, 2)], high = table[LF_MAXIMUM(last, 1) - 1];
    uint64_t width = high > low ? high - low : 0;
    grid by_key = {.last = count - 1};
    by_key.shift = (uint32_t)LF_MAXIMUM(__builtin_clzll(count) - __builtin_clzll(width | 1), 0);
    by_key.shift += width >> by_key.shift >= count - 2;
    by_key.origin = low - LF_MINIMUM(low, (word)1 << by_key.shift);
    real start = real_of(float_of_threshold(low)),
         extent = real_of(float_of_threshold(high)) - start;
    if (!floating || !(extent > (real)0x1p-100 && extent < (real)0x1p100))
        return by_key;
    grid by_value = {.scale = (real)(count - 3) / extent, .last = count - 1};
    by_value.start = start - (real)1.5 / by_value.scale;
    word lower = table[last / 4 + 1], upper = table[last - last / 4];
    uint32_t keyed = LF_MINIMUM(cell_by_key(&by_key, lower),
                                cell_by_key(&by_key, high) - cell_by_key(&by_key, upper));
    uint32_t valued = LF_MINIMUM(cell_of_threshold(&by_value, lower),
                                 by_value.last - cell_of_threshold(&by_value, upper));
    return valued >= keyed ? by_value : by_key;
}

/* The bin of one word, with no table. */
LF_INLINE uint32_t search_edges(const lf_binning *binning, const lf_bin_rule *rule, int64_t channel,
                                word sample) {
    uint32_t reached = 0;
    for (uint32_t end = binning->bins + 1; reached < end;) {
        uint32_t middle = (reached + end) / 2;
        bool reaches = key_of(binning, sample) >= threshold_at(binning, rule, channel, middle);
        reached = reaches ? middle + 1 : reached;
        end = reaches ? end : middle;
    }
    return reached <= binning->bins ? reached - 1 : NO_BIN;
}
