/* The levels of a float fold above the first, for `width` items side by side. A row of `pending`
 * holds the total of its level's unfinished group, if the count of chunks says that it has one. */
#pragma once

#include "ops/gather/term.h"

LF_INLINE void combine_lanes(lf_operator op, const lane *restrict earlier, lane *restrict later,
                             int64_t width) {
    for (int64_t i = 0; i < width; i++)
        later[i] = op == LF_PROD ? earlier[i] * later[i] : earlier[i] + later[i];
}

/* Adds a whole chunk's `totals` to the `chunks` before it, and starts the next. */
static void push_chunk(lf_operator op, lane *pending, int64_t chunks, lane *totals, int64_t width) {
    for (;; chunks /= LF_FOLD_TERMS, pending += width) {
        if (chunks % LF_FOLD_TERMS > 0)
            combine_lanes(op, pending, totals, width);
        if (chunks % LF_FOLD_TERMS < LF_FOLD_TERMS - 1)
            break;
    }
    for (int64_t i = 0; i < width; i++) {
        pending[i] = totals[i];
        totals[i] = term_identity(op);
    }
}

/* Turns the last chunk's `totals`, which may be of no terms, into the whole run's. */
static void finish_levels(lf_operator op, const lane *pending, int64_t chunks, lane *totals,
                          int64_t width) {
    for (; chunks > 0; chunks /= LF_FOLD_TERMS, pending += width)
        if (chunks % LF_FOLD_TERMS > 0)
            combine_lanes(op, pending, totals, width);
}
