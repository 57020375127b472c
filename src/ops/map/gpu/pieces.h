/* Moves the pieces that follow from one start of a walk, into a stage or out of it. Device code. */
#pragma once

#include "ops/map/gpu/quad.h"
#include "ops/map/tuning.h"

#include <lanefold/kernel/vendor/copy.h>

typedef struct moving {
    char *memory;
    uint32_t staged; /* from the start of shared memory */
    int32_t count;
} moving;

LF_DEVICE char *next_piece(const lf_map_walk *walk, bool in_memory, moving *at) {
    char *piece = in_memory ? at->memory : (char *)lf_shared_memory() + at->staged;
    at->memory += in_memory ? walk->step : 0;
    at->staged += in_memory ? 0 : walk->staged_step;
    return piece;
}

/* All of a batch's loads are under way before the thread waits for one. */
LF_DEVICE void move_batch(const lf_map_walk *walk, bool inward, uint32_t size, int32_t most,
                          int32_t count, moving *at) {
    bool async = inward && size >= 4;
    quad pieces[LF_MAP_LOADS];
    LF_UNROLL
    for (int32_t i = 0; i < most; i++) {
        char *from = next_piece(walk, inward, at);
        char *to = async ? next_piece(walk, false, at) : nullptr;
        pieces[i].words[0] = 0; /* or it counts as alive from the kernel's start */
        if (i < count && async)
            lf_copy_async_cached(to, from, size);
        else if (i < count)
            copy_piece_in(pieces[i].words, from, size);
    }
    LF_UNROLL
    for (int32_t i = 0; i < (async ? 0 : most); i++) {
        char *to = next_piece(walk, !inward, at);
        if (i < count)
            copy_piece_out(to, pieces[i].words, size);
    }
    at->count -= most;
}

LF_DEVICE void move_as(const lf_map_walk *walk, bool inward, uint32_t size, moving at) {
    bool waits = inward && size < 4;
    int32_t most = waits ? LF_MAP_LOADS : LF_MAP_MOVES;
    LF_KEEP_BRANCH(size);
    LF_ROLLED
    while (at.count >= most)
        move_batch(walk, inward, size, most, most, &at);
    LF_ROLLED
    while (at.count > 0)
        move_batch(walk, inward, size, waits ? most / 2 : 1, waits ? at.count : 1, &at);
}

LF_DEVICE void move(const lf_map_walk *walk, bool inward, uint32_t size, moving at) {
    switch (size) {
    case 1: move_as(walk, inward, 1, at); break;
    case 2: move_as(walk, inward, 2, at); break;
    case 4: move_as(walk, inward, 4, at); break;
    case 8: move_as(walk, inward, 8, at); break;
    case 16: move_as(walk, inward, 16, at); break;
    default: break;
    }
}
