/* A tile is what a block sorts or merges at once. In shared memory each of its items has a slot,
 * and each of its lines a power of two of them:
 *
 *     items    a a a  b b b b b  c c  d d d
 *     slots    b b b b b . . .   a a a .  d d d .  c c        a dot is padding
 *
 * This file says which slot an item has, and where it lies in each operand. Device code. */
#pragma once

#include "ops/common/variant.h"
#include "ops/sort/gpu/rows/job.h"

#include <lanefold/kernel/warp.h>

typedef uint32_t number_u32;
typedef uint64_t number_u64;
typedef LF_PASTE(number_, LF_LANE) number; /* see lf_sort_number */

typedef enum tile_kind {
    ROWS,     /* equal lines, whose items are evenly spaced in every operand */
    BOX,      /* any other equal lines */
    SEGMENTS, /* lines of any lengths, which follow each other */
    MERGER,   /* pieces of two sorted runs, with neither padding nor gaps between slots */
} tile_kind;

/* In shared memory. */
typedef struct tile {
    char *data[LF_MOST_OPERANDS]; /* the first item's; the sorted keys' may be null */
    int64_t strides[LF_MOST_OPERANDS];
    int64_t first; /* the first item's index in its line */
    int64_t jump;  /* of a merger: the items that lie between its two pieces */
    uint32_t items, slots, level;
    uint32_t left;                     /* of a merger: the items of its first piece */
    uint32_t limits[LF_SORT_BOX_AXES]; /* of a box, which the tensor's ends may cut short */
    uint32_t lossy;                    /* some key cannot be had back from its number */
    uint32_t failed;                   /* the last attempt of ties.h that did */
    bool rises, falls;                 /* see monotone.h */
} tile;

/* For a warp's worth of items. */
typedef struct segment_heads {
    alignas(8) uint32_t starts; /* a bit for each item that starts a segment */
    uint32_t earlier;           /* the segments that start before these */
} segment_heads;

typedef struct segment_table {
    segment_heads heads[LF_TILE_SLOTS / LF_WARP];
    /* For each segment that is not empty, from 1 on: an item's slot, less its place in the tile. */
    int16_t shifts[LF_BLOCK * LF_SEGMENTS_EACH + 1];
} segment_table;

/* What a block works on. */
typedef struct work {
    tile_kind kind; /* constant */
    const lf_sort_job *job;
    tile *tile;
    const lf_rows_job *rows;
    const segment_table *table;
} work;

/* One operand of a tile, in registers. */
typedef struct cursor {
    char *data;
    int64_t stride, jump;
    uint32_t items, left, lasts[LF_SORT_BOX_AXES];
    lf_box_walk walk;
} cursor;

typedef struct spot {
    char *address;
    uint32_t slot, item;
} spot;

LF_DEVICE void *shared_part(uint32_t offset) { return (char *)lf_shared_memory() + offset; }

LF_DEVICE number *staged_numbers(const work *self) { return shared_part(self->job->stage); }
LF_DEVICE uint16_t *staged_sources(const work *self) { return shared_part(self->job->sources); }

/* Without an index into the array, which would put it in memory. */
LF_DEVICE int64_t offset_of(lf_offsets offsets, uint32_t operand) {
    int64_t offset = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_MOST_OPERANDS; i++)
        offset += i == operand ? offsets.of[i] : 0;
    return offset;
}

LF_DEVICE uint32_t place_of(const work *self, uint32_t slot) {
    return self->kind == MERGER ? slot : lf_slot_place(slot);
}

/* `byte` counts from the start of an item. `reads` is constant. */
LF_DEVICE cursor cursor_at(const work *self, uint32_t operand, int64_t byte, bool reads) {
    const tile *from = self->tile;
    cursor at = {from->data[operand] + byte, from->strides[operand], .items = from->items};
    if (self->kind == MERGER && reads) {
        at.left = from->left;
        at.jump = from->jump * at.stride;
    }
    if (self->kind == BOX) {
        at.walk = self->rows->walks[operand];
        LF_UNROLL
        for (int i = 0; i < LF_SORT_BOX_AXES; i++)
            at.lasts[i] = from->limits[at.walk.axes[i]] - 1;
    }
    return at;
}

LF_DEVICE spot box_spot(const cursor *at, uint32_t item) {
    spot found = {at->data, 0};
    LF_UNROLL
    for (int i = 0; i < LF_SORT_BOX_AXES; i++) {
        uint32_t place = item;
        if (i + 1 < LF_SORT_BOX_AXES) {
            item = lf_divide(item, &at->walk.extents[i]);
            place -= item * at->walk.extents[i].value;
        }
        place = LF_MINIMUM(place, at->lasts[i]);
        found.slot += place * at->walk.slot_steps[i];
        found.address += place * at->walk.strides[i];
    }
    return found;
}

/* An item past the end stands for the last, which spares every access a condition. It is item
 * `place` of the tile's `group` of a warp's worth. */
LF_DEVICE spot spot_at(const work *self, const cursor *at, uint32_t group, uint32_t place) {
    uint32_t item = group * LF_WARP + place;
    if (self->kind == BOX)
        return box_spot(at, item);
    item = LF_MINIMUM(item, at->items - 1);
    spot found = {at->data + item * at->stride, item, item};
    if (self->kind == ROWS) {
        found.slot += (item * self->rows->reciprocal >> self->rows->scale) * self->rows->gap;
    } else if (self->kind == SEGMENTS) {
        segment_heads heads = self->table->heads[group];
        uint32_t started = heads.starts & ~0U >> (LF_WARP - 1 - place);
        found.slot += (uint32_t)self->table->shifts[heads.earlier + LF_COUNT_ONES(started)];
    } else if (item >= at->left) {
        found.address += at->jump;
    }
    return found;
}

/* Of this thread's item in the tile's `stripe`, which has one for each thread. */
LF_DEVICE spot spot_of(const work *self, const cursor *at, uint32_t stripe) {
    uint32_t thread = lf_thread_index();
    return spot_at(self, at, stripe * LF_WARPS + thread / LF_WARP, thread % LF_WARP);
}

/* Asks for `items` of an operand from `first` on, if they are dense, well before they are read. */
LF_DEVICE void prefetch_items(const tile *from, uint32_t operand, int64_t first, uint32_t items) {
    int64_t stride = from->strides[operand];
    if (stride <= 0 || stride > LF_WIDEST_PREFETCHED)
        return;
    LF_ROLLED
    for (uint32_t at = lf_thread_index() * LF_CACHE_LINE; at < items * (uint32_t)stride;
         at += LF_BLOCK * LF_CACHE_LINE)
        lf_prefetch(from->data[operand] + first * stride + at);
}

LF_DEVICE void prefetch_operand(const work *self, uint32_t operand) {
    const tile *from = self->tile;
    if (self->kind == MERGER) {
        prefetch_items(from, operand, 0, from->left);
        prefetch_items(from, operand, from->left + from->jump, from->items - from->left);
    } else if (self->kind != BOX) {
        prefetch_items(from, operand, 0, from->items);
    }
}
