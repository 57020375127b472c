/* Finding the chunks that start in a tile of sorted keys: see arguments.h. Device code. */
#pragma once

#include "core/type.h"
#include "ops/gather/gpu/fold/keys.h"

#include <lanefold/kernel/warp.h>

enum {
    /* The last chunk may end a cell past the tile. */
    SEEN = LF_FOLD_TILE + LF_FOLD_TERMS,
    BREAK_WORDS = SEEN / 32 + LF_WARPS,
    CHUNK_LATER = 1 << 30, /* it is not its run's first */
    CHUNK_PART = 1 << 29,  /* its run is long */
    CHUNK_LENGTH_SHIFT = 16
};

typedef struct tile_stage {
    uint64_t cargo[SEEN + SEEN / 32]; /* values, or their offsets in a line of the list */
    uint32_t chunks[LF_FOLD_TILE];    /* the start, the length and the flags */
    uint32_t breaks[BREAK_WORDS];     /* a bit for each key that starts a run, or is past the end */
    uint32_t chunk_count;
} tile_stage;

typedef struct tile {
    const char *keys;     /* from the tile's first on */
    int64_t line, first;  /* where it starts */
    uint32_t size, reach; /* its own keys, and those that it sees */
} tile;

/* Keeps chunks that are a cell apart in different banks. */
LF_DEVICE uint32_t padded(uint32_t place) { return place + place / 32; }

LF_DEVICE tile find_tile(const lf_fold_arguments *job, uint32_t number) {
    const lf_fold_keys *keys = &job->keys;
    int64_t used = LF_MAXIMUM(lf_count_in_use(&keys->count, keys->length), 0);
    uint32_t group = lf_divide(number, &job->tiles_per_line);
    uint32_t lines = LF_MAXIMUM(lf_divide(job->tile, &job->line), 1);
    tile self = {.line = (int64_t)group * lines,
                 .first = (int64_t)(number - group * job->tiles_per_line.value) * job->tile};
    int64_t left = LF_MINIMUM(job->line_count - self.line, lines) * used - self.first;
    self.size = (uint32_t)LF_MAXIMUM(LF_MINIMUM(left, job->tile), 0);
    self.reach = (uint32_t)LF_MINIMUM(left, job->tile + LF_FOLD_TERMS + 1);
    self.keys =
        sorted_keys(keys) + ((self.line * keys->length + self.first) << (keys->wide ? 3 : 2));
    return self;
}

LF_DEVICE uint64_t load_cargo(const lf_fold_arguments *job, const tile *self, bool in_order,
                              uint32_t place) {
    int64_t step = self->first + place;
    const char *cargo = job->cargo + (self->line * job->keys.length + step) * job->cargo_size;
    if (job->carried)
        return lf_load_bits(in_order ? job->list + step * job->list_step : cargo, job->cargo_size);
    return (uint64_t)((in_order ? step : lf_segments_read(cargo, job->cargo_size == 8)) *
                      job->list_step);
}

LF_DEVICE void stage_tile(const lf_fold_arguments *job, const tile *self, tile_stage *stage) {
    enum { BATCH = 3 };
    bool in_order = were_in_order(&job->keys);
    LF_ROLLED
    for (uint32_t first = 0; first < self->size + LF_FOLD_TERMS; first += BATCH * LF_BLOCK) {
        uint64_t keys[BATCH] = {}, before[BATCH] = {}, cargo[BATCH] = {};
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++) {
            uint32_t place = first + i * LF_BLOCK + lf_thread_index();
            if (place >= self->reach)
                continue;
            keys[i] = key_at(&job->keys, self->keys, place);
            before[i] = key_at(&job->keys, self->keys, place - (int64_t)(self->first + place > 0));
            cargo[i] = load_cargo(job, self, in_order, place);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++) {
            uint32_t place = first + i * LF_BLOCK + lf_thread_index();
            bool new_line =
                self->first == 0 && place == lf_divide(place, &job->line) * job->line.value;
            uint64_t breaks =
                lf_warp_ballot(place >= self->reach || keys[i] != before[i] || new_line, LF_WARP);
            stage->cargo[padded(place)] = cargo[i];
            if (place % LF_WARP == 0)
                stage->breaks[place / 32] = (uint32_t)breaks;
        }
    }
}

/* The length of the run from `place`, or more than a cell. */
LF_DEVICE uint32_t measure_run(const tile_stage *stage, uint32_t place) {
    uint32_t word = place / 32, later = stage->breaks[word] & ~1U << place % 32;
    LF_ROLLED
    while (!later && word < (place + LF_FOLD_TERMS) / 32)
        later = stage->breaks[++word];
    return later ? word * 32 + (uint32_t)__builtin_ctz(later) - place : LF_FOLD_TERMS + 1;
}

LF_DEVICE void list_chunks(const lf_fold_arguments *job, const tile *self, tile_stage *stage) {
    uint32_t lane_index = lf_thread_index() % LF_WARP;
    LF_ROLLED
    for (uint32_t place = lf_thread_index(); place - lane_index < self->size; place += LF_BLOCK) {
        uint32_t left = self->size - (place - lane_index), slot = 0;
        uint32_t heads = stage->breaks[place / 32] & (left < 32 ? (1U << left) - 1 : ~0U);
        if (!heads)
            continue;
        if (lane_index == 0)
            slot = lf_shared_add(&stage->chunk_count, LF_COUNT_ONES(heads));
        slot = lf_shuffle_word(slot, 0, LF_WARP) + LF_COUNT_ONES(heads & ((1U << lane_index) - 1));
        if (heads >> lane_index & 1) {
            uint32_t length = measure_run(stage, place);
            stage->chunks[slot] = place | LF_MINIMUM(length, LF_FOLD_TERMS) << CHUNK_LENGTH_SHIFT |
                                  (length > LF_FOLD_TERMS ? CHUNK_PART : 0);
        }
    }
    /* A thread for each cell that the tile meets, which are a few. */
    if (!job->keys.cells || lf_thread_index() >= 2 * LF_FOLD_TILE / LF_FOLD_TERMS)
        return;
    int64_t cell = self->first / LF_FOLD_TERMS + lf_thread_index(), line = 0;
    if (self->first == 0 && job->keys.length <= job->tile) {
        line = lf_thread_index() / (uint32_t)job->keys.cells_per_line;
        cell -= line * job->keys.cells_per_line;
    }
    if (cell >= job->keys.cells_per_line || self->line + line >= job->line_count)
        return;
    lf_fold_extent run = job->keys.extents[(self->line + line) * job->keys.cells_per_line + cell];
    int64_t start = later_chunk(run, cell * LF_FOLD_TERMS);
    int64_t place = line * job->keys.length + start - self->first;
    if (start >= 0 && place >= 0 && place < self->size)
        stage->chunks[lf_shared_add(&stage->chunk_count, 1)] =
            (uint32_t)(place | LF_MINIMUM(run.end - start, LF_FOLD_TERMS) << CHUNK_LENGTH_SHIFT) |
            CHUNK_PART | CHUNK_LATER;
}
