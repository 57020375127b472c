/* Copies a map's tile between global and shared memory, in the way that the host chose for each
 * operand. Device code. */
#pragma once

#include "ops/map/gpu/pieces.h"
#include "ops/map/gpu/ragged.h"
#include "ops/map/gpu/turn.h"

#include <lanefold/formats/random.h>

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

/* Stages packed items, or random words if `random`, which is a constant. */
LF_DEVICE void load_singles(const lf_map_arguments *self, int which, bool random, tile own) {
    const lf_map_stage *input = &self->stages[which];
    const lf_map_walk *walk = &self->boxes.walks[which];
    uint64_t first = (uint64_t)input->start + tile_offset(self, which, own);
    LF_ROLLED
    for (uint32_t start = lf_thread_index(); start < walk->starts; start += LF_BLOCK) {
        stint pieces = stint_at(walk, ends_of(walk, own), start);
        uint64_t item = first + (uint64_t)pieces.offset;
        char *to = stage_of(self, which) + pieces.staged + own.phase * (random ? 4 : 1);
        LF_ROLLED
        for (; pieces.count > 0; pieces.count--, to += walk->staged_step) {
            if (random)
                *(uint32_t *)to = lf_random_at(self->key, (uint32_t)item, item >> 32);
            else
                *to = (char)lf_load_packed(input->data, input->stored_bits, (int64_t)item);
            item += (uint64_t)walk->step;
        }
    }
}

/* Starts to stage an input. `sizes` is as in map_inputs. */
LF_DEVICE void load_tile(const lf_map_arguments *self, int which, uint32_t sizes, tile own) {
    const lf_map_stage *input = &self->stages[which];
    if (sizes & 1 && input->way == LF_MAP_SINGLES)
        return load_singles(self, which, false, own);
    char *first = tile_address(self, which, own);
    if (input->way == LF_MAP_RUN)
        return load_run(self, which, own, first);
    const lf_map_walk *walk = &self->boxes.walks[which];
    LF_ROLLED
    for (uint32_t start = lf_thread_index(); start < walk->starts; start += LF_BLOCK) {
        stint pieces = stint_at(walk, ends_of(walk, own), start);
        char *from = first + pieces.offset;
        uint32_t staged = input->base + pieces.staged + own.phase * input->bits / 8;
        if (input->way == LF_MAP_PIECES)
            move(walk, true, input->size & -(sizes & -sizes), (moving){from, staged, pieces.count});
        else
            turn(self, which, sizes, from, pieces.staged + own.phase / LF_QUAD, pieces.count);
    }
}

LF_DEVICE void store_tile(const lf_map_arguments *self) {
    const lf_map_stage *output = &self->stages[LF_MAP_OUTPUT];
    tile own = own_tile(self);
    if (output->way == LF_MAP_RAGGED)
        return store_ragged(self, own);
    char *first = tile_address(self, LF_MAP_OUTPUT, own);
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
