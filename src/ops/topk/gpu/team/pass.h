/* A team's pass over a source, or over every so many of its tiles.
 *
 * Dense keys are loaded in chunks. A thread compares their numbers with the search's, and forms
 * entries only if some are inside. Only the tile that holds a bound's index has ties with it that
 * go both ways. Other sources go entry by entry. */
#pragma once

#include "ops/topk/gpu/team/tile.h"

#include <lanefold/kernel/vendor/relay.h>

typedef struct pass {
    uint32_t part, parts;
    uint32_t below; /* of the entries that this thread has seen */
} pass;

/* Bin 0 has the entries under `low`. */
LF_DEVICE uint32_t bin_shift(const search *range) {
    entry span = range->high - range->low;
    uint32_t shift = shift_for(span, __builtin_ctz(BINS));
    return shift + (span >> shift >= BINS - 1);
}

LF_DEVICE void store_entries(entry *to, const entry *entries, uint32_t chosen, uint32_t count) {
    LF_UNROLL
    for (uint32_t i = 0; i < count; i++)
        if (chosen >> i & 1)
            *to++ = entries[i];
}

/* Collects or counts those of a constant `count` of entries that have a bit in `inside`. */
LF_DEVICE void take_entries(const team *self, bool shared, const entry *entries, uint32_t inside,
                            uint32_t count) {
    team_table *table = self->table;
    if (table->search.counts) {
        entry low = table->search.low;
        uint32_t shift = (uint32_t)table->search.shift;
        LF_UNROLL
        for (uint32_t i = 0; i < count; i++) {
            uint32_t bin = (uint32_t)((entries[i] - low) >> shift) + 1;
            bin = entries[i] < low ? 0 : bin;
            lf_shared_add(&table->bins[inside >> i & 1 ? bin : BINS], 1);
        }
        return;
    }
    uint32_t more = LF_COUNT_ONES(inside), slot = lf_shared_add(&self->table->inside, more);
    if (slot + more <= self->capacity) {
        store_entries(self->entries + slot, entries, inside, count);
    } else if (shared) {
        if (slot <= self->capacity)
            self->table->kept = slot;
        /* Once the room is full, its count must not go on to wrap. */
        const sharing *with = &table->with;
        slot = lf_device_load32(&with->board->inside);
        slot = slot <= with->room ? lf_device_add(&with->board->inside, more) : slot;
        if (slot + more <= with->room)
            store_entries(with->entries + slot, entries, inside, count);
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
        load_entries(self, from, indices, entries, BATCH);
        uint32_t inside = 0;
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++) {
            bool real = first + i * THREADS < count, below = entries[i] < self->table->search.floor;
            run->below += real & below;
            inside |= (uint32_t)(real & !below & (entries[i] <= self->table->search.high)) << i;
        }
        if (inside)
            take_entries(self, run->parts > 1, entries, inside, BATCH);
    }
}

/* Takes `count` chunks of 2^levels keys, the first of which has the index `head`. */
LF_DEVICE void take_chunks(const team *self, pass *run, const LF_GLOBAL chunk *chunks, word count,
                           word head, uint32_t levels) {
    const search *range = &self->table->search;
    uint32_t tile_chunks = TILE >> levels;
    word step = (word)run->parts * tile_chunks;
    LF_ROLLED
    for (word first = (word)run->part * tile_chunks; first < count; first += step) {
        word numbers[KEYS_EACH], start = head + (first << levels);
        uint32_t real = load_tile(self, chunks + first, count - first, numbers);
        if (WIDE || levels > 2) /* too few bytes would be in flight */
            prefetch_tile(chunks, first + step, count, tile_chunks);
        number_keys(&self->job->numbering, numbers, KEYS_EACH);
        word least = numbers[0];
        LF_UNROLL
        for (uint32_t i = 1; i < KEYS_EACH; i++)
            least = LF_MINIMUM(least, numbers[i]);
        if (entry_of(least, start) > range->high)
            continue;
        uint32_t below = real & keys_below(numbers, range->floor, start, levels);
        uint32_t inside = real & ~below & keys_below(numbers, range->high + 1, start, levels);
        run->below += LF_COUNT_ONES(below);
        if (!inside)
            continue;
        entry entries[KEYS_EACH];
        LF_UNROLL
        for (uint32_t i = 0; i < KEYS_EACH; i++)
            entries[i] = entry_of(numbers[i], start + place_of(i, levels));
        take_entries(self, run->parts > 1, entries, inside, KEYS_EACH);
    }
}

/* Takes its search from the table, and leaves its counts there. Starts and ends with a barrier. */
LF_DEVICE void make_pass(const team *self, const source *from, pass run) {
    const lf_topk_plan *plan = &self->job->plan;
    team_table *table = self->table;
    lf_group_barrier(TEAM);
    if (table->search.counts)
        clear_bins(self);
    if (own_rank() == 0) {
        table->inside = table->below = 0;
        table->search.shift = table->search.counts ? bin_shift(&table->search) : 0;
    }
    lf_group_barrier(TEAM);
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
