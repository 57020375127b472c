/* Cutting a tensor into pieces that are quantised apart, with the bytes of the whole.
 *
 * Around its axis a tensor is (outer, length, inner): slabs of lines. With one scale for all, it is
 * (1, items, 1). A piece is the largest of these that is small enough:
 *
 *     whole slabs, or whole blocks of a slab      its scales are its own
 *     whole lines of a block, or part of a line   it shares them with the rest of the block
 *
 * So it is one run of the items and one of the row-major scales. It starts on a byte of the packed
 * values, and is larger where that requires it.
 */
#pragma once

#include "quantized/recipe.h"

typedef struct cutting {
    recipe recipe; /* of a piece */
    size_t outer, length, inner;
    size_t block, blocks;     /* the lines that share scales, and how many such a slab has */
    size_t slabs, run, width; /* the shape of the largest piece */
    size_t cuts, columns;     /* runs a slab, and pieces a line */
    size_t count;
    bool shares_scales;
} cutting;

typedef struct piece {
    size_t first; /* the row-major index of its first item */
    array items;  /* its shape alone */
    array scales; /* within those of the whole */
} piece;

/* A piece has about `items`, unless the least that it can be is more. */
cutting cut_tensor(const recipe *how, const array *wide, size_t items);

/* `scales` are the whole tensor's, row-major. */
piece piece_at(const cutting *self, size_t index, const array *scales);
