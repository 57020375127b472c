/* A team ranks the entries in its shared memory by counting. Each of a few counts all that are less
 * than it. Many are first listed by bins, and count in their own; bins with no wanted rank are left
 * out. If only the first few of many are wanted, a limit sifts those out. */
#pragma once

#include "ops/topk/gpu/team/bins.h"

enum {
    FEW_LANES = LF_DIVIDE_UP(THREADS, LF_COUNTED_ENTRIES), /* that rank one of a few together */
    FEW_GROUPS = THREADS / FEW_LANES
};

/* Gets each wanted entry once, in some thread. */
typedef void receiver(const team *self, const void *state, uint32_t rank, entry ranked);

/* Whole groups are counted: the entries of earlier bins are less, and of later ones greater. */
LF_DEVICE uint32_t rank_in_bin(const team *self, entry own, window bin) {
    uint32_t start = (uint32_t)bin.first / GROUP * GROUP, rank = start;
    LF_ROLLED
    for (uint32_t first = start; first < bin.end; first += GROUP) {
        uint16_t others[GROUP];
        LF_COPY_BYTES(others, __builtin_assume_aligned(self->order + first, sizeof others),
                      sizeof others);
        LF_UNROLL
        for (uint32_t i = 0; i < GROUP; i++)
            rank += self->entries[others[i]] < own;
    }
    return rank;
}

LF_DEVICE void rank_many(const team *self, uint32_t count, window wanted, receiver *receive,
                         const void *state) {
    list_entries(self, count);
    lf_group_barrier(TEAM);
    uint32_t first = wanted.first ? (uint32_t)bin_around(self, (uint32_t)wanted.first).first : 0;
    uint32_t end = (uint32_t)bin_around(self, (uint32_t)wanted.end - 1).end;
    LF_ROLLED
    for (uint32_t place = first + own_rank(); place < end; place += THREADS) {
        entry own = self->entries[self->order[place]];
        uint32_t rank = rank_in_bin(self, own, bin_around(self, place));
        if (rank >= wanted.first && rank < wanted.end)
            receive(self, state, rank, own);
    }
}

/* A team's `few` have room for LF_COUNTED_ENTRIES. */
LF_DEVICE void rank_few(const team *self, const entry *few, uint32_t count, window wanted,
                        receiver *receive, const void *state) {
    LF_ROLLED
    for (uint32_t first = own_rank() / LF_WARP * LF_WARP / FEW_LANES; first < count;
         first += FEW_GROUPS) {
        uint32_t place = first + own_rank() % LF_WARP / FEW_LANES, lane = own_rank() % FEW_LANES;
        entry own = few[LF_MINIMUM(place, count - 1)];
        uint32_t rank = 0;
        LF_ROLLED
        for (uint32_t other = lane; other < count; other += GROUP * FEW_LANES) {
            LF_UNROLL
            for (uint32_t i = 0; i < GROUP; i++)
                rank += (other + i * FEW_LANES < count) & (few[other + i * FEW_LANES] < own);
        }
        rank = sum_of_lanes(rank, FEW_LANES);
        if (lane == 0 && place < count && rank >= wanted.first && rank < wanted.end)
            receive(self, state, rank, own);
    }
}

LF_DEVICE void note_limit(const team *self, const void *, uint32_t, entry ranked) {
    self->table->limit = ranked;
}

/* Each of FEW_GROUPS groups finds its least entry, and the `end`-th of those is a limit to the
 * first `end` of all. Says how many entries it leaves, and puts them in `few` if they fit. Ends
 * with a barrier. */
LF_DEVICE uint32_t sift_entries(const team *self, uint32_t count, uint32_t end, entry *few) {
    team_table *table = self->table;
    entry least = NO_ENTRY;
    /* Neighbouring entries go to different groups, and a group's lanes to different banks. */
    uint32_t lane = own_rank() % FEW_LANES;
    uint32_t own = lane * FEW_GROUPS + own_rank() / FEW_LANES;
    LF_ROLLED
    for (uint32_t i = lane * FEW_GROUPS + (own + 2 * lane) % FEW_GROUPS; i < count; i += THREADS)
        least = least_of(least, self->entries[i]);
    least = least_of_lanes(least, FEW_LANES);
    if (own < FEW_GROUPS)
        few[own] = least;
    if (own == 0)
        table->sifted = 0;
    lf_group_barrier(TEAM);
    rank_few(self, few, FEW_GROUPS, (window){end - 1, end}, note_limit, nullptr);
    lf_group_barrier(TEAM);
    entry limit = table->limit;
    LF_ROLLED
    for (uint32_t i = own_rank(); i < count; i += THREADS) {
        entry each = self->entries[i];
        if (each <= limit)
            few[lf_shared_add(&table->sifted, 1) % LF_COUNTED_ENTRIES] = each;
    }
    lf_group_barrier(TEAM);
    return table->sifted;
}

/* Starts and ends with a barrier. `wanted` is not empty, and `sifts` is a constant. */
LF_DEVICE void rank_entries(const team *self, uint32_t count, window wanted, bool sifts,
                            receiver *receive, const void *state) {
    entry *few = self->entries;
    uint32_t left = count;
    lf_group_barrier(TEAM);
    if (sifts && count > LF_COUNTED_ENTRIES && wanted.end <= FEW_GROUPS / 2) {
        few = (entry *)self->table->bins;
        left = sift_entries(self, count, (uint32_t)wanted.end, few);
    }
    if (left > LF_COUNTED_ENTRIES)
        rank_many(self, count, wanted, receive, state);
    else
        rank_few(self, few, left, wanted, receive, state);
    lf_group_barrier(TEAM);
}
