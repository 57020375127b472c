/* Run-length decode into a dense line of items. The values of a tile's runs that have items are
 * listed in shared memory. For a window of the output at a time, each run marks its first item in a
 * bitmap, and a scan counts the marks before each word:
 *
 *     items    a a a b c c c c | d d e ...
 *     heads    1 0 0 1 1 0 0 0 | 1 0 1 ...
 *     before   0               | 3
 *
 * So each aligned piece of 16 bytes finds its values with no search, however long the runs are. */
#pragma once

#include "ops/sequence/gpu/decode.h"

enum : uint32_t {
    WORD_HEADS = 32,
    WINDOW_WORDS = BLOCK * LF_WINDOW_WORDS_EACH,
    WINDOW_ITEMS = WINDOW_WORDS * WORD_HEADS
};

typedef struct marks {
    alignas(8) uint32_t heads;
    uint32_t before;
} marks;

typedef struct run_storage {
    LF_STORAGE(LF_SCAN_BYTES(LF_SLICED(BLOCK), uint64_t)) runs, words;
    alignas(16) uint32_t heads[WINDOW_WORDS]; /* 0 between windows */
    marks marks[WINDOW_WORDS];
    item values[LF_TILE_RUNS + LF_TILE_RUNS / WARP + 1];
} run_storage;

/* Runs count from 1. The gaps spare a thread's neighbouring runs from bank conflicts. */
LF_DEVICE item *value_of(run_storage *storage, uint32_t run) {
    return &storage->values[ITEM_SIZE < 4 ? run : run + run / WARP];
}

/* Lists the thread's values, and turns its lengths into starts, from `skew` on. An empty run starts
 * in no window. */
LF_DEVICE void list_runs(run_storage *storage, const item values[LF_RUNS_EACH],
                         uint32_t lengths[LF_RUNS_EACH], uint32_t skew) {
    uint32_t start = 0, run = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_RUNS_EACH; i++)
        start += lengths[i], run += lengths[i] != 0;
    uint64_t before = lf_group_scan(LF_SLICED(BLOCK), lf_sum_u64, (uint64_t)run << 32 | start,
                                    LF_WHOLE, &storage->runs, .exclusive = true);
    start = (uint32_t)before + skew;
    run = (uint32_t)(before >> 32);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_RUNS_EACH; i++) {
        uint32_t length = lengths[i];
        if (length != 0)
            *value_of(storage, ++run) = values[i];
        lengths[i] = length != 0 ? start : UINT32_MAX;
        start += length;
    }
}

/* Advances `*before`, the heads before the window from `first` on. */
LF_DEVICE void mark_window(run_storage *storage, const uint32_t starts[LF_RUNS_EACH],
                           uint32_t first, uint32_t *before) {
    LF_UNROLL
    for (uint32_t i = 0; i < LF_RUNS_EACH; i++)
        if (starts[i] - first < WINDOW_ITEMS)
            lf_shared_add(&storage->heads[(starts[i] - first) / WORD_HEADS],
                          1U << starts[i] % WORD_HEADS);
    lf_block_barrier();
    uint32_t own = lf_thread_index() * LF_WINDOW_WORDS_EACH, heads[LF_WINDOW_WORDS_EACH], count = 0;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_WINDOW_WORDS_EACH; i++) {
        heads[i] = storage->heads[own + i];
        storage->heads[own + i] = 0;
        count += LF_COUNT_ONES(heads[i]);
    }
    count = lf_group_scan(LF_SLICED(BLOCK), lf_sum_u32, count, LF_WHOLE, &storage->words,
                          .exclusive = true, .prefix = before);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_WINDOW_WORDS_EACH; i++) {
        storage->marks[own + i] = (marks){heads[i], count};
        count += LF_COUNT_ONES(heads[i]);
    }
    lf_block_barrier();
}

/* `place` counts from the start of the window. */
LF_DEVICE void decode_piece(run_storage *storage, uint32_t place, item items[PIECE_ITEMS]) {
    marks word = storage->marks[place / WORD_HEADS];
    uint32_t skipped = place % WORD_HEADS,
             heads = word.heads >> skipped & ((1U << PIECE_ITEMS) - 2);
    uint32_t run = word.before + LF_COUNT_ONES(word.heads << (WORD_HEADS - 1 - skipped));
    items[0] = *value_of(storage, run);
    if (ITEM_SIZE < 4 && heads == 0) {
        LF_UNROLL
        for (uint32_t i = 1; i < PIECE_ITEMS; i++)
            items[i] = items[0];
        return;
    }
    LF_UNROLL
    for (uint32_t i = 1; i < PIECE_ITEMS; i++) {
        run += heads >> i & 1;
        items[i] = *value_of(storage, run);
    }
}

/* The window starts at item `first` of an output of `count`, which may be before it. */
LF_DEVICE void write_window(run_storage *storage, item *output, int32_t first, uint32_t count) {
    uint32_t end = LF_MINIMUM(count - (uint32_t)first, WINDOW_ITEMS);
    LF_ROLLED
    for (uint32_t place = lf_thread_index() * PIECE_ITEMS; place < end;
         place += BLOCK * PIECE_ITEMS) {
        item items[PIECE_ITEMS];
        decode_piece(storage, place, items);
        int32_t at = first + (int32_t)place;
        if (at >= 0 && place + PIECE_ITEMS <= end) {
            *(piece *)(output + at) = __builtin_bit_cast(piece, items);
            continue;
        }
        LF_KEEP_BRANCH(0);
        LF_UNROLL
        for (uint32_t i = 0; i < PIECE_ITEMS; i++)
            if ((uint32_t)at + i < count)
                output[at + (int32_t)i] = items[i];
    }
}

LF_KERNEL(decode_items, BLOCK, lf_decode_job) {
    LF_SHARED(share_storage, shared);
    LF_SHARED(run_storage, storage);
    const lf_decode_job *job = &arguments;
    share self;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_WINDOW_WORDS_EACH; i++)
        storage->heads[lf_thread_index() * LF_WINDOW_WORDS_EACH + i] = 0;
    lf_await_earlier_kernels();
    if (!find_share(job, &self, shared))
        return;
    LF_ROLLED
    for (tile_part part; next_part(job, &self, shared, &part);) {
        item values[LF_RUNS_EACH];
        uint32_t starts[LF_RUNS_EACH], before = 0;
        if (part.whole) {
            prefetch_runs(job->plan.values[LF_RUN_VALUES], &part);
            prefetch_runs(job->plan.lengths, &part);
        }
        load_blocked(values, ITEM_SIZE, job->plan.values[LF_RUN_VALUES], &part);
        load_lengths(&job->plan, &part, starts, shared);
        item *output = (item *)job->plan.values[LF_DECODED].data + part.first;
        uint32_t skew = (uintptr_t)output % CACHE_LINE / ITEM_SIZE;
        list_runs(storage, values, starts, skew);
        LF_ROLLED
        for (uint32_t first = 0; first < skew + part.items; first += WINDOW_ITEMS) {
            mark_window(storage, starts, first, &before);
            write_window(storage, output, (int32_t)(first - skew), part.items);
        }
    }
}
