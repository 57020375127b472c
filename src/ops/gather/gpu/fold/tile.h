/* The chunks that start in a tile of sorted keys: see arguments.h. Device code. */
#pragma once

#include "ops/gather/gpu/fold/keys.h"
#include "ops/gather/gpu/spot.h"
#include "ops/gather/term.h"

enum {
    /* A chunk is its start in the tile, its length, and these. */
    CHUNK_LENGTH_SHIFT = 16,
    CHUNK_PART = 1 << 29,  /* its run is long */
    CHUNK_LATER = 1 << 30, /* it is not its run's first */
    KEYS_BATCH = 4
};

typedef struct tile_stage {
    uintptr_t lists[LF_FOLD_TILE_LINES], tables[LF_FOLD_TILE_LINES]; /* of each line */
    uint32_t
        breaks[LF_FOLD_SEEN / 32]; /* a bit for each key that starts a run, or is past the end */
    uint32_t chunk_count;
} tile_stage;

typedef struct tile {
    const char *keys;     /* from the tile's first on */
    int64_t line, first;  /* where it starts */
    uint32_t size, reach; /* its own keys, and those that its last chunk may need */
    bool in_order;        /* there was no sort */
} tile;

LF_DEVICE uint32_t chunk_start(uint32_t chunk) { return chunk % (1 << CHUNK_LENGTH_SHIFT); }
LF_DEVICE uint32_t chunk_length(uint32_t chunk) { return chunk % CHUNK_PART >> CHUNK_LENGTH_SHIFT; }

/* The lines' addresses are for the slice's item at `at`. A barrier must follow. */
LF_DEVICE tile open_tile(const lf_fold_arguments *job, uint32_t number, lf_offsets at,
                         tile_stage *stage) {
    const lf_fold_keys *keys = &job->keys;
    int64_t used = LF_MAXIMUM(lf_count_in_use(&keys->count, keys->length), 0);
    uint32_t group = lf_divide(number, &job->tiles_per_line), thread = lf_thread_index();
    uint32_t lines = LF_MAXIMUM(lf_divide(job->tile, &job->line), 1);
    tile self = {.line = (int64_t)group * lines,
                 .first = (int64_t)(number - group * job->tiles_per_line.value) * job->tile,
                 .in_order = were_in_order(keys)};
    lines = (uint32_t)LF_MINIMUM(job->line_count - self.line, lines);
    int64_t left = LF_MAXIMUM(lines * used - self.first, 0);
    self.size = (uint32_t)LF_MINIMUM(left, job->tile);
    self.reach = (uint32_t)LF_MINIMUM(left, job->tile + LF_FOLD_TERMS);
    self.keys =
        sorted_keys(keys) + ((self.line * keys->length + self.first) << (keys->wide ? 3 : 2));
    if (thread < lines) {
        lf_offsets line = lf_axes_locate(&job->lines, self.line + thread);
        stage->lists[thread] =
            (uintptr_t)job->list + (uintptr_t)(line.of[LF_LIST] + at.of[LF_LIST]);
        stage->tables[thread] =
            (uintptr_t)job->table + (uintptr_t)(line.of[LF_TABLE] + at.of[LF_TABLE]);
        stage->chunk_count = 0;
    }
    return self;
}

LF_DEVICE uint32_t line_of(const lf_fold_arguments *job, uint32_t place) {
    return lf_divide(place, &job->line);
}

LF_DEVICE void load_keys(const tile *self, uint32_t first, uint32_t size, uint64_t *keys,
                         bool *heads) {
    uint64_t before[KEYS_BATCH];
    LF_UNROLL
    for (uint32_t i = 0; i < KEYS_BATCH; i++) {
        uint32_t place = first + i * LF_BLOCK;
        const char *key = self->keys + (size_t)first * size + (size_t)i * LF_BLOCK * size;
        bool follows = place < self->reach && (place > 0 || self->first > 0);
        keys[i] = place < self->reach ? lf_load_bits(key, size) : 0;
        before[i] = follows ? lf_load_bits(key - size, size) : 0;
        heads[i] = !follows;
    }
    LF_UNROLL
    for (uint32_t i = 0; i < KEYS_BATCH; i++)
        heads[i] |= keys[i] != before[i];
}

/* Loads keys that are a block apart, and notes which of them start a run. Whole warps call this. */
LF_DEVICE void stage_keys(const lf_fold_arguments *job, const tile *self, uint32_t first,
                          tile_stage *stage, uint64_t *keys, bool *heads) {
    if (job->keys.wide) {
        LF_KEEP_BRANCH(0);
        load_keys(self, first, 8, keys, heads);
    } else {
        load_keys(self, first, 4, keys, heads);
    }
    if (job->tile >= job->line.value) {
        LF_KEEP_BRANCH(1);
        LF_UNROLL
        for (uint32_t i = 0; i < KEYS_BATCH; i++)
            heads[i] |=
                first + i * LF_BLOCK == line_of(job, first + i * LF_BLOCK) * job->line.value;
    }
    LF_UNROLL
    for (uint32_t i = 0; i < KEYS_BATCH; i++) {
        uint32_t breaks = (uint32_t)lf_warp_ballot(heads[i], LF_WARP);
        if (first % LF_WARP == 0)
            stage->breaks[first / 32 + i * LF_BLOCK / 32] = breaks;
    }
}

/* The addresses of the values that those keys came with, where they are in reach. */
LF_DEVICE void find_values(const lf_fold_arguments *job, const tile *self, const tile_stage *stage,
                           uint32_t first, uintptr_t *values) {
    uint64_t step = (uint64_t)self->first + first, stride = job->cargo_size;
    uintptr_t start =
        (uintptr_t)job->cargo + ((uint64_t)(self->line * job->keys.length) + step) * stride;
    if (self->in_order) {
        stride = (uint64_t)job->list_step;
        start = stage->lists[0] + step * stride;
    }
    LF_UNROLL
    for (uint32_t i = 0; i < KEYS_BATCH; i++)
        values[i] = start + stride * i * LF_BLOCK;
    if (self->in_order || job->carried)
        return;
    LF_KEEP_BRANCH(2);
    LF_UNROLL
    for (uint32_t i = 0; i < KEYS_BATCH; i++)
        if (first + i * LF_BLOCK < self->reach)
            values[i] = job->cargo_size == 8 ? load_at(values[i], 8) : load_at(values[i], 4);
    LF_UNROLL
    for (uint32_t i = 0; i < KEYS_BATCH; i++)
        if (first + i * LF_BLOCK < self->reach)
            values[i] = stage->lists[line_of(job, first + i * LF_BLOCK)] +
                        values[i] * (uint64_t)job->list_step;
}

LF_DEVICE uintptr_t result_of(const lf_fold_arguments *job, const tile_stage *stage, uint32_t place,
                              uint64_t key) {
    return stage->tables[line_of(job, place)] + key * (uint64_t)job->step;
}

/* The first chunk of the run that starts at `place`. */
LF_DEVICE uint32_t first_chunk(const tile_stage *stage, uint32_t place) {
    uint32_t word = place / 32, later = stage->breaks[word] & ~1U << place % 32;
    LF_ROLLED
    while (!later && word < (place + LF_FOLD_TERMS) / 32)
        later = stage->breaks[++word];
    uint32_t length = later ? word * 32 + (uint32_t)__builtin_ctz(later) - place : UINT32_MAX;
    return place | (length > LF_FOLD_TERMS ? LF_FOLD_TERMS << CHUNK_LENGTH_SHIFT | CHUNK_PART
                                           : length << CHUNK_LENGTH_SHIFT);
}

/* The later chunk, or 0, of this thread's cell among the few that the tile meets. */
LF_DEVICE uint32_t later_chunk_here(const lf_fold_arguments *job, const tile *self) {
    if (!job->keys.cells || lf_thread_index() >= 2 * LF_FOLD_SEEN / LF_FOLD_TERMS)
        return 0;
    int64_t cell = self->first / LF_FOLD_TERMS + lf_thread_index(), line = 0;
    if (job->keys.length <= job->tile) {
        line = lf_thread_index() / (uint32_t)job->keys.cells_per_line;
        cell -= line * job->keys.cells_per_line;
    }
    if (cell >= job->keys.cells_per_line || self->line + line >= job->line_count)
        return 0;
    lf_fold_extent run = job->keys.extents[(self->line + line) * job->keys.cells_per_line + cell];
    int64_t start = later_chunk(run, cell * LF_FOLD_TERMS);
    int64_t place = line * job->keys.length + start - self->first;
    if (start < 0 || place < 0 || place >= self->size)
        return 0;
    return (uint32_t)(place | LF_MINIMUM(run.end - start, LF_FOLD_TERMS) << CHUNK_LENGTH_SHIFT) |
           CHUNK_PART | CHUNK_LATER;
}

/* The slice of totals for a chunk of a long run. */
LF_DEVICE lane *partials_of(const lf_fold_arguments *job, const tile *self, uint32_t chunk) {
    uint32_t start = chunk_start(chunk), line = line_of(job, start);
    int64_t cell = (self->line + line) * job->keys.cells_per_line +
                   ((self->first + (start - line * job->line.value)) >> LF_FOLD_LEVELS);
    return (lane *)job->partials + (2 * cell + (chunk >= CHUNK_LATER)) * job->slice_items;
}
