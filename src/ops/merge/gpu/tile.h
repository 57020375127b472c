/* A tile of a merge: where it lies, and its way into shared memory and out again.
 *
 *     pieces   [ . first run's . . | . second run's . . ]    each at its address's alignment
 *     merged   [ . t0 t0 t0 t1 t1 t1 t2 t2 t2 . . . . . ]    at the output's
 *
 * Values do not pass through the block: they are prefetched, and then moved by the list of their
 * keys' sources. */
#pragma once

#include "ops/merge/gpu/keys.h"

#include <lanefold/kernel/vendor/copy.h>

enum : uint32_t {
    MERGE_EACH = LF_MERGE_EACH(KEY_SIZE),
    TILE_KEYS = LF_MERGE_BLOCK * MERGE_EACH,
    CACHE_LINE = 128
};

typedef struct merge_tile {
    alignas(16) uint32_t counts[LF_MERGE_LINES];
    /* Both runs are dense, and go on well past the tile; so each piece is staged with its next key,
     * and nothing need check for its end. */
    uint32_t inland;
    uint32_t places[LF_MERGE_LINES]; /* of the first keys in their stages */
    int64_t starts[LF_MERGE_LINES];
} merge_tile;

LF_DEVICE key *pieces_stage(void) { return lf_shared_memory(); }
LF_DEVICE key *merged_stage(void) {
    return pieces_stage() + lf_merge_stage_bytes(KEY_SIZE) / KEY_SIZE;
}
LF_DEVICE uint16_t *source_stage(void) {
    return (uint16_t *)(pieces_stage() + 2 * lf_merge_stage_bytes(KEY_SIZE) / KEY_SIZE);
}

/* `starts` are the tile's and the next one's in the first run. Keys that are not sorted may give
 * starts that fall, so the pieces are clamped. */
LF_DEVICE merge_tile describe_tile(const lf_merge_job *job, const int64_t lengths[2], int64_t first,
                                   const int64_t starts[2]) {
    merge_tile tile = {.inland = true, .starts = {starts[0], first - starts[0], first}};
    int64_t items = LF_MINIMUM(lengths[0] + lengths[1] - first, job->tile_items);
    int64_t least = LF_MAXIMUM(items - (lengths[1] - tile.starts[1]), 0);
    tile.counts[0] = (uint32_t)LF_MINIMUM(LF_MAXIMUM(starts[1] - starts[0], least), items);
    tile.counts[1] = (uint32_t)items - tile.counts[0];
    tile.counts[LF_MERGED] = (uint32_t)items;
    LF_UNROLL
    for (int line = 0; line < LF_MERGE_LINES; line++) {
        lf_line keys = job->plan.keys[line];
        tile.places[line] =
            (uint32_t)((uintptr_t)keys.data / KEY_SIZE + (uint64_t)tile.starts[line]) % PIECE_KEYS;
        if (line != LF_MERGED)
            tile.inland &=
                keys.stride == KEY_SIZE && tile.starts[line] >= tile.places[line] &&
                tile.starts[line] + tile.counts[line] + MERGE_EACH + PIECE_KEYS <= lengths[line];
    }
    tile.places[0] += PIECE_KEYS;
    tile.places[1] += (tile.places[0] + tile.counts[0] + PIECE_KEYS) & -PIECE_KEYS;
    return tile;
}

/* Loads one of the tile's pieces, or stores the merged keys; `line` is constant. */
LF_DEVICE void move_keys(const lf_merge_job *job, const merge_tile *tile, int line) {
    lf_line keys = job->plan.keys[line];
    key *staged = (line == LF_MERGED ? merged_stage() : pieces_stage()) + tile->places[line];
    uint32_t count = tile->counts[line], head = count, body = 0;
    if (count == 0)
        return;
    keys.data += tile->starts[line] * keys.stride;
    if (keys.stride == KEY_SIZE) {
        head = LF_MINIMUM(-tile->places[line] % PIECE_KEYS, count);
        body = (count - head) & -PIECE_KEYS;
    }
    LF_ROLLED
    for (uint32_t at = head + lf_thread_index() * PIECE_KEYS; at < head + body;
         at += LF_MERGE_BLOCK * PIECE_KEYS)
        if (line == LF_MERGED)
            *(four_words *)((key *)keys.data + at) = *(const four_words *)(staged + at);
        else
            lf_copy_async(staged + at, (const key *)keys.data + at);
    LF_ROLLED
    for (uint32_t rest = lf_thread_index(); rest < count - body; rest += LF_MERGE_BLOCK) {
        uint32_t at = rest < head ? rest : rest + body;
        key *item = (key *)(keys.data + at * keys.stride);
        if (line == LF_MERGED)
            *item = staged[at];
        else if (KEY_SIZE >= 4)
            lf_copy_async_cached(staged + at, item, KEY_SIZE);
        else
            staged[at] = *item;
    }
}

enum : uint32_t { SWEEP_KEYS = LF_MERGE_BLOCK * PIECE_KEYS };

/* Where the key at place 0 of a stage would lie in a dense line. */
LF_DEVICE uintptr_t origin_of(lf_line items, int64_t start, uint32_t place, uint32_t size) {
    return (uintptr_t)items.data + (uintptr_t)((start - place) * size);
}

LF_DEVICE void start_loading(const lf_merge_job *job, const merge_tile *tile) {
    if (!tile->inland) {
        move_keys(job, tile, LF_FIRST_RUN);
        return move_keys(job, tile, LF_SECOND_RUN);
    }
    uint32_t own = (lf_thread_index() + 1) * PIECE_KEYS;
    uint32_t middle = tile->places[1] & -PIECE_KEYS, last = tile->places[1] + tile->counts[1];
    uintptr_t first =
        origin_of(job->plan.keys[0], tile->starts[0], tile->places[0], KEY_SIZE) + own * KEY_SIZE;
    uintptr_t second =
        origin_of(job->plan.keys[1], tile->starts[1], tile->places[1], KEY_SIZE) + own * KEY_SIZE;
    LF_UNROLL
    for (uint32_t at = 0; at < TILE_KEYS + 4 * PIECE_KEYS; at += SWEEP_KEYS)
        if (own + at <= last)
            lf_copy_async(pieces_stage() + own + at,
                          lf_global(own + at < middle ? first : second) + at * KEY_SIZE);
}

LF_DEVICE void store_keys(const lf_merge_job *job, const merge_tile *tile) {
    lf_line keys = job->plan.keys[LF_MERGED];
    if (keys.stride != KEY_SIZE || tile->places[LF_MERGED] != 0 ||
        tile->counts[LF_MERGED] != TILE_KEYS)
        return move_keys(job, tile, LF_MERGED);
    uint32_t own = lf_thread_index() * PIECE_KEYS;
    key *to = (key *)keys.data + tile->starts[LF_MERGED];
    LF_UNROLL
    for (uint32_t at = 0; at < TILE_KEYS; at += SWEEP_KEYS)
        if (at + SWEEP_KEYS <= TILE_KEYS || own + at < TILE_KEYS)
            *(four_words *)(to + own + at) = *(const four_words *)(merged_stage() + own + at);
}

LF_DEVICE lf_line values_of(const lf_merge_job *job, const merge_tile *tile, int line) {
    lf_line values = job->plan.values[line];
    values.data =
        lf_global((uintptr_t)values.data + (uintptr_t)(tile->starts[line] * values.stride));
    return values;
}

/* Half of the block takes each run. */
LF_DEVICE void prefetch_values(const lf_merge_job *job, const merge_tile *tile) {
    uint32_t half = LF_MERGE_BLOCK / 2, run = lf_thread_index() / half;
    uint32_t size = job->prefetched_size;
    const char *values = run ? job->plan.values[1].data : job->plan.values[0].data;
    LF_ROLLED
    for (uint32_t at = lf_thread_index() % half * CACHE_LINE; at < tile->counts[run] * size;
         at += half * CACHE_LINE)
        lf_prefetch(values + tile->starts[run] * size + at);
}

/* For a whole tile, whose values are dense units of `size` bytes, a constant. */
LF_DEVICE void move_dense_values(const lf_merge_job *job, const merge_tile *tile, uint32_t size) {
    uint32_t split = tile->places[1] - tile->places[0];
    uintptr_t first = origin_of(job->plan.values[0], tile->starts[0], 0, size);
    uintptr_t second = origin_of(job->plan.values[1], tile->starts[1], split, size);
    char *to =
        job->plan.values[LF_MERGED].data + (tile->starts[LF_MERGED] + lf_thread_index()) * size;
    uint32_t depth = lf_divide_up(MERGE_EACH * size, LF_MOVE_DEPTH_BYTES + 8) == 1
                         ? MERGE_EACH
                         : (MERGE_EACH + 1) / 2;
    LF_UNROLL
    for (uint32_t done = 0; done < MERGE_EACH; done += depth) {
        uint64_t values[MERGE_EACH];
        LF_UNROLL
        for (uint32_t i = done; i < LF_MINIMUM(done + depth, MERGE_EACH); i++) {
            uint32_t source = source_stage()[lf_thread_index() + i * LF_MERGE_BLOCK];
            values[i] = lf_load_bits(
                lf_global(source < split ? first : second) + (size_t)source * size, size);
        }
        LF_UNROLL
        for (uint32_t i = done; i < LF_MINIMUM(done + depth, MERGE_EACH); i++)
            lf_store_bits(to + i * LF_MERGE_BLOCK * size, size, values[i]);
    }
}

LF_DEVICE void move_values(const lf_merge_job *job, const merge_tile *tile) {
    if (tile->counts[LF_MERGED] == TILE_KEYS && job->dense_size == 4)
        return move_dense_values(job, tile, 4);
    if (tile->counts[LF_MERGED] == TILE_KEYS && job->dense_size == 8)
        return move_dense_values(job, tile, 8);
    lf_sources sources = {source_stage(),
                          tile->counts[LF_MERGED],
                          tile->places[1] - tile->places[0],
                          {values_of(job, tile, 0), values_of(job, tile, 1)},
                          values_of(job, tile, LF_MERGED)};
    lf_move_values(&sources, &job->form, lf_thread_index(), LF_MERGE_BLOCK);
}
