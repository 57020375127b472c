/* Bins that a table finds. For host and device code.
 *
 * A sample's *key* is an integer in the same order. An edge becomes a *threshold*, the least key
 * that reaches it, so one comparison of words serves every pair of types. A *guide* cuts the keys
 * into cells of equal width, and says where in the thresholds each cell starts and how many it
 * holds. A binary search over those few ends the job:
 *
 *     thresholds   0     1 2      3                4
 *     cells        |   |   |   |   |   |   |   |   |   |
 *     guide          0   0   1   2   3   3   3   3   4
 */
#pragma once

#include "ops/histogram/words.h"

/* Thresholds count from `lowest`, and those after `last` are reached by no key. */
typedef struct table {
    word lowest, span; /* a key counts if (key - lowest) <= span, and the table is not empty */
    uint32_t last;
    bool empty;
} table;

/* Cells are equally wide in keys, or if there is a scale in the floats' values. */
typedef struct grid {
    word origin;
    real start, scale;
    uint32_t shift, last;
} grid;

/* It also turns a float's key back into its bits. */
LF_INLINE word key_of(word sample, bool floating) {
    return floating ? sample ^ (word)((signed_word)sample >> (WORD_BITS - 1)) >> 1 : sample;
}

/* Whether the least value that reaches an edge, or passes it, follows the nearest one. */
LF_INLINE bool falls_short(double nearest, double edge, bool passing) {
    return passing ? nearest <= edge : nearest < edge;
}

LF_INLINE __int128 float_threshold(double edge, bool passing) {
    real nearest = (real)edge;
    bool after = falls_short(nearest, edge, passing);
    if (nearest == 0) /* the zeros' keys are -1 and 0 */
        return after ? 1 : -1;
    return (__int128)(signed_word)key_of(__builtin_bit_cast(word, nearest), true) + after;
}

LF_INLINE __int128 integer_threshold(double edge, bool passing) {
    double magnitude = __builtin_fabs(edge);
    uint64_t whole = magnitude < 0x1p64 ? (uint64_t)magnitude : UINT64_MAX;
    __int128 nearest = edge < 0 ? -(__int128)whole : whole;
    return nearest + (edge >= 0x1p64 ||
                      falls_short(__builtin_copysign((double)whole, edge), edge, passing));
}

/* The least key that belongs to a bin from `index` on; or, for the last edge, to none. It may lie
 * just past the words. */
LF_INLINE __int128 threshold_at(const lf_binning *binning, const lf_bin_rule *rule, int64_t channel,
                                uint32_t index) {
    const lf_edges *edges = &binning->edges;
    bool passing = index == binning->bins;
    double edge;
    if (edges->data) {
        uint64_t bits = lf_edge_bits(edges, channel, index);
        if (!binning->floating && !lf_is_float(edges->type))
            return lf_clamp_to_words(binning->type, lf_whole_value(edges->type, bits) + passing);
        edge = lf_edge_value(edges->type, bits);
    } else {
        edge = lf_round_edge(binning->type, passing ? rule->high : index * rule->step + rule->low);
    }
    return binning->floating ? float_threshold(edge, passing)
                             : lf_clamp_to_words(binning->type, integer_threshold(edge, passing));
}

LF_INLINE table table_between(__int128 begin, __int128 end) {
    return (table){(word)begin, (word)(end - 1 - begin), 0, end <= begin};
}

/* One step of a binary search, for a key's distance from the lowest. */
LF_INLINE uint32_t advance(const word *thresholds, uint32_t last, uint32_t bin, uint32_t step,
                           word distance) {
    uint32_t next = LF_MINIMUM(bin + step, last);
    return distance >= thresholds[next] ? next : bin;
}

/* These two never fall as a sample rises. */
LF_INLINE uint32_t cell_by_key(const grid *cells, word distance) {
    word beyond = LF_MAXIMUM(distance, cells->origin) - cells->origin;
    return (uint32_t)LF_MINIMUM(beyond >> cells->shift, cells->last);
}

LF_INLINE uint32_t cell_by_value(const grid *cells, word sample) {
    real place = (real_of(sample) - cells->start) * cells->scale;
    place = place > 0 ? place : 0;
    return (uint32_t)(int32_t)(place < (real)cells->last ? place : (real)cells->last);
}

LF_INLINE uint32_t cell_of_threshold(const grid *cells, const table *self, word threshold) {
    return cells->scale > 0 ? cell_by_value(cells, key_of(threshold + self->lowest, true))
                            : cell_by_key(cells, threshold);
}

/* The fewest cells that an eighth of the thresholds has. */
LF_INLINE uint32_t least_spread(const grid *cells, const table *self, const word *thresholds) {
    uint32_t least = UINT32_MAX, before = 0;
    LF_ROLLED
    for (uint32_t eighth = 1; eighth <= 8; eighth++) {
        uint32_t cell = cell_of_threshold(cells, self, thresholds[(self->last * eighth + 7) / 8]);
        least = LF_MINIMUM(least, cell - before);
        before = cell;
    }
    return least;
}

/* Lays `count` cells, two or more, over the inner thresholds: the outer edges are often infinite.
 * Floats get the kind that spreads them better. */
LF_INLINE grid grid_for(const table *self, const word *thresholds, uint32_t count, bool floating) {
    word first = thresholds[self->last > 0], last = thresholds[self->last];
    grid by_key = {.origin = first, .last = count - 1};
    uint64_t width = (word)(last - first);
    by_key.shift = (uint32_t)LF_MAXIMUM(__builtin_clzll(count) - __builtin_clzll(width | 1), 0);
    by_key.shift += width >> by_key.shift >= count;
    grid by_value = {.start = real_of(key_of(first + self->lowest, true)), .last = count - 1};
    real extent = real_of(key_of(last + self->lowest, true)) - by_value.start;
    if (!floating || !(extent > (real)0x1p-100 && extent < (real)0x1p100))
        return by_key;
    by_value.scale = (real)count / extent;
    bool better =
        least_spread(&by_value, self, thresholds) >= least_spread(&by_key, self, thresholds);
    return better ? by_value : by_key;
}

/* The bin of a sample of one byte, with no table. */
LF_INLINE uint32_t bin_of_byte(const lf_binning *binning, const lf_bin_rule *rule, int64_t channel,
                               uint32_t code) {
    word sample = widened(binning->type, code);
    if (binning->method != LF_BINS_TABLE)
        return computed_bin(binning->method, rule, binning->bins, sample);
    signed_word key = (signed_word)key_of(sample, binning->floating);
    uint32_t reached = 0;
    for (uint32_t end = binning->bins + 1; reached < end;) {
        uint32_t middle = (reached + end) / 2;
        bool reaches = key >= threshold_at(binning, rule, channel, middle);
        reached = reaches ? middle + 1 : reached;
        end = reaches ? end : middle;
    }
    return reached <= binning->bins ? reached - 1 : NO_BIN;
}
