/* A team lists the entries in its shared memory by bins, as one pass of a sample sort does.
 *
 * A few entries become splitters, and the interval between two is divided evenly into bins:
 *
 *     least        splitter 0    splitter 1                  greatest
 *       |  |  |  |  |||||||||||||   |   |   |   |  ...  |   |   |
 *
 * So the bins are short whatever the keys are. */
#pragma once

#include "ops/topk/gpu/team/team.h"

enum {
    INTERVAL_BINS = BINS / SPLITTERS,
    SPLITTER_LANES = THREADS / SPLITTERS, /* that rank one splitter together */
    GROUP = 4                             /* places of the list that are read together */
};

LF_DEVICE void find_extremes(const team *self, uint32_t count) {
    word extremes[2] = {NO_INDEX, NO_INDEX}; /* the greatest is inverted */
    LF_ROLLED
    for (uint32_t i = own_rank(); i < count; i += THREADS) {
        extremes[0] = LF_MINIMUM(extremes[0], number_in(self->entries[i]));
        extremes[1] = LF_MINIMUM(extremes[1], ~number_in(self->entries[i]));
    }
    LF_UNROLL
    for (uint32_t side = 0; side < 2; side++) {
        word least =
            lf_group_reduce(LF_WARP_OF(LF_WARP), WORD_MIN, extremes[side], LF_WHOLE, LF_NO_STORAGE);
        if (own_rank() % LF_WARP == 0)
            self->table->extremes[own_rank() / LF_WARP][side] = least;
    }
}

/* Over each constant so many neighbouring lanes. */
LF_DEVICE uint32_t sum_of_lanes(uint32_t own, uint32_t lanes) {
    LF_UNROLL
    for (uint32_t distance = 1; distance < lanes; distance *= 2)
        own += lf_shuffle_xor_word(own, distance, LF_WARP);
    return own;
}

/* The lanes' candidates are set off from each other, to lie in different banks. */
LF_DEVICE entry candidate(const team *self, uint32_t count, uint32_t number) {
    return self->entries[number * count / SPLITTERS +
                         LF_MINIMUM(number % SPLITTER_LANES, count / SPLITTERS - 1)];
}

/* Of SPLITTERS candidates, the greatest gives way to the greatest entry that there can be. */
LF_DEVICE void choose_splitters(const team *self, uint32_t count) {
    uint32_t lane = own_rank() % SPLITTER_LANES, rank = 0;
    entry splitter = candidate(self, count, own_rank() / SPLITTER_LANES);
    LF_UNROLL
    for (uint32_t i = 0; i < SPLITTERS / SPLITTER_LANES; i++)
        rank += candidate(self, count, i * SPLITTER_LANES + lane) < splitter;
    rank = sum_of_lanes(rank, SPLITTER_LANES);
    if (lane == 0 && rank + 1 < SPLITTERS)
        self->table->splitters[rank + 1] = splitter;
}

/* The first or last of several splitters with one number moves to that end of their ties, which an
 * interval that spans numbers would put in one bin. */
LF_DEVICE entry bound_at(entry splitter, word previous, word next, word length) {
    word number = number_in(splitter);
    if ((number == previous) == (number == next))
        return splitter;
    return entry_of(number, number == next ? 0 : length);
}

LF_DEVICE void measure_intervals(const team *self) {
    team_table *table = self->table;
    uint32_t own = own_rank();
    if (own >= SPLITTERS)
        return;
    /* The first two intervals need the least number, and the last two the greatest. */
    bool upper = own >= SPLITTERS / 2;
    word extreme = NO_INDEX;
    LF_UNROLL
    for (uint32_t warp = 0; warp < THREADS / LF_WARP; warp++)
        extreme = LF_MINIMUM(extreme, table->extremes[warp][upper]);
    entry near[4]; /* the interval's two splitters, and those beside them */
    LF_UNROLL
    for (uint32_t i = 0; i < 4; i++)
        near[i] = own + i - 2 < SPLITTERS - 1 ? table->splitters[own + i - 1]
                  : upper                     ? entry_of(~extreme, table->length)
                                              : entry_of(extreme, 0);
    entry start = own == 0
                      ? near[1]
                      : bound_at(near[1], number_in(near[0]), number_in(near[2]), table->length);
    entry end = own == SPLITTERS - 1
                    ? near[2]
                    : bound_at(near[2], number_in(near[1]), number_in(near[3]), table->length);
    table->bounds[own] = start;
    table->tree[(SPLITTERS + own) >> (__builtin_ctz(SPLITTERS + own) + 1)] = start;
    table->shifts[own] = (uint8_t)shift_for(end - start, __builtin_ctz(INTERVAL_BINS));
}

LF_DEVICE uint32_t bin_for(const team_table *table, entry own) {
    uint32_t node = 1;
    LF_UNROLL
    for (uint32_t step = SPLITTERS / 2; step > 0; step /= 2)
        node = 2 * node + (table->tree[node] <= own);
    uint32_t interval = node - SPLITTERS;
    return interval * INTERVAL_BINS +
           (uint32_t)((own - table->bounds[interval]) >> table->shifts[interval]);
}

/* Two entries at a time, to hide the latency of their searches. */
LF_DEVICE void count_bins(const team *self, uint32_t count) {
    LF_ROLLED
    for (uint32_t first = own_rank(); first < count; first += 2 * THREADS) {
        uint32_t bins[2];
        LF_UNROLL
        for (uint32_t i = 0; i < 2; i++)
            bins[i] =
                bin_for(self->table, self->entries[LF_MINIMUM(first + i * THREADS, count - 1)]);
        LF_UNROLL
        for (uint32_t i = 0; i < 2; i++)
            if (first + i * THREADS < count) {
                self->bin_of[first + i * THREADS] = (uint16_t)bins[i];
                lf_shared_add(&self->table->bins[bins[i]], 1);
            }
    }
}

/* Each bin's count becomes its start. */
LF_DEVICE void place_bins(const team *self) {
    uint32_t *own = __builtin_assume_aligned(self->table->bins + own_rank() * BINS_EACH, 16);
    uint32_t starts[BINS_EACH];
    LF_COPY_BYTES(starts, own, sizeof starts);
    lf_group_scan_items(TEAM, lf_sum_u32, starts, LF_WHOLE, &self->table->scan, .exclusive = true);
    LF_COPY_BYTES(own, starts, sizeof starts);
}

/* Lists the entries by bin. After a barrier, each bin holds its end. */
LF_DEVICE void list_entries(const team *self, uint32_t count) {
    if (own_rank() < GROUP) {
        self->entries[count + own_rank()] = NO_ENTRY;
        self->order[count + own_rank()] = (uint16_t)count;
    }
    clear_bins(self);
    find_extremes(self, count);
    choose_splitters(self, count);
    lf_group_barrier(TEAM);
    measure_intervals(self);
    lf_group_barrier(TEAM);
    count_bins(self, count);
    lf_group_barrier(TEAM);
    place_bins(self);
    lf_group_barrier(TEAM);
    LF_ROLLED
    for (uint32_t i = own_rank(); i < count; i += THREADS)
        self->order[lf_shared_add(&self->table->bins[self->bin_of[i]], 1)] = (uint16_t)i;
}

/* Where the bin starts and ends that has this place of the list. */
LF_DEVICE window bin_around(const team *self, uint32_t place) {
    uint32_t bin = self->bin_of[self->order[place]];
    return (window){bin > 0 ? self->table->bins[bin - 1] : 0, self->table->bins[bin]};
}
