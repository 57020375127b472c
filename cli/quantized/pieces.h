/* Cutting a tensor into pieces that are quantised apart, with the bytes of the whole.
 *
 * Around its axis a tensor is (outer, length, inner), a list of slabs. A piece is some whole slabs,
 * or whole blocks of one slab, so it is one run of the items and one of the row-major scales. It
 * starts on a byte of the packed values. With one scale for all, the tensor is (1, items, 1).
 */
#pragma once

#include "quantized/recipe.h"

typedef struct cutting {
    recipe recipe; /* of a piece */
    size_t outer, length, inner;
    size_t slabs, run; /* a piece is at most (slabs, run, inner) */
    size_t cuts;       /* pieces a slab */
    size_t count;
} cutting;

typedef struct piece {
    size_t first; /* the row-major index of its first item */
    array items;  /* its shape alone */
    array scales; /* within those of the whole */
} piece;

/* A piece has about `items`, unless the least that it can be is more. */
cutting cut_tensor(const recipe *how, const array *wide, size_t items);

/* Whether some scale belongs to several pieces. */
bool pieces_share_scales(const cutting *self);

/* `scales` are the whole tensor's, row-major. */
piece piece_at(const cutting *self, size_t index, const array *scales);
