/* Copies a map's tile between global and shared memory, in the way that the host chose for each
 * operand. Device code. */
#pragma once

#include "ops/map/gpu/ragged.h"
#include "ops/map/gpu/turn.h"

/* Whole chunks. */
LF_DEVICE void load_plain(char *stage, const char *first, uint32_t bytes) {
    enum { SWEEP = LF_BLOCK * LF_MAP_CHUNK };
    uint32_t own = lf_thread_index() * LF_MAP_CHUNK;
    stage += own;
    first += own;
    LF_ROLLED
    for (int32_t left = (int32_t)(bytes - own); left > 0; left -= 4 * SWEEP) {
        LF_UNROLL
        for (int32_t at = 0; at < 4 * SWEEP; at += SWEEP)
            if (at < left)
                lf_copy_async(stage + at, first + at);
        stage += 4 * SWEEP;
        first += 4 * SWEEP;
    }
}

/* A run's bytes in its stage: whole chunks, and a few loose ones on either side. */
typedef struct run {
    uint32_t first, chunks, tail, end;
} run;

LF_DEVICE run run_of(const lf_map_stage *stage, tile own) {
    uint32_t first = own.phase * stage->bits / 8, end = (own.end * stage->bits + 7) / 8;
    uint32_t chunks = LF_MINIMUM((first + LF_MAP_CHUNK - 1) & ~(LF_MAP_CHUNK - 1U), end);
    return (run){first, chunks,
                 LF_MAXIMUM(own.end * stage->bits / 8 & ~(LF_MAP_CHUNK - 1U), chunks), end};
}

/* The loose byte that this thread takes, if that is before the run's end. */
LF_DEVICE uint32_t loose_byte(run bytes) {
    uint32_t byte = bytes.first + lf_thread_index();
    return byte < bytes.chunks ? byte : byte + (bytes.tail - bytes.chunks);
}

LF_DEVICE void load_run(const lf_map_arguments *self, int which, tile own, const char *first) {
    run bytes = run_of(&self->stages[which], own);
    char *stage = stage_of(self, which);
    load_plain(stage + bytes.chunks, first + (bytes.chunks - bytes.first),
               bytes.tail - bytes.chunks);
    uint32_t byte = loose_byte(bytes);
    if (byte < bytes.end)
        stage[byte] = first[byte - bytes.first];
}

LF_DEVICE void store_run(const lf_map_arguments *self, tile own, char *first) {
    const lf_map_stage *output = &self->stages[LF_MAP_OUTPUT];
    run bytes = run_of(output, own);
    const char *stage = stage_of(self, LF_MAP_OUTPUT);
    LF_ROLLED
    for (uint32_t at = bytes.chunks + lf_thread_index() * LF_MAP_CHUNK; at < bytes.tail;
         at += LF_BLOCK * LF_MAP_CHUNK)
        *(four_words *)(first + (at - bytes.first)) = *(const four_words *)(stage + at);
    uint32_t byte = loose_byte(bytes), spare = own.end * output->bits % 8;
    if (byte + 1 == bytes.end && spare)
        lf_store_masked(first + (byte - bytes.first), (1U << spare) - 1, (uint8_t)stage[byte]);
    else if (byte < bytes.end)
        first[byte - bytes.first] = stage[byte];
}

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

/* Starts to stage an input, whose tile is at `offset`. */
LF_DEVICE void load_tile(const lf_map_arguments *self, int which, uint32_t sizes, tile own,
                         int64_t offset) {
    const lf_map_stage *input = &self->stages[which];
    if (input->way == LF_MAP_RUN) {
        load_run(self, which, own, item_address(self, which, offset));
        return;
    }
    const lf_map_walk *walk = &self->boxes.walks[which];
    uint64_t ends = ends_of(walk, own);
    LF_ROLLED
    for (uint32_t start = lf_thread_index(); start < walk->starts; start += LF_BLOCK) {
        stint pieces = stint_at(walk, ends, start);
        uint32_t staged = input->base + pieces.staged + own.phase * input->bits / 8;
        if (sizes & 1 && input->way == LF_MAP_SINGLES) {
            uint64_t item = (uint64_t)offset + (uint64_t)pieces.offset;
            LF_ROLLED
            for (; pieces.count > 0; pieces.count--, staged += walk->staged_step) {
                load_single(self, which, item, (char *)lf_shared_memory() + staged);
                item += (uint64_t)walk->step;
            }
            continue;
        }
        char *from = item_address(self, which, offset) + pieces.offset;
        if (input->way == LF_MAP_PIECES)
            move(walk, true, input->size & -(sizes & -sizes), (moving){from, staged, pieces.count});
        else
            turn(self, which, sizes, from, pieces.staged + own.phase / LF_QUAD, pieces.count);
    }
}

LF_DEVICE void store_tile(const lf_map_arguments *self) {
    const lf_map_stage *output = &self->stages[LF_MAP_OUTPUT];
    tile own = own_tile(self);
    char *first = item_address(self, LF_MAP_OUTPUT, tile_offset(self, LF_MAP_OUTPUT, own));
    if (output->way == LF_MAP_RUN) {
        store_run(self, own, first);
        return;
    }
    const lf_map_walk *walk = &self->boxes.walks[LF_MAP_OUTPUT];
    uint64_t ends = ends_of(walk, own);
    LF_ROLLED
    for (uint32_t start = lf_thread_index(); start < walk->starts; start += LF_BLOCK) {
        stint pieces = stint_at(walk, ends, start);
        move(walk, false, output->size,
             (moving){first + pieces.offset, output->base + pieces.staged, pieces.count});
    }
}
