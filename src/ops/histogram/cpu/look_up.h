/* The CPU's tables: see table.h. Where vectors can look words up in registers, a small table is
 * searched as a tree instead, a level at a time and with no guide. */
#pragma once

#include "backend/cpu/look_up.h"
#include "ops/histogram/cpu/kernels.h"
#include "ops/histogram/table.h"

#ifdef LF_QUAD_ENTRIES
enum {
    TREE_LEVELS = WORD_BITS == 64 ? 0 : LF_HISTOGRAM_TREE_LEVELS - (LF_QUAD_ENTRIES < 32 ? 3 : 0)
};
#else
enum { TREE_LEVELS = 0 };
#endif

/* The table and its guide follow. */
typedef struct head {
    /* The inner edges' thresholds, as signed numbers. Level l has 2^l of them, from place 2^l on.
     */
    alignas(LF_CACHE_LINE) int32_t tree[1 << LF_HISTOGRAM_TREE_LEVELS];
    grid cells;
    uint32_t last;
    int levels; /* of the tree; 0 if there is none */
} head;

static_assert(sizeof(head) <= LF_TABLE_HEAD_BYTES);

/* Marks a cell of the guide that has several entries. */
static constexpr uint32_t CROWDED = 1U << 31;

static word *table_of(const lf_bin_finder *finder) {
    return (word *)((char *)finder->memory + LF_TABLE_HEAD_BYTES);
}

static uint32_t *guide_of(const lf_bin_finder *finder) {
    return (uint32_t *)(table_of(finder) + finder->bins + 3);
}

static void build_tree(const lf_bin_finder *finder, head *made) {
    const word *table = table_of(finder);
    for (int level = 0; level < made->levels; level++)
        for (uint32_t node = 0; node < 1U << level; node++) {
            uint32_t entry = 1 + ((2 * node + 1) << (made->levels - 1 - level));
            made->tree[(1U << level) + node] =
                (int32_t)(table[LF_MINIMUM(entry, made->last + 1)] ^ SIGN);
        }
}

static void build_guide(const lf_bin_finder *finder, head *made) {
    const word *table = table_of(finder);
    uint32_t *guide = guide_of(finder), filled = 0, last = made->last;
    grid cells = made->cells = grid_for(table, last, finder->cells, finder->binning.floating);
    for (uint32_t entry = 1; entry <= last; entry++) {
        uint32_t cell = cell_of_threshold(&cells, table[entry]);
        if (filled > cell)
            guide[cell] |= CROWDED;
#pragma clang loop vectorize(disable)
        for (; filled <= cell; filled++)
            guide[filled] = entry - 1;
    }
    for (; filled <= finder->cells; filled++)
        guide[filled] = last;
}

/* One more entry, which only the greatest key reaches, spares the searches a test. */
static void build_table(const lf_bin_finder *finder) {
    head *made = finder->memory;
    word *table = table_of(finder);
    uint32_t last = 0;
    for (table[0] = 0; last <= finder->bins; last++) {
        __int128 next = threshold_at(&finder->binning, &finder->rule, 0, finder->first_bin + last);
        if (next == KEYS)
            break;
        table[last + 1] = (word)next;
    }
    table[last + 1] = ~(word)0;
    made->last = last;
    made->levels = LF_MAXIMUM(lf_log2_up(finder->bins), 1);
    made->levels = made->levels <= TREE_LEVELS ? made->levels : 0;
    if (TREE_LEVELS > 0 && made->levels)
        build_tree(finder, made);
    else
        build_guide(finder, made);
}

#if defined(LF_QUAD_ENTRIES) && WORD_BITS == 32
/* `level` is a constant. */
LF_INLINE lf_indices threshold_of_node(const int32_t *tree, int level, lf_indices node) {
    enum { MOST = (1 << TREE_LEVELS) / 2 / LF_QUAD_ENTRIES };
    int parts = (1 << level) / LF_QUAD_ENTRIES;
    if (parts == 0) /* the first levels share a vector or two */
        return (lf_indices)lf_look_up_quads((const lf_quads *)tree, (lf_quads)node);
    lf_indices found[MOST];
    LF_UNROLL
    for (int part = 0; part < MOST; part++)
        if (part < parts)
            found[part] = (lf_indices)lf_look_up_quads(
                (const lf_quads *)(tree + (1 << level) + part * LF_QUAD_ENTRIES), (lf_quads)node);
    LF_UNROLL
    for (int step = 1; step < MOST; step *= 2) {
        lf_indices second = (node & step * LF_QUAD_ENTRIES) != 0;
        LF_UNROLL
        for (int part = 0; part < MOST; part += 2 * step)
            if (part + step < parts)
                found[part] = (second & found[part + step]) | (~second & found[part]);
    }
    return found[0];
}

/* It reads and writes whole vectors. */
static void search_tree(const lf_bin_finder *finder, const word *keys, int32_t count,
                        uint32_t *entries) {
    const head *made = finder->memory;
    const word *table = table_of(finder);
    int levels = made->levels;
    int32_t first = (int32_t)(table[1] ^ SIGN), bins = (int32_t)finder->bins;
    int32_t end = (int32_t)(table[LF_MINIMUM(finder->bins, made->last) + 1] ^ SIGN);
    for (int32_t i = 0; i < count; i += LF_VECTOR_BYTES / 4) {
        lf_indices key, node = (lf_indices){} + 1;
        __builtin_memcpy(&key, keys + i, sizeof key);
        key ^= INT32_MIN;
        LF_UNROLL
        for (int level = 0; level < TREE_LEVELS; level++)
            if (level < levels)
                node += node - (key >= threshold_of_node(made->tree, level, node));
        lf_indices bin = __builtin_elementwise_min(node - (1 << levels), (lf_indices){} + bins - 1);
        lf_indices entry = bin - (key >= first) - (key >= end);
        __builtin_memcpy(entries + i, &entry, sizeof entry);
    }
}
#else
#define search_tree(...) ((void)0)
#endif

static uint32_t search_cell(const word *table, const uint32_t *cell, word key) {
    uint32_t entry = cell[0] & ~CROWDED, last = cell[1] & ~CROWDED;
    for (uint32_t step = first_step(last - entry); step; step >>= 1)
        entry = advance(table, last, entry, step, key);
    return entry;
}

static void search_guide(const lf_bin_finder *finder, const word *restrict words,
                         const word *restrict keys, int32_t count, uint32_t *restrict entries) {
    const grid cells = ((const head *)finder->memory)->cells;
    const word *table = table_of(finder);
    const uint32_t *guide = guide_of(finder);
    if (cells.scale > 0)
        for (int32_t i = 0; i < count; i++)
            entries[i] = cell_by_value(&cells, words[i]);
    else
        for (int32_t i = 0; i < count; i++)
            entries[i] = cell_by_key(&cells, keys[i]);
#pragma clang loop vectorize(disable)
    for (int32_t i = 0; i < count; i++) {
        uint64_t entry = guide[entries[i]];
        entries[i] = __builtin_expect(entry >= CROWDED, 0)
                         ? search_cell(table, guide + entries[i], keys[i])
                         : (uint32_t)entry + (keys[i] >= table[entry + 1]);
    }
}

static void look_up(const lf_bin_finder *finder, const word *restrict words, int32_t count,
                    uint32_t *restrict bins) {
    const head *made = finder->memory;
    const lf_binning binning = finder->binning;
    uint32_t last = made->last, outside = finder->bins;
    word keys[LF_HISTOGRAM_BATCH];
    for (int32_t i = 0; i < count; i++)
        keys[i] = key_of(&binning, words[i]);
    if (TREE_LEVELS > 0 && made->levels)
        search_tree(finder, keys, count, bins);
    else
        search_guide(finder, words, keys, count, bins);
    for (int32_t i = 0; i < count; i++)
        bins[i] = LF_MINIMUM(LF_MINIMUM(bins[i], last) - 1, outside);
}
