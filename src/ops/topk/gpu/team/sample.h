/* A sample gives two entries that almost surely have the wanted ranks between them, as in Floyd and
 * Rivest's "Expected time bounds for selection". It has one entry from each of many equal stretches
 * of the source. Where the wanted ranks are low, each thread keeps only the least that it draws. */
#pragma once

#include "ops/topk/gpu/team/rank.h"

/* How many deviations a bound lies from its rank's expected place. A miss costs further passes,
 * for which a long line would keep all others waiting. */
static constexpr float MARGIN = THREADS > LF_WARP ? 4.5F : 3;

LF_DEVICE word sampled_index(word length, uint32_t levels, uint32_t number) {
    uint32_t mixed = (number + 1) * 0x9E3779B1U;
    mixed = (mixed ^ mixed >> 15) * 0x85EBCA77U;
    return (word)((entry)length * number >> levels) + (word)((entry)(length >> levels) * mixed >> 32);
}

/* Draws 2^levels entries, or with 0 levels takes all. If `thinned`, keeps one a thread. */
LF_DEVICE void draw_entries(const team *self, const source *from, uint32_t levels, bool thinned) {
    uint32_t count = levels ? 1U << levels : (uint32_t)from->length;
    entry least = NO_ENTRY;
    LF_ROLLED
    for (uint32_t first = own_rank(); first < count; first += BATCH * THREADS) {
        word indices[BATCH];
        entry entries[BATCH];
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++) {
            uint32_t number = first + i * THREADS < count ? first + i * THREADS : first;
            indices[i] = levels ? sampled_index(from->length, levels, number) : number;
        }
        load_entries(self, from, indices, entries);
        LF_UNROLL
        for (uint32_t i = 0; i < BATCH; i++)
            if (thinned)
                least = least_of(least, entries[i]);
            else if (first + i * THREADS < count)
                self->entries[first + i * THREADS] = entries[i];
    }
    if (thinned)
        self->entries[own_rank()] = least;
}

LF_DEVICE void note_bounds(const team *self, const void *state, uint32_t rank, entry ranked) {
    const window *ranks = state;
    if (rank == ranks->first)
        self->table->chosen[0] = ranked;
    if (rank + 1 == ranks->end)
        self->table->chosen[1] = ranked;
}

LF_DEVICE uint32_t floor_log2(word value) { return WORD_BITS - 1 - (uint32_t)__builtin_clzg(value); }

/* A search for `wanted` that counts if more than `room` entries are likely to be inside. The source
 * has an entry for each thread at least. Ends with a barrier. */
LF_DEVICE search guess_search(const team *self, const source *from, window wanted, word room) {
    float share = (float)wanted.end / (float)from->length;
    /* Enough that the sample's steps, and its spread, are short beside the room. */
    float enough = (float)from->length * LF_MAXIMUM(16 / (float)room, 1 / (float)LF_KEYS_PER_SAMPLE);
    uint32_t levels = floor_log2((word)LF_MINIMUM(
        LF_MAXIMUM(enough, (float)THREADS), (float)(LF_MOST_SAMPLES_EACH * THREADS)));
    bool thinned = share * (float)(1U << levels) <= (float)THREADS / 4;
    levels = thinned ? levels : LF_MINIMUM(levels, floor_log2(self->job->capacity));
    uint32_t count = thinned ? THREADS : 1U << levels;

    float place = share * (float)(1U << levels);
    float spread = MARGIN * __builtin_sqrtf(place * (1 - share)) + MARGIN - 1;
    bool has_floor = !thinned && wanted.first + 1 == wanted.end && place > spread;
    bool has_high = place + spread + 1 < (float)count;
    window ranks = {thinned ? 0 : (word)LF_MAXIMUM(place - spread, 0),
                    has_high ? (word)(place + spread + 1) : count};
    draw_entries(self, from, levels, thinned);
    rank_entries(self, count, ranks, note_bounds, &ranks);
    const entry *chosen = self->table->chosen;
    float likely = (float)(ranks.end - (has_floor ? ranks.first : 0)) / (float)(1U << levels);
    return (search){has_floor ? chosen[0] : 0, chosen[0], has_high ? chosen[1] : NO_ENTRY - 1,
                    likely * (float)from->length > (float)room};
}
