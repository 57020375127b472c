/* A batch is a thread's items of a few stripes of a tile, whose accesses are in flight together.
 * Items have 1, 2, 4 or 8 bytes, and each size has a loop of its own. Device code. */
#pragma once

#include "ops/sort/gpu/rows/tile.h"

#include <lanefold/kernel/vendor/global.h>

typedef struct batch {
    uint32_t stripe;                        /* the first */
    uint32_t low[LF_BATCH], high[LF_BATCH]; /* the halves of each item */
} batch;

LF_DEVICE uint64_t item_of(const batch *items, uint32_t i) {
    return (uint64_t)items->high[i] << 32 | items->low[i];
}

LF_DEVICE void set_item(batch *items, uint32_t i, uint64_t item) {
    items->low[i] = (uint32_t)item;
    items->high[i] = (uint32_t)(item >> 32);
}

LF_DEVICE uint64_t read_sized(const char *from, uint32_t size) {
    return size == 8   ? *(const LF_GLOBAL uint64_t *)from
           : size == 4 ? *(const LF_GLOBAL uint32_t *)from
           : size == 2 ? *(const LF_GLOBAL uint16_t *)from
                       : *(const LF_GLOBAL uint8_t *)from;
}

LF_DEVICE void write_sized(char *to, uint64_t item, uint32_t size) {
    if (size == 8)
        *(LF_GLOBAL uint64_t *)to = item;
    else if (size == 4)
        *(LF_GLOBAL uint32_t *)to = (uint32_t)item;
    else if (size == 2)
        *(LF_GLOBAL uint16_t *)to = (uint16_t)item;
    else
        *(LF_GLOBAL uint8_t *)to = (uint8_t)item;
}

/* Whether no item of the batch is past the tile's end. */
LF_DEVICE bool is_whole(const cursor *at, const batch *items) {
    return (items->stripe + LF_BATCH) * LF_BLOCK <= at->items;
}

/* Where the slots of a batch lie in the stage. */
LF_DEVICE void find_places(const work *self, const cursor *at, const batch *items,
                           uint32_t *places) {
    bool gapless = self->kind == MERGER || (self->kind == ROWS && self->rows->gap == 0);
    uint32_t first = place_of(self, items->stripe * LF_BLOCK + lf_thread_index());
    if (gapless && is_whole(at, items)) {
        LF_UNROLL
        for (uint32_t i = 0; i < LF_BATCH; i++)
            places[i] = first + place_of(self, i * LF_BLOCK);
        return;
    }
    LF_KEEP_ELSE();
    LF_UNROLL
    for (uint32_t i = 0; i < LF_BATCH; i++)
        places[i] = place_of(self, spot_of(self, at, items->stripe + i).slot);
}

/* `writes` and `size` are constant. */
LF_DEVICE void access_sized(char *const *addresses, batch *items, bool writes, uint32_t size) {
    LF_UNROLL
    for (uint32_t i = 0; i < LF_BATCH; i++) {
        if (writes)
            write_sized(addresses[i], item_of(items, i), size);
        else
            set_item(items, i, read_sized(addresses[i], size));
    }
}

/* Reads or writes global memory. `wide`, which is constant, says that the size is 8. */
LF_DEVICE void access_batch(const work *self, const cursor *at, batch *items, bool writes,
                            bool wide, uint32_t size) {
    uint32_t usual = wide ? sizeof(uint64_t) : sizeof(uint32_t);
    char *addresses[LF_BATCH];
    if (self->kind != BOX && size == usual && at->stride == usual && is_whole(at, items)) {
        uint32_t first = items->stripe * LF_BLOCK + lf_thread_index();
        char *start = at->data + first * usual;
        LF_UNROLL
        for (uint32_t i = 0; i < LF_BATCH; i++) {
            bool jumps = self->kind == MERGER && !writes && first + i * LF_BLOCK >= at->left;
            addresses[i] = (jumps ? start + at->jump : start) + i * LF_BLOCK * usual;
        }
        access_sized(addresses, items, writes, usual);
        LF_KEEP_BRANCH(0);
        return;
    }
    LF_UNROLL
    for (uint32_t i = 0; i < LF_BATCH; i++)
        addresses[i] = spot_of(self, at, items->stripe + i).address;
    if (wide || size == 4)
        access_sized(addresses, items, writes, usual);
    else if (size == 2)
        access_sized(addresses, items, writes, 2);
    else
        access_sized(addresses, items, writes, 1);
}
