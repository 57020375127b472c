/* A team's pass over a source, or over every so many of its tiles.
 *
 * Dense keys are loaded in chunks. A thread compares its numbers with the search's, and only those
 * that may be inside become entries. A tile that lies wholly to one side of a bound's index settles
 * its ties with that bound as quickly. Other sources go entry by entry. */
#pragma once

#include "ops/topk/gpu/team/team.h"

enum { KEYS_EACH = 64 / WORD_BYTES, TILE = KEYS_EACH * THREADS };

/* Where a part of a shared line puts its entries. */
typedef struct overflow {
    entry *entries; /* or null */
    uint32_t *count;
    uint32_t room;
} overflow;

typedef struct pass {
    search search;
    uint32_t shift;
    uint32_t part, parts;
    overflow more;
    uint32_t below; /* of the entries that this thread has seen */
} pass;

/* Bin 0 has the entries under `low`, and the last is unused. */
LF_DEVICE uint32_t bin_shift(const search *range) {
    entry span = range->high - range->low;
    uint32_t shift = shift_for(span, __builtin_ctz(BINS));
    return shift + (span >> shift >= BINS - 1);
}

LF_DEVICE void take_entry(const team *self, pass *run, entry own) {
    const search *range = &run->search;
    run->below += own < range->floor;
    if (own < range->floor || own > range->high)
        return;
    if (range->counts) {
        uint32_t bin = own < range->low ? 0 : (uint32_t)((own - range->low) >> run->shift) + 1;
        lf_shared_add(&self->table->bins[bin], 1);
        return;
    }
    uint32_t slot = lf_shared_add(&self->table->inside, 1);
    if (slot < self->job->capacity) {
        self->entries[slot] = own;
    } else if (run->more.entries) {
        slot = lf_device_add(run->more.count, 1);
        if (slot < run->more.room)
            run->more.entries[slot] = own;
        else
            run->more.entries = nullptr;
    }
}

/* Takes the first `count` entries, of which those from `gap` on lie `skipped` further. */
LF_DEVICE void take_singly(const team *self, pass *run, const source *from, word count, word gap,
                           word skipped) {
    word step = (word)run->parts * BATCH * THREADS;
    LF_ROLLED
    for (word first = run->part * BATCH * THREADS + own_rank(); first < count; first += step) {
        word indices[BATCH];
        entry entries[BATCH];
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++) {
            word number = first + i * THREADS < count ? first + i * THREADS : first;
            indices[i] = number + (number < gap ? 0 : skipped);
        }
        load_entries(self, from, indices, entries);
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++)
            if (first + i * THREADS < count)
                take_entry(self, run, entries[i]);
    }
}

/* Loads a thread's keys of the tile at `chunks`, from which on there are `left`. Gives a bit for
 * each key that is real. */
LF_DEVICE uint32_t load_tile(const LF_GLOBAL chunk *chunks, word left, word *keys, uint32_t size) {
    uint32_t each = sizeof(chunk) / size, real = 0;
    chunk loaded[4] = {};
    LF_UNROLL
    for (uint32_t i = 0; i < KEYS_EACH / each; i++)
        if (i * THREADS + own_rank() < left) {
            loaded[i] = chunks[i * THREADS + own_rank()];
            real |= ((1U << each) - 1) << i * each;
        }
    unpack_keys(loaded, keys, KEYS_EACH, size);
    return real;
}

/* A bit for each number that is less than `bound`, or equal to it unless the test is `strict`. */
LF_DEVICE uint32_t numbers_up_to(const word *numbers, word bound, bool strict) {
    uint32_t found = 0;
    if (strict && bound == 0)
        return 0;
    LF_KEEP_BRANCH(2);
    bound -= strict;
    LF_UNROLL
    for (uint32_t i = 0; i < KEYS_EACH; i++)
        found |= numbers[i] <= bound ? 1U << i : 0;
    return found;
}

LF_DEVICE word pick_number(const word *numbers, uint32_t slot) {
    word left[KEYS_EACH];
    LF_COPY_BYTES(left, numbers, sizeof left);
    LF_UNROLL
    for (uint32_t half = KEYS_EACH / 2; half > 0; half /= 2) {
        LF_UNROLL
        for (uint32_t i = 0; i < KEYS_EACH / 2; i++) {
            word lower = left[i], upper = left[i + half];
            left[i] = i < half && slot & half ? upper : lower;
        }
    }
    return left[0];
}

/* Takes `count` chunks of 2^levels keys, the first of which has the index `head`. */
LF_DEVICE void take_chunks(const team *self, pass *run, const LF_GLOBAL chunk *chunks, word count,
                           word head, uint32_t levels) {
    const lf_topk_plan *plan = &self->job->plan;
    const search *range = &run->search;
    uint32_t tile_chunks = TILE >> levels;
    word step = (word)run->parts * tile_chunks;
    LF_ROLLED
    for (word first = (word)run->part * tile_chunks; first < count; first += step) {
        word numbers[KEYS_EACH], start = head + (first << levels);
        const LF_GLOBAL chunk *tile = chunks + first;
        uint32_t real = WIDE || plan->key_size == 4 ? load_tile(tile, count - first, numbers, WORD_BYTES)
                        : plan->key_size == 2 ? load_tile(tile, count - first, numbers, 2)
                                              : load_tile(tile, count - first, numbers, 1);
        uint32_t ahead = own_rank() * (LF_CACHE_LINE / sizeof(chunk));
        if (ahead < tile_chunks && first + step + ahead < count)
            lf_prefetch((const chunk *)(tile + step + ahead));
        number_keys(&self->job->numbering, numbers, KEYS_EACH);
        uint32_t below = real & numbers_up_to(numbers, number_in(range->floor),
                                              start + TILE > index_in(range->floor));
        uint32_t unsure = real & ~below &
                          numbers_up_to(numbers, number_in(range->high),
                                        start > index_in(range->high));
        run->below += LF_COUNT_ONES(below);
        LF_ROLLED
        for (; unsure; unsure &= unsure - 1) {
            uint32_t slot = (uint32_t)__builtin_ctz(unsure), piece = slot >> levels;
            uint32_t place = slot + ((piece * (THREADS - 1) + own_rank()) << levels);
            take_entry(self, run, entry_of(pick_number(numbers, slot), start + place));
        }
    }
}

/* Leaves its counts in the table. Starts and ends with a barrier. */
LF_DEVICE void make_pass(const team *self, const source *from, pass run) {
    const lf_topk_plan *plan = &self->job->plan;
    team_table *table = self->table;
    lf_group_barrier(TEAM);
    if (run.search.counts)
        clear_bins(self);
    if (own_rank() == 0)
        table->inside = table->below = 0;
    lf_group_barrier(TEAM);
    run.shift = bin_shift(&run.search);
    word head = 0, body = 0;
    if (!from->collected && plan->along.strides[LF_TOPK_KEYS] == plan->key_size &&
        (!WIDE || plan->key_size == WORD_BYTES)) {
        uint32_t size_levels = (uint32_t)__builtin_ctz(plan->key_size), levels = 4 - size_levels;
        uint32_t lead = (uint32_t)-(uintptr_t)from->data % sizeof(chunk);
        head = lead >> size_levels;
        body = (from->length - head) >> levels << levels;
        take_chunks(self, &run, (const LF_GLOBAL chunk *)(from->data + lead), body >> levels, head,
                    levels);
    }
    take_singly(self, &run, from, from->length - body, head, body);
    if (run.below)
        lf_shared_add(&table->below, run.below);
    lf_group_barrier(TEAM);
}
