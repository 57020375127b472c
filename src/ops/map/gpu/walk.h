/* Where a block's tile lies, and which of its pieces each thread moves. Device code.
 *
 * The pieces of a tile form a box. Threads start in a thin slice of it, in the order of memory, and
 * then step along one axis by the slice's thickness. So only a start needs divisions:
 *
 *     row 0   |  0   1   2  ...  24 |     the threads that take 25 pieces a row
 *     row 1   | 25  26  27  ...  49 |
 *      ...    |                     |
 *     row 9   |225 226 227  ... 249 |     the slice ends
 *     row 10  |  0   1   2  ...  24 |     a step later
 */
#pragma once

#include "ops/map/gpu/arguments.h"

#include <lanefold/kernel/vendor.h>

typedef LF_FOUR_WORDS four_words;

typedef struct tile {
    uint32_t places[LF_MAP_CUTS], rest; /* its coordinates on the cuts, and its index on the rest */
    bool last[LF_MAP_CUTS];
    uint32_t phase, end; /* its items lie between these in a stage */
} tile;

LF_DEVICE char *stage_of(const lf_map_arguments *self, int which) {
    return (char *)lf_shared_memory() + self->stages[which].base;
}

/* From the first tile, in the units of the operand's walk. Those of random words wrap around. */
LF_DEVICE uint64_t tile_offset(const lf_map_arguments *self, int which, tile own) {
    const lf_map_boxes *boxes = &self->boxes;
    uint64_t offset = 0;
    LF_UNROLL
    for (int cut = 0; cut < LF_MAP_CUTS; cut++)
        offset += own.places[cut] * (uint64_t)boxes->strides[cut][which];
    LF_ROLLED
    for (int32_t i = LF_MAP_CUTS; i < boxes->axis_count; i++) {
        uint32_t rest = lf_divide(own.rest, &boxes->counts[i]);
        offset += (own.rest - rest * boxes->counts[i].value) * (uint64_t)boxes->strides[i][which];
        own.rest = rest;
    }
    return offset;
}

LF_DEVICE char *tile_address(const lf_map_arguments *self, int which, tile own) {
    return self->stages[which].first + (int64_t)tile_offset(self, which, own);
}

LF_DEVICE tile own_tile(const lf_map_arguments *self) {
    const lf_map_boxes *boxes = &self->boxes;
    tile own = {.rest = lf_block_index(), .end = self->tile_items};
    LF_UNROLL
    for (int cut = 0; cut < LF_MAP_CUTS; cut++) {
        uint32_t rest = lf_divide(own.rest, &boxes->counts[cut]);
        own.places[cut] = own.rest - rest * boxes->counts[cut].value;
        own.last[cut] = own.places[cut] + 1 == boxes->counts[cut].value;
        own.end -= own.last[cut] ? boxes->lacks[cut] : 0;
        own.rest = rest;
    }
    if (boxes->phase_mask) {
        LF_KEEP_BRANCH(0);
        uint32_t address = (uint32_t)(uintptr_t)tile_address(self, LF_MAP_OUTPUT, own);
        own.phase = address >> boxes->phase_shift & boxes->phase_mask;
        own.end += own.phase;
    }
    return own;
}

/* The pieces that follow from one start. */
typedef struct stint {
    int64_t offset; /* from the tile's first item */
    uint32_t staged;
    int32_t count;
} stint;

LF_DEVICE uint32_t field_of(uint64_t position, int field) {
    return (uint16_t)(position >> field * LF_MAP_FIELD_BITS);
}

/* The position just past a tile's pieces, on each axis. */
LF_DEVICE uint64_t ends_of(const lf_map_walk *walk, tile own) {
    return walk->ends - (own.last[0] ? walk->lacks[0] : 0) - (own.last[1] ? walk->lacks[1] : 0);
}

LF_DEVICE stint stint_at(const lf_map_walk *walk, uint64_t ends, uint32_t start) {
    uint32_t quotient = lf_map_quotient(start, walk->reciprocals[1]);
    uint64_t offset = start * walk->weights[0].offset + quotient * walk->weights[1].offset;
    uint64_t position = start * walk->weights[0].position + quotient * walk->weights[1].position;
    LF_ROLLED
    for (uint32_t i = 2; i < walk->axis_count; i++) {
        quotient = lf_map_quotient(start, walk->reciprocals[i]);
        offset += quotient * walk->weights[i].offset;
        position += quotient * walk->weights[i].position;
    }
    bool inside = true;
    LF_UNROLL
    for (int field = LF_MAP_ON_CUT; field < LF_MAP_ON_CUT + LF_MAP_CUTS; field++)
        inside &= field_of(position, field) < field_of(ends, field);
    uint32_t left = field_of(ends, LF_MAP_ALONG) - field_of(position, LF_MAP_ALONG);
    uint32_t count = lf_map_quotient(left + walk->slice - 1, walk->slice_reciprocal);
    return (stint){(int64_t)offset, field_of(position, LF_MAP_STAGED), inside ? (int32_t)count : 0};
}
