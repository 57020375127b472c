/* The reference's folds, in loops that clang vectorises. Compiled once for each lean variant and
 * instruction set. `columns` is constant: 1, or LF_PANEL_COLUMNS. */
#include "ops/reduce/cpu/nulls/kernels.h"

#include "backend/cpu/intrinsics.h"
#include "ops/reduce/accumulator.h"
#include "ops/reduce/tree.h"

static_assert(sizeof(state) <= sizeof((lf_counted){}.state));

typedef struct panel {
    lf_reduce_rule rule;
    const lane *lanes;
    const uint8_t *valid;
    lane *terms;
    lf_lookahead ahead;
    int64_t rows, columns;
} panel;

/* The port has taken integers' magnitudes. */
LF_INLINE lane item_at(const panel *self, int64_t i) {
    return (LANE_IS_FLOAT ? lane_prepare : lane_flip)(self->rule.reading, self->lanes[i]);
}

LF_INLINE bool is_present(const panel *self, int64_t i) {
    return (self->valid[i] != 0) & !(self->rule.ignore_nan & lane_is_nan(self->lanes[i]));
}

/* Of a tile, LF_LEAST_ALONE rows at a time; of a panel, one. */
LF_INLINE void find_terms(const panel *self, int pass, const state *tiles, lane *restrict terms) {
    int64_t group = self->columns == 1 ? LF_LEAST_ALONE : self->columns;
    for (int64_t first = 0; first < self->rows * self->columns; first += group) {
        for (int64_t at = 0; self->columns == 1 && pass == 0 && at < group * LANE_WIDTH / 8;
             at += LF_CACHE_LINE)
            __builtin_prefetch(
                (const char *)(self->ahead.base +
                               (uintptr_t)((first * LANE_WIDTH / 8 + at) >> self->ahead.shift)));
        for (int64_t i = 0; i < group; i++) {
            state tile = tiles[self->columns == 1 ? 0 : i];
            lane item = item_at(self, first + i), neutral = pass_neutral(pass, tile);
            terms[first + i] = pass_term(pass, tile, is_present(self, first + i) ? item : neutral);
        }
    }
}

LF_INLINE void fold(const panel *self, int pass, const int32_t *counts, state *restrict tiles) {
    lane *x = self->terms;
    int64_t columns = self->columns;
    find_terms(self, pass, tiles, x);
    for (int64_t half = self->rows / 2 * columns; half >= columns; half /= 2) {
        lane *restrict low = x, *restrict high = x + half;
        for (int64_t i = 0; i < half; i++)
            low[i] = pass_combine(&self->rule, pass, low[i], high[i]);
    }
    for (int64_t column = 0; column < columns; column++)
        pass_absorb(pass, &tiles[column], x[column], (uint32_t)counts[column]);
}

LF_INLINE void count_items(const panel *self, int32_t *restrict valid, int32_t *restrict present) {
    for (int64_t row = 0; row < self->rows; row++)
        for (int64_t column = 0, i = row * self->columns; column < self->columns; column++, i++) {
            valid[column] += self->valid[i] != 0;
            present[column] += COUNTS && is_present(self, i);
        }
}

LF_INLINE void locate([[maybe_unused]] const panel *self, [[maybe_unused]] const lf_piece *pieces,
                      [[maybe_unused]] int32_t count, [[maybe_unused]] state *tiles) {
#if LOCATES
    int32_t least[LF_PANEL_COLUMNS];
    for (int64_t column = 0; column < self->columns; column++)
        least[column] = LF_TILE;
    for (int32_t row = 0; row < self->rows; row++)
        for (int64_t column = 0, i = row * self->columns; column < self->columns; column++, i++) {
            bool matches = state_matches(tiles[column], item_at(self, i));
            least[column] =
                LF_MINIMUM(least[column], is_present(self, i) && matches ? row : LF_TILE);
        }
    for (int32_t column = 0; column < count && column < self->columns; column++)
        tiles[column].index =
            least[column] < LF_TILE ? pieces[column].first + least[column] : NO_INDEX;
#endif
}

[[gnu::noinline]] static void deliver(const lf_reduce_rule *rule, const lf_piece *piece,
                                      state total, int64_t items) {
    if (!piece->kept) {
        store_results(rule, total, items, piece->outputs[0], piece->outputs[1]);
        return;
    }
    __builtin_memcpy(piece->kept->state, &total, sizeof total);
    piece->kept->items = items;
}

LF_INLINE void fold_pieces(const lf_reduce_rule *rule, panel self, const lf_piece *pieces,
                           int32_t count) {
    state tiles[LF_PANEL_COLUMNS];
    int32_t valid[LF_PANEL_COLUMNS], present[LF_PANEL_COLUMNS];
    for (int64_t column = 0; column < self.columns; column++) {
        tiles[column] = (state){};
        valid[column] = present[column] = 0;
    }
    count_items(&self, valid, present);
    LF_UNROLL
    for (int pass = 0; pass < PASSES; pass++)
        if (pass_wanted(rule, pass))
            fold(&self, pass, present, tiles);
    locate(&self, pieces, count, tiles);
    for (int32_t column = 0; column < count; column++)
        deliver(rule, &pieces[column], tiles[column], valid[column]);
}

LF_INLINE panel open_panel(const lf_reduce_rule *rule, const lf_panel *given, int64_t columns) {
    return (panel){*rule,        given->lanes, given->valid, given->terms,
                   given->ahead, given->rows,  columns};
}

static void fold_tile(const lf_reduce_rule *rule, const lf_panel *tile, const lf_piece *piece) {
    fold_pieces(rule, open_panel(rule, tile, 1), piece, 1);
}

static void fold_panel(const lf_reduce_rule *rule, const lf_panel *given, const lf_piece *pieces,
                       int32_t count) {
    fold_pieces(rule, open_panel(rule, given, LF_PANEL_COLUMNS), pieces, count);
}

static void merge(const lf_reduce_rule *rule, const lf_counted *tiles, int64_t count,
                  char *const outputs[2]) {
    tree merged;
    int64_t items = 0;
    merged.leaves = 0;
    for (int64_t i = 0; i < count; i++) {
        state tile;
        __builtin_memcpy(&tile, tiles[i].state, sizeof tile);
        tree_push(rule, &merged, tile);
        items += tiles[i].items;
    }
    deliver(rule, &(lf_piece){.outputs = {outputs[0], outputs[1]}}, tree_total(rule, &merged),
            items);
}

const lf_nulls_kernels LF_KERNEL_NAME(lf_nulls) = {fold_tile, fold_panel, merge};
